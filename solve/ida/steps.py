"""What a puzzle supplies to the search kernel. It gives each step a body with `pdbgen.kernels.compiling.implements`.

`space` is the puzzle's own NamedTuple. A node is `Workspace.width` words. Its first 32 bits are its state in the
move automaton, which the kernel keeps; the rest is the puzzle's.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.intrinsics import Pointer

BATCH = 64
"""Parents expanded together: enough cache misses in flight to hide their latency."""
STATE_SHIFT = 8


class Workspace(NamedTuple):
    """One worker's buffers. Children are numbered in the order in which they were generated."""

    width: int
    automaton: NDArray[np.int32]
    """`[state, move]`: the next state `<< 8 |` a byte for the puzzle, or 0 if the move is impossible or redundant."""
    root: NDArray[np.int64]
    stack: NDArray[np.int64]
    parents: NDArray[np.int64]
    parent_of: NDArray[np.int32]
    """`[child]`: its parent's offset in `parents`."""
    move_of: NDArray[np.int32]
    """`[child]`: its entry in `automaton`."""
    survivors: NDArray[np.int32]
    """The children within the bound, in order."""


def move_count(space: Any) -> int:
    """The length of the automaton's rows. A constant here unrolls the loop over moves."""
    raise NotImplementedError


def start_node(space: Any, state: Pointer, node: Pointer) -> int:
    """Writes the root node of a solvable instance, and returns the first bound."""
    raise NotImplementedError


def keep_within_bound(space: Any, work: Workspace, children: int, bound: int) -> int:
    """Writes `work.survivors`, and returns their number."""
    raise NotImplementedError


def apply_moves(space: Any, work: Workspace, survivors: int, nodes: Pointer) -> None:
    """Turns `nodes`, which start as copies of the survivors' parents, into the survivors."""
    raise NotImplementedError


def is_goal(space: Any, node: Pointer, bound: int) -> bool:
    """For a node within the bound, when no lower bound had a solution."""
    raise NotImplementedError


def next_bound(space: Any, bound: int) -> int:
    """The least cost that a solution can have if there is none within `bound`."""
    raise NotImplementedError


def write_moves(space: Any, node: Pointer, moves: Pointer) -> None:
    """Writes the path to a node, as a byte for each move that is never 0."""
    raise NotImplementedError
