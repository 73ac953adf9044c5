"""Strategy improvement for MAX. Its variants differ only in which of the nodes that would gain are switched."""

import random
from collections.abc import Callable, Mapping

from solve.games.exact.evaluating import Tick, best_reply
from solve.games.exact.graph import Graph, Rational
from solve.games.game import MAX, MIN

Solution = tuple[list[Rational], int]
"""The values, and the number of steps."""


def improve(graph: Graph, first: Mapping[int, int], select: Callable[[list[int]], list[int]], tick: Tick) -> Solution:
    """From any first choices, and otherwise first arcs. A step is one round of switches; a tie never causes one."""
    of_max = {node: first.get(node, graph.successors[node][0]) for node in graph.owned(MAX)}
    of_min, steps = {node: target for node, target in first.items() if graph.kinds[node] == MIN}, 0
    while True:
        values = best_reply(graph, of_max, of_min, tick)
        best = {node: max(graph.successors[node], key=values.__getitem__) for node in of_max}
        if not (gaining := [node for node, target in best.items() if values[target] > values[node]]):
            return values, steps
        of_max.update({node: best[node] for node in select(gaining)})
        steps += 1


def hoffman_karp(graph: Graph, generator: random.Random, tick: Tick) -> Solution:
    return improve(graph, {}, list, tick)


def random_subset(graph: Graph, generator: random.Random, tick: Tick) -> Solution:
    def select(gaining: list[int]) -> list[int]:
        return [node for node in gaining if generator.getrandbits(1)] or select(gaining)

    return improve(graph, {}, select, tick)


def bland(graph: Graph, generator: random.Random, tick: Tick) -> Solution:
    """Ludwig's: the first node in an order that is drawn once."""
    priorities = {node: generator.random() for node in graph.owned(MAX)}
    return improve(graph, {}, lambda gaining: [min(gaining, key=priorities.__getitem__)], tick)
