"""Bounds on every value, which hold in exact arithmetic and for games that need not stop.

Below. Let each random step have a cost, larger than all the rounding in its sum. If the estimates nearly solve that
game, each is strictly below the mean of its successors, while MAX's choices keep the estimate and MIN's cannot lower
it. Play that never ended would have to stay among the highest estimates of a closed set, where no random node can be,
and the players alone cannot circle. So MAX's strategy ends the play, and secures the estimates.

Above. The values are the least solution of their equations, so any vector that no step raises bounds them. The
estimates plus three times the expected cost nearly are one, and are raised until they are. That holds for MIN's present
choices, so MIN's strategy secures it. A mean is at most its largest term, which keeps a closed set from rising on.

Exactly. All values are multiples of one fraction, whose denominator is at most the product of the random nodes' total
weights and the payoffs' common denominator. Bounds much narrower than that decide every comparison.
"""

import math

from pdbgen.kernels.compiling import helper, subroutine
from pdbgen.kernels.intrinsics import nanoseconds
from solve.games.floats.improving import cost_share
from solve.games.floats.workspace import OPEN, Work, degree
from solve.games.game import MAX, MIN, RANDOM

ROUNDING = 2.0**-53
LEAST_COST = 16 * ROUNDING
_MARGIN = 7.1 * ROUNDING
"""Times a row's cost share and the scale, it covers each rounding: of the probabilities, the products and the sums."""
_MOST_RAISES_PER_NODE, _FREE_RAISES = 300, 1 << 22
UNDECIDED = -1


@helper
def scale_of(work: Work) -> float:
    return float(max(work.payoffs[work.payoff_count - 1], 1e-100))


@subroutine
def bound_values(work: Work, cost: float) -> bool:
    """From estimates with a small misfit, and their expected costs. Fills `lower`, `upper`, `values` and `width`."""
    top, scale = work.payoffs[work.payoff_count - 1], scale_of(work)
    for node in range(work.size):
        estimate, total_cost = work.estimates[work.levels[node]], work.total_costs[work.levels[node]]
        if not (abs(estimate) <= 1.01 * scale and abs(total_cost) <= scale):  # the margin assumes it
            return False
        work.lower[node], work.values[node] = estimate, estimate + total_cost
        work.upper[node] = max(min(estimate + 3 * total_cost, top), 0.0)
    if not _raise_upper(work, cost, _MARGIN * scale):
        return False
    work.width = 0.0
    for node in range(work.size):
        work.values[node] = max(min(work.values[node], work.upper[node]), work.lower[node], 0.0)
        work.lower[node] -= 2 * ROUNDING * scale  # for the rounding of the payoffs
        work.upper[node] += 2 * ROUNDING * scale
        work.width = max(work.width, work.upper[node] - work.lower[node])
    return True


@helper
def _raise_upper(work: Work, cost: float, margin: float) -> bool:
    """`queue` is a ring of the nodes to look at again."""
    is_queued, queue, upper, head, waiting = work.missing, work.queue, work.upper, 0, 0
    for node in range(work.size):
        is_queued[node], queue[waiting] = 1, node  # a settled node never joins
        waiting += work.ranks[node] == OPEN
    for turn in range(_MOST_RAISES_PER_NODE * work.size + _FREE_RAISES):
        if not waiting or (turn & 0xFFFF == 0xFFFF and nanoseconds() > work.deadline):
            break
        node = queue[head] + 0
        head, waiting, is_queued[node] = head + 1 if head < work.size else 0, waiting - 1, 0
        needed = _needed_upper(work, node, cost, margin)
        if needed > upper[node]:
            upper[node] = needed
            for entry in range(work.first_entries[node], work.first_entries[node + 1]):
                if not is_queued[work.entries[entry]]:
                    is_queued[work.entries[entry]], queue[(head + waiting) % (work.size + 1)] = 1, work.entries[entry]
                    waiting += 1
    return not waiting


@helper
def _needed_upper(work: Work, node: int, cost: float, margin: float) -> float:
    """A random node that must rise does so with a cost to spare, so that it need not rise again for every ripple."""
    most = mean = 0.0
    for arc in range(work.first_arcs[node], work.first_arcs[node + 1]):
        most, mean = max(most, work.upper[work.targets[arc]]), mean + work.chances[arc] * work.upper[work.targets[arc]]
    if work.kinds[node] != RANDOM:
        return most if work.kinds[node] == MAX else float(work.upper[work.choices[node]])
    share = cost_share(degree(work, node))
    return 0.0 if work.upper[node] >= mean + margin * share else min(mean + (margin + cost) * share, most)


@subroutine
def round_values(work: Work, limit: float) -> None:
    """Sets `error_bound` to a power of ten or the limit, and drops the digits that lie far below it."""
    exponent = math.ceil(math.log10(max(2 * work.width, 1e-20)))
    work.error_bound = min(10.0**exponent if exponent >= 0 else 1 / 10.0**-exponent, limit)
    units = 10.0 ** (2 - exponent)
    for node in range(work.size if 0 <= 2 - exponent <= 22 else 0):  # these powers of ten are floats
        if work.levels[node] < work.rows:
            work.values[node] = math.floor(work.values[node] * units + 0.5) / units


@helper
def _may_be_best(work: Work, node: int, target: int) -> bool:
    if work.kinds[node] == MAX:
        return bool(work.upper[target] >= work.lower[node])
    return bool(work.kinds[node] != MIN or work.lower[target] <= work.upper[node])


@helper
def _total_weight(work: Work, node: int) -> float:
    total = 0.0
    for arc in range(work.first_arcs[node], work.first_arcs[node + 1]):
        total += work.weights[arc]
    return total if total else math.inf


@subroutine
def are_choices_exact(work: Work) -> bool:
    """Whether the strategies are proved optimal, and not only to within the bounds."""
    denominator = work.grain
    for row in range(work.rows):
        denominator *= _total_weight(work, work.row_nodes[row] + 0)
    if 4 * work.width * denominator < 1:
        return True
    for node in range(work.size):
        for arc in range(work.first_arcs[node], work.first_arcs[node + (work.needs[node] > 0)]):
            if work.levels[work.targets[arc]] != work.levels[node] and _may_be_best(work, node, work.targets[arc] + 0):
                return False
    return True


@subroutine
def compare_with_half(work: Work) -> int:
    """Only the random nodes that optimal play may reach from the start enter its denominator."""
    start, is_reached = work.start, work.missing
    if work.lower[start] > 0.5 or work.upper[start] <= 0.5:
        return int(work.lower[start] > 0.5)
    for node in range(work.size):
        is_reached[node] = node == start
    work.queue[0], work.region_size, head, denominator = start, 1, 0, work.grain
    while head < work.region_size:
        node = work.queue[head] + 0
        head += 1
        if work.ranks[node] == OPEN:
            denominator *= _total_weight(work, node) if work.kinds[node] == RANDOM else 1.0
            for arc in range(work.first_arcs[node], work.first_arcs[node + 1]):
                target = work.targets[arc] + 0
                if not is_reached[target] and _may_be_best(work, node, target):
                    is_reached[target], work.queue[work.region_size] = 1, target
                    work.region_size += 1
    return 0 if 4 * (work.upper[start] - work.lower[start]) * denominator < 1 else UNDECIDED
