"""Chooses, from candidate sums, the catalogue that is predicted to search fastest. It knows no puzzle."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A node's time in nanoseconds, fitted to catalogues of 2 to 14 lookups on the 24-puzzle. Only the ratio matters.
NODE_COST, LOOKUP_COST = 7.0, 3.4
LEAST_GAIN = 0.01
MAX_EXCHANGE_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Candidate[Name]:
    name: Name
    expands: NDArray[np.bool_]
    """Which of the sampled nodes it fails to prune."""
    lookups: Mapping[Any, float]
    """For each of its views, the share of moves that change it."""
    tables: Mapping[Any, int]
    """The bytes of each of its tables."""


@dataclass(frozen=True)
class Choice[Name]:
    members: tuple[Candidate[Name], ...]
    cost: float
    """In the nanoseconds that it takes for each node that the sampling heuristic expands."""


def choose[Name](
    candidates: Sequence[Candidate[Name]], weights: NDArray[np.float32], memory: int, most: int
) -> Choice[Name]:
    """Adds the best candidate while that gains, then tries to replace each. The most useful come first."""

    def best_addition(members: Sequence[Candidate[Name]], among: Sequence[Candidate[Name]]) -> Choice[Name]:
        left = np.flatnonzero(np.logical_and.reduce([np.ones(len(weights), np.bool_), *(m.expands for m in members)]))
        lookups = {view: share for member in members for view, share in member.lookups.items()}
        tables = {table: size for member in members for table, size in member.tables.items()}
        left_weights, best = weights[left], Choice(tuple(members), np.inf)
        for candidate in among:
            if candidate not in members and sum({**tables, **candidate.tables}.values()) <= memory:
                node_cost = NODE_COST + LOOKUP_COST * sum({**lookups, **candidate.lookups}.values())
                if (cost := node_cost * float(left_weights @ candidate.expands[left])) < best.cost:
                    best = Choice((*members, candidate), cost)
        return best

    choice = best_addition((), candidates)
    for _ in range(MAX_EXCHANGE_ROUNDS):
        before = choice.cost
        while len(choice.members) < most:
            if (larger := best_addition(choice.members, candidates)).cost >= choice.cost * (1 - LEAST_GAIN):
                break
            choice = larger
        for member in choice.members:
            others = [other for other in choice.members if other is not member]
            without = best_addition(others[1:], others[:1])
            choice = min(choice, without, best_addition(others, candidates), key=lambda each: each.cost)
        if choice.cost == before:
            break

    ordered: tuple[Candidate[Name], ...] = ()
    for _ in choice.members:
        ordered = best_addition(ordered, choice.members).members
    return Choice(ordered, choice.cost)
