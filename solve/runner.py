"""Keeps the workers busy with a stream of instances. It knows no kind of instance.

A worker's turn is short, and hands back whatever is not done. So the driver can stop, or deal the work out
anew, at any time and on any back end, and no worker needs to be interrupted. A lost worker costs its turn.
"""

import heapq
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Protocol

from solve.crew import Crew
from solve.feed import POLL_SECONDS, Numbered
from solve.kind import Instance, Keeper, Solver, Unfinished
from solve.planning import Planner
from solve.results import Result
from solve.trials import Trial, Trying
from workers.pool import Pool, WorkerLostError

TURN_SECONDS = 0.1
WINDOW = 1 << 16
"""How far past the oldest unfinished instance the batch reads. It bounds the results held back for order."""
SAVE_SECONDS, SAVE_SHARE = 2, 0.01
"""Long searches are saved this often at first, and later after each such share of the time so far."""
FIRST_GROUP, MAX_GROUP = 16, 2048
MOST_STRIKES = 4
"""An instance fails once so many workers have died with it alone."""
RECRUIT_SECONDS = 1

Finished = list[tuple[int, Result]]


@dataclass(frozen=True)
class _Turn:
    worker: int
    position: int
    group: Sequence[Numbered] = ()
    """Empty for a piece of a search."""
    search: Unfinished | None = None
    tried: Sequence[Numbered] = ()
    """Waiting instances that get a trial, in place of either."""


class Work(Protocol):
    """What the runner needs to know of a kind of instance."""

    def settle(self, instance: Instance) -> Result | None: ...

    def prepare(self) -> Callable[[], Solver]: ...

    def restore(self, instance: Instance, saved: Mapping[str, Any]) -> Unfinished: ...

    def failure(self, instance: Instance, message: str) -> Result: ...


class Checkpoints(Protocol):
    def saved_progress(self, position: int) -> Mapping[str, Any] | None:
        """What an earlier run saved of a search, if anything."""

    def save_progress(self, position: int, progress: Mapping[str, Any]) -> None: ...


class Runner:
    def __init__(
        self, pool: Pool, work: Work, checkpoints: Checkpoints | None = None, planner: Planner | None = None
    ) -> None:
        self._planner = planner or Planner()
        self._pool, self._work, self._checkpoints = pool, work, checkpoints
        self._began = self._last_saved = time.monotonic()
        self._crew = Crew(pool, work.prepare)
        self._waiting: list[Numbered] = []  # a heap
        self._unfinished: dict[int, Unfinished] = {}
        self._instances: dict[int, Instance] = {}
        """Of the unfinished searches."""
        self._residents: dict[int, int] = {}
        """For each worker that has a resident search, its position; in the order of their seats."""
        self._turns: dict[Future[Any], _Turn] = {}
        self._group_limits: dict[int, int] = {}
        """For instances that were on a worker when it died. Ever smaller groups single out one that kills."""
        self._strikes: Counter[int] = Counter()
        self._group_size = FIRST_GROUP
        self._last_read, self._has_ended = -1, False

    def run(self, instances: Iterator[Numbered | None]) -> Generator[Finished]:
        """Yields results with their positions as they come, and now and then none."""
        with ExitStack() as stack:
            stack.callback(self._crew.dismiss)
            stack.callback(self._save_unfinished)  # when stopped
            while not self._has_ended or self._waiting or self._unfinished or self._turns:
                settled, is_starved = self._read(instances)
                yield settled
                if self._waiting or self._unfinished:
                    self._crew.recruit(RECRUIT_SECONDS)
                self._deal()
                interval = max(SAVE_SECONDS, SAVE_SHARE * (self._last_saved - self._began))
                if time.monotonic() - self._last_saved > interval:
                    self._save_unfinished()
                if self._turns:
                    patience = 0 if len(settled) >= MAX_GROUP else POLL_SECONDS if is_starved else RECRUIT_SECONDS
                    done = wait(self._turns, patience, FIRST_COMPLETED).done
                    finished = [item for call in list(self._turns) if call in done for item in self._end(call)]
                    self._planner.finish(finished, len(self._crew.solvers))
                    yield finished
                elif is_starved:
                    time.sleep(POLL_SECONDS)

    def _save_unfinished(self) -> None:
        for position, search in self._unfinished.items():
            if self._checkpoints:
                self._checkpoints.save_progress(position, search.saved())
        self._last_saved = time.monotonic()

    def _read(self, instances: Iterator[Numbered | None]) -> tuple[Finished, bool]:
        """Tops up the waiting instances. Returns those that need no search, and whether the input ran dry."""
        settled: Finished = []
        under_way = [*self._unfinished, *(turn.position for turn in self._turns.values())]
        oldest = min([*under_way, *(position for position, _ in self._waiting[:1])], default=None)
        wanted = max(2 * self._pool.size * self._group_size, self._planner.look_ahead)
        deadline = time.monotonic() + TURN_SECONDS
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
            self._last_read, result = item[0], self._work.settle(item[1])
            if result is not None:
                settled.append((item[0], result))
            elif self._checkpoints and (saved := self._checkpoints.saved_progress(item[0])) is not None:
                self._take_up(*item, saved)
            else:
                heapq.heappush(self._waiting, item)
            if time.monotonic() > deadline:  # slow input must not hold up the work or the results
                return settled, True
        return settled, False

    def _deal(self) -> None:
        """Idle workers first. Quick instances are also queued one turn ahead, to hide the round trip."""
        load = Counter(turn.worker for turn in self._turns.values())
        workers = self._crew.solvers
        idle = [worker for worker in workers if not load[worker]]
        for dealt, worker in enumerate(idle):
            self._give_turn(worker, len(idle) - dealt)
        for worker in workers:
            is_quick = len(self._waiting) >= self._group_size > FIRST_GROUP
            if load[worker] < 2 and is_quick and worker not in self._residents and not self._unattended():
                self._start(worker, 1)

    def _unattended(self) -> list[int]:
        attended = {
            turn.position for turn in self._turns.values() if turn.search is self._unfinished.get(turn.position)
        }
        return sorted(self._unfinished.keys() - attended - set(self._residents.values()))

    def _give_turn(self, worker: int, idle: int) -> None:
        """A search that nobody is working on comes first, then new instances, and then helping with a search."""
        unattended = [self._residents[worker]] if worker in self._residents else self._unattended()
        if self._waiting and not unattended:
            if tried := self._planner.next_to_try(self._waiting, self._last_read):
                problems, seconds = [instance.problem for _, instance in tried], self._planner.trial_seconds
                self._turns[self._crew.solvers[worker].call(_try, problems, seconds)] = _Turn(
                    worker, tried[0][0], tried=tried
                )
            else:
                self._start(worker, idle)
            return
        parts = 1 if self._waiting or len(self._crew.solvers) == 1 else 3 * len(self._crew.solvers)
        for position in unattended or sorted(self._unfinished, key=lambda each: (len(self._seated(each)), each)):
            seat = [*self._seated(position), worker].index(worker)
            if (piece := self._unfinished[position].take(parts, seat)) is not None:
                call = self._crew.solvers[worker].call(_resume, piece)
                self._turns[call] = _Turn(worker, position, search=self._unfinished[position])
                self._note_residence(worker, position)
                return

    def _seated(self, position: int) -> list[int]:
        return [worker for worker, own in self._residents.items() if own == position]

    def _let_go(self, position: int) -> tuple[Unfinished, Instance]:
        for worker in self._seated(position):
            del self._residents[worker]
            if worker in self._crew.solvers:
                self._crew.solvers[worker].call(_release)
        return self._unfinished.pop(position), self._instances.pop(position)

    def _note_residence(self, worker: int, position: int) -> None:
        if self._unfinished[position].is_resident:
            self._residents[worker] = position

    def _start(self, worker: int, parts: int) -> None:
        group, problems = self._planner.take(self._waiting, min(self._group_size, -(-len(self._waiting) // parts)))
        size = self._group_limits.get(group[0][0], MAX_GROUP)
        for item in group[size:]:
            heapq.heappush(self._waiting, item)
        group, problems = group[:size], problems[:size]
        self._turns[self._crew.solvers[worker].call(_start, problems)] = _Turn(worker, min(group)[0], group)

    def _end(self, call: Future[Any]) -> Finished:
        turn = self._turns.pop(call)
        try:
            outcome = call.result()
        except WorkerLostError:
            return self._make_up_for(turn)
        if turn.tried:
            self._planner.take_trials(turn.tried, outcome)
            return []
        return self._end_group(turn, outcome) if turn.group else self._end_piece(turn, outcome)

    def _end_piece(self, turn: _Turn, outcome: Any) -> Finished:
        search = self._unfinished.get(turn.position)
        if search is None or search is not turn.search:  # another piece has ended it, or it has been restored
            return []
        if not search.is_resident:
            self._strikes.pop(turn.position, None)
        if (result := search.give_back(outcome)) is None:
            return []
        self._let_go(turn.position)
        if self._checkpoints and result.status == "timeout":
            self._checkpoints.save_progress(turn.position, search.saved())
        return [(turn.position, result)]

    def _end_group(self, turn: _Turn, outcome: Sequence[Any]) -> Finished:
        finished = [(position, each) for (position, _), each in zip(turn.group, outcome, strict=False)]
        for position, _ in finished if self._group_limits else []:
            self._group_limits.pop(position, None)
        if finished and not isinstance(finished[-1][1], Result):
            position, self._unfinished[position] = finished.pop()
            self._instances[position] = turn.group[len(finished)][1]
            self._note_residence(turn.worker, position)
        for item in turn.group[len(outcome) :]:
            heapq.heappush(self._waiting, item)
        if len(finished) < len(turn.group):
            self._group_size = max(len(finished) * 3 // 4, 1)
        elif len(turn.group) >= self._group_size:
            self._group_size = min(self._group_size * 3 // 2 + 1, MAX_GROUP)
        return finished

    def _make_up_for(self, turn: _Turn) -> Finished:
        """Only a worker's first lost turn can have killed it."""
        was_running = self._crew.lose(turn.worker)
        searches = {self._residents[turn.worker]} if turn.worker in self._residents else set()
        if turn.search is not None and turn.search is self._unfinished.get(turn.position):
            searches.add(turn.position)
        failed = []
        for position in searches:
            search, instance = self._let_go(position)
            if self._is_struck_out(position):
                failed.append((position, instance))
            else:
                self._take_up(position, instance, search.saved())
        for position, instance in turn.group:
            if was_running and len(turn.group) == 1 and not searches and self._is_struck_out(position):
                failed.append((position, instance))
                continue
            if was_running:
                self._group_limits[position] = max(len(turn.group) // 8, 1)
            heapq.heappush(self._waiting, (position, instance))
        message = f"its worker died {MOST_STRIKES} times, perhaps for lack of memory"
        return [(position, self._work.failure(instance, message)) for position, instance in failed]

    def _is_struck_out(self, position: int) -> bool:
        self._strikes[position] += 1
        return self._strikes[position] >= MOST_STRIKES

    def _take_up(self, position: int, instance: Instance, saved: Mapping[str, Any]) -> None:
        self._unfinished[position], self._instances[position] = self._work.restore(instance, saved), instance


def _start(solver: Solver, instances: Sequence[tuple[str, Any]]) -> Sequence[Result | Unfinished]:
    return solver.start(instances, TURN_SECONDS)


def _resume(solver: Solver, piece: Any) -> Any:
    return solver.resume(piece, TURN_SECONDS)


def _try(solver: Solver, problems: Sequence[Any], seconds: float) -> tuple[Sequence[Trial], float] | None:
    began = time.monotonic()
    return (solver.trials(problems, seconds), time.monotonic() - began) if isinstance(solver, Trying) else None


def _release(solver: Solver) -> None:
    if isinstance(solver, Keeper):
        solver.release()
