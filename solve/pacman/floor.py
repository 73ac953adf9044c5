"""Shortest paths over the cells that Pacman may walk on.

Searches count in *lengths*, which are the same in both directions: a move's length is its cost plus that of its
undoing. Twice a walk's cost is its length, plus the *potential* of its last cell, less that of its first.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import helper, kernel, subroutine
from pdbgen.kernels.intrinsics import Pointer, pointer, shifted
from pdbgen.kernels.structs import Int32s, Int64s, Struct, struct, struct_at
from solve.pacman.maze import Maze, Rules

Walk = list[int]
"""Cells, from Pacman's own."""

UNREACHED, SHUT = 1 << 30, -1
_CELL_BITS = 16
_NO_ENTRY = 1 << 62


@struct
class Paths(Struct):
    area: int
    stride: int
    upright: int
    """The length of a move north or south."""
    level: int
    blank: Int32s
    """By cell: UNREACHED, or SHUT for a wall."""
    queues: Int64s
    """Two of `area` entries each."""
    rows: Int32s
    """A cache of `row_count` rows of distances. A source has one place in it."""
    row_count: int
    sources: Int32s
    """Of the rows. Cell 0 is a wall, and stands for none."""


@subroutine
def _spread(paths: Paths, source: int, target: int, row: Pointer) -> None:
    """Dijkstra's algorithm, until it takes `target`. With only two lengths, a plain queue for each stays sorted."""
    for cell in range(paths.area):
        row[cell] = paths.blank[cell]
    upright, level, stride = paths.queues, shifted(paths.queues, paths.area), paths.stride
    upright[0], row[source] = source, 0
    upright_head, upright_tail, level_head, level_tail = 0, 1, 0, 0
    while upright_head < upright_tail or level_head < level_tail:
        first = upright[upright_head] if upright_head < upright_tail else _NO_ENTRY
        second = level[level_head] if level_head < level_tail else _NO_ENTRY
        upright_head, level_head = upright_head + (first <= second), level_head + (first > second)
        distance, cell = min(first, second) >> _CELL_BITS, min(first, second) & (1 << _CELL_BITS) - 1
        if cell == target:
            return
        for sign in (-1, 1):
            upright_tail += _relax(row, cell + sign * stride, distance + paths.upright, shifted(upright, upright_tail))
            level_tail += _relax(row, cell + sign, distance + paths.level, shifted(level, level_tail))


@helper
def _relax(row: Pointer, cell: int, distance: int, entry: Pointer) -> bool:
    if row[cell] <= distance:
        return False
    row[cell], entry[0] = distance, distance << _CELL_BITS | cell
    return True


@helper
def distances_from(paths: Paths, source: int) -> Pointer:
    """By cell. They last until the next call."""
    place = source % paths.row_count
    row = shifted(paths.rows, place * paths.area)
    if paths.sources[place] != source:
        paths.sources[place] = source
        _spread(paths, source, 0, row)
    return row


@helper
def step_towards(paths: Paths, row: Pointer, cell: int) -> int:
    """The next cell on a shortest path to the row's source. Ties go north, south, east and west, in that order."""
    for other in (cell - paths.stride, cell + paths.stride):
        if row[other] != SHUT and row[other] + paths.upright == row[cell]:
            return other
    return cell + 1 if row[cell + 1] != SHUT and row[cell + 1] + paths.level == row[cell] else cell - 1


@kernel
def _measure(address: int, sources: Any, targets: Any, row: Any, lengths: Any) -> None:
    for number in range(len(sources)):
        _spread(struct_at(Paths, address), sources[number], 0, pointer(row))
        for column in range(len(targets)):
            lengths[number, column] = row[targets[column]]


@kernel
def _trace(address: int, cell: int, target: int, row: Any, cells: Any) -> int:
    paths, count = struct_at(Paths, address), 0
    _spread(paths, target, cell, pointer(row))
    while cell != target:
        cell = step_towards(paths, pointer(row), cell)
        cells[count], count = cell, count + 1
    return count


class Floor:
    def __init__(self, maze: Maze, rules: Rules, cells: Collection[int]) -> None:
        self.maze, self.rules, self.cells = maze, rules, cells
        north, south, east, west = rules.costs
        self.area, self.upright, self.level = len(maze.symbols), north + south, east + west
        rows, columns = np.divmod(np.arange(self.area), maze.stride)
        self.potentials = (south - north) * rows + (east - west) * columns
        self.potentials -= self.potentials[maze.start]
        self._blank = np.full(self.area, SHUT, np.int32)
        self._blank[list(cells)] = UNREACHED
        self._paths, self._row = self.paths(self.upright, self.level, 0), np.empty(self.area, np.int32)

    def paths(self, upright: int, level: int, memory: int) -> Paths:
        row_count = max(min(memory // (4 * self.area), self.area), 1)
        return Paths.of(
            area=self.area,
            stride=self.maze.stride,
            upright=upright,
            level=level,
            blank=self._blank,
            queues=np.empty(2 * self.area, np.int64),
            rows=np.empty((row_count, self.area), np.int32),
            row_count=row_count,
            sources=np.zeros(row_count, np.int32),
        )

    def measure(self, sources: NDArray[np.int64], targets: NDArray[np.int64], lengths: NDArray[np.int32]) -> None:
        """Writes a row of `lengths` for each source."""
        _measure(self._paths.address, sources, targets, self._row, lengths)

    def walk_through(self, stops: Sequence[int]) -> Walk:
        walk, leg = [self.maze.start], np.empty(self.area, np.int64)
        for stop in stops:
            walk += leg[: _trace(self._paths.address, walk[-1], stop, self._row, leg)].tolist()
        return walk

    def neighbours(self, cell: int) -> list[int]:
        return [cell + offset for offset in self.maze.offsets if cell + offset in self.cells]

    def length_between(self, cell: int, neighbour: int) -> int:
        return self.level if abs(cell - neighbour) == 1 else self.upright
