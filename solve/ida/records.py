"""The state of one instance's search, as kernels and the driver see it, and the result that it ends in."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pdbgen.entries import NO_PATH, NO_PATH_MESSAGE
from solve.ida.nodes import MAX_COST, MAX_MOVES
from solve.results import Result

# These are compiled into kernels; naming pdbgen.kernels puts this file in their cache's hash.
PAUSED, SOLVED, TIMED_OUT, TOO_DEEP, EXHAUSTED = range(5)
NO_LIMIT = 1 << 62

_COUNTS = ("status", "bound", "nodes", "nanoseconds", "stack_size", "incumbent_cost", "solution_count")
_PAST = ("iterations", "finished_nodes", "earlier_nodes")
SEARCH = np.dtype(
    [(field, np.int64) for field in (*_COUNTS, *_PAST, "wants_all", "is_piece")] + [("moves", np.uint8, MAX_MOVES)]
)
"""No solution costs less than `bound`. A paused search has its nodes on the stack. If `incumbent_cost` is not 0,
`moves` is a solution of that cost, which is the next bound. A piece is part of one iteration, and ends EXHAUSTED.
`finished_nodes` and `earlier_nodes` are what `nodes` was at the ends of the last two iterations."""


def in_nanoseconds(seconds: float | None) -> int:
    return NO_LIMIT if seconds is None else math.ceil(min(seconds * 1e9, NO_LIMIT))


@dataclass(frozen=True)
class Terms:
    """What the driver and the workers both know of a batch's searches."""

    goal: str | None
    spell: Callable[[bytes], Any]
    """From a byte for each move to a solution."""
    bound_step: int
    timeout: int
    """In nanoseconds."""
    wants_all: bool

    def result(
        self,
        name: str,
        status: int,
        bound: int,
        nodes: int,
        nanoseconds: int,
        moves: bytes,
        others: Sequence[bytes] = (),
    ) -> Result:
        seconds = nanoseconds / 1e9
        if status == SOLVED:
            every = sorted(map(self.spell, {moves[:bound], *others})) if self.wants_all else None
            solution = every[0] if every else self.spell(moves[:bound])
            return Result(name, "solved", bound, True, solution, nodes, seconds, self.goal, solutions=every)
        if status == TIMED_OUT:
            message = f"not finished within {self.timeout / 1e9:g} seconds"
            return Result(name, "timeout", None, None, None, nodes, seconds, self.goal, message, bound)
        if bound >= NO_PATH:
            return Result(name, "unsolvable", None, None, None, nodes, seconds, self.goal, NO_PATH_MESSAGE)
        message = f"it needs more than {MAX_COST} moves, the limit"
        return Result(name, "gave-up", None, None, None, nodes, seconds, self.goal, message, bound)
