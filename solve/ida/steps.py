"""What a puzzle supplies to the search kernel. It gives each step a body with `pdbgen.kernels.compiling.implements`.

`space` is the puzzle's own NamedTuple. `nodes` describes the columns.
"""

from typing import Any

from pdbgen.kernels.intrinsics import Pointer
from solve.ida.nodes import Workspace


def move_count(space: Any) -> int:
    """The length of the automaton's rows. A constant here unrolls the loop over moves."""
    raise NotImplementedError


def start_node(space: Any, state: Pointer, root: Pointer) -> int:
    """Writes the start state of the automaton, and the puzzle's columns for the depth that `root` has.

    Returns the estimate. The state is solvable.
    """
    raise NotImplementedError


def apply_moves(space: Any, children: Pointer) -> None:
    """Makes each child's move in a vector of children, whose puzzle columns are still their parents'."""
    raise NotImplementedError


def prune(space: Any, work: Workspace, columns: int) -> None:
    """Clears in `work.alive` the children that cannot reach a goal within their limit. It may pack them."""
    raise NotImplementedError


def goals(space: Any, children: Pointer) -> int:
    """A mask of the goals in a vector of unpruned children."""
    raise NotImplementedError


def is_solved(space: Any, root: Pointer, bound: int) -> bool:
    """Whether the root itself is a goal."""
    raise NotImplementedError


def next_bound(space: Any, bound: int) -> int:
    """The least cost that a solution can have if there is none within `bound`."""
    raise NotImplementedError
