"""Keeps the workers busy with a stream of instances. It knows no kind of instance.

A worker's turn is short, and hands back whatever is not done. So the driver can stop, or deal the work out
anew, at any time and on any back end, and no worker needs to be interrupted.
"""

import heapq
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Protocol

from solve.feed import POLL_SECONDS, Numbered
from solve.kind import Instance, Solver, Unfinished
from solve.results import Result
from workers.pool import Hosted, Pool

TURN_SECONDS = 0.1
WINDOW = 1 << 16
"""How far past the oldest unfinished instance the batch reads. It bounds the results held back for order."""
SAVE_SECONDS, SAVE_SHARE = 2, 0.01
"""Long searches are saved this often at first, and later after each such share of the time so far."""
FIRST_GROUP, MAX_GROUP = 16, 2048

Finished = list[tuple[int, Result]]


@dataclass(frozen=True)
class _Turn:
    worker: int
    position: int
    group: Sequence[Numbered] = ()
    """Empty for a piece of the unfinished search at `position`."""


class Checkpoints(Protocol):
    def restore(self, position: int, instance: Instance) -> Unfinished | None:
        """The search that an earlier run saved, if any."""

    def save(self, position: int, search: Unfinished) -> None: ...


class Runner:
    def __init__(
        self,
        pool: Pool,
        settle: Callable[[Instance], Result | None],
        prepare: Callable[[], Callable[[], Solver]],
        checkpoints: Checkpoints | None = None,
    ) -> None:
        self._pool, self._settle, self._prepare, self._checkpoints = pool, settle, prepare, checkpoints
        self._began = self._last_saved = time.monotonic()
        self._solvers: list[Hosted[Solver]] = []
        self._waiting: list[Numbered] = []  # a heap
        self._unfinished: dict[int, Unfinished] = {}
        self._residents: dict[int, int] = {}
        """For each worker that has a resident search, its position."""
        self._turns: dict[Future[Any], _Turn] = {}
        self._group_size = FIRST_GROUP
        self._last_read, self._has_ended = -1, False

    def run(self, instances: Iterator[Numbered | None]) -> Generator[Finished, None, None]:
        """Yields results with their positions as they come, and now and then none."""
        with ExitStack() as stack:
            stack.callback(self._save_unfinished)  # when stopped
            while not self._has_ended or self._waiting or self._unfinished or self._turns:
                settled, is_starved = self._read(instances)
                yield settled
                if (self._waiting or self._unfinished) and not self._solvers:
                    self._solvers = stack.enter_context(self._pool.hosting([self._prepare()] * self._pool.size))
                self._deal()
                if time.monotonic() - self._last_saved > max(
                    SAVE_SECONDS, SAVE_SHARE * (self._last_saved - self._began)
                ):
                    self._save_unfinished()
                if self._turns:
                    patience = 0 if len(settled) >= MAX_GROUP else POLL_SECONDS if is_starved else None
                    yield [
                        item for turn in wait(self._turns, patience, FIRST_COMPLETED).done for item in self._end(turn)
                    ]
                elif is_starved:
                    time.sleep(POLL_SECONDS)

    def _save_unfinished(self) -> None:
        for position, search in self._unfinished.items():
            if self._checkpoints:
                self._checkpoints.save(position, search)
        self._last_saved = time.monotonic()

    def _read(self, instances: Iterator[Numbered | None]) -> tuple[Finished, bool]:
        """Tops up the waiting instances. Returns those that need no search, and whether the input ran dry."""
        settled: Finished = []
        under_way = [*self._unfinished, *(turn.position for turn in self._turns.values())]
        oldest = min([*under_way, *(position for position, _ in self._waiting[:1])], default=None)
        wanted, deadline = 2 * self._pool.size * self._group_size, time.monotonic() + TURN_SECONDS
        while len(self._waiting) < wanted and len(settled) < MAX_GROUP and not self._has_ended:
            if oldest is not None and self._last_read >= oldest + WINDOW:
                break
            try:
                item = next(instances)
            except StopIteration:
                self._has_ended = True
                break
            if item is None:
                return settled, True
            self._last_read, result = item[0], self._settle(item[1])
            if result is not None:
                settled.append((item[0], result))
            elif self._checkpoints and (search := self._checkpoints.restore(*item)):
                self._unfinished[item[0]] = search
            else:
                heapq.heappush(self._waiting, item)
            if time.monotonic() > deadline:  # slow input must not hold up the work or the results
                return settled, True
        return settled, False

    def _deal(self) -> None:
        """Idle workers first. Quick instances are also queued one turn ahead, to hide the round trip."""
        load = Counter(turn.worker for turn in self._turns.values())
        workers = range(len(self._solvers))
        idle = [worker for worker in workers if not load[worker]]
        for dealt, worker in enumerate(idle):
            self._give_turn(worker, len(idle) - dealt)
        for worker in workers:
            is_quick = len(self._waiting) >= self._group_size > FIRST_GROUP
            if load[worker] < 2 and is_quick and worker not in self._residents and not self._unattended():
                self._start(worker, 1)

    def _unattended(self) -> list[int]:
        attended = {turn.position for turn in self._turns.values() if not turn.group}
        return sorted(self._unfinished.keys() - attended - set(self._residents.values()))

    def _give_turn(self, worker: int, idle: int) -> None:
        """A search that nobody is working on comes first, then new instances, and then helping with a search."""
        unattended = [self._residents[worker]] if worker in self._residents else self._unattended()
        if self._waiting and not unattended:
            self._start(worker, idle)
            return
        parts = 1 if self._waiting or len(self._solvers) == 1 else 3 * len(self._solvers)
        for position in unattended or sorted(self._unfinished.keys() - set(self._residents.values())):
            if (piece := self._unfinished[position].take(parts)) is not None:
                self._turns[self._solvers[worker].call(_resume, piece)] = _Turn(worker, position)
                self._note_residence(worker, position)
                return

    def _note_residence(self, worker: int, position: int) -> None:
        if self._unfinished[position].is_resident:
            self._residents[worker] = position

    def _start(self, worker: int, parts: int) -> None:
        size = min(self._group_size, -(-len(self._waiting) // parts))
        group = [heapq.heappop(self._waiting) for _ in range(size)]
        call = self._solvers[worker].call(_start, [(instance.id, instance.problem) for _, instance in group])
        self._turns[call] = _Turn(worker, group[0][0], group)

    def _end(self, call: Future[Any]) -> Finished:
        turn, outcome = self._turns.pop(call), call.result()
        if not turn.group:
            search = self._unfinished.get(turn.position)  # gone if another piece has already ended it
            if search is None or (result := search.give_back(outcome)) is None:
                return []
            del self._unfinished[turn.position]
            self._residents.pop(turn.worker, None)
            if self._checkpoints and result.status == "timeout":
                self._checkpoints.save(turn.position, search)
            return [(turn.position, result)]

        finished = [(position, each) for (position, _), each in zip(turn.group, outcome, strict=False)]
        if finished and not isinstance(finished[-1][1], Result):
            position, self._unfinished[position] = finished.pop()
            self._note_residence(turn.worker, position)
        for item in turn.group[len(outcome) :]:
            heapq.heappush(self._waiting, item)
        if len(finished) < len(turn.group):
            self._group_size = max(len(finished) * 3 // 4, 1)
        elif len(turn.group) >= self._group_size:
            self._group_size = min(self._group_size * 3 // 2 + 1, MAX_GROUP)
        return finished


def _start(solver: Solver, instances: Sequence[tuple[str, Any]]) -> Sequence[Result | Unfinished]:
    return solver.start(instances, TURN_SECONDS)


def _resume(solver: Solver, piece: Any) -> Any:
    return solver.resume(piece, TURN_SECONDS)
