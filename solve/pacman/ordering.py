"""The order in which a sweep takes the corridors. Its time grows about fourfold with each junction on the frontier."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from solve.pacman.network import Corridor

_GROWTH = 4
_QUICK_WORK = 10**6
"""A sweep of less is over before a beam could shorten it."""
_BEAMS = (4, 16, 64, 256, 1024)
_BITS_PER_TURN, _BITS_PER_CANDIDATE = 1_500_000, 1_500
"""Trying a junction takes a fixed time, and more for each bit of the sets."""


@dataclass(frozen=True)
class Order:
    corridors: Sequence[Corridor]
    width: int
    """The most junctions that are on the frontier at once."""
    work: int


_Chain = tuple[int, "_Chain"] | None


class _Start(NamedTuple):
    """Of an order. Sets of junctions are bits."""

    breadth: int
    """The junctions on the frontier and beyond it."""
    work: int
    frontier: int
    beyond: int
    """Those not taken that are next to one that is."""
    chain: _Chain
    """Those taken, the latest first."""


def better_orders(corridors: Sequence[Corridor], stride: int, widest: int) -> Iterator[Order | None]:
    """A straight sweep, and then what ever wider beams find, if it halves the work. None marks a turn without one."""
    junctions = sorted({corridor[end] for corridor in corridors for end in (0, -1)})
    by_columns = sorted(junctions, key=lambda cell: cell % stride)
    best = min((_order_of(corridors, each) for each in (junctions, by_columns)), key=lambda order: order.work)
    if has_order := best.width <= widest and best.work < _QUICK_WORK:
        yield best
    for beam in _BEAMS:
        if has_order and best.work < _QUICK_WORK:
            return
        found = yield from _beam_search(corridors, junctions, beam, widest)
        order = min(best, _order_of(corridors, found or junctions), key=lambda order: order.work)
        if order.width <= widest and (2 * order.work < best.work or not has_order):
            best, has_order = order, True
            yield best


def _order_of(corridors: Sequence[Corridor], junctions: Iterable[int]) -> Order:
    """Each junction brings in its corridors to earlier ones."""
    ranks = {junction: rank for rank, junction in enumerate(junctions)}
    ordered = sorted(corridors, key=lambda each: sorted((ranks[each[0]], ranks[each[-1]]), reverse=True))
    left = Counter(corridor[end] for corridor in corridors for end in (0, -1))
    frontier: set[int] = set()
    width = work = 0
    for corridor in ordered:
        ends = corridor[0], corridor[-1]
        frontier.update(ends)
        width = max(width, len(frontier))
        left.subtract(ends)
        frontier -= {end for end in ends if not left[end]}
        work += _GROWTH ** len(frontier)
    return Order(ordered, width, work)


def _beam_search(
    corridors: Sequence[Corridor], junctions: Sequence[int], beam: int, widest: int
) -> Generator[None, None, list[int] | None]:
    """Keeps the starts of least breadth, one for each set taken. None if all of them grow too wide."""
    numbers = {junction: number for number, junction in enumerate(junctions)}
    around = [0] * len(junctions)
    for corridor in corridors:
        around[numbers[corridor[0]]] |= 1 << numbers[corridor[-1]]
        around[numbers[corridor[-1]]] |= 1 << numbers[corridor[0]]
    seeds = sum(1 << number for number in {*range(0, len(junctions), len(junctions) // beam + 1), len(junctions) - 1})
    per_turn = _BITS_PER_TURN // (_BITS_PER_CANDIDATE + len(junctions))
    kept, tried = {0: _Start(0, 0, 0, 0, None)}, 0
    for _ in junctions:
        grown: dict[int, _Start] = {}
        for taken, start in kept.items():
            for number in _bits(start.beyond or seeds):
                more, frontier = taken | 1 << number, start.frontier | 1 << number
                for other in _bits(frontier & (around[number] | 1 << number)):
                    frontier ^= 0 if around[other] & ~more else 1 << other
                size, beyond = frontier.bit_count(), (start.beyond | around[number]) & ~more
                work = start.work + _GROWTH**size
                if size < widest and (more not in grown or work < grown[more].work):
                    grown[more] = _Start(size + beyond.bit_count(), work, frontier, beyond, (number, start.chain))
                if (tried := tried + 1) % per_turn == 0:
                    yield
        kept = dict(sorted(grown.items(), key=lambda item: item[1][:2])[:beam])
    order, chain = [], next((start.chain for start in kept.values()), None)
    while chain:
        order.append(junctions[chain[0]])
        chain = chain[1]
    return order[::-1] or None


def _bits(word: int) -> list[int]:
    found = []
    while word:
        found.append(word.bit_length() - 1)
        word ^= 1 << found[-1]
    return found
