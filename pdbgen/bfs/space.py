"""What a puzzle tells the builder about an abstraction."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Constants here are compiled into kernels; naming pdbgen.kernels puts this file in their cache's hash.
SAME_SLOTS = -1
GROUP_LANES = 24
ROW_STATES = 4096
"""How many states of a `StateSpace` are stored in a row."""
LANE_BITS = 5
LANE_MASK = (1 << LANE_BITS) - 1
_MOST_COUNTS, _COARSE_COUNTS = 1 << 17, 1 << 10


class Edges(NamedTuple):
    """The moves out of some blocks: those of block `i` are at `starts[i]:starts[i + 1]`."""

    starts: NDArray[np.int64]
    targets: NDArray[np.int32]
    maps: NDArray[np.int32]


class GroupMoves(NamedTuple):
    """Moves that take a whole group of 24 slots to one group, in a graph of blocks that is bipartite."""

    edges: Edges
    """A map is an offset into `slot_maps`, or SAME_SLOTS."""
    slot_maps: NDArray[np.int32]
    """At a map's offset plus a group: the group that it goes to `<< 5 |` a row of `lane_maps`."""
    lane_maps: NDArray[np.int8]


class SlotMoves(NamedTuple):
    """Moves that take each slot to a different one, or forbid it."""

    edges: Edges
    """A map is a row of `slot_maps`."""
    slot_maps: NDArray[np.int32]
    """`[map, slot]`: where it goes. The number of slots stands for "forbidden"."""


class Space(ABC):
    """What the driver of a build needs to know."""

    weights: NDArray[np.int64] | None = None
    """For the histogram: how many blocks each stands for, if not one."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]:
        """Of the stored table."""

    @property
    def most_rounds(self) -> float:
        return math.inf

    def histogram_step(self, greatest: int) -> int:
        """How many distances each count covers."""
        return 1

    def counted(self, histogram: list[int]) -> list[int]:
        """The table's histogram, from the search's."""
        return histogram


class BlockSpace(Space):
    """States numbered `[block, slot]`. A move costs one, and takes a whole block to one block."""

    slots: int
    goals: Sequence[tuple[int, int]]
    row_starts: NDArray[np.int64]
    """Row `r` of the stored table comes from the blocks `row_starts[r]:row_starts[r + 1]`."""
    merges_blocks = False
    """Whether it is the least of them, or just the first."""
    distance_bits = 8

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.row_starts) - 1, self.slots

    @property
    def most_rounds(self) -> int:
        return (1 << self.distance_bits) - 3

    @abstractmethod
    def moves(self, blocks: NDArray[np.int64]) -> GroupMoves | SlotMoves:
        """They lead away from the goals, so they are the puzzle's moves undone."""


class StateSpace(Space):
    """States with any numbering, whose moves may have costs and need not have inverses."""

    size: int
    steps: Any
    """The NamedTuple for which `pdbgen.bfs.by_cost.list_predecessors` has a body."""
    most_predecessors: int
    usual_cost: int
    """States within this distance of one another are expanded in one round."""

    @property
    def shape(self) -> tuple[int, int]:
        return -(-self.size // ROW_STATES), ROW_STATES

    def histogram_step(self, greatest: int) -> int:
        return 1 if greatest < _MOST_COUNTS else -(-greatest // _COARSE_COUNTS)

    @abstractmethod
    def goals(self) -> NDArray[np.int64]: ...
