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
    """Writes the automaton state and the puzzle's columns for a solvable instance. Returns the first bound."""
    raise NotImplementedError


def apply_moves(space: Any, children: Pointer) -> None:
    """Makes each child's move in a vector of children, whose puzzle columns are still their parents'."""
    raise NotImplementedError


def prune(space: Any, work: Workspace, columns: int, bound: int) -> None:
    """Clears in `work.alive` the children that cannot reach a goal within the bound. It may pack them."""
    raise NotImplementedError


def goals(space: Any, children: Pointer, bound: int) -> int:
    """A mask of the goals in a vector of unpruned children, given that no lower bound had a solution."""
    raise NotImplementedError


def is_solved(space: Any, root: Pointer, bound: int) -> bool:
    """Whether the root itself is a goal."""
    raise NotImplementedError


def next_bound(space: Any, bound: int) -> int:
    """The least cost that a solution can have if there is none within `bound`."""
    raise NotImplementedError
