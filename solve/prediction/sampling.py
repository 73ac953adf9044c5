"""Measures trees that are too large to count, by stratified sampling (Chen, 1992)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pdbgen.errors import InputError
from solve.graphs.steps import COST, LINK
from solve.prediction.tree import MAX_DEPTH, TOO_DEEP, Level, Numbers, Tree
from solve.strata import thinned

PROBES, _T_QUANTILE = 12, 2.201
"""Independent samples of one tree, and Student's factor for an interval of 95% from so many."""
_MOST_QUOTA, _MOST_STRATA = 2000, 64
_HOPELESS = 1e140  # its square is still a float
_SHAPE_LEVELS, _SETTLING_LEVELS = 48, 60
Weights = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    nodes: float
    spread: float
    """The factor, either way, of an interval of 95%."""


def sampled_size(tree: Tree, bound: int, budget: int, generator: np.random.Generator) -> Estimate:
    """Unbiased. A first small sample shows how many nodes of each stratum the budget allows."""
    before = tree.generated
    _probe(tree, bound, 2, generator)
    quota = min(max(2 * budget // max(tree.generated - before, 1), 2), _MOST_QUOTA)
    sizes = _probe(tree, bound, quota, generator)
    mean = float(sizes.mean())
    spread = math.exp(_T_QUANTILE * sizes.std(ddof=1) / math.sqrt(PROBES) / max(mean, 1))  # the sizes lean to the right
    return Estimate(mean, spread)


def _probe(tree: Tree, bound: int, quota: int, generator: np.random.Generator) -> Weights:
    probes, weights, sizes = np.arange(PROBES), np.ones(PROBES), np.zeros(PROBES)
    level = tree.root.only(np.zeros(PROBES * (tree.first_bound <= bound), np.int64))
    for _ in range(MAX_DEPTH):
        if not len(level.nodes):
            return sizes
        if sizes.max() > _HOPELESS:
            raise InputError(f"the iteration has over {_HOPELESS:g} nodes")
        level, counts = tree.below(level, bound)
        sizes += np.bincount(probes, weights * counts, PROBES)
        probes, weights = probes[level.parents], weights[level.parents]
        strata = _classes(bound - level.nodes[:, COST] - level.estimates) * PROBES + probes
        kept, weights = thinned(strata, weights, quota, generator)
        level, probes = level.only(kept), probes[kept]
    raise InputError(TOO_DEEP)


def _classes(values: Numbers) -> Numbers:
    """The values themselves, unless costs spread them too widely."""
    return values // (int(np.ptp(values)) // _MOST_STRATA + 1) if len(values) else values


def brute_force_levels(tree: Tree, generator: np.random.Generator) -> Iterator[tuple[float, float]]:
    """From depth 0, the mean cost and the number of the nodes with no bound.

    They are exact where the last move tells the shape of the tree below, as with tiles and permutations.
    """
    level, weights = tree.root, np.ones(1)
    while len(weights) and weights.sum() < _HOPELESS**2:
        yield float(np.average(level.nodes[:, COST], weights=weights)), float(weights.sum())
        level, _ = tree.below(level)
        kept, weights = thinned(level.nodes[:, LINK], weights[level.parents], 2, generator)
        level = level.only(kept)


def branching_factor(tree: Tree, generator: np.random.Generator) -> float:
    """For each unit of cost, far from the root."""
    levels = [level for _, level in zip(range(_SHAPE_LEVELS + 1), brute_force_levels(tree, generator), strict=False)]
    (near, few), (far, many) = levels[len(levels) // 2], levels[-1]
    return max(float((many / few) ** (1 / (far - near))), 1) if far > near else 1.0


def heuristic_distribution(
    tree: Tree, starts: Sequence[Level], budget: int, generator: np.random.Generator
) -> tuple[Numbers, Weights]:
    """The estimates deep in the trees of random states, and the share of nodes at or below each.

    Every estimate keeps its quota of nodes, so the sample reaches values that one node in 10^12 has.
    """
    level = Level.joined(starts)
    weights, values, shares = np.ones(len(starts)), [level.estimates], [np.full(len(starts), 1e-300)]
    for depth in range(2 * _SETTLING_LEVELS):
        level, _ = tree.below(level)
        if not len(level.nodes):
            break
        strata = _classes(level.estimates)
        quota = max(budget // (2 * _SETTLING_LEVELS * tree.most_successors * len(np.unique(strata))), 2)
        kept, weights = thinned(strata, weights[level.parents], quota, generator)
        level, weights = level.only(kept), weights / weights.sum()
        if depth >= _SETTLING_LEVELS:
            values.append(level.estimates)
            shares.append(weights)
    distinct, numbers = np.unique(np.concatenate(values), return_inverse=True)
    totals = np.bincount(numbers, np.concatenate(shares)).cumsum()
    return distinct, totals / totals[-1]
