"""A table of a permutation puzzle, and its index, version 1. docs/formats.md states that for readers.

A *class* is a set of pieces that the table does not tell apart, each given by the sticker from which its twist counts.
An abstract state is a list of digits, the first the most significant. Orbit by orbit:

1. For each class but the last, the combination of slots that it has among those still free.
2. For a class whose twists are kept, those twists in the order of its slots, right after that. But if all of an
   orbit's are kept alike, they are one digit at its end, less the last slot's where their sum never changes.

The leading digits are the block, and the rest the slot. Blocks that are images of one another are stored once.
"""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from pdbgen.permutations.groups import IDENTITY, compose, inverse
from pdbgen.permutations.mechanism import Mechanism, partition_of
from pdbgen.tables import VAST_FROM, compression_in, foreign_bitmaps, lossy_compression, name_for
from storage.forms import Form

if TYPE_CHECKING:
    from pdbgen.permutations.space import PermutationSpace

INDEX_SCHEME = "classes-block-slot/1"
MAX_SLOTS = 64
"""In the orbits that one table looks at."""
_USUAL_SLOTS, _MOST_SLOTS, _MOST_BLOCKS, _MOST_TWISTS = 8192, 1 << 22, 1 << 27, 1 << 22
_MOST_FOLDS, _MOST_FOLDED_BLOCKS = 1 << 8, 1 << 23  # a row and a fold share 31 bits
_WINDOW_FROM = 1 << 24
_OWN_BITMAPS = 8  # offered, fresh, seen, and five planes


class PieceClass(NamedTuple):
    stickers: tuple[int, ...]
    twists: int
    """They are kept modulo this, so 1 keeps none."""


Abstraction = tuple[tuple[PieceClass, ...], ...]
"""For each orbit that it looks at, classes that hold all its pieces."""


class Digit(NamedTuple):
    orbit: int
    """Its place in the abstraction."""
    piece_class: int | None
    """Within the orbit; None for the twists of all."""
    count: int  # type: ignore[assignment]
    """Of the slots chosen, or of the twists."""
    twists: int
    """0 for a combination."""
    radix: int


class Fold(NamedTuple):
    """It turns a state into `compose(stickers, state, points)`."""

    stickers: bytes
    points: bytes


def colouring(mechanism: Mechanism, abstraction: Abstraction) -> list[tuple[int, int, int] | None]:
    """For each sticker: its orbit, class and twist, or None if the abstraction does not look there."""
    colours: list[tuple[int, int, int] | None] = [None] * mechanism.points
    for orbit, classes in enumerate(abstraction):
        for number, (stickers, modulus) in enumerate(classes):
            for sticker in stickers:
                for twist in range(len(mechanism.slots[mechanism.slot_of[sticker]])):
                    colours[mechanism.turned(sticker, twist)] = orbit, number, twist % modulus
    return colours


@dataclass(frozen=True)
class PermutationTable:
    label: str
    mechanism: Mechanism
    abstraction: Abstraction
    compression: int = 1

    @classmethod
    def from_definition(cls, name: str, record: Mapping[str, Any]) -> PermutationTable:
        abstraction = tuple(
            tuple(PieceClass(tuple(each["stickers"]), each["twists"]) for each in orbit)
            for orbit in record["abstraction"]["classes"]
        )
        return cls(
            name.rpartition("-")[0], Mechanism.from_definition(record["puzzle"]), abstraction, compression_in(record)
        )

    @functools.cached_property
    def definition(self) -> dict[str, Any]:
        points = self.mechanism.points
        classes = [[{"stickers": each.stickers, "twists": each.twists} for each in orbit] for orbit in self.abstraction]
        folds = [
            {"stickers": list(each.stickers[:points]), "points": list(each.points[:points])} for each in self.folds
        ]
        return {
            "puzzle": self.mechanism.definition,
            "abstraction": {
                "classes": classes,
                "radices": [digit.radix for digit in self.digits],
                "block_digits": self.split,
            },
            "index": INDEX_SCHEME,
            "folding": {"symmetries": folds} if len(folds) > 1 else None,
            "lossy_compression": lossy_compression(self.compression),
        }

    @functools.cached_property
    def name(self) -> str:
        return name_for(self.label, self.definition)

    @functools.cached_property
    def colours(self) -> list[tuple[int, int, int] | None]:
        return colouring(self.mechanism, self.abstraction)

    def points_of(self, orbit: int) -> list[int]:
        """The first point of each slot."""
        mechanism = self.mechanism
        return sorted(
            mechanism.slots[mechanism.slot_of[each]].start
            for members in self.abstraction[orbit]
            for each in members.stickers
        )

    @property
    def lanes(self) -> int:
        """How many slots it looks at."""
        return sum(len(each.stickers) for orbit in self.abstraction for each in orbit)

    @property
    def twist_bits(self) -> int:
        return max((digit.twists - 1 for digit in self.digits if digit.twists), default=0).bit_length()

    def twists_in(self, orbit: int) -> int:
        return len(self.mechanism.slots[self.mechanism.slot_of[self.abstraction[orbit][0].stickers[0]]])

    def twist_sum(self, orbit: int) -> int | None:
        """Of the twists at the slots' first points, if no move or goal changes it."""
        mechanism, points = self.mechanism, self.points_of(orbit)
        states = (*mechanism.moves, *mechanism.goals)
        sums = {
            sum((self.colours[state[point]] or (0, 0, 0))[2] for point in points) % self.abstraction[orbit][0].twists
            for state in states
        }
        return sums.pop() if len(sums) == 1 else None

    @functools.cached_property
    def digits(self) -> tuple[Digit, ...]:
        digits = []
        for orbit, classes in enumerate(self.abstraction):
            slots = len(self.points_of(orbit))
            is_whole, free = all(each.twists == classes[0].twists > 1 for each in classes), slots
            for number, (stickers, twists) in enumerate(classes):
                if free > len(stickers):
                    digits.append(Digit(orbit, number, len(stickers), 0, math.comb(free, len(stickers))))
                if twists > 1 and not is_whole:
                    digits.append(Digit(orbit, number, len(stickers), twists, twists ** len(stickers)))
                free -= len(stickers)
            if is_whole:
                count = slots - (self.twist_sum(orbit) is not None)
                digits.append(Digit(orbit, None, count, twists, twists**count))
        return tuple(digits)

    @property
    def states(self) -> int:
        return math.prod(digit.radix for digit in self.digits)

    def _sizes(self, split: int) -> tuple[int, int]:
        return math.prod(digit.radix for digit in self.digits[:split]), math.prod(
            digit.radix for digit in self.digits[split:]
        )

    @functools.cached_property
    def split(self) -> int:
        """How many digits the block has. A class's twists stay with its places."""
        splits = [
            split
            for split, (before, after) in enumerate(zip((None, *self.digits), (*self.digits, None), strict=True))
            if before is None or after is None or before[:2] != after[:2]
        ]

        def merit(split: int) -> tuple[bool, int, float]:
            blocks, slots = self._sizes(split)
            is_sound = min(256, self.states) <= slots <= _MOST_SLOTS and blocks <= _MOST_BLOCKS
            return not is_sound, -len(self._folds_at(split)) * is_sound, abs(math.log(slots) - math.log(_USUAL_SLOTS))

        return min(splits, key=merit)

    @property
    def blocks(self) -> int:
        """Before folding."""
        return self._sizes(self.split)[0]

    @property
    def slots(self) -> int:
        return self._sizes(self.split)[1]

    @functools.cached_property
    def folds(self) -> Sequence[Fold]:
        return self._folds_at(self.split)

    @functools.cached_property
    def _symmetries(self) -> list[bytes]:
        """Those under which the abstraction stays the same."""
        own, points = partition_of(self.colours), self.mechanism.points
        return [
            each for each in self.mechanism.symmetries if partition_of([self.colours[p] for p in each[:points]]) == own
        ]

    def _folds_at(self, split: int) -> list[Fold]:
        """The block's image must follow from the block, and a slot's from the slot and the slots left free."""
        if not split:
            return [Fold(IDENTITY, IDENTITY)]
        in_block, in_slot = ({digit.orbit for digit in part} for part in (self.digits[:split], self.digits[split:]))

        def respects_split(renaming: bytes) -> bool:
            pairs = ((own, self.colours[renaming[point]]) for point, own in enumerate(self.colours) if own is not None)
            return all(
                image == own
                if own[0] in in_block & in_slot
                else image is not None and (image[0] in in_slot) == (own[0] in in_slot)
                for own, image in pairs
            )

        turns = self.mechanism.free_turns or (IDENTITY,)
        renamings = list(filter(respects_split, self._symmetries))
        distinct = sorted(set(partition_of(list(map(self.mechanism.action_of, renamings)))))
        folds = [Fold(renamings[each], compose(inverse(renamings[each]), turn)) for each in distinct for turn in turns]
        is_within_limits = len(folds) <= _MOST_FOLDS and self._sizes(split)[0] <= _MOST_FOLDED_BLOCKS
        return folds if is_within_limits else folds[:1]

    @property
    def description(self) -> str:
        return f"a table of {self.label}"

    @property
    def excess(self) -> str | None:
        if sum(map(len, self.abstraction)) << self.twist_bits > 256:
            return "its classes and their twists must fit in a byte"
        if self.lanes > MAX_SLOTS:
            return f"a table looks at no more than {MAX_SLOTS} slots"
        if (
            self.blocks > _MOST_BLOCKS
            or self.slots > _MOST_SLOTS
            or any(each.twists and each.radix > _MOST_TWISTS for each in self.digits)
        ):
            return f"the limits are {_MOST_BLOCKS:,} blocks of {_MOST_SLOTS:,} slots"
        return None

    @property
    def searched_entries(self) -> int:
        return -(-self.blocks // len(self.folds)) * self.slots

    @property
    def stored_entries(self) -> int:
        return self.searched_entries // self.compression

    @property
    def search_form(self) -> Form:
        """For inverse lookups, which have no neighbour's value to go by. A window rounds, so small tables avoid it."""
        return min(Form.BYTES, Form.WINDOW, key=self._size_in) if self.searched_entries >= _WINDOW_FROM else Form.BYTES

    @property
    def search_bytes(self) -> int:
        return self._size_in(self.search_form if self.searched_entries >= VAST_FROM else Form.BYTES)

    def _size_in(self, form: Form) -> int:
        return form.size(self.searched_entries // self.slots, -(-self.slots // self.compression))

    def build_bytes(self, workers: int) -> float:
        edges = 16 * len(self.mechanism.moves) * (self.searched_entries // self.slots)
        maps = 4 * self.slots * len(self.mechanism.moves) * len(self.folds) * workers
        bitmaps = _OWN_BITMAPS + 2 * foreign_bitmaps(workers)  # moves reach every block, and offers travel as copies
        return self.searched_entries * bitmaps // 8 + edges + maps

    def space(self) -> PermutationSpace:
        from pdbgen.permutations.space import PermutationSpace

        return PermutationSpace(self)
