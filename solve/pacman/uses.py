"""The ways in which a walk may use a corridor. A *place* counts its cells from the first junction."""

import functools
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple


class Use(NamedTuple):
    """A walk takes a corridor's edges once from `once[0]` to `once[1]`, never in the gap, and otherwise twice."""

    length: int
    odd: tuple[bool, bool]
    """Whether it changes each junction's parity. If just one's, the walk ends in or off this corridor."""
    reaches: tuple[bool, bool]
    once: tuple[int, int]
    gap: tuple[int, int] | None
    ending: int | None = None
    """The place at which it ends, or turns off to end."""


class Profile(NamedTuple):
    """All that matters of a corridor. Most are alike."""

    lengths: tuple[int, ...]
    """Of its edges."""
    required: tuple[bool, ...]
    extras: tuple[int | None, ...]
    """What it adds to end at each place, where the walk may."""


@functools.lru_cache(1 << 12)
def shortest_uses(profile: Profile) -> Sequence[Use]:
    """One for each effect on its junctions."""
    last, shortest = len(profile.lengths), dict[object, Use]()

    def mirror(stretch: tuple[int, int]) -> tuple[int, int]:
        return last - stretch[1], last - stretch[0]

    mirrored = (
        Use(length, odd[::-1], reaches[::-1], mirror(once), gap and mirror(gap), last - ending)
        for length, odd, reaches, once, gap, ending in _uses_from(
            profile.lengths[::-1], profile.required[::-1], profile.extras[::-1]
        )
        if ending is not None
    )
    for use in (*_uses_from(*profile), *mirrored):
        reaches = use.reaches[0] or profile.required[0], use.reaches[1] or profile.required[-1]
        effect = use.odd, reaches, use.gap is None
        if effect not in shortest or use.length < shortest[effect].length:
            shortest[effect] = use
    return tuple(shortest.values())


def _uses_from(lengths: Sequence[int], required: Sequence[bool], extras: Sequence[int | None]) -> Iterator[Use]:
    """Those without the ending, and those whose last stretch comes from the first junction."""
    last, both, even = len(lengths), (True, True), (False, False)
    along = list(accumulate(lengths, initial=0))
    marks = [place for place, is_required in enumerate(required) if is_required or place in (0, last)]
    gaps = list(pairwise(marks))

    def width(gap: tuple[int, int] | None) -> int:
        return along[gap[1]] - along[gap[0]] if gap else 0

    yield Use(along[last], both, both, (0, last), None)
    yield Use(2 * along[last], even, both, (0, 0), None)
    for gap in [*gaps[:1], *gaps[-1:], *sorted(gaps[1:-1], key=width)[-1:]]:
        yield Use(2 * (along[last] - width(gap)), even, (gap[0] > 0, gap[1] < last), (0, 0), gap)
    widest = None  # of the gaps beyond the ending that leave the far junction in reach
    for number, place in reversed(list(enumerate(marks))):
        if number < len(gaps) - 1 and width(gaps[number]) > width(widest):
            widest = gaps[number]
        if (extra := extras[place]) is not None:
            for skipped in dict.fromkeys([None, widest, gaps[-1] if place < last else None]):
                length = 2 * (along[last] - width(skipped)) - along[place] + extra
                yield Use(length, (True, False), (True, not skipped or skipped[1] < last), (0, place), skipped, place)
