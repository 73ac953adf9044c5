"""A weighted sample of the nodes of IDA* trees, for judging heuristics without running the searches.

It is stratified sampling (Chen, 1992): at each depth, of the nodes of one tree that have the same estimated cost,
a few stand for them all.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from solve.strata import thinned

Rows = NDArray[np.uint8]
Numbers = NDArray[np.int64]

KEPT_PER_STRATUM = 2
MARGIN = 4
"""How far past the bound the sample goes, to hold the nodes that another heuristic fails to prune."""
LEAST_SHARE = 1e-4


@dataclass(frozen=True)
class TreeSample:
    states: Rows
    room: Numbers
    """The bound less the depth: a consistent heuristic expands the node if its estimate is no greater."""
    weights: NDArray[np.float32]
    """They add up to 1 over the nodes that the sampling heuristic expands."""


def sample_trees(
    roots: Rows,
    states_of: Callable[[Rows], Rows],
    children: Callable[[Rows], tuple[Rows, Numbers]],
    estimate: Callable[[Rows], Numbers],
    bounds: Numbers,
    generator: np.random.Generator,
) -> TreeSample:
    """`children` gives the nodes below some nodes, and the number of each one's parent."""
    nodes, trees, weights = roots, np.arange(len(roots)), np.ones(len(roots))
    levels, depth = [], 0
    while len(nodes):
        room = bounds[trees] - depth
        excess = estimate(states_of(nodes)) - room
        near = np.flatnonzero(excess <= MARGIN)
        chosen, weights = thinned((trees << 16)[near] + excess[near], weights[near], KEPT_PER_STRATUM, generator)
        kept = near[chosen]
        levels.append((states_of(nodes[kept]), room[kept], weights, trees[kept], excess[kept]))
        nodes, parents = children(nodes[kept])
        trees, weights, depth = trees[kept][parents], weights[parents], depth + 1

    states, room, weights, trees, excess = map(np.concatenate, zip(*levels, strict=True))
    weights /= np.bincount(trees, weights * (excess <= 0))[trees]
    matters = weights > LEAST_SHARE * 4.0 ** (excess.clip(0) / 2)
    return TreeSample(states[matters], room[matters], (weights[matters] / len(roots)).astype(np.float32))
