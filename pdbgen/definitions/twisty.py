"""Puzzles of orbits, pieces and orientations, as KPuzzle and ksolve both describe them."""

import itertools
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pdbgen.errors import InputError, unknown_name
from pdbgen.permutations.groups import orbits_of
from pdbgen.permutations.picture import Move, Picture, played
from pdbgen.permutations.puzzle import PermutationPuzzle
from pdbgen.permutations.scrambles import effect_of, power
from pdbgen.puzzle import words_in
from pdbgen.puzzles import MAX_CELLS

_ROTATION = re.compile(r"[xyz]|[A-Z_]+v")


class Orbit(NamedTuple):
    name: str
    size: int
    twists: int


class Arrangement(NamedTuple):
    """Of one orbit, from 0: a pattern's pieces and their twists; or where a move takes each from, and what it adds."""

    pieces: Sequence[int]
    twists: Sequence[int]


@dataclass
class Twisty:
    """A slot has a cell for each twist. Colours are numbered likewise, by the piece and the twist that shows there."""

    orbits: list[Orbit] = field(default_factory=list)
    solved: dict[str, Arrangement] = field(default_factory=dict)
    moduli: dict[tuple[str, int], int] = field(default_factory=dict)
    """By orbit and piece: its twist counts only modulo this."""
    moves: dict[str, Move] = field(default_factory=dict)

    @property
    def cells(self) -> int:
        return sum(orbit.size * orbit.twists for orbit in self.orbits)

    def add_orbit(self, orbit: Orbit) -> None:
        if any(each.name == orbit.name for each in self.orbits):
            raise InputError(f"the orbit {orbit.name!r:.40} stands twice")
        if min(orbit.size, orbit.twists) < 1 or self.cells + orbit.size * orbit.twists > MAX_CELLS:
            raise InputError(
                f"an orbit needs a piece and an orientation, and a puzzle has at most {MAX_CELLS:,} stickers"
            )
        self.orbits.append(orbit)

    def limit_twist(self, orbit: str, piece: int, modulus: int) -> None:
        if self.moduli.setdefault((orbit, piece), modulus) != modulus:
            raise InputError("like pieces must agree on how much of their orientation counts")

    def with_starts(self) -> Iterator[tuple[Orbit, int]]:
        return zip(
            self.orbits,
            itertools.accumulate((each.size * each.twists for each in self.orbits), initial=0),
            strict=False,
        )

    def colours_of(self, arrangements: Mapping[str, Arrangement], *, is_move: bool = False) -> Move:
        """An orbit that is left out stays as it is."""
        colours = []
        for (name, size, twists), start in self.with_starts():
            for piece, twist in zip(*arrangements.get(name, (range(size), [0] * size)), strict=True):
                modulus = twists if is_move else self.moduli.get((name, piece), twists)
                colours += [start + piece * twists + (twist + step) % modulus for step in range(twists)]
        return tuple(colours)

    def derive(self, sequences: Mapping[str, str]) -> list[str]:
        """Adds moves that are sequences of others, in any order. Returns the names of those that it cannot."""
        waiting, before = list(sequences), None
        while waiting != before:
            before = list(waiting)
            for name in before:
                with suppress(InputError):
                    self.moves[name] = self.effect_of(sequences[name])
                    waiting.remove(name)
        return waiting

    def effect_of(self, text: str) -> Move:
        return effect_of(text, self.cells, self._move_named)

    def _move_named(self, word: str) -> Move:
        stem = word.removesuffix("'")
        for name in (word, stem, *(stem[:-digits] for digits in range(1, 7) if stem[-digits:].isdecimal())):
            if name in self.moves:
                return power(
                    self.moves[name], 1 if name == word else int(stem[len(name) :] or 1) * (1 if stem == word else -1)
                )
        raise unknown_name("move", word[:40], self.moves)


def require_arrangement(orbit: Orbit, pieces: Any, twists: Any, first: int, *, is_move: bool) -> Arrangement:
    """Pieces count from `first`."""
    for numbers, what in ((pieces, "pieces"), (twists, "orientations")):
        if (
            not isinstance(numbers, list)
            or len(numbers) != orbit.size
            or any(type(each) is not int for each in numbers)
        ):
            raise InputError(f"{orbit.name} needs {orbit.size} whole numbers as its {what}, not {numbers!r:.80}")
    if not all(first <= piece < first + orbit.size for piece in pieces) or (is_move and len(set(pieces)) < orbit.size):
        raise InputError(
            f"the pieces of {orbit.name} are {first} to {first + orbit.size - 1}"
            f"{', each once' * is_move}, not {pieces!r:.80}"
        )
    if not all(0 <= twist < orbit.twists or (is_move and -orbit.twists < twist < 0) for twist in twists):
        raise InputError(f"the orientations of {orbit.name} are 0 to {orbit.twists - 1}, not {twists!r:.80}")
    return Arrangement([piece - first for piece in pieces], twists)


class TwistyPuzzle(PermutationPuzzle):
    """Each power of a move is a move too, or in the quarter-turn metric only its inverse."""

    takes_arrays = False

    def __init__(self, name: str, definition: Twisty, chosen: Sequence[str] | None, *, is_quarter_turn: bool) -> None:
        self._definition, self._metric = definition, "quarter-turn" if is_quarter_turn else "half-turn"
        if chosen is None:
            chosen = [each for each in definition.moves if not self._is_rotation(each)]
            if rotations := [each for each in definition.moves if each not in chosen]:
                self.notices = [
                    f"{', '.join(rotations)} turn the whole puzzle, so solutions do not use them; --moves chooses"
                ]
        moves: dict[str, Move] = {}
        for stem in chosen:
            move = definition.effect_of(stem)
            order = math.lcm(*map(len, orbits_of([move], range(len(move)))))
            for exponent in dict.fromkeys((1, order - 1) if is_quarter_turn else range(1, min(order, MAX_CELLS))):
                count, mark = (exponent, "") if 2 * exponent <= order else (order - exponent, "'")
                label = f"{stem}{count if count > 1 else ''}{mark}"
                is_taken = label != stem and (label in definition.moves or stem.endswith("'"))
                moves.setdefault(f"({stem}){label[len(stem) :]}" if is_taken else label, power(move, exponent))
        slots, names = list[range](), dict[str, list[int]]()
        for orbit, start in definition.with_starts():
            for place in range(orbit.size):
                for key in (orbit.name, f"{orbit.name}.{place + 1}", str(len(slots) + 1)):
                    names.setdefault(key.lower(), []).append(len(slots))
                slots.append(range(start + place * orbit.twists, start + (place + 1) * orbit.twists))
        super().__init__(name, Picture(slots, moves, [definition.colours_of(definition.solved)], names))

    def _is_rotation(self, name: str) -> bool:
        """It is named like one, and moves every piece that the other moves do, but perhaps those on its axis."""
        moves = self._definition.moves
        others = [move for each, move in moves.items() if not _ROTATION.fullmatch(each)]

        def moved(move: Move) -> int:
            return sum(cell != source for cell, source in enumerate(move))

        return bool(_ROTATION.fullmatch(name) and others) and moved(moves[name]) > max(
            max(map(moved, others)), 0.6 * len(moves[name])
        )

    @property
    def title(self) -> str:
        return f"{self.name}, {self._metric} metric"

    def colours_in(self, value: Any) -> Sequence[int]:
        if isinstance(value, str) and value.lstrip().startswith("{"):
            try:
                value = json.loads(value)
            except ValueError, RecursionError:
                raise InputError("it is not valid JSON") from None
        if not isinstance(value, Mapping):
            text = value if isinstance(value, str) else " ".join(words_in(value))
            return played(self.picture.goals[0], self._definition.effect_of(text))
        orbits = {orbit.name.lower(): orbit for orbit in self._definition.orbits}
        arrangements = dict(self._definition.solved)
        for name, part in value.items():
            if (orbit := orbits.get(str(name).lower())) is None:
                raise unknown_name("orbit", str(name)[:40], [each.name for each in orbits.values()])
            if not isinstance(part, Mapping) or not part.keys() <= {"pieces", "orientation", "orientationMod"}:
                raise InputError(f"{orbit.name} needs `pieces` and `orientation`, and nothing else")
            twists = part.get("orientation", [0] * orbit.size)
            arrangements[orbit.name] = require_arrangement(orbit, part.get("pieces"), twists, 0, is_move=False)
        return self._definition.colours_of(arrangements)

    def text_of(self, colours: Sequence[int]) -> str:
        pattern = {}
        for (name, size, twists), start in self._definition.with_starts():
            pairs = (divmod(colour - start, twists) for colour in colours[start : start + size * twists : twists])
            pattern[name] = dict(zip(("pieces", "orientation"), zip(*pairs, strict=True), strict=True))
        return json.dumps(pattern, separators=(",", ":"))
