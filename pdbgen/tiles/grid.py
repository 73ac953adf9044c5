"""The geometry of a board. Cells are numbered row by row, and a set of cells is a bit mask."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

MAX_CELLS = 25
MOVES = "ulrd"
"""The ways that the blank moves. Move `3 - m` undoes move `m`."""
OFF_BOARD = -1

CellMap = tuple[int, ...]


def mask_of(cells: Iterable[int]) -> int:
    return sum(1 << cell for cell in cells)


@dataclass(frozen=True)
class Grid:
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"

    @property
    def cells(self) -> int:
        return self.width * self.height

    @cached_property
    def neighbours(self) -> tuple[tuple[int, ...], ...]:
        """For each cell and move, the cell that the blank goes to."""
        return tuple(
            tuple(
                y * self.width + x if 0 <= y < self.height and 0 <= x < self.width else OFF_BOARD
                for y, x in ((row - 1, column), (row, column - 1), (row, column + 1), (row + 1, column))
            )
            for row in range(self.height)
            for column in range(self.width)
        )

    def distance(self, cell: int, other: int) -> int:
        return abs(cell // self.width - other // self.width) + abs(cell % self.width - other % self.width)

    def region(self, start: int, occupied: Iterable[int]) -> set[int]:
        """The free cells that the blank reaches from `start`."""
        barred, found, pending = {*occupied, OFF_BOARD}, {start}, [start]
        while pending:
            fresh = set(self.neighbours[pending.pop()]) - found - barred
            found |= fresh
            pending += fresh
        return found

    @property
    def upright(self) -> Grid:
        """This grid, turned if need be so that it is no wider than high. A tile then passes fewest others."""
        return Grid(min(self.width, self.height), max(self.width, self.height))

    def maps_onto(self, other: Grid) -> list[CellMap]:
        """Every reflection and rotation that takes this grid to `other`, the identity first if it is one."""
        found = []
        for transpose, flip_rows, flip_columns in itertools.product((False, True), repeat=3):
            if other == (Grid(self.height, self.width) if transpose else self):
                rows = range(self.height)[:: -1 if flip_rows else 1]
                columns = range(self.width)[:: -1 if flip_columns else 1]
                down, across = (1, other.width) if transpose else (other.width, 1)
                found.append(tuple(row * down + column * across for row in rows for column in columns))
        return found
