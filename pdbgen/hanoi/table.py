"""The distances of a tower of some discs. It serves any discs of a larger puzzle, as only their order matters.

The index, version 1, is the pegs as digits in base `pegs`, the smallest disc's the least significant.
"""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.bfs.space import BlockSpace, Edges, SlotMoves
from pdbgen.tables import PACKED_FROM, foreign_bitmaps, lossy_compression
from storage.forms import Form

INDEX_SCHEME = "hanoi-digits/1"
_MOST_SLOTS = 1 << 14
_MOST_DISCS_ON_THREE_PEGS = 15  # one more has distances over two bytes


@dataclass(frozen=True)
class HanoiTable:
    pegs: int
    discs: int
    compression: int = 1
    to_middle: bool = False
    """Whether its goal is to have every disc off the first peg and the last, as in the middle of a solution."""

    @property
    def name(self) -> str:
        return (
            f"hanoi-{self.pegs}-pegs-{self.discs}-discs{'-to-middle' * self.to_middle}"
            + f"-least-of-{self.compression}" * (self.compression > 1)
        )

    @property
    def definition(self) -> dict[str, Any]:
        return {
            "puzzle": {"family": "hanoi", "pegs": self.pegs},
            "abstraction": {"discs": self.discs, "discs_in_slot": self.small_discs, "to_middle": self.to_middle},
            "index": INDEX_SCHEME,
            "folding": None,
            "lossy_compression": lossy_compression(self.compression),
        }

    @property
    def description(self) -> str:
        return f"a table of {self.discs} discs on {self.pegs} pegs"

    @property
    def excess(self) -> str | None:
        is_too_deep = self.pegs == 3 and self.discs > _MOST_DISCS_ON_THREE_PEGS
        return f"on three pegs the limit is {_MOST_DISCS_ON_THREE_PEGS} discs" if is_too_deep else None

    @property
    def small_discs(self) -> int:
        return max(count for count in range(self.discs + 1) if self.pegs**count <= _MOST_SLOTS)

    @property
    def searched_entries(self) -> int:
        return int(self.pegs**self.discs)

    @property
    def stored_entries(self) -> int:
        return self.searched_entries // self.compression

    @property
    def distance_bits(self) -> int:
        """The farthest state is at most a little beyond a whole tower."""
        return min(
            (
                2 * self.discs + (1 << self.discs) if self.pegs == 3 else 16 * self.discs + (self.discs > 16) * 512
            ).bit_length(),
            16,
        )

    @property
    def search_form(self) -> Form:
        return Form.RESIDUES if self.compression == 1 and self.stored_entries >= PACKED_FROM else Form.BYTES

    @property
    def search_bytes(self) -> int:
        return self.search_form.size(1, self.stored_entries, 2 if self.discs > (7 if self.pegs == 3 else 18) else 1)

    def build_bytes(self, workers: int) -> float:
        return self.searched_entries * (3 + self.distance_bits + foreign_bitmaps(workers)) // 8

    def space(self) -> HanoiSpace:
        return HanoiSpace(self)


class HanoiSpace(BlockSpace):
    """Between two pegs there is one move, of the smaller top disc. A large disc moves only if no small one is there."""

    def __init__(self, table: HanoiTable) -> None:
        self._pegs, self._small, self._large = table.pegs, table.small_discs, table.discs - table.small_discs
        self.slots, blocks = table.pegs**self._small, table.pegs**self._large
        self.row_starts, self.distance_bits = np.arange(blocks + 1), table.distance_bits
        goals = np.zeros(1, np.int64)
        for _ in range(table.discs):
            goals = np.add.outer(
                goals * table.pegs, range(1, table.pegs - 1) if table.to_middle else [table.pegs - 1]
            ).ravel()
        self.goals = [divmod(goal, self.slots) for goal in goals.tolist()]

    def moves(self, blocks: NDArray[np.int64]) -> SlotMoves:
        slots, pairs = np.arange(self.slots), list(itertools.combinations(range(self._pegs), 2))
        small = np.array([self._moved(slots, self._small, *pair) for pair in pairs])
        maps = np.concatenate(
            [np.where(small != slots, small, self.slots), np.where(small == slots, slots, self.slots)]
        )
        targets = np.stack(
            [*[blocks] * len(pairs), *(self._moved(blocks, self._large, *pair) for pair in pairs)], axis=1
        )
        numbers = np.broadcast_to(np.arange(len(maps), dtype=np.int32), targets.shape)
        is_move = (numbers < len(pairs)) | (targets != blocks[:, None])
        starts = np.append(0, is_move.sum(axis=1).cumsum())
        return SlotMoves(Edges(starts, targets[is_move].astype(np.int32), numbers[is_move]), maps.astype(np.int32))

    def _moved(self, numbers: NDArray[np.int64], discs: int, first: int, second: int) -> NDArray[np.int64]:
        moved = numbers
        for weight in (self._pegs**disc for disc in reversed(range(discs))):
            pegs = numbers // weight % self._pegs
            moved = np.where((pegs == first) | (pegs == second), numbers + (first + second - 2 * pegs) * weight, moved)
        return moved
