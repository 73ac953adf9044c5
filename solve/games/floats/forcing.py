"""Both players' best moves, given the items' values. MAX's never let play circle among the players."""

import numpy as np

from pdbgen.kernels.compiling import helper, subroutine
from pdbgen.kernels.intrinsics import address_of, pointer_at
from solve.games.floats.workspace import Work
from solve.games.game import MAX

_FEW = 64
_DIGIT_BITS = 8
_DIGITS = 1 << _DIGIT_BITS
_MAGNITUDE = (1 << 63) - 1


@subroutine
def sort_items(work: Work) -> None:
    """By descending estimate. Equals keep their order."""
    count, order, estimates = work.rows + work.payoff_count, work.order, work.estimates
    if count > _FEW:
        _sort_by_digits(work, count)
        return
    for place in range(1, count):
        item = order[place]
        while place and estimates[order[place - 1]] < estimates[item]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = item


@helper
def _sort_by_digits(work: Work, count: int) -> None:
    """A key is the float's bits, turned so that ascending digits mean descending values."""
    bits, counts = pointer_at(address_of(work.estimates), np.int64), work.counts
    for place in range(count):
        word = bits[work.order[place]]
        work.keys[place] = word if word < 0 else word ^ _MAGNITUDE
    keys, order, spare_keys, spare_order = work.keys, work.order, work.spare_keys, work.spare_order
    for shift in range(0, 64, _DIGIT_BITS):  # an even number of passes, so it ends in `work.order`
        for digit in range(_DIGITS):
            counts[digit] = 0
        for place in range(count):
            counts[keys[place] >> shift & _DIGITS - 1] += 1
        total = 0
        for digit in range(_DIGITS):
            counts[digit], total = total, total + counts[digit]
        for place in range(count):
            digit = keys[place] >> shift & _DIGITS - 1
            spare_keys[counts[digit]], spare_order[counts[digit]] = keys[place], order[place]
            counts[digit] += 1
        keys, order, spare_keys, spare_order = spare_keys, spare_order, keys, order


@subroutine
def force(work: Work, keeps_max: bool) -> None:
    """Takes the items best first. A MAX node is placed with its first successor, and a MIN node with its last."""
    missing, options, queue, first = work.missing, work.options, work.queue, work.first_options
    levels, choices = work.levels, work.choices
    for node in range(work.size):
        missing[node] = work.needs[node]
    for place in range(work.rows + work.payoff_count):
        item = work.order[place]
        if item == work.rows and work.shuns_zero:
            continue
        queue[0], count = work.row_nodes[item] if item < work.rows else work.size + item - work.rows, 1
        while count:
            count -= 1
            vertex = queue[count]
            for option in range(first[vertex], first[vertex + 1]):
                node, target = options[2 * option], options[2 * option + 1]
                if keeps_max and work.kinds[node] == MAX and choices[node] != target:
                    continue
                missing[node] -= 1
                if missing[node] == 0:
                    levels[node], choices[node], queue[count] = item, target, node
                    count += 1
    for term in range(work.first_terms[work.rows]):
        work.term_items[term] = levels[work.term_nodes[term]]
