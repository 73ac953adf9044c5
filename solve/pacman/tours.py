"""Good walks without proof: Lin and Kernighan's chains of reversals, restarted from small random changes.

The walk is closed into a tour by one more stop, which is tied to Pacman's cell, and as far from each other stop as it
costs to end there.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pdbgen.kernels.compiling import helper, kernel, subroutine
from pdbgen.kernels.intrinsics import scrambled, widened
from pdbgen.kernels.structs import Int32s, Int64s, Struct, struct, struct_at
from solve.pacman.bounds import Legs
from solve.pacman.floor import Floor
from solve.pacman.turns import Best, Turns

LEAST_STOPS = 8
_NEAR, _DEPTH, _KICK_SPAN = 7, 12, 30
_TIED = -(1 << 30)
_LOG_SIZE = 1 << 14
_WORK_PER_TURN, _WORK_PER_CHAIN, _ROWS_PER_TURN = 2_000_000, 50, 200
_PATIENCE = 400
"""It ends after this many kicks for each stop have gained nothing."""


@struct
class Tour(Struct):
    size: int
    lengths: Int32s
    near: Int64s
    """For each stop, its _NEAR nearest."""
    order: Int64s
    places: Int64s
    """The inverse of the order."""
    log: Int64s
    """Each reversal since the last kick, as two places."""
    logged: int
    waiting: Int64s
    """A stack of the stops to start chains from."""
    waiting_count: int
    is_waiting: Int64s
    marks: Int64s
    """By stop: the last chain that joined it, which may not cut it again."""
    chains: int
    kicks: int
    work: int
    """In this turn, counted in stops moved."""
    gain: int
    """Since the last kick, and counting it."""


@helper
def _length(tour: Tour, stop: int, other: int) -> int:
    return widened(tour.lengths[stop * tour.size + other])


@helper
def _beside(tour: Tour, stop: int, way: int) -> int:
    place = tour.places[stop] + way
    return int(tour.order[0 if place == tour.size else tour.size - 1 if place < 0 else place])


@subroutine
def _reverse(tour: Tour, first: int, last: int) -> None:
    """The places from first to last, which may wrap round."""
    order, places, size = tour.order, tour.places, tour.size
    count = last - first + 1 + size * (last < first)
    tour.work += count + _WORK_PER_CHAIN
    for _ in range(count // 2):
        order[first], order[last] = order[last], order[first]
        places[order[first]], places[order[last]] = first, last
        first, last = 0 if first + 1 == size else first + 1, last - 1 if last else size - 1


@subroutine
def _reverse_and_log(tour: Tour, first: int, last: int) -> None:
    tour.log[tour.logged], tour.log[tour.logged + 1], tour.logged = first, last, tour.logged + 2
    _reverse(tour, first, last)


@subroutine
def _undo_to(tour: Tour, logged: int) -> None:
    while tour.logged > logged:
        tour.logged -= 2
        _reverse(tour, tour.log[tour.logged], tour.log[tour.logged + 1])


@subroutine
def _wake(tour: Tour, logged: int) -> None:
    """The stops at the ends of the reversals from here on."""
    for entry in range(logged, tour.logged):
        for way in range(-1, 2):
            stop = tour.order[(tour.log[entry] + way) % tour.size]
            if not tour.is_waiting[stop]:
                tour.is_waiting[stop], tour.waiting[tour.waiting_count] = 1, stop
                tour.waiting_count += 1


@subroutine
def _chain(tour: Tour, base: int, loose: int, opening: int) -> int:
    """Cuts the leg from base to loose, and joins the loose end first to its `opening`th nearest. Returns the gain."""
    tour.chains, tour.work = tour.chains + 1, tour.work + _WORK_PER_CHAIN
    began = kept = tour.logged
    slack, best_gain = _length(tour, base, loose), 0
    for depth in range(_DEPTH):
        way = 1 if _beside(tour, base, 1) == loose else -1
        joined, freed, most = -1, -1, 2 * _TIED
        for rank in range(0 if depth else opening, _NEAR if depth else opening + 1):
            stop = tour.near[loose * _NEAR + rank]
            before, price = _beside(tour, stop, -way), _length(tour, loose, stop)
            is_free = stop != base and before != loose and tour.marks[stop] != tour.chains
            if is_free and slack - price > best_gain and _length(tour, before, stop) - price > most:
                joined, freed, most = stop, before, _length(tour, before, stop) - price
        if joined < 0:
            break
        first, last = tour.places[loose if way > 0 else freed], tour.places[freed if way > 0 else loose]
        if 2 * ((last - first) % tour.size) > tour.size:  # reversing the rest gives the same tour
            first, last = (last + 1) % tour.size, (first - 1) % tour.size
        _reverse_and_log(tour, first, last)
        tour.marks[joined] = tour.marks[loose] = tour.chains
        slack, loose = slack + most, freed
        if slack - _length(tour, base, loose) > best_gain:
            best_gain, kept = slack - _length(tour, base, loose), tour.logged
    _undo_to(tour, kept)
    _wake(tour, began)
    return best_gain


@helper
def _kick(tour: Tour) -> None:
    """Swaps two short stretches that follow one another."""
    tour.kicks += 1
    size, span, noise = tour.size, min(_KICK_SPAN, (tour.size - 2) // 2), scrambled(tour.kicks) & (1 << 62) - 1
    first = (noise >> 32) % size
    second = (first + 1 + (noise >> 16) % span) % size
    last = (second + noise % span) % size
    for start, end in ((first, (second - 1) % size), (second, last), (first, last)):
        inner, outer = tour.order[start], tour.order[end]
        before, after = _beside(tour, inner, -1), _beside(tour, outer, 1)
        tour.gain += _length(tour, before, inner) + _length(tour, outer, after)
        tour.gain -= _length(tour, before, outer) + _length(tour, inner, after)
        _reverse_and_log(tour, start, end)
    _wake(tour, 0)


@kernel
def _improve(address: int, kept: Any) -> int:
    """Copies each tour that is shorter than all before it to `kept`. Returns the length saved."""
    tour, saved = struct_at(Tour, address), 0
    tour.work = 0
    while tour.work < _WORK_PER_TURN:
        if not tour.waiting_count or tour.logged > _LOG_SIZE - 2 * _DEPTH:
            if tour.gain < 0:
                _undo_to(tour, 0)
            elif tour.gain > 0:
                saved += tour.gain
                for place in range(tour.size):
                    kept[place] = tour.order[place]
            tour.gain = tour.logged = 0
            if not tour.waiting_count:
                _kick(tour)
        tour.waiting_count -= 1
        base = tour.waiting[tour.waiting_count]
        tour.is_waiting[base] = 0
        for attempt in range(2 * _NEAR):
            gain = _chain(tour, base, _beside(tour, base, 2 * (attempt & 1) - 1), attempt >> 1)
            tour.gain += gain
            if gain:
                break
    return saved


def depth_first_order(floor: Floor, stops: Sequence[int]) -> list[int]:
    """The stops' numbers. A walk in this order takes no corridor's worth of floor more than twice."""
    ranks: dict[int, int] = {}
    waiting = [floor.maze.start]
    while waiting:
        if (cell := waiting.pop()) not in ranks:
            ranks[cell] = len(ranks)
            waiting += floor.neighbours(cell)
    return sorted(range(len(stops)), key=lambda number: ranks[stops[number]])


def touring(legs: Legs, first_order: Sequence[int], best: Best) -> Turns:
    start, closer, size, lengths = legs.count, legs.count + 1, legs.count + 2, legs.lengths
    lengths[closer, :start] = lengths[:start, closer] = legs.endings - legs.endings.min()
    lengths[closer, start] = lengths[start, closer] = _TIED
    near = np.empty((size, _NEAR), np.int64)
    for stop in range(size):
        # Ties go to stops that are numbered alike, so that the closer's are not the only ones tried.
        keys = lengths[stop].astype(np.int64) * size + (np.arange(size) - stop) % size
        keys[stop] = np.iinfo(np.int64).max
        nearest = np.argpartition(keys, _NEAR)[:_NEAR]
        near[stop] = nearest[np.argsort(keys[nearest])]
        if stop % _ROWS_PER_TURN == _ROWS_PER_TURN - 1:
            yield
    kept = np.array([start, *first_order, closer], np.int64)
    tour = Tour.of(
        size=size,
        lengths=lengths,
        near=near,
        order=kept.copy(),
        places=np.argsort(kept),
        log=np.empty(_LOG_SIZE + 2 * _DEPTH, np.int64),
        waiting=kept.copy(),
        waiting_count=size,
        is_waiting=np.ones(size, np.int64),
        marks=np.zeros(size, np.int64),
    )
    last_gain = 0
    while tour.kicks - last_gain < _PATIENCE * size:
        if _improve(tour.address, kept):
            last_gain, order = tour.kicks, np.roll(kept, -int(np.argmax(kept == start)))[1:]
            best.offer(
                legs.floor.walk_through(legs.cells[order[:-1] if order[-1] == closer else order[:0:-1]].tolist())
            )
        yield
