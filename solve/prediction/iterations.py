"""The size of one instance's iterations, by each model."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pdbgen.errors import InputError
from solve.prediction.models import LARGEST, UniformTree, damped_growth
from solve.prediction.records import FITTED, MODELS, Figure, Question
from solve.prediction.sampling import Estimate, Weights, branching_factor, brute_force_levels, sampled_size
from solve.prediction.tree import MAX_DEPTH, TOO_DEEP, Count, Numbers, Tree

_QUICK_SHARE = 20
"""A first sample gets this fraction of the budget."""
_AIM = 0.015
"""The default model samples until its interval is this near on either side, or its budget is spent."""
_MOST_ITERATIONS, MOST_COMPARED = 1000, 40


class Iterations:
    def __init__(
        self, tree: Tree, step: int, question: Question, distribution: Callable[[], tuple[Numbers, Weights]]
    ) -> None:
        self._tree, self._step, self._question, self._distribution = tree, step, question, distribution
        self._generator, self._root = np.random.default_rng(question.seed), int(not question.pruning)
        self._counts: dict[int, Count] = {}

    @functools.cached_property
    def branching(self) -> float:
        return branching_factor(self._tree, self._generator)

    def figure(self, model: str, bound: int) -> Figure:
        before = self._tree.generated
        if model == "exact" or bound < self._tree.first_bound:
            figure = self._exact(bound)
        elif model in FITTED:
            figure = self._fitted(model, bound)
        else:
            figure = {"auto": self._best, "kre": self._kre, "sampling": self._sampled}[model](bound)
        return replace(figure, effort=self._tree.generated - before)

    def comparison(self, last: int) -> list[Figure]:
        """Every model on the last iterations up to `last`, of those that they all can predict."""
        self._question = replace(self._question, whole=True)
        first = min(last, self._tree.first_bound + self._step * (self._question.ahead + 1))
        figures = []
        for bound in range(last, first - 1, -self._step)[:MOST_COMPARED][::-1]:
            guesses = [replace(self.figure(model, bound), model=model) for model in MODELS if model != "exact"]
            figures += [replace(each, true_nodes=int(self._exact(bound).nodes)) for each in guesses]
        return figures

    def counted_up_to(self, last: int, budget: int) -> dict[int, Count]:
        """By bound, rising: the whole iterations that end in step with `last`, as far as the budget goes."""
        counts: dict[int, Count] = {}
        nodes = growth = 1.0
        for bound in range(last, self._tree.first_bound - 1, -self._step)[::-1][:_MOST_ITERATIONS]:
            is_too_large = len(counts) > 2 and nodes * growth > 2 * budget
            if is_too_large or (count := self._counts.get(bound) or self._tree.count(bound, budget)) is None:
                break
            counts[bound] = self._counts[bound] = count
            budget, growth, nodes = budget - count.nodes, count.nodes / nodes, max(count.nodes, 1)
        return counts

    def _exact(self, bound: int, most: float = math.inf) -> Figure:
        """Past `most` nodes it samples instead."""
        stops = self._question.pruning and not self._question.whole
        if (count := self._counts.get(bound) or self._tree.count(bound, most, stops)) is None:
            return self._sampled(bound)
        if stops and count.nodes_to_goal is not None:
            return Figure(bound, "exact", count.nodes_to_goal)
        self._counts[bound] = count
        return Figure(bound, "exact", count.nodes + self._root, leaves=count.leaves)

    def _fitted(self, model: str, bound: int) -> Figure:
        """Where there is nothing before it to fit to, the iteration is counted."""
        needed, last = 1 + (model in ("hybrid", "damped")), bound - self._question.ahead * self._step
        if last - (needed - 1) * self._step < self._tree.first_bound:
            return self._exact(bound, self._question.budget)
        counts = self.counted_up_to(last, self._question.budget)
        if len(counts) < needed:
            raise InputError(f"the model {model} needs {needed} iterations, which pass the budget; raise --budget")
        last, sizes = max(counts), [max(each.nodes + self._root, 1) for each in counts.values()]
        if model == "damped":
            limit, ahead = self.branching**self._step, (bound - last) // self._step
            nodes = sizes[-1] * damped_growth(sizes[-1] / sizes[-2], len(sizes), limit, ahead)
            return Figure(bound, model, _whole(nodes), branching_factor=self.branching)
        if model == "hybrid":
            fit = UniformTree.hybrid(last, sizes[-1], self._step, sizes[-2])
        else:
            fit = (
                UniformTree.korf(last, sizes[-1], self.branching)
                if model == "korf"
                else UniformTree.textbook(last, sizes[-1])
            )
        return Figure(
            bound,
            model,
            _whole(fit.size(bound)),
            branching_factor=self.branching,
            branching_reduction=self.branching - fit.branching,
            depth_reduction=fit.depth_reduction,
        )

    def _kre(self, bound: int) -> Figure:
        """Korf, Reid and Edelkamp, 2001: a node is expanded with the chance that a random estimate fits the bound."""
        (values, shares), nodes, chance = self._distribution(), 0.0, 0.0
        for depth, (cost, size) in enumerate(brute_force_levels(self._tree, self._generator)):
            if depth == MAX_DEPTH:
                raise InputError(TOO_DEEP)
            nodes += size * chance  # the children of the level above
            if cost > bound + 1e-6:
                break
            chance = float(np.append(0, shares)[np.searchsorted(values, bound - cost + 1e-6)])
        return Figure(bound, "kre", _whole(nodes + self._root), branching_factor=self.branching)

    def _sampled(self, bound: int) -> Figure:
        return self._figure_of(bound, self._sample(bound, self._question.budget // _QUICK_SHARE))

    def _best(self, bound: int) -> Figure:
        """A quick sample shows what a good one would cost, and whether counting costs less."""
        budget, quick = self._question.budget, self._question.budget // _QUICK_SHARE
        if (count := self._counts.get(bound) or self._tree.count(bound, quick // 4)) is not None:
            self._counts[bound] = count
            return self._exact(bound)
        estimate = self._sample(bound, quick)
        needed = min(quick * (math.log(estimate.spread) / _AIM) ** 2, budget - quick)
        if estimate.nodes < max(needed, 2 * quick):
            return self._exact(bound, budget)
        return self._figure_of(bound, estimate if needed < quick else self._sample(bound, round(needed)))

    def _sample(self, bound: int, budget: int) -> Estimate:
        return sampled_size(self._tree, bound, budget, self._generator)

    def _figure_of(self, bound: int, estimate: Estimate) -> Figure:
        factors = (1, 1 / estimate.spread, estimate.spread)
        nodes, low, high = (_whole(estimate.nodes * factor + self._root) for factor in factors)
        return Figure(bound, "sampling", nodes, low, high)


def _whole(nodes: float) -> int | float:
    return round(nodes) if nodes < 1 << 63 else min(nodes, LARGEST)
