"""A game as lists of fractions, and the certificate that a vector is its value."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from flint import fmpq

from solve.games.game import MAX, MIN, RANDOM, SINK, Game

Rational = Any
"""FLINT's `fmpq`."""
Strategy = dict[int, int]
ZERO = fmpq(0)


@dataclass(frozen=True)
class Graph:
    kinds: Sequence[int]
    successors: Sequence[Sequence[int]]
    chances: Mapping[int, Sequence[Rational]]
    payoffs: Mapping[int, Rational]

    @classmethod
    def of(cls, game: Game) -> Graph:
        kinds, targets, weights = game.kinds.tolist(), game.targets.tolist(), game.weights.tolist()
        spans = [slice(*ends) for ends in pairwise(game.first_arcs.tolist())]
        totals = {node: sum(weights[span]) for node, span in enumerate(spans) if kinds[node] == RANDOM}
        chances = {node: [fmpq(weight, total) for weight in weights[spans[node]]] for node, total in totals.items()}
        by_rank = [fmpq(payoff.numerator, payoff.denominator) for payoff in game.payoffs]
        payoffs = {node: by_rank[rank] for node, rank in enumerate(game.ranks.tolist()) if kinds[node] == SINK}
        return cls(kinds, [targets[span] for span in spans], chances, payoffs)

    def owned(self, kind: int) -> list[int]:
        return [node for node, own in enumerate(self.kinds) if own == kind]

    def paying(self) -> list[int]:
        return [node for node, payoff in self.payoffs.items() if payoff]

    def local_value(self, node: int, values: Sequence[Rational]) -> Rational:
        kind, following = self.kinds[node], [values[each] for each in self.successors[node]]
        if kind == RANDOM:
            return sum((chance * value for chance, value in zip(self.chances[node], following, strict=True)), ZERO)
        return self.payoffs[node] if kind == SINK else max(following) if kind == MAX else min(following)


class Attractor:
    """Grows backwards along some arcs. A MIN node joins when all of its successors have, and any other when one has."""

    def __init__(self, graph: Graph, arcs_of: Callable[[int], Sequence[int]]) -> None:
        self.admitted_by: dict[int, int] = {}
        """In order of joining. A seed is admitted by itself."""
        self._sources: list[list[int]] = [[] for _ in graph.kinds]
        self._missing = []
        for node, kind in enumerate(graph.kinds):
            arcs = arcs_of(node)
            self._missing.append(len(arcs) if kind == MIN else 1)
            for target in arcs:
                self._sources[target].append(node)

    def add(self, seeds: Iterable[int]) -> list[int]:
        """Returns the nodes that join, the seeds first."""
        joined = list(seeds)
        self.admitted_by.update(zip(joined, joined, strict=True))
        for target in joined:
            for node in self._sources[target]:
                self._missing[node] -= 1
                if self._missing[node] == 0 and node not in self.admitted_by:
                    self.admitted_by[node] = target
                    joined.append(node)
        return joined


def progress(graph: Graph, values: Sequence[Rational], fixed: Mapping[int, int] | None = None) -> dict[int, int]:
    """The nodes from which MAX, losing no value, keeps a chance to end the play; each with its way there."""

    def tight_arcs(node: int) -> Sequence[int]:
        arcs = [fixed[node]] if fixed and node in fixed else graph.successors[node]
        return arcs if graph.kinds[node] == RANDOM else [each for each in arcs if values[each] == values[node]]

    attractor = Attractor(graph, tight_arcs)
    attractor.add(node for node, kind in enumerate(graph.kinds) if kind == SINK or not values[node])
    return attractor.admitted_by


def first_fault(graph: Graph, values: Sequence[Rational], choices: Mapping[int, int]) -> tuple[int, str] | None:
    """None if these are the values, and any choices given are optimal. It is linear in the arcs."""
    for node, value in enumerate(values):
        if value < 0 or value != graph.local_value(node, values):
            return node, "does not have the value that follows from its successors"
        if node in choices and values[choices[node]] != value:
            return node, "makes a choice that is not optimal"
    reached = progress(graph, values, {node: each for node, each in choices.items() if graph.kinds[node] == MAX})
    stuck = (node for node in range(len(values)) if node not in reached)
    return next(((node, "is worth less, as MIN can keep the play going for ever") for node in stuck), None)


def optimal_choices(graph: Graph, values: Sequence[Rational]) -> Strategy:
    """Any move that keeps the value will do for MIN, but MAX's must also get somewhere."""
    reached = progress(graph, values)
    return {
        node: reached[node] if kind == MAX and values[node] else min(graph.successors[node], key=values.__getitem__)
        for node, kind in enumerate(graph.kinds)
        if kind in (MAX, MIN)
    }
