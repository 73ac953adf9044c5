"""Hosts work that cannot be paused and sent elsewhere, such as a recursive search with large tables.

Each instance stays on its worker, in a thread with a deep stack. A turn only waits for it.
"""

import threading
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field, replace
from queue import SimpleQueue
from typing import Any, Protocol, TypeVar

from solve.results import Result

NO_DEADLINE = (1 << 63) - 1
STACK_BYTES = 400 << 20
_STACK_SIZE_LOCK = threading.Lock()
Outcome = TypeVar("Outcome")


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


_Running = tuple[Task, Future[Result]]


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
    def restored(cls, name: str, problem: Any, saved: Mapping[str, Any]) -> "Standing":
        return cls(name, problem, saved, saved["seconds"])

    def take(self, parts: int, seat: int = 0) -> "Standing | None":
        if seat or self.is_out:
            return None
        self.is_out = True
        return replace(self)

    def give_back(self, outcome: "Standing") -> Result | None:
        vars(self).update(vars(outcome))
        return outcome.result

    def saved(self) -> Mapping[str, Any]:
        return {**self.progress, "seconds": self.seconds}


def start_in_turn(
    instances: Sequence[tuple[str, Any]], seconds: float, start_one: Callable[[str, Any, float], Outcome]
) -> list[Outcome]:
    """Until the time is up, or one is left unfinished. `start_one` gets an id, a problem and the deadline."""
    outcomes, deadline = [], time.monotonic() + seconds
    for name, problem in instances:
        outcomes.append(start_one(name, problem, deadline))
        if not isinstance(outcomes[-1], Result) or time.monotonic() > deadline:
            break
    return outcomes


class ResidentSolver:
    """See `solve.kind.Solver`. The thread holds no reference to it, so that its end can stop the engine."""

    def __init__(self, engine: Engine, timeout: float | None) -> None:
        self._timeout = timeout
        self._running: _Running | None = None
        self._tasks: SimpleQueue[_Running | None] = SimpleQueue()
        _start_deep_thread(engine, self._tasks)
        weakref.finalize(self, engine.stop)
        weakref.finalize(self, self._tasks.put, None)

    def start(self, instances: Sequence[tuple[str, Any]], seconds: float) -> Sequence[Result | Standing]:
        return [] if self._running else start_in_turn(instances, seconds, self._start_one)

    def _start_one(self, name: str, problem: Any, deadline: float) -> Result | Standing:
        standing = self.resume(Standing(name, problem), deadline - time.monotonic())
        return standing.result or standing

    def resume(self, piece: Standing, seconds: float) -> Standing:
        if self._running is None:
            task = Task(piece.name, piece.problem, piece.progress, piece.seconds, self._timeout)
            self._running = task, Future()
            self._tasks.put(self._running)
        task, future = self._running
        result = future.result() if wait([future], max(seconds, 0)).done else None
        if result is not None:
            self._running = None
        return Standing(task.name, None, dict(task.progress), task.seconds, result)


def _start_deep_thread(engine: Engine, tasks: SimpleQueue[_Running | None]) -> None:
    """It solves what is put in the queue, until that is None."""

    def serve() -> None:
        for task, outcome in iter(tasks.get, None):
            try:
                outcome.set_result(engine.solve(task))
            except BaseException as error:
                outcome.set_exception(error)
            del task, outcome  # an error's traceback would hold the solver, and so this thread, for ever

    with _STACK_SIZE_LOCK:  # the size is one setting for the whole process
        usual = threading.stack_size(STACK_BYTES)
        try:
            threading.Thread(target=serve, name="resident", daemon=True).start()
        finally:
            threading.stack_size(usual)
