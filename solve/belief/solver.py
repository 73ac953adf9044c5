"""Belief searches on one worker.

A search recurses, and its tables are too large to send anywhere. So it runs in a thread of its own with a deep stack,
and stays on its worker; a turn only waits for it.
"""

import threading
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from typing import Any

from pdbgen.errors import InputError
from pdbgen.sizes import format_size
from solve.belief.deepening import Planner, Progress
from solve.belief.plan_graph import plan_of
from solve.belief.problem import MAX_DEPTH, Problem
from solve.belief.search import OUT_OF_MEMORY, TIMED_OUT
from solve.belief.workspace import NO_LIMIT
from solve.belief.world import NEVER
from solve.results import Result
from workers.resources import usable_memory

_STACK_BYTES = 4096 * MAX_DEPTH
_STACK_SIZE_LOCK = threading.Lock()


@dataclass(frozen=True)
class Terms:
    algorithm: str
    has_tries: bool
    limit_key: str
    timeout: float | None
    memory: int
    """For one worker."""


@dataclass
class Standing:
    """How far a search has come. See `solve.kind.Unfinished`."""

    name: str
    problem: Problem | None
    """None once a worker has it."""
    need: int = 0
    nodes: int = 0
    seconds: float = 0.0
    is_out: bool = False
    is_resident = True

    def take(self, parts: int) -> "Standing | None":
        was_out, self.is_out = self.is_out, True
        return None if was_out else replace(self)

    def give_back(self, outcome: "Standing | Result") -> Result | None:
        if isinstance(outcome, Result):
            self.need, self.nodes, self.seconds = outcome.lower_bound or 0, outcome.nodes, outcome.seconds
            return outcome
        vars(self).update(vars(outcome))
        return None

    def saved(self) -> Mapping[str, Any]:
        return {"bound": self.need, "nodes": self.nodes, "seconds": self.seconds}


class BeliefSolver:
    """See `solve.kind.Solver`."""

    def __init__(self, terms: Terms, example: Problem) -> None:
        """Modelling the example compiles the domain, so that no instance is charged for that."""
        self._terms = terms
        self._planner = Planner(terms.algorithm, terms.has_tries, min(terms.memory, usable_memory()))
        model = example.model(lambda: False)
        self._planner.run(model.world, model.initial, 0, Progress())
        self._job: _Job | None = None
        weakref.finalize(self, self._planner.stop)

    def start(self, instances: Sequence[tuple[str, Problem]], seconds: float) -> list[Result | Standing]:
        outcomes: list[Result | Standing] = []
        deadline = time.monotonic() + seconds
        for name, problem in instances:
            if self._job is not None or (outcomes and time.monotonic() > deadline):
                break
            outcomes.append(self.resume(Standing(name, problem), deadline - time.monotonic()))
        return outcomes

    def resume(self, piece: Standing, seconds: float) -> Result | Standing:
        job = self._job = self._job or _Job(piece, self._planner, self._terms)
        if not wait([job.result], max(seconds, 0)).done:
            return job.standing()
        self._job = None
        return job.result.result()


class _Job:
    """It holds no reference to the solver, whose end must stop it."""

    def __init__(self, start: Standing, planner: Planner, terms: Terms) -> None:
        self._start, self._planner, self._terms = start, planner, terms
        self._progress, self._began = Progress(start.need, start.nodes), time.monotonic_ns()
        self.result = _in_deep_thread(self._solve)

    def standing(self) -> Standing:
        return Standing(self._start.name, None, self._progress.need, self._progress.nodes, self._seconds())

    def _seconds(self) -> float:
        return round(self._start.seconds + (time.monotonic_ns() - self._began) / 1e9, 6)

    def _solve(self) -> Result:
        problem, progress, timeout = self._start.problem, self._progress, self._terms.timeout
        assert problem is not None
        deadline = NO_LIMIT if timeout is None else int(min(self._began + timeout * 1e9, NO_LIMIT // 2))
        try:
            model = problem.model(lambda: self._planner.is_stopped or time.monotonic_ns() > deadline)
        except InputError as error:
            return self._result("invalid", message=f"{problem.place}: {error}")
        except TimeoutError:
            progress.status = TIMED_OUT
        else:
            self._planner.run(model.world, model.initial, problem.limit, progress, deadline)
            if progress.plan:
                plan = plan_of(progress.plan, self._planner.workspace, model)
                return self._result("solved", cost=progress.need, optimal=True, solution=plan)
        if progress.need == NEVER:
            return self._result("unsolvable", message=model.why_unsolvable)
        if problem.limit is not None and progress.need > problem.limit:
            return self._result(
                "unsolvable", message=f"there is no plan within {self._terms.limit_key} {problem.limit}"
            )
        if progress.status == TIMED_OUT:
            return self._result("timeout", message=f"no answer within {timeout:g} s", lower_bound=progress.need)
        why = f"any plan is deeper than {MAX_DEPTH:,}, the limit"
        if progress.status == OUT_OF_MEMORY:
            why = f"the beliefs or the plan do not fit in a worker's {format_size(self._terms.memory)}; raise --memory"
        return self._result("gave-up", message=why, lower_bound=progress.need)

    def _result(self, status: Any, **fields: Any) -> Result:
        return Result(self._start.name, status, nodes=self._progress.nodes, seconds=self._seconds(), **fields)


def _in_deep_thread(work: Callable[[], Result]) -> Future[Result]:
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    with _STACK_SIZE_LOCK:  # the size is one setting for the whole process
        usual = threading.stack_size(_STACK_BYTES)
        try:
            threading.Thread(target=run, name="belief search", daemon=True).start()
        finally:
            threading.stack_size(usual)
    return outcome
