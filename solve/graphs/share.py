"""One worker's share of a search, or all of it: the arrays that the kernel works in, within a limit of memory."""

import functools
import time
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.entries import NO_PATH
from solve.graphs.search import (
    BUCKETS,
    CROSSING,
    EXHAUSTED,
    FOUND,
    FULL,
    MAX_NODES,
    NO_CEILING,
    PARENT_SHIFT,
    PAUSED,
    POST_NODES,
    Search,
    advance,
    rehash,
    take_in,
)
from solve.graphs.steps import COST, LINK, STATE, Query
from solve.graphs.strategies import Strategy

_FIRST_CAPACITY = 1 << 10
_NO_SEAT = (CROSSING >> 1) - 1

Place = tuple[int, int]
"""A seat, and a node there."""


@dataclass(frozen=True)
class Post:
    nodes: NDArray[np.int64]
    least: int
    """Of their estimated costs."""


@dataclass(frozen=True)
class Report:
    status: int
    """As from the kernel."""
    least: int
    """No solution through this share's open nodes costs less, but for one that it has reported."""
    generated: int
    found: tuple[int, int] | None = None
    """A solution's cost and its last node."""
    post: dict[int, Post] = field(default_factory=dict)
    """By seat."""


@functools.lru_cache(4)
def _owners(seats: int) -> NDArray[np.int64]:
    """A bucket only ever passes to a later seat. So workers whose counts differ never post a state in a circle."""
    owners = np.zeros(BUCKETS, np.int64)
    for seat in range(1, seats):
        owners[np.random.default_rng(seat).permutation(BUCKETS)[: BUCKETS // (seat + 1)]] = seat
    return owners


class Share:
    def __init__(self, query: Query, strategy: Strategy, memory: int, seat: int = 0) -> None:
        """Seat 0 has the start."""
        self.query, self._strategy = query, strategy
        self._start = np.array([[0, CROSSING | _NO_SEAT << 1, *query.start, *query.memo]], np.int64)
        words, empty = self._start.shape[1], functools.partial(np.empty, dtype=np.int64)
        self._arrays: dict[str, Any] = {
            "successors": np.zeros((query.most_successors + 1, words), np.int64),
            "slow_bits": np.array(query.slow_bits or [-1] * len(query.start), np.int64),
            "nodes": empty((0, words)),
            "queue": empty((0, 2)),
            "post": empty((POST_NODES, words)),
            "post_labels": empty((POST_NODES, 2)),
        }
        self._search = Search.of(
            **{name: value for name, value in asdict(strategy).items() if name in Search.field_types},
            **{name: array.ctypes.data for name, array in self._arrays.items()},
            ceiling=NO_CEILING,
            node_words=words,
            memo_start=STATE + len(query.start),
            most_successors=query.most_successors,
            seat=seat,
        )
        self._most = min(memory // (8 * (words + 5)), MAX_NODES)  # a node, its place in the queue, and up to 3 slots
        self._resize(_FIRST_CAPACITY + query.most_successors)
        self.bound = 0 if seat else take_in(query.space, self._search.address, self._start)
        """The start's estimate, or the bound of the iteration."""
        self._search.least_pruned = NO_CEILING
        if strategy.deepens:
            self._search.ceiling = self.bound + 1

    def work(
        self, deadline: float, ceiling: int = NO_CEILING, seats: int = 1, post: NDArray[np.int64] | None = None
    ) -> Report:
        """Until a time on the monotonic clock, or until it has news. Only solutions below `ceiling` are wanted."""
        search, before = self._search, self._search.generated
        self._arrays["owners"] = _owners(seats)
        search.owners, search.is_shared, search.posted = self._arrays["owners"].ctypes.data, seats > 1, 0
        search.ceiling = min(search.ceiling, ceiling)
        if post is not None:
            if not self._make_room(len(post)):
                return Report(FULL, 0, 0)
            take_in(self.query.space, search.address, np.array(post))  # a copy, as Ray's arrays are read-only
        while True:
            status = advance(self.query.space, search.address, self.query.nodes_per_clock_read)
            if (status == FULL and self._make_room(search.most_successors)) or (status == EXHAUSTED and self._deepen()):
                status = PAUSED
            if status != PAUSED or search.posted == POST_NODES or time.monotonic() > deadline:
                break
        found = (self._arrays["nodes"].item(search.last, COST), search.last) if status == FOUND else None
        return Report(status, self._least(status), search.generated - before, found, self._sorted_post())

    def trace(self, node: int) -> tuple[list[int], Place | None]:
        """The moves to a node, last first, back to the start or to the place that it was posted from."""
        moves: list[int] = []
        while True:
            node, link = divmod(self._arrays["nodes"].item(node, LINK), 1 << PARENT_SHIFT)
            if link & CROSSING:
                seat = (link - CROSSING) >> 1
                return moves, None if seat == _NO_SEAT else (seat, node)
            moves.append(link >> 1)

    def _least(self, status: int) -> int:
        if status == EXHAUSTED and not self._strategy.climbs:
            return NO_CEILING
        if not self._strategy.is_best_first:
            return self.bound
        return self._arrays["queue"].item(0, 0) if self._search.queued else NO_CEILING

    def _sorted_post(self) -> dict[int, Post]:
        if not (count := self._search.posted):
            return {}
        seats, totals = self._arrays["post_labels"][:count].T
        return {
            seat: Post(self._arrays["post"][:count][seats == seat], int(totals[seats == seat].min()))
            for seat in np.unique(seats).tolist()
        }

    def _deepen(self) -> bool:
        search = self._search
        if not self._strategy.deepens or search.least_pruned >= NO_PATH:
            return False
        self.bound, search.ceiling, search.least_pruned = search.least_pruned, search.least_pruned + 1, NO_CEILING
        search.count = 0
        self._arrays["slots"].fill(0)
        take_in(self.query.space, search.address, self._start)
        return True

    def _make_room(self, nodes: int) -> bool:
        search = self._search
        needed = max(search.count, search.queued) + nodes
        if search.capacity < needed <= self._most:
            self._resize(min(max(2 * search.capacity, needed), self._most))
        return needed <= search.capacity

    def _resize(self, capacity: int) -> None:
        search, arrays = self._search, self._arrays
        search.capacity, search.slot_mask = capacity, (1 << (capacity * 3 // 2).bit_length()) - 1
        arrays["slots"] = None
        for name in ("nodes", "queue"):
            arrays[name].resize((capacity, arrays[name].shape[1]), refcheck=False)  # in place, where the system can
        arrays["slots"] = np.zeros(search.slot_mask + 1, np.int64)
        for name in ("nodes", "queue", "slots"):
            setattr(search, name, arrays[name].ctypes.data)
        rehash(search.address)
