"""Runs A* for one worker, within its memory."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from pdbgen.entries import NO_PATH_MESSAGE
from pdbgen.sizes import format_size
from solve.astar.search import (
    COST,
    EXHAUSTED,
    FOUND,
    FULL,
    LINK,
    MAX_NODES,
    PARENT_SHIFT,
    PAUSED,
    STATE,
    Search,
    advance,
    begin,
    rehash,
)
from solve.resident import NO_DEADLINE, Task
from solve.results import Result, Status

_FIRST_CAPACITY = 1 << 10
_NODES_PER_CLOCK_READ = 20_000


@dataclass(frozen=True)
class Query:
    """One instance as the kernel searches it."""

    space: Any
    start: Sequence[int]
    most_successors: int
    answer: Callable[[list[int], int], tuple[str, int]]
    """From the kernel's moves and their cost, to the solution and its cost."""


class Graph(Protocol):
    def query(self, state: bytes) -> Query: ...


class AStar:
    """See `solve.resident.Engine`."""

    def __init__(self, graph: Graph, goal: bytes, memory: int) -> None:
        """Solving the goal loads the kernels, so that no instance is charged for that."""
        self._graph, self._memory, self._is_stopped = graph, memory, False
        self.solves_within([goal], 1)

    def stop(self) -> None:
        self._is_stopped = True

    def solves_within(self, states: Sequence[bytes], nodes: int) -> bool:
        for state in states:
            status, search = self._run(self._graph.query(state), NO_DEADLINE, nodes)
            if status in (PAUSED, FULL):
                return False
            nodes -= search.generated
        return True

    def solve(self, task: Task) -> Result:
        query = self._graph.query(task.problem)
        status, search = self._run(query, task.deadline, NO_DEADLINE)

        def result(status: Status, **fields: Any) -> Result:
            return Result(task.name, status, nodes=search.generated, seconds=task.seconds, **fields)

        if status == FOUND:
            nodes, moves, node = vars(search)["referents"]["nodes"], [], search.last
            while node:
                node, move = divmod(nodes.item(node, LINK), 1 << PARENT_SHIFT)
                moves.append(move >> 1)
            solution, cost = query.answer(moves[::-1], nodes.item(search.last, COST))
            return result("solved", cost=cost, optimal=True, solution=solution)
        if status == EXHAUSTED:
            return result(
                "unsolvable", message="no state that it leads to is a goal" if search.count else NO_PATH_MESSAGE
            )
        if status == PAUSED:
            return result("timeout", message=f"not finished within {task.timeout} seconds", lower_bound=search.bound)
        why = f"its states fill a worker's {format_size(self._memory)}; raise --memory, or use larger tables"
        return result("gave-up", message=why, lower_bound=search.bound)

    def _run(self, query: Query, deadline: int, nodes: int) -> tuple[int, Search]:
        words = STATE + len(query.start)
        successors = np.zeros((query.most_successors + 1, words), np.int64)
        successors[0, STATE:] = query.start
        search = Search.of(node_words=words, most_successors=query.most_successors, successors=successors)
        arrays = vars(search)["referents"] | {
            "nodes": np.empty((0, words), np.int64),
            "queue": np.empty((0, 2), np.int64),
        }
        vars(search)["referents"] = arrays
        # A node, its place in the queue, and up to three slots.
        most = min(self._memory // (8 * (words + 5)), MAX_NODES)

        def grow(capacity: int) -> None:
            search.capacity = capacity
            search.slot_mask = (1 << (capacity * 3 // 2).bit_length()) - 1
            arrays["slots"] = None
            for name in ("nodes", "queue"):
                arrays[name].resize((capacity, arrays[name].shape[1]), refcheck=False)  # in place, where the system can
            arrays["slots"] = np.zeros(search.slot_mask + 1, np.int64)
            for name in ("nodes", "queue", "slots"):
                setattr(search, name, arrays[name].ctypes.data)
            rehash(search.address)

        grow(_FIRST_CAPACITY + query.most_successors)
        begin(query.space, search.address)
        while True:
            status = advance(query.space, search.address, _NODES_PER_CLOCK_READ)
            if status == FULL and search.capacity < most:
                grow(min(2 * search.capacity, most))
            elif status != PAUSED or self._is_stopped or search.generated >= nodes or time.monotonic_ns() > deadline:
                return status, search
