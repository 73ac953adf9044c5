"""The exact values of strategies."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Mapping

from flint import fmpq_mat

from solve.games.algorithms import GaveUpError
from solve.games.exact.graph import ZERO, Attractor, Graph, Rational, Strategy
from solve.games.game import MIN, RANDOM

MAX_DENSE = 3000
_CONSTANT, _NOWHERE = -1, -2
_CHEAP_FILL = 24

Tick = Callable[[], None]
"""Called often. It raises TimeoutError when the work must stop."""
_Row = dict[int, Rational]


def chain_values(graph: Graph, choices: Mapping[int, int], tick: Tick) -> list[Rational]:
    """When every player node makes its choice."""
    attractor = Attractor(graph, lambda node: [choices[node]] if node in choices else graph.successors[node])
    ends: dict[int, int] = {}
    for node in attractor.add(graph.paying()):
        ends[node] = ends[choices[node]] if node in choices else node
    rows: dict[int, _Row] = {}
    for node in (node for node in ends if graph.kinds[node] == RANDOM):
        row = rows[node] = {_CONSTANT: ZERO}
        for target, chance in zip(graph.successors[node], graph.chances[node], strict=True):
            if (end := ends.get(target, _NOWHERE)) in graph.payoffs:
                row[_CONSTANT] += chance * graph.payoffs[end]
            elif end != _NOWHERE:
                row[end] = row.get(end, ZERO) + chance
    known = {**graph.payoffs, **_solve(rows, tick)}
    return [known[ends[node]] if node in ends else ZERO for node in range(len(graph.kinds))]


def _solve(rows: dict[int, _Row], tick: Tick) -> dict[int, Rational]:
    """Each unknown is its row's combination of the others. Those that add few terms are eliminated first."""
    users: defaultdict[int, set[int]] = defaultdict(set)
    for unknown, row in rows.items():
        for other in row.keys() - {unknown, _CONSTANT}:
            users[other].add(unknown)

    def fill(unknown: int) -> int:
        return len(users[unknown]) * (len(rows[unknown]) - 1)

    pending, eliminated = sorted((fill(unknown), unknown) for unknown in rows), []
    while pending and pending[0][0] <= max(_CHEAP_FILL, len(rows) // 4):
        tick()
        priority, unknown = heapq.heappop(pending)
        if unknown in rows and priority == fill(unknown):
            eliminated.append((unknown, row := _without_itself(unknown, rows.pop(unknown))))
            others, dependants = row.keys() - {_CONSTANT}, users.pop(unknown)
            for user in dependants:
                share = rows[user].pop(unknown)
                rows[user].update({other: rows[user].get(other, ZERO) + share * each for other, each in row.items()})
            for other in others:
                users[other] |= dependants
                users[other] -= {unknown, other}
            for changed in others | dependants:
                heapq.heappush(pending, (fill(changed), changed))
    values = {**_solve_densely(rows), _CONSTANT: 1}
    for unknown, row in reversed(eliminated):
        tick()
        values[unknown] = sum((share * values[other] for other, share in row.items()), ZERO)
    return values


def _without_itself(unknown: int, row: _Row) -> _Row:
    staying = row.pop(unknown, None)
    return row if staying is None else {other: share / (1 - staying) for other, share in row.items()}


def _solve_densely(rows: dict[int, _Row]) -> dict[int, Rational]:
    if len(rows) > MAX_DENSE:
        raise GaveUpError(f"fractions would need a system of {len(rows):,} entangled nodes; the limit is {MAX_DENSE:,}")
    if not rows:
        return {}
    places, matrix = {unknown: place for place, unknown in enumerate(rows)}, fmpq_mat(len(rows), len(rows))
    for unknown, row in rows.items():
        matrix[places[unknown], places[unknown]] = 1
        for other in row.keys() - {_CONSTANT}:
            matrix[places[unknown], places[other]] -= row[other]
    solution = matrix.solve(fmpq_mat(len(rows), 1, [row[_CONSTANT] for row in rows.values()]))
    return dict(zip(rows, solution.entries(), strict=True))


def best_reply(graph: Graph, of_max: Mapping[int, int], of_min: Strategy, tick: Tick) -> list[Rational]:
    """The values of MAX's strategy. It improves `of_min`, which may start empty, into MIN's best reply.

    Where MIN can avoid every payoff for ever, that comes first: no single switch would show the gain.
    """
    attractor = Attractor(graph, lambda node: [of_max[node]] if node in of_max else graph.successors[node])
    exposed = set(attractor.add(graph.paying()))
    for node in graph.owned(MIN):
        if node not in exposed or node not in of_min:
            of_min[node] = min(graph.successors[node], key=exposed.__contains__)
    while True:
        tick()
        values = chain_values(graph, {**of_max, **of_min}, tick)
        best = {node: min(graph.successors[node], key=values.__getitem__) for node in of_min}
        if not (better := {node: target for node, target in best.items() if values[target] < values[node]}):
            return values
        of_min.update(better)
