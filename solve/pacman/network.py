"""A floor reduced to junctions and the corridors between them.

A cheapest walk takes each edge 0, 1 or 2 times. Any such choice is a walk if its edges are connected, reach every stop,
and meet an even number of times at each cell but the first and the last.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from solve.pacman.floor import Floor, Walk
from solve.pacman.uses import Profile, Use, shortest_uses

Corridor = Sequence[int]
"""Its cells, from one junction to another or to the same."""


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

    def uses_of(self, corridor: Corridor, fresh: Sequence[int]) -> Sequence[Use]:
        """Of its junctions, the walk may end only at the `fresh` ones."""
        extras = [self._endings[cell][0] if cell in self._endings else None for cell in corridor]
        for place in (0, -1):
            extras[place] = extras[place] if corridor[place] in fresh else None
        lengths = tuple(map(self._floor.length_between, corridor, corridor[1:], strict=False))
        return shortest_uses(Profile(lengths, tuple(map(self.required.__contains__, corridor)), tuple(extras)))

    def walk_of(self, choices: Sequence[tuple[Corridor, Use]]) -> Walk:
        times = Counter(dict.fromkeys(self._parents.items(), 2))
        for corridor, use in choices:
            for place, edge in enumerate(pairwise(corridor)):
                if not (use.gap and use.gap[0] <= place < use.gap[1]):
                    times[edge] = 1 if use.once[0] <= place < use.once[1] else 2
            cell = None if use.ending is None else self._endings[corridor[use.ending]][1]
            while cell in self._parents:
                times[cell, self._parents[cell]], cell = 1, self._parents[cell]
        return _euler_trail(self.start, times)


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
