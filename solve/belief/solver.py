"""Belief searches on one worker."""

import time
from dataclasses import dataclass
from typing import Any

from pdbgen.errors import InputError
from pdbgen.sizes import format_size
from solve.belief.deepening import Planner, Progress
from solve.belief.plan_graph import plan_of
from solve.belief.problem import MAX_DEPTH, MAX_STATES, Allowance, Problem
from solve.belief.search import OUT_OF_MEMORY, TIMED_OUT
from solve.belief.world import NEVER
from solve.resident import ResidentSolver, Task
from solve.results import Result, Status
from workers.resources import usable_memory

_BYTES_PER_INITIAL_STATE = 250


@dataclass(frozen=True)
class Terms:
    algorithm: str
    has_tries: bool
    limit_key: str
    memory: int
    """For one worker."""


def belief_solver(terms: Terms, example: Problem, timeout: float | None) -> ResidentSolver:
    return ResidentSolver(_Engine(terms, example), timeout)


class _Engine:
    def __init__(self, terms: Terms, example: Problem) -> None:
        """Modelling the example compiles the domain, so that no instance is charged for that."""
        self._terms = terms
        self._planner = Planner(terms.algorithm, terms.has_tries, min(terms.memory, usable_memory()))
        model = example.model(Allowance())
        self._planner.run(model.world, model.initial, 0, Progress())

    def stop(self) -> None:
        self._planner.stop()

    def solve(self, task: Task) -> Result:
        problem, planner, terms = task.problem, self._planner, self._terms
        progress = Progress(task.progress.get("need", 0), task.progress.get("nodes", 0))
        task.progress = vars(progress)

        def result(status: Status, **fields: Any) -> Result:
            return Result(task.name, status, nodes=progress.nodes, seconds=task.seconds, **fields)

        states = min(terms.memory // _BYTES_PER_INITIAL_STATE, MAX_STATES)
        try:
            model = problem.model(Allowance(lambda: planner.is_stopped or time.monotonic_ns() > task.deadline, states))
        except InputError as error:
            return result("invalid", message=f"{problem.place}: {error}")
        except (TimeoutError, MemoryError) as error:
            progress.status = TIMED_OUT if isinstance(error, TimeoutError) else OUT_OF_MEMORY
        else:
            planner.run(model.world, model.initial, problem.limit, progress, task.deadline)
            if progress.plan:
                plan = plan_of(progress.plan, planner.workspace, model)
                return result("solved", cost=progress.need, optimal=True, solution=plan)
            if progress.need == NEVER:
                return result("unsolvable", message=model.why_unsolvable)
            if problem.limit is not None and progress.need > problem.limit:
                return result("unsolvable", message=f"there is no plan within {terms.limit_key} {problem.limit}")
        if progress.status == TIMED_OUT:
            return result("timeout", message=f"no answer within {task.timeout} s", lower_bound=progress.need)
        why = f"any plan is deeper than {MAX_DEPTH:,}, the limit"
        if progress.status == OUT_OF_MEMORY:
            why = "the beliefs, the plan or a proof that there is none do not fit in a worker's "
            why += f"{format_size(terms.memory)}; raise --memory"
        return result("gave-up", message=why, lower_bound=progress.need)
