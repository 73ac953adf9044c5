"""Runs the search kernel for one worker, on any puzzle."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solve.ida.nodes import MAX_COST, STACK_BOTTOM, Workspace
from solve.ida.search import PAUSED, SEARCH, SOLVED, TIMED_OUT, search_all
from solve.results import Result

NO_LIMIT = 1 << 62


@dataclass(frozen=True)
class Reporter:
    """Turns a search's figures into a result."""

    goal: str
    spell: Callable[[bytes], Any]
    """From a byte for each move to a solution."""
    timeout: int
    """In nanoseconds."""

    def result(self, name: str, status: int, bound: int, nodes: int, nanoseconds: int, moves: bytes) -> Result:
        seconds = nanoseconds / 1e9
        if status == SOLVED:
            return Result(name, "solved", bound, True, self.spell(moves[:bound]), nodes, seconds, self.goal)
        if status == TIMED_OUT:
            message = f"no solution within {self.timeout / 1e9:g} seconds"
            return Result(name, "timeout", None, None, None, nodes, seconds, self.goal, message, bound)
        message = f"it needs more than {MAX_COST} moves, the limit"
        return Result(name, "gave-up", None, None, None, nodes, seconds, self.goal, message, bound)


def in_nanoseconds(seconds: float | None) -> int:
    return NO_LIMIT if seconds is None else math.ceil(min(seconds * 1e9, NO_LIMIT))


@dataclass(frozen=True)
class Piece:
    """Part of a search, on its way to or from a worker."""

    state: bytes
    search: NDArray[np.void]
    """One record of `SEARCH`."""
    stack: NDArray[np.uint8]
    """`[column, node]`"""


@dataclass
class PausedSearch:
    """See `solve.kind.Unfinished`."""

    name: str
    reporter: Reporter
    piece: Piece | None

    def take(self, parts: int) -> Piece | None:
        piece, self.piece = self.piece, None
        return piece

    def give_back(self, outcome: Piece) -> Result | None:
        self.piece, search = outcome, outcome.search[0]
        if search["status"] == PAUSED:
            return None
        status, bound, nodes, nanoseconds = (
            int(search[field]) for field in ("status", "bound", "nodes", "nanoseconds")
        )
        return self.reporter.result(self.name, status, bound, nodes, nanoseconds, search["moves"].tobytes())


class IdaSolver:
    """See `solve.kind.Solver`. A problem is a `bytes` that the puzzle's steps understand."""

    def __init__(self, space: Any, work: Workspace, reporter: Reporter, kept_alive: object) -> None:
        self._space, self._work, self._reporter, self._kept_alive = space, work, reporter, kept_alive

    def start(self, instances: Sequence[tuple[str, bytes]], seconds: float) -> list[Result | PausedSearch]:
        searches = np.zeros(len(instances), SEARCH)
        touched = self._search([state for _, state in instances], searches, in_nanoseconds(seconds), NO_LIMIT)
        figures = [searches[field][:touched].tolist() for field in ("status", "bound", "nodes", "nanoseconds")]
        paths = map(bytes, searches["moves"])
        outcomes: list[Result | PausedSearch] = list(
            map(self._reporter.result, (n for n, _ in instances), *figures, paths)
        )
        if figures[0][-1] == PAUSED:
            name, state = instances[touched - 1]
            outcomes[-1] = PausedSearch(
                name, self._reporter, self._piece(state, searches[touched - 1 : touched].copy())
            )
        return outcomes

    def resume(self, piece: Piece, seconds: float) -> Piece:
        self._work.stack[:, STACK_BOTTOM:][:, : piece.stack.shape[1]] = piece.stack
        searches = piece.search.copy()
        self._search([piece.state], searches, in_nanoseconds(seconds), NO_LIMIT)
        return self._piece(piece.state, searches)

    def solves_within(self, states: Sequence[bytes], nodes: int) -> bool:
        """Whether all of these together take no more than about so many nodes."""
        searches = np.zeros(len(states), SEARCH)
        touched = self._search(states, searches, NO_LIMIT, nodes)
        return touched == len(states) and bool(searches["status"][-1] != PAUSED)

    def _search(self, states: Sequence[bytes], searches: NDArray[np.void], period: int, node_limit: int) -> int:
        rows = np.frombuffer(b"".join(states), np.uint8).reshape(len(states), -1)
        return search_all(self._space, self._work, rows, searches, period, self._reporter.timeout, node_limit)

    def _piece(self, state: bytes, search: NDArray[np.void]) -> Piece:
        return Piece(state, search, self._work.stack[:, STACK_BOTTOM:][:, : search["stack_size"][0]].copy())
