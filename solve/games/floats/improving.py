"""Searches for the values of the game in which each random step has a tiny cost. See `proof` for why."""

from pdbgen.kernels.compiling import helper, subroutine
from pdbgen.kernels.intrinsics import nanoseconds
from solve.games.floats.chains import find_components, solve_chain
from solve.games.floats.forcing import force, sort_items
from solve.games.floats.workspace import OPEN, Work
from solve.games.game import MAX, RANDOM

MOST_MISFIT = 0.4
"""Of a row's cost, by which it may miss its equation."""
_MOST_JOINT_STEPS, _MOST_SAFE_STEPS = 40, 2000
_ROUGHNESS = 1e-2
"""While strategies still change, a chain is solved only to this share of the misfit."""


@subroutine
def start_sweeps(work: Work, floor: float) -> None:
    for node in range(work.size):
        work.values[node] = floor if work.ranks[node] == OPEN else work.payoffs[work.ranks[node]]


@subroutine
def sweep(work: Work, cost: float) -> float:
    """Value iteration from below, in place. Returns the largest rise. It takes no branch on a node's kind."""
    values, targets, chances, first_arcs, largest = work.values, work.targets, work.chances, work.first_arcs, 0.0
    for node in range(work.size):
        if work.ranks[node] == OPEN:
            arc, end = first_arcs[node] + 0, first_arcs[node + 1]
            most = least = values[targets[arc]]
            mean = chances[arc] * most - cost * cost_share(end - arc)
            while arc + 1 < end:
                arc += 1
                value = values[targets[arc]]
                most, least, mean = max(most, value), min(least, value), mean + chances[arc] * value
            work.matrix[MAX], work.matrix[1 - MAX], work.matrix[RANDOM] = most, least, mean
            value = max(work.matrix[work.kinds[node]], values[node])
            largest, values[node] = max(largest, value - values[node]), value
    return largest


@helper
def cost_share(arcs: int) -> float:
    """A longer sum has more roundings to cover."""
    return (arcs + 5) * (1 / 7)


@subroutine
def take_estimates(work: Work) -> None:
    for row in range(work.rows):
        work.estimates[row] = work.values[work.row_nodes[row]]


@subroutine
def misfit(work: Work) -> float:
    """The most by which a row misses its equation under the present levels, as a share of its cost."""
    worst = 0.0
    for row in range(work.rows):
        mean = 0.0
        for term in range(work.first_terms[row], work.first_terms[row + 1]):
            mean += work.term_chances[term] * work.estimates[work.term_items[term]]
        share = abs(mean - work.estimates[row] - work.costs[row]) / work.costs[row]
        if not share <= worst:
            worst = share if share < 1e300 else 1e300
    return worst


@subroutine
def improve_jointly(work: Work, cost: float) -> bool:
    """Newton's method: both players switch at once. It is quick, but it may cycle."""
    for _ in range(_MOST_JOINT_STEPS):
        sort_items(work)
        force(work, False)
        missed = misfit(work)
        if missed <= MOST_MISFIT:
            return True
        if not _evaluate(work, cost * max(MOST_MISFIT / 2, _ROUGHNESS * missed)):
            break
    return False


@subroutine
def improve_in_turn(work: Work, cost: float) -> bool:
    """Hoffman and Karp's method, from the first order: MAX switches only once MIN has made its best reply."""
    for item in range(work.rows + work.payoff_count):
        work.order[item] = work.first_order[item]
    for row in range(work.rows):
        work.estimates[row] = 0
    force(work, False)
    for _ in range(_MOST_SAFE_STEPS):
        if not _evaluate(work, cost * MOST_MISFIT / 2):
            break
        solved = misfit(work)
        sort_items(work)
        force(work, True)
        if misfit(work) <= MOST_MISFIT:
            force(work, False)
            if misfit(work) <= MOST_MISFIT:
                return True
        elif solved > MOST_MISFIT:  # rounding hides the cost
            break
    return False


@helper
def _evaluate(work: Work, tolerance: float) -> bool:
    work.steps += 1
    find_components(work)
    return solve_chain(work, work.estimates, -1.0, tolerance) and (work.size < 256 or nanoseconds() < work.deadline)
