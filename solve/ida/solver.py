"""Runs the search kernel for one worker, on any puzzle."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.entries import NO_PATH
from solve.ida.records import NO_LIMIT, PAUSED, SEARCH, SOLVED, TOO_DEEP, Terms, in_nanoseconds
from solve.ida.search import search_all
from solve.ida.shared_search import Piece, SharedSearch, Subtrees
from solve.results import Result
from solve.trials import Trial


class IdaSolver(ABC):
    """See `solve.kind.Solver`. A problem is a `bytes` that the puzzle's steps understand."""

    def __init__(
        self, space: Any, work: Any, stack: NDArray[np.uint8], cost_columns: slice, terms: Terms, kept_alive: object
    ) -> None:
        """`stack` is a view of the kernel's, as `[column, node]`."""
        self._space, self._work, self._cost_columns, self._terms = space, work, cost_columns, terms
        self._stack, self._kept_alive = stack, kept_alive

    def start(self, instances: Sequence[tuple[str, bytes]], seconds: float) -> list[Result | SharedSearch]:
        names, states = zip(*instances, strict=True)
        rows, searches = as_rows(states), np.zeros(len(instances), SEARCH)
        searches["wants_all"] = self._terms.wants_all
        outcomes: list[Result | SharedSearch] = []
        deadline = time.monotonic() + seconds
        while len(outcomes) < len(instances):
            first = len(outcomes)
            last = first + self._search(rows[first:], searches[first:], in_nanoseconds(deadline - time.monotonic())) - 1
            figures = [
                searches[field][first : last + 1].tolist() for field in ("status", "bound", "nodes", "nanoseconds")
            ]
            solutions = map(bytes, searches["moves"][first:])
            outcomes += map(self._terms.result, names[first:], *figures, solutions, strict=False)
            if figures[0][-1] not in (SOLVED, TOO_DEEP):
                outcomes[-1] = self._hand_over(names[last], states[last], searches[last : last + 1].copy())
            if not isinstance(outcomes[-1], Result) or time.monotonic() >= deadline:
                break
        return outcomes

    def resume(self, piece: Piece, seconds: float) -> Piece:
        nodes = piece.work.columns if isinstance(piece.work, Subtrees) else self._nodes_at(piece.state, piece.work)
        search, size = piece.search.copy(), nodes.shape[1]
        if size:
            self._stack[:, :size], search["stack_size"] = nodes, size
            self._search(as_rows([piece.state]), search, in_nanoseconds(seconds * piece.turns))
        search["nanoseconds"] -= piece.search["nanoseconds"]
        return self._what_is_left(replace(piece, search=search))

    def solves_within(self, states: Sequence[bytes], nodes: int) -> bool:
        """Whether all of these together take no more than about so many nodes."""
        searches = np.zeros(len(states), SEARCH)
        touched = self._search(as_rows(states), searches, NO_LIMIT, nodes)
        is_too_deep = (searches["status"] == TOO_DEEP) & (searches["bound"] < NO_PATH)
        return touched == len(states) and searches["status"][-1] != PAUSED and not is_too_deep.any()

    def trials(self, states: Sequence[bytes], seconds: float) -> list[Trial]:
        """See `solve.trials.Trying`."""
        searches, step = np.zeros(len(states), SEARCH), self._terms.bound_step
        search_all(self._space, self._work, as_rows(states), searches, NO_LIMIT // 2, in_nanoseconds(seconds), NO_LIMIT)
        fields = ["status", "bound", "iterations", "nanoseconds", "earlier_nodes", "finished_nodes", "nodes"]
        return [
            Trial.of_nodes(bound, step, iterations, nodes, spent, status == SOLVED)
            for status, bound, iterations, spent, *nodes in searches[fields].tolist()
        ]

    def _search(self, rows: NDArray[np.uint8], searches: NDArray[np.void], period: int, nodes: int = NO_LIMIT) -> int:
        return search_all(self._space, self._work, rows, searches, period, self._terms.timeout, nodes)

    def _hand_over(self, name: str, state: bytes, search: NDArray[np.void]) -> Result | SharedSearch:
        piece = self._what_is_left(Piece(0, state, search, ()))
        if not piece.work and not piece.solutions:  # it stopped between two iterations
            piece = replace(piece, work=[b""])
        shared = SharedSearch(name, state, self._terms, int(search["bound"][0]))
        return shared.give_back(piece) or shared

    def _what_is_left(self, piece: Piece) -> Piece:
        search, work = piece.search[0], self._work
        nodes = self._stack[:, : search["stack_size"]].copy()
        subtrees = Subtrees(
            nodes, nodes[self._cost_columns].sum(axis=0, dtype=np.int64), work.first_path_column, work.move_bits
        )
        solutions = list(map(bytes, work.solutions[: search["solution_count"], : search["bound"]]))
        return replace(piece, work=subtrees, solutions=solutions)

    @abstractmethod
    def _nodes_at(self, state: bytes, paths: Sequence[bytes]) -> NDArray[np.uint8]:
        """`[column, node]` for these paths, less those that the automaton forbids."""


def as_rows(states: Sequence[bytes]) -> NDArray[np.uint8]:
    return np.frombuffer(b"".join(states), np.uint8).reshape(len(states), -1)
