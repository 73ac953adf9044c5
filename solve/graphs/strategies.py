"""The algorithms, as the order in which they take nodes and the nodes that they prune."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Strategy:
    """The next node has the least weighted sum of its cost, its estimate, and when its parent was expanded.

    Ties go to the least estimate, and then to the latest state.
    """

    cost_weight: int = 0
    estimate_weight: int = 0
    time_weight: int = 0
    is_informed: bool = True
    """Otherwise every estimate is 0."""
    is_exact: bool = False
    """It takes a state again when it reaches it more cheaply, and goes on until nothing can beat its best solution."""
    deepens: bool = False
    """It prunes beyond a bound, and then starts again with the least that it pruned."""
    climbs: bool = False
    """It keeps only the latest node's children, and of those only the ones that are estimated no farther."""

    @property
    def is_best_first(self) -> bool:
        """Whether the next node's sum is a lower bound. Only then can workers share a search."""
        return self.cost_weight == 1


ASTAR = "astar"
STRATEGIES = {
    ASTAR: Strategy(cost_weight=1, estimate_weight=1, is_exact=True),
    "bfs": Strategy(time_weight=1, is_informed=False),
    "dfs": Strategy(time_weight=-1, is_informed=False),
    "uniform-cost": Strategy(cost_weight=1, is_informed=False, is_exact=True),
    "greedy": Strategy(estimate_weight=1),
    "hill-climbing": Strategy(estimate_weight=1, climbs=True),
    "branch-and-bound": Strategy(time_weight=-1, is_exact=True),
    "ida": Strategy(time_weight=-1, is_exact=True, deepens=True),
}
