"""Finds the renamings of points that turn one set of moves into another: a puzzle's symmetries, or its twin's."""

import functools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from pdbgen.permutations.groups import compose, cycle_type, orbits_of, permutation

_MOST_STEPS = 20_000
"""Symmetries only save time, so the search for them may be cut short."""


def isomorphisms(
    moves: Sequence[bytes], others: Sequence[bytes], points: int, accept: Callable[[bytes], bool]
) -> Iterator[bytes]:
    """For each way to pair the moves off, an accepted renaming that takes every move to its partner, if there is one.

    Two moves can only go to two whose product has the same cycles, which leaves few pairings to try.
    """
    cycles = functools.cache(lambda element: cycle_type(element, points))
    if Counter(map(cycles, moves)) != Counter(map(cycles, others)):
        return
    steps = iter(range(_MOST_STEPS))

    def pairings(chosen: list[bytes]) -> Iterator[list[bytes]]:
        if len(chosen) == len(moves):
            yield chosen
            return
        move = moves[len(chosen)]
        for other in others:
            if other not in chosen and cycles(other) == cycles(move) and next(steps, None) is not None:
                pairs = zip(moves, chosen, strict=False)
                if all(cycles(compose(own, move)) == cycles(compose(partner, other)) for own, partner in pairs):
                    yield from pairings([*chosen, other])

    starts = [orbit[0] for orbit in orbits_of(moves, range(points))]

    def renamings(partners: Sequence[bytes], known: dict[int, int], orbit: int) -> Iterator[bytes]:
        if orbit == len(starts):
            yield permutation(known[point] for point in range(points))
            return
        for image in sorted(set(range(points)) - set(known.values())):
            if next(steps, None) is not None and (found := spread(moves, partners, starts[orbit], image)):
                yield from renamings(partners, known | found, orbit + 1)

    for partners in pairings([]):
        if (renaming := next(filter(accept, renamings(partners, {}, 0)), None)) is not None:
            yield renaming


def spread(
    moves: Sequence[Sequence[int]], partners: Sequence[Sequence[int]], start: int, image: int
) -> dict[int, int] | None:
    """The renaming of a whole orbit that follows from one point's image, if it is consistent."""
    found, queue = {start: image}, [start]
    for point in queue:
        for move, partner in zip(moves, partners, strict=True):
            if move[point] not in found:
                found[move[point]] = partner[found[point]]
                queue.append(move[point])
            elif found[move[point]] != partner[found[point]]:
                return None
    return found if len(set(found.values())) == len(found) else None
