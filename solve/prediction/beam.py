"""A quick solution whose cost bounds the optimal one from above."""

import numpy as np

from solve.graphs.steps import COST
from solve.prediction.tree import Tree

_MIXER = 0x2545F4914F6CDD1D
_REMEMBERED_LEVELS = 3


def beam_cost(tree: Tree, budget: int, depth: int) -> int | None:
    """Keeps the distinct nodes of least estimated cost at each level, for up to twice the expected depth."""
    level, width, best = tree.root, max(budget // (depth * (tree.most_successors + 1) // 2 + 1), 1), None
    weights = np.cumprod(np.full(tree.state_words.stop - tree.state_words.start, _MIXER))
    recent: list[np.ndarray] = []
    for _ in range(2 * depth):
        level, _ = tree.below(level) if best is None else tree.below(level, best - 1)
        if level.is_goal.any():
            best = int(level.nodes[level.is_goal, COST].min())
        order = np.argsort(level.nodes[:, COST] + level.estimates, kind="stable")[: 3 * width]
        states = level.nodes[order, tree.state_words]
        keys, firsts = np.unique((states ^ states >> 29) @ weights, return_index=True)
        for earlier in recent:
            firsts[earlier[np.searchsorted(earlier, keys).clip(max=len(earlier) - 1)] == keys] = len(order)
        if not len(kept := np.sort(firsts[firsts < len(order)])[:width]):
            break
        level, recent = level.only(order[kept]), [keys, *recent][:_REMEMBERED_LEVELS]
    return best
