"""The cheapest walk, by dynamic programming across the maze, one corridor at a time.

This is Ratliff and Rosenthal's method for warehouses, on any graph and for an open walk.
"""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import lowest_bit, on_stack, pointer, prefetch, scrambled, shifted
from pdbgen.kernels.structs import Struct, struct, struct_at
from solve.pacman.frontier import ENDED, FLAGS, LENGTH_SHIFT, SLOTS, slots_with, unbeaten
from solve.pacman.network import Corridor, Network
from solve.pacman.ordering import Order
from solve.pacman.turns import Best, Turns
from solve.pacman.uses import Use

_USE_BITS = 4
_MAX_STATES = 1 << 32 - _USE_BITS
_DEAD = -1
_GROWTH_BEFORE_WEEDING, _FEW_STATES = 2, 32
"""Weeding so often leaves a sixth of the states, in mazes with ten junctions on the frontier."""
_BATCH = 256
_BATCH_WORDS = 4 * _BATCH
_STATES_PER_TURN, _STEPS_PER_TURN = 1 << 15, 64


@struct
class Step(Struct):
    first: int
    """The slot of the corridor's first junction."""
    second: int
    leaving: int
    """The slots, as bits, of the junctions that have no other corridor left."""
    may_close: int
    """Whether no later corridor brings in a cell that the walk must reach."""


@helper
def _labels_after(step: Step, labels: int, reached: int, joins: int) -> int:
    """_DEAD if a piece of the walk is cut off from the rest."""
    for slot in (step.first, step.second):
        if reached >> slot & 1 and not labels >> 4 * slot & 15:
            labels |= slot + 1 << 4 * slot
    if joins:
        one, other = labels >> 4 * step.first & 15, labels >> 4 * step.second & 15
        labels ^= slots_with(labels, max(one, other)) * (one ^ other)
    for slot in (step.first, step.second):
        label = labels >> 4 * slot & 15
        if step.leaving >> slot & 1 and label:
            labels ^= label << 4 * slot
            mates = slots_with(labels, label)
            if mates:
                labels ^= mates * (label ^ (lowest_bit(mates) >> 2) + 1)
            elif labels or not step.may_close:
                return _DEAD
    return labels


@kernel
def _extend(
    address: int, uses: Any, limit: int, old: Any, begin: int, end: int, new: Any, count: int, links: Any, table: Any
) -> int:
    """Adds what follows from some old states, below a length. Returns the new count, or -1 if they do not fit.

    A link is the old state and the use. The table holds a new state's number plus one.
    """
    step, mask, batch = struct_at(Step, address), len(table) - 1, on_stack(_BATCH_WORDS)
    while begin < end:
        size = 0
        while begin < end and size + len(uses) <= _BATCH:
            for use in range(len(uses)):
                flags = (old[begin, 1] ^ uses[use, 1]) + (uses[use, 0] << LENGTH_SHIFT)
                if flags & step.leaving or old[begin, 1] & uses[use, 1] & ENDED or flags >> LENGTH_SHIFT >= limit:
                    continue
                labels = _labels_after(step, old[begin, 0], uses[use, 2], uses[use, 3])
                entry, place = shifted(batch, 4 * size), scrambled(scrambled(labels) + (flags & FLAGS)) & mask
                entry[0], entry[1], entry[2], entry[3] = labels, flags, begin << _USE_BITS | use, place
                prefetch(shifted(pointer(table), place))
                size += labels != _DEAD
            begin += 1
        if count + size > len(new):
            return -1
        for number in range(size):
            entry = shifted(batch, 4 * number)
            place = entry[3]
            known = table[place] - 1
            while known >= 0 and (new[known, 0] != entry[0] or (new[known, 1] ^ entry[1]) & FLAGS):
                place = place + 1 & mask
                known = table[place] - 1
            if known < 0:
                known, count, table[place] = count, count + 1, count + 1
            elif new[known, 1] <= entry[1]:
                continue
            new[known, 0], new[known, 1], links[known] = entry[0], entry[1], entry[2]
    return count


@dataclass(frozen=True)
class _Stage:
    corridor: Corridor
    uses: Sequence[Use]
    step: Step
    effects: NDArray[np.int64]
    """For each use: its length, the flags that it flips, the slots that it reaches, and whether it joins them."""


def _stages_of(network: Network, corridors: Sequence[Corridor]) -> Iterator[_Stage]:
    left = Counter(corridor[end] for corridor in corridors for end in (0, -1))
    slots: dict[int, int] = {}
    unseen = network.required.intersection(cell for corridor in corridors for cell in corridor)
    for corridor in corridors:
        ends = corridor[0], corridor[-1]
        fresh = [end for end in dict.fromkeys(ends) if end not in slots]
        for end in fresh:
            slots[end] = min(set(range(SLOTS)) - set(slots.values()))
        bits, uses = [1 << slots[end] for end in ends], network.uses_of(corridor, fresh)
        start_bit = 1 << slots[network.start] if network.start in fresh else 0
        required = sum({1 << slots[end] for end in ends if end in network.required})
        effects = [
            (
                use.length,
                start_bit ^ bits[0] * use.odd[0] ^ bits[1] * use.odd[1] | ENDED * (use.ending is not None),
                required | bits[0] * use.reaches[0] | bits[1] * use.reaches[1],
                use.gap is None,
            )
            for use in uses
        ]
        unseen.difference_update(corridor)
        left.subtract(ends)
        step = Step.of(first=slots[ends[0]], second=slots[ends[1]], may_close=not unseen)
        step.leaving = sum(1 << slots.pop(end) for end in set(ends) if not left[end])
        yield _Stage(corridor, uses, step, np.array(effects, np.int64))


def _least_after(stages: Sequence[_Stage]) -> list[int]:
    """For each stage, a bound on the length that the later ones add. Only one of them can have the ending."""
    plain = [min(use.length for use in stage.uses if use.ending is None) for stage in stages]
    savings = [least - min(use.length for use in stage.uses) for least, stage in zip(plain, stages, strict=True)]
    totals, saved = accumulate(plain[:0:-1], initial=0), accumulate(savings[:0:-1], max, initial=0)
    return [total - saving for total, saving in zip(totals, saved, strict=True)][::-1]


def _next_layer(
    stage: _Stage, old: NDArray[np.int64], limit: int, memory: int
) -> Generator[None, None, tuple[NDArray[np.int64], NDArray[np.uint32]] | None]:
    """The states and their links, or None if they do not fit."""
    most = min((memory - old.nbytes) // 36, _MAX_STATES)  # a state, its link, and up to four places in the table
    capacity = min(3 * len(old) + 2 * _BATCH, most)
    while capacity > 0:
        new, links = np.empty((capacity, 2), np.int64), np.empty(capacity, np.uint32)
        table, count = np.zeros(1 << capacity.bit_length(), np.int32), 0
        for begin in range(0, len(old), _STATES_PER_TURN):
            end = min(begin + _STATES_PER_TURN, len(old))
            count = _extend(stage.step.address, stage.effects, limit, old, begin, end, new, count, links, table)
            if count < 0:
                break
            if end < len(old):
                yield
        else:
            return new[:count], links[:count].copy()
        capacity = 0 if capacity == most else min(2 * capacity, most)
    return None


def sweeping(network: Network, order: Order, best: Best, memory: int) -> Turns:
    """It proves the best walk, unless its states outgrow the memory."""
    stages: list[_Stage] = []
    for stage in _stages_of(network, order.corridors):
        stages.append(stage)
        if len(stages) % _STEPS_PER_TURN == 0:
            yield
    states, history, work, least = np.zeros((1, 2), np.int64), [], 0, 1
    for stage, later in zip(stages, _least_after(stages), strict=True):
        layer = yield from _next_layer(stage, states, 2 * best.cost - network.dead_length - later, memory)
        if layer is None:
            return
        states, links = layer
        if not len(states):
            break
        made, least = len(states), min(least, len(states))
        if made > _GROWTH_BEFORE_WEEDING * max(least, _FEW_STATES):
            is_kept = yield from unbeaten(states)
            states, links = states.compress(is_kept, 0), links[is_kept]
            least = len(states)
        history.append(links)
        memory, best.nodes = memory - links.nbytes, best.nodes + made
        if (work := work + made + _STATES_PER_TURN // _STEPS_PER_TURN) > _STATES_PER_TURN:
            work = 0
            best.raise_bound((network.dead_length + later + int(states[:, 1].min() >> LENGTH_SHIFT) + 1) // 2)
            yield
    if len(states):  # just one, as every slot is free and the parities show that the ending is placed
        state, choices = 0, []
        for stage, links in zip(stages[::-1], history[::-1], strict=True):
            state, use = divmod(int(links[state]), 1 << _USE_BITS)
            choices.append((stage.corridor, stage.uses[use]))
        best.offer(network.walk_of(choices))
    best.raise_bound(best.cost)
