"""The states of a sweep, and which of them need not be kept.

The *frontier* is the junctions with some corridors decided and some not. Each has a slot. All that the rest of the
maze needs to know of the choices so far is a state of two words:

1. *Labels*, four bits a slot: 0 if the walk need not come there, or one more than the lowest slot that it is joined to.
2. *Flags*: a bit a slot for an odd number of edges, and one for whether the walk's ending is placed. Then the length.
"""

from collections.abc import Generator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import count_bits, on_stack

SLOTS = 15
ENDED, LENGTH_SHIFT = 1 << SLOTS, SLOTS + 1
FLAGS = (1 << LENGTH_SHIFT) - 1
_ONES = 0x111111111111111
_OWN_LABELS = 0xFEDCBA987654321
_RANK_SHIFT = 62 - LENGTH_SHIFT
_MOST_RIVALS = 1 << 10
_STATES_PER_TURN = 1 << 15


@helper
def slots_with(labels: int, label: int) -> int:
    """The low bit of each slot that has the label."""
    return _zero_slots(labels ^ label * _ONES)


@helper
def _zero_slots(labels: int) -> int:
    return ~(labels | labels >> 1 | labels >> 2 | labels >> 3) & _ONES


@helper
def _leaders(labels: int) -> int:
    """The lowest slot of each piece."""
    return _zero_slots(labels ^ _OWN_LABELS)


@kernel
def _rank(states: Any, ranks: Any) -> None:
    """By flags, then length, then the number of pieces. So a state comes after those that can beat it.

    The parts are added, as an ending can make a length negative.
    """
    for number in range(len(states)):
        flags, length = states[number, 1] & FLAGS, states[number, 1] >> LENGTH_SHIFT
        ranks[number] = (flags << _RANK_SHIFT) + (length << 4) + count_bits(_leaders(states[number, 0]))


@kernel
def _keep_unbeaten(states: Any, order: Any, begin: int, end: int, rivals: Any, is_kept: Any) -> int:
    """Goes on from `begin` until the flags change at or after `end`, and returns where that is.

    A rival is a kept state with these flags: a bit for each pair of slots that it joins, in two words, and its leaders.
    """
    pieces, flags, count = on_stack(16), -1, 0
    for place in range(begin, len(order)):
        labels, own_flags = states[order[place], 0], states[order[place], 1] & FLAGS
        if own_flags != flags:
            if place >= end:
                return place
            flags, count = own_flags, 0
        pairs = other_pairs = 0
        for slot in range(SLOTS):
            label, pieces[slot + 1] = labels >> 4 * slot & 15, 0
            pieces[label] |= 1 << slot
            pairs, other_pairs = other_pairs, pairs << slot + 1 | (pieces[label] if label else 0)
        unreached, rival = _zero_slots(labels), 0
        while rival < count and (
            pairs & ~rivals[rival, 0] | other_pairs & ~rivals[rival, 1] | rivals[rival, 2] & unreached
        ):
            rival += 1
        is_kept[order[place]] = rival == count
        if rival == count and count < len(rivals):
            rivals[count, 0], rivals[count, 1], rivals[count, 2] = pairs, other_pairs, _leaders(labels)
            count += 1
    return len(order)


def unbeaten(states: NDArray[np.int64]) -> Generator[None, None, NDArray[np.bool_]]:
    """Which states to keep.

    One beats another with the same flags if it is no longer, joins all that the other joins, and has no piece that the
    other lacks. Whatever completes the other then completes it too.
    """
    ranks, is_kept = np.empty(len(states), np.int64), np.empty(len(states), np.bool_)
    _rank(states, ranks)
    order, rivals, place = np.argsort(ranks), np.empty((_MOST_RIVALS, 3), np.int64), 0
    while (place := _keep_unbeaten(states, order, place, place + _STATES_PER_TURN, rivals, is_kept)) < len(states):
        yield
    return is_kept
