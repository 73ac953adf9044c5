"""A floor reduced to junctions and the corridors between them, and the ways in which a walk may use a corridor.

A cheapest walk takes each edge 0, 1 or 2 times. Any such choice is a walk if its edges are connected, reach every stop,
and meet an even number of times at each cell but the first and the last.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from solve.pacman.floor import Floor, Walk

Corridor = Sequence[int]
"""Its cells, from one junction to another or to the same."""


class Use(NamedTuple):
    """A walk takes a corridor's edges once from `once[0]` to `once[1]`, never in the gap, and otherwise twice."""

    length: int
    odd: tuple[bool, bool]
    """Whether it changes each junction's parity. If just one's, the walk ends in or off this corridor."""
    reaches: tuple[bool, bool]
    once: tuple[int, int]
    gap: tuple[int, int] | None
    ending: int | None = None
    """The cell."""


class Network:
    def __init__(self, floor: Floor, stops: Sequence[int]) -> None:
        self._floor, self.start = floor, floor.maze.start
        self._around = {cell: floor.neighbours(cell) for cell in floor.cells}
        self.required = {self.start, *stops}
        self._endings = {stop: (int(floor.potentials[stop]), stop) for stop in stops}
        """For a cell, what it adds to end there or in a dead end off it; and where that is."""
        self._parents: dict[int, int] = {}
        """For each cell of a dead end that must be entered, the next one out."""
        self._peel()
        self.dead_length = 2 * sum(floor.length_between(*edge) for edge in self._parents.items())
        self.corridors = list(self._trace_corridors()) or [[self.start]]

    def _peel(self) -> None:
        around, endings = self._around, self._endings
        for cell in (leaves := [cell for cell, others in around.items() if len(others) == 1 and cell != self.start]):
            (parent,) = around.pop(cell)
            around[parent].remove(cell)
            if cell in self.required:
                self.required.add(parent)
                self._parents[cell] = parent
                ending = endings[cell][0] - self._floor.length_between(cell, parent), endings[cell][1]
                endings[parent] = min(endings.get(parent, ending), ending)
            if len(around[parent]) == 1 and parent != self.start:
                leaves.append(parent)

    def _trace_corridors(self) -> Iterator[Corridor]:
        junctions = {cell: None for cell, others in self._around.items() if len(others) != 2 or cell == self.start}
        traced = set()
        for junction in junctions:
            for cell in self._around[junction]:
                if (junction, cell) not in traced:
                    cells = [junction, cell]
                    while cells[-1] not in junctions:
                        cells.append(sum(self._around[cells[-1]]) - cells[-2])
                    traced.add((cells[-1], cells[-2]))
                    yield cells

    def uses_of(self, corridor: Corridor, fresh: Sequence[int]) -> list[Use]:
        """The shortest of each effect on its junctions. Of those, the walk may end only at the `fresh` ones."""
        last, shortest = len(corridor) - 1, dict[object, Use]()
        mirrored = (
            Use(
                use.length,
                use.odd[::-1],
                use.reaches[::-1],
                _mirror(use.once, last),
                use.gap and _mirror(use.gap, last),
                use.ending,
            )
            for use in self._uses_from(corridor[::-1], fresh)
            if use.ending is not None
        )
        for use in (*self._uses_from(corridor, fresh), *mirrored):
            reaches = use.reaches[0] or corridor[0] in self.required, use.reaches[1] or corridor[-1] in self.required
            effect = use.odd, reaches, use.gap is None
            if effect not in shortest or use.length < shortest[effect].length:
                shortest[effect] = use
        return list(shortest.values())

    def _uses_from(self, corridor: Corridor, fresh: Sequence[int]) -> Iterator[Use]:
        """Those without the ending, and those whose last stretch comes from the first junction."""
        last, both, even = len(corridor) - 1, (True, True), (False, False)
        along = list(accumulate((self._floor.length_between(*edge) for edge in pairwise(corridor)), initial=0))
        marks = [place for place, cell in enumerate(corridor) if cell in self.required or place in (0, last)]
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
            if corridor[place] in self._endings and (0 < place < last or corridor[place] in fresh):
                extra, ending = self._endings[corridor[place]]
                for skipped in dict.fromkeys([None, widest, gaps[-1] if place < last else None]):
                    length = 2 * (along[last] - width(skipped)) - along[place] + extra
                    yield Use(
                        length, (True, False), (True, not skipped or skipped[1] < last), (0, place), skipped, ending
                    )

    def walk_of(self, choices: Sequence[tuple[Corridor, Use]]) -> Walk:
        times = Counter(dict.fromkeys(self._parents.items(), 2))
        for corridor, use in choices:
            for place, edge in enumerate(pairwise(corridor)):
                if not (use.gap and use.gap[0] <= place < use.gap[1]):
                    times[edge] = 1 if use.once[0] <= place < use.once[1] else 2
            cell = use.ending
            while cell in self._parents:
                times[cell, self._parents[cell]], cell = 1, self._parents[cell]
        return _euler_trail(self.start, times)


def _mirror(stretch: tuple[int, int], last: int) -> tuple[int, int]:
    return last - stretch[1], last - stretch[0]


def _euler_trail(start: int, times: Counter[tuple[int, int]]) -> Walk:
    """Hierholzer's algorithm."""
    exits: dict[int, list[int]] = {}
    for cell, other in times.elements():
        exits.setdefault(cell, []).append(other)
        exits.setdefault(other, []).append(cell)
    trail, path = [], [start]
    while path:
        if exits[path[-1]]:
            path.append(exits[path[-1]].pop())
            exits[path[-1]].remove(path[-2])
        else:
            trail.append(path.pop())
    return trail[::-1]
