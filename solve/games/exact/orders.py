"""Algorithms that search the orders of the *items*: the random nodes, and the payoffs that a player can take at once.

An order lists them from worst to best for MAX. It fixes both players' *forcing* strategies: MAX heads for the best item
that it can be sure of, which is a node's *level*, and MIN holds it to that.
"""

import itertools
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from solve.games.exact.evaluating import Tick, best_reply, chain_values
from solve.games.exact.graph import ZERO, Attractor, Graph, Rational, Strategy, first_fault, progress
from solve.games.exact.switching import Solution
from solve.games.game import MAX, MIN, RANDOM, SINK

Item = tuple[int, ...]
"""A random node, or sinks of one value."""


def items_of(graph: Graph) -> list[Item]:
    taken = {each for node, kind in enumerate(graph.kinds) if kind in (MAX, MIN) for each in graph.successors[node]}
    by_payoff = defaultdict(list)
    for sink in sorted(taken & graph.payoffs.keys()):
        by_payoff[graph.payoffs[sink]].append(sink)
    return [*((node,) for node in graph.chances), *(tuple(by_payoff[payoff]) for payoff in sorted(by_payoff))]


def _force(graph: Graph, order: Sequence[Item]) -> tuple[dict[int, int], Strategy]:
    """Each node's level as a place in the order, if it has one; and the choices."""
    attractor = Attractor(graph, lambda node: graph.successors[node] if graph.kinds[node] in (MAX, MIN) else [])
    levels = {node: place for place in reversed(range(len(order))) for node in attractor.add(order[place])}
    choices = {
        node: attractor.admitted_by[node] if node in levels else min(graph.successors[node], key=levels.__contains__)
        for node, kind in enumerate(graph.kinds)
        if kind in (MAX, MIN)
    }
    return levels, choices


def gimbert_horn(graph: Graph, generator: random.Random, tick: Tick) -> Solution:
    """Tries every order until one agrees with the values that it gives, and they are certified. A step is an order."""
    for steps, order in enumerate(itertools.permutations(items_of(graph)), 1):
        tick()
        values = chain_values(graph, _force(graph, order)[1], tick)
        is_consistent = all(values[worse[0]] <= values[better[0]] for worse, better in itertools.pairwise(order))
        if is_consistent and first_fault(graph, values, {}) is None:
            return values, steps
    raise AssertionError("some order is always optimal")


def order_improvement(graph: Graph, generator: random.Random, tick: Tick) -> Solution:
    """Sorts the items by their values against MIN's best reply. Of equals, the nearer to an end is better."""
    order, steps = items_of(graph), 0
    while True:
        of_max = {node: target for node, target in _force(graph, order)[1].items() if graph.kinds[node] == MAX}
        values = best_reply(graph, of_max, {}, tick)
        if all(value == graph.local_value(node, values) for node, value in enumerate(values)):
            return values, steps
        nearness = {node: -place for place, node in enumerate(progress(graph, values, of_max))}
        order.sort(key=lambda item: (values[item[0]], nearness[item[0]]))
        steps += 1


def order_pivot(graph: Graph, generator: random.Random, tick: Tick) -> Solution:
    """Auger, Coucheney and Strozecki's, with a uniformly random order of the pairs. A step is a pivot."""
    priorities: defaultdict[frozenset[Item], float] = defaultdict(generator.random)
    steps = -1
    for _, values in pivot_orders(graph, lambda *pair: priorities[frozenset(pair)], tick):  # noqa: B007
        steps += 1
    return values, steps


def pivot_orders(
    graph: Graph, priority: Callable[[Item, Item], float], tick: Tick
) -> Iterator[tuple[list[Item], list[Rational]]]:
    """Each order that is visited, with its auxiliary game's values. The last are the game's own.

    An item is *constrained* if it is worth more than its control node. Of the pairs of equal control value whose
    earlier item is constrained, the first by priority is taken, and that item moves past all of that value.
    """
    order = items_of(graph)
    while True:
        levels = _force(graph, order)[0]
        auxiliary = best_reply(_auxiliary_game(graph, order, levels), {}, {}, tick)
        controls, own = auxiliary[: len(order)], auxiliary[len(order) :]
        reached = (controls[levels[node]] if node in levels else ZERO for node in range(len(graph.kinds)))
        yield order, [graph.payoffs.get(node, value) for node, value in enumerate(reached)]
        pairs = [
            (priority(order[earlier], order[later]), earlier)
            for earlier in range(len(order))
            if controls[earlier] < own[earlier]
            for later in range(earlier + 1, len(order))
            if controls[later] == controls[earlier]
        ]
        if not pairs:
            return
        place = min(pairs)[1]
        end = place + controls[place:].count(controls[place])
        order = [*order[:place], *order[place + 1 : end], order[place], *order[end:]]


def _auxiliary_game(graph: Graph, order: Sequence[Item], levels: dict[int, int]) -> Graph:
    """Before each item stands a control node, from which MIN takes the item or moves on to the next control node.

    The control nodes come first, then the items, then a sink worth 0 and the game's own sinks.
    """
    count = len(order)
    places = levels | {sink: 2 * count + number for number, sink in enumerate(graph.payoffs, 1)}
    kinds = [MIN] * count + [graph.kinds[item[0]] for item in order] + [SINK] * (1 + len(graph.payoffs))
    successors = [[count + place, place + 1][: count - place] for place in range(count)]
    successors += [[places.get(target, 2 * count) for target in graph.successors[item[0]]] for item in order]
    successors += [[] for _ in range(1 + len(graph.payoffs))]
    own = list(enumerate((item[0] for item in order), count))
    chances = {place: graph.chances[node] for place, node in own if graph.kinds[node] == RANDOM}
    payoffs = {place: graph.payoffs[node] for place, node in own if graph.kinds[node] == SINK}
    payoffs |= {2 * count: ZERO, **{places[sink]: payoff for sink, payoff in graph.payoffs.items()}}
    return Graph(kinds, successors, chances, payoffs)
