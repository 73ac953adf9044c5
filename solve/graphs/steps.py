"""What a state space supplies. It gives each step a body with `pdbgen.kernels.compiling.implements`.

`space` is its own NamedTuple. A node is some words: a cost, a link, and the state. A state may end in a *memo*, which
`estimate` keeps for itself and which does not tell states apart.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import helper
from pdbgen.kernels.intrinsics import Pointer, address_of, pointer_at

COST, LINK, STATE = range(3)


def list_successors(space: Any, state: Pointer, found: Pointer, node_words: int) -> int:
    """Writes a node for each move, with the move's cost, and the move as its link. Returns how many."""
    raise NotImplementedError


def estimate(space: Any, state: Pointer, neighbour: Pointer, enough: int) -> int:
    """A lower bound, or NO_PATH. It may stop at any that is over `enough`.

    Otherwise it writes the memo, from a neighbour's: the parent's, or the state's own.
    """
    raise NotImplementedError


def is_goal(space: Any, state: Pointer) -> bool:
    raise NotImplementedError


def words_of(state: bytes) -> list[int]:
    """Padded with zeros."""
    return list(np.frombuffer(state + bytes(-len(state) % 8), np.int64).tolist())


def whole_cost(cost: int, is_half: bool) -> int:
    """From the kernel's. See `Query.is_half`."""
    return 2 * cost + 1 if is_half else cost


@helper
def bytes_at(words: Pointer) -> Pointer:
    return pointer_at(address_of(words), np.uint8)


@dataclass(frozen=True)
class Query:
    """One instance as kernels search it."""

    space: Any
    start: Sequence[int]
    most_successors: int
    answer: Callable[[list[int]], tuple[str, int]]
    """From the kernel's moves, to the solution and its cost."""
    memo: Sequence[int] = ()
    """Of the start."""
    slow_bits: Sequence[int] | None = None
    """A mask of the part of a state that few moves change. Workers share out the states by it. By default, all."""
    has_equal_costs: bool = True
    is_half: bool = False
    """Whether a solution is the kernel's, one more move, and as many again."""
    redundant: NDArray[np.bool_] | None = None
    """`[last move, move]`: what a search of the tree skips, beside the move back."""
    nodes_per_clock_read: int = 20_000


class Graph(Protocol):
    def query(self, problem: Any) -> Query: ...
