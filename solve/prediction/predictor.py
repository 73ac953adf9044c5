"""Makes predictions on a worker."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pdbgen.entries import NO_PATH, NO_PATH_MESSAGE
from pdbgen.errors import InputError
from solve.graphs.solver import GraphSolver
from solve.graphs.team import DEAD_END_MESSAGE
from solve.prediction.iterations import MOST_COMPARED, Iterations
from solve.prediction.outlook import outlook
from solve.prediction.records import Prediction, Question, Subject
from solve.prediction.sampling import Weights, heuristic_distribution
from solve.prediction.tree import Numbers, Tree
from solve.resident import ResidentSolver, Task
from solve.results import Result
from solve.trials import Trial, Trying

_TRIAL_SECONDS_PER_NODE = 1e-8
"""Of the budget: 0.2 s with the usual one."""
_SHARE = 8
"""The beam, and the distribution of the heuristic, each get this fraction of the budget."""
_MOST_BUDGET = 200_000_000
"""For those two, which hold their nodes, and for the trial, which cannot be stopped."""


def predicting_solver(subject: Subject, question: Question, timeout: float | None) -> ResidentSolver:
    return ResidentSolver(Predictor(subject, question), timeout)


class Predictor:
    """See `solve.resident.Engine`. A prediction travels as the solution of a result."""

    def __init__(self, subject: Subject, question: Question) -> None:
        """It loads the kernels, so that no instance is charged for that."""
        self._subject, self._question, self._graph = subject, question, subject.graph()
        self._budget, self._is_stopped = min(question.budget, _MOST_BUDGET), False
        self._solver: Trying | None = None if question.bound is not None or question.compare else subject.solver()
        self._distribution: tuple[Numbers, Weights] | None = None
        tree = Tree(self._graph.query(subject.goal), True, lambda: None)
        tree.count(0, stops_at_goal=True)
        tree.below(tree.root)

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
            if self._solver is None:
                return Result(task.name, "solved", solution=self._nodes(task.name, tree))
            seconds = min(self._budget * _TRIAL_SECONDS_PER_NODE, task.timeout or math.inf)
            (trial,) = self._solver.trials([task.problem], seconds)
            if trial.cost == NO_PATH:
                return Result(task.name, "unsolvable", message=DEAD_END_MESSAGE)
            return Result(task.name, "solved", solution=self._cost_and_time(task, tree, trial))
        except TimeoutError:
            return Result(task.name, "timeout", message=f"not finished within {task.timeout or math.inf:g} seconds")
        except InputError as error:
            return Result(task.name, "gave-up", message=str(error))

    def _nodes(self, name: str, tree: Tree) -> Prediction:
        question, iterations = self._question, self._iterations(tree)
        if (bound := question.bound) is None:
            last = tree.first_bound + self._subject.step * MOST_COMPARED
            bound = max(iterations.counted_up_to(last, question.budget), default=0)
        comparison = iterations.comparison(bound) if question.compare else None
        figure = iterations.figure(question.model, bound)
        return Prediction(name, bound, figure.nodes, figure, comparison=comparison)

    def _cost_and_time(self, task: Task, tree: Tree, trial: Trial) -> Prediction:
        pruned = Tree(self._graph.query(task.problem), True, tree.check)
        # A search that stores its states grows by less than any fixed factor.
        branching = 1 if isinstance(self._solver, GraphSolver) else self._iterations(pruned).branching
        ahead = outlook(pruned, trial, branching, self._subject.states, self._budget // _SHARE)
        (least, cost, most), (low, likely, high) = ahead.costs, (float(f"{each:.3g}") for each in ahead.seconds)
        prediction = Prediction(task.name, cost, cost_range=(least, most), seconds=likely, seconds_range=(low, high))
        try:
            figure = self._iterations(tree).figure(self._question.model, cost)
        except InputError as error:
            return replace(prediction, message=str(error))
        return replace(prediction, nodes=figure.nodes, figure=figure)

    def _iterations(self, tree: Tree) -> Iterations:
        return Iterations(tree, self._subject.step, self._question, lambda: self._heuristic_distribution(tree.check))

    def _heuristic_distribution(self, check: Callable[[], None]) -> tuple[Numbers, Weights]:
        if self._distribution is None:
            queries = map(self._graph.query, self._subject.random_states)
            trees = [Tree(query, self._question.pruning, check) for query in queries]
            roots, generator = [each.root for each in trees], np.random.default_rng(self._question.seed)
            self._distribution = heuristic_distribution(trees[0], roots, self._budget // _SHARE, generator)
        return self._distribution
