"""Hosts work that cannot be paused and sent elsewhere, such as a recursive search with large tables.

Each instance stays on its worker, in a thread with a deep stack. A turn only waits for it.
"""

import threading
import time
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field, replace
from itertools import starmap
from queue import SimpleQueue
from typing import Any, Protocol

from solve.results import Result

NO_DEADLINE = (1 << 63) - 1
STACK_BYTES = 400 << 20
_STACK_SIZE_LOCK = threading.Lock()


@dataclass
class Task:
    name: str
    problem: Any
    progress: Mapping[str, Any]
    """What an earlier run saved, if any. The engine may put a live view of its own progress here."""
    earlier_seconds: float
    timeout: float | None
    began: int = field(default_factory=time.monotonic_ns)

    @property
    def deadline(self) -> int:
        """On the monotonic clock, in nanoseconds."""
        return NO_DEADLINE if self.timeout is None else int(min(self.began + self.timeout * 1e9, NO_DEADLINE // 2))

    @property
    def seconds(self) -> float:
        return round(self.earlier_seconds + (time.monotonic_ns() - self.began) / 1e9, 6)


class Engine(Protocol):
    def solve(self, task: Task) -> Result: ...

    def stop(self) -> None:
        """Ends the task soon, and for good. It is called from another thread."""


@dataclass
class Standing:
    """How far a task has come. See `solve.kind.Unfinished`."""

    name: str
    problem: Any
    """None once a worker has it."""
    progress: Mapping[str, Any] = field(default_factory=dict)
    seconds: float = 0.0
    result: Result | None = None
    is_out: bool = False
    is_resident = True

    @classmethod
    def restored(cls, name: str, problem: Any, saved: Mapping[str, Any]) -> Standing:
        return cls(name, problem, saved, saved["seconds"])

    @classmethod
    def of(cls, task: Task, result: Result | None) -> Standing:
        return cls(task.name, None, dict(task.progress), task.seconds, result)

    def take(self, parts: int, seat: int = 0) -> Standing | None:
        if seat or self.is_out:
            return None
        self.is_out = True
        return replace(self)

    def give_back(self, outcome: Standing) -> Result | None:
        vars(self).update(vars(outcome))
        return outcome.result

    def saved(self) -> Mapping[str, Any]:
        return {**self.progress, "seconds": self.seconds}


class _Shift:
    """Tasks that the deep thread works through without a pause. Waking it for each would cost more than a small one."""

    def __init__(self, pieces: Iterable[Standing], timeout: float | None) -> None:
        self._tasks: Iterator[Task] = (
            Task(piece.name, piece.problem, piece.progress, piece.seconds, timeout) for piece in pieces
        )
        self._task: Task | None = next(self._tasks)
        self._finished: list[Standing] = []
        self._lock, self._end = threading.Lock(), Future[None]()

    def work(self, engine: Engine) -> None:
        try:
            while self._task is not None:
                result = engine.solve(self._task)
                with self._lock:
                    self._finished.append(Standing.of(self._task, result))
                    self._task = next(self._tasks, None)
            self._end.set_result(None)
        except BaseException as error:
            self._end.set_exception(error)

    def standings_after(self, seconds: float) -> list[Standing]:
        """The tasks that have ended since the last call, and then any that is under way. No further one is begun."""
        if wait([self._end], max(seconds, 0)).done:
            self._end.result()
        with self._lock:
            finished, self._finished, self._tasks = self._finished, [], iter(())
            return finished if self._task is None else [*finished, Standing.of(self._task, None)]


class ResidentSolver:
    """See `solve.kind.Solver`. The thread holds no reference to it, so that its end can stop the engine."""

    def __init__(self, engine: Engine, timeout: float | None) -> None:
        self._timeout = timeout
        self._running: _Shift | None = None
        self._shifts: SimpleQueue[_Shift | None] = SimpleQueue()
        _start_deep_thread(engine, self._shifts)
        weakref.finalize(self, engine.stop)
        weakref.finalize(self, self._shifts.put, None)

    def start(self, instances: Sequence[tuple[str, Any]], seconds: float) -> Sequence[Result | Standing]:
        if self._running or not instances:
            return []
        return [standing.result or standing for standing in self._turn(starmap(Standing, instances), seconds)]

    def resume(self, piece: Standing, seconds: float) -> Standing:
        (standing,) = self._turn([piece], seconds)
        return standing

    def _turn(self, pieces: Iterable[Standing], seconds: float) -> list[Standing]:
        if self._running is None:
            self._running = _Shift(pieces, self._timeout)
            self._shifts.put(self._running)
        standings = self._running.standings_after(seconds)
        if standings[-1].result is not None:
            self._running = None
        return standings


def _start_deep_thread(engine: Engine, shifts: SimpleQueue[_Shift | None]) -> None:
    """It works what is put in the queue, until that is None."""

    def serve() -> None:
        for shift in iter(shifts.get, None):
            shift.work(engine)
            del shift  # an error's traceback would hold the solver, and so this thread, for ever

    with _STACK_SIZE_LOCK:  # the size is one setting for the whole process
        usual = threading.stack_size(STACK_BYTES)
        try:
            threading.Thread(target=serve, name="resident", daemon=True).start()
        finally:
            threading.stack_size(usual)
