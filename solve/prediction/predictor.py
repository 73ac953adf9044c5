"""Makes predictions on a worker."""

import functools
import time

import numpy as np

from pdbgen.entries import NO_PATH, NO_PATH_MESSAGE
from pdbgen.errors import InputError
from solve.graphs.solver import GraphSolver
from solve.prediction.iterations import Iterations
from solve.prediction.outlook import outlook
from solve.prediction.records import Prediction, Question, Subject
from solve.prediction.sampling import Weights, heuristic_distribution
from solve.prediction.tree import Numbers, Tree
from solve.resident import ResidentSolver, Task
from solve.results import Result
from solve.trials import Trying

_TRIAL_SECONDS_PER_NODE = 1e-8
"""Of the budget: 0.2 s with the usual one."""
_SHARE = 8
"""The beam, and the distribution of the heuristic, each get this fraction of the budget."""


def predicting_solver(subject: Subject, question: Question, timeout: float | None) -> ResidentSolver:
    return ResidentSolver(Predictor(subject, question), timeout)


class Predictor:
    """See `solve.resident.Engine`. A prediction travels as the solution of a result."""

    def __init__(self, subject: Subject, question: Question) -> None:
        self._subject, self._question, self._graph = subject, question, subject.graph()
        self._is_stopped = False

    def stop(self) -> None:
        self._is_stopped = True

    def solve(self, task: Task) -> Result:
        def check() -> None:
            if self._is_stopped or time.monotonic_ns() > task.deadline:
                raise TimeoutError

        try:
            tree = Tree(self._graph.query(task.problem), self._question.pruning, check)
            if tree.first_bound >= NO_PATH:
                return Result(task.name, "unsolvable", message=NO_PATH_MESSAGE)
            return Result(task.name, "solved", solution=self._predict(task.name, task.problem, tree))
        except TimeoutError:
            return Result(task.name, "timeout", message=f"not finished within {task.timeout} seconds")
        except InputError as error:
            return Result(task.name, "gave-up", message=str(error))

    def _predict(self, name: str, state: bytes, tree: Tree) -> Prediction:
        question, step = self._question, self._subject.step
        iterations = Iterations(tree, step, question, lambda: self._distribution)
        if question.bound is not None or question.compare:
            bound = question.bound
            if bound is None:
                bound = max(iterations.counted_up_to(tree.first_bound + step * 1000, question.budget), default=0)
            comparison = iterations.comparison(bound) if question.compare else None
            figure = iterations.figure(question.model, bound)
            return Prediction(name, bound, figure.nodes, figure, comparison=comparison)
        (trial,) = self._solver.trials([state], question.budget * _TRIAL_SECONDS_PER_NODE)
        pruned = Tree(self._graph.query(state), True, tree.check)
        # A search that stores its states grows by less than any fixed factor.
        branching = (
            1
            if isinstance(self._solver, GraphSolver)
            else Iterations(pruned, step, question, lambda: self._distribution).branching
        )
        ahead = outlook(pruned, trial, branching, self._subject.states, question.budget // _SHARE)
        figure, (low, likely, high) = (
            iterations.figure(question.model, ahead.costs[1]),
            (float(f"{each:.3g}") for each in ahead.seconds),
        )
        return Prediction(
            name, figure.bound, figure.nodes, figure, (ahead.costs[0], ahead.costs[2]), likely, (low, high)
        )

    @functools.cached_property
    def _solver(self) -> Trying:
        solver: Trying = self._subject.solver()
        return solver

    @functools.cached_property
    def _distribution(self) -> tuple[Numbers, Weights]:
        queries = map(self._graph.query, self._subject.random_states)
        trees = [Tree(query, self._question.pruning, lambda: None) for query in queries]
        generator = np.random.default_rng(self._question.seed)
        return heuristic_distribution(
            trees[0], [each.root for each in trees], self._question.budget // _SHARE, generator
        )
