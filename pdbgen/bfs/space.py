"""What a puzzle tells the builder about an abstraction."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

# Constants here are compiled into kernels; naming pdbgen.kernels puts this file in their cache's hash.
SAME_SLOTS = -1
GROUP_LANES = 24
LANE_BITS = 5
LANE_MASK = (1 << LANE_BITS) - 1


class Edges(NamedTuple):
    """The moves out of some blocks: those of block `i` are at `starts[i]:starts[i + 1]`."""

    starts: NDArray[np.int64]
    targets: NDArray[np.int32]
    maps: NDArray[np.int32]
    """An offset into `BlockSpace.slot_maps`, or SAME_SLOTS."""


class BlockSpace(Protocol):
    """States numbered `[block, slot]`, with slots in groups of 24 lanes.

    A move costs one and can be undone. It takes a whole block to one block, and a whole group to one group.
    The graph of blocks is bipartite, so a block's distances are all even or all odd.
    """

    slots: int
    goal: tuple[int, int]
    slot_maps: NDArray[np.int32]
    """At a map's offset plus a group: the group that it goes to `<< 5 |` a row of `lane_maps`."""
    lane_maps: NDArray[np.int8]
    row_starts: NDArray[np.int64]
    """Row `r` of the stored table comes from the blocks `row_starts[r]:row_starts[r + 1]`."""
    merges_blocks: bool
    """Whether it is the least of them, or just the first."""
    kept_parity: int | None
    """Set if the table has only the even or only the odd distances."""

    def edges(self, blocks: NDArray[np.int64]) -> Edges: ...


class Table(Protocol):
    """A table's definition. It is small, and pickles."""

    @property
    def name(self) -> str: ...
    @property
    def definition(self) -> Mapping[str, Any]: ...
    @property
    def searched_entries(self) -> int: ...
    @property
    def stored_entries(self) -> int: ...
    @property
    def index_bytes(self) -> int: ...
    @property
    def graph_bytes(self) -> int: ...
    def space(self) -> BlockSpace: ...
