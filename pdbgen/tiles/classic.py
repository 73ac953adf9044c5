"""The tables of Culberson and Schaeffer ("Pattern Databases", 1998), which count every move and include the blank."""

from dataclasses import dataclass, replace
from functools import cached_property

from pdbgen.tiles.catalogue import Catalogue, Sum, View
from pdbgen.tiles.grid import CellMap, Grid
from pdbgen.tiles.puzzle import TilePuzzle

# Each name's patterns, with the part of each table that it keeps.
_PARTS = {
    "fringe": [("fringe", "cell")],
    "corner": [("corner", "cell")],
    "fringe-corner": [("fringe", "cell-even"), ("corner", "cell-odd")],
}
_GRIDS = (Grid(3, 3), Grid(4, 4))


def classic_names(puzzle: TilePuzzle) -> list[str]:
    """They need a small square board with the blank's goal in a corner."""
    return list(_PARTS) if puzzle.grid in _GRIDS and _turns(puzzle) else []


def _turns(puzzle: TilePuzzle) -> list[CellMap]:
    return [cell_map for cell_map in puzzle.grid.maps_onto(puzzle.grid) if cell_map[puzzle.homes[0]] == 0]


def _cells(shape: str, grid: Grid) -> list[int]:
    """For a blank on cell 0: the last row, and the last column or most of the row above."""
    side, last_row = grid.width, range(grid.cells - grid.width, grid.cells)
    return [
        *(range(side - 1, last_row[0], side) if shape == "fringe" else range(last_row[0] - side, last_row[0] - 1)),
        *last_row,
    ]


@dataclass(frozen=True)
class ClassicCatalogue(Catalogue):
    """The greatest of the Manhattan distance and of the tables' values in all eight reflections of the board.

    A reflection may move the blank's goal to another corner. The table then bounds the distance to the goal with
    the blank slid there, which exceeds the true distance by at most the length of that slide.
    """

    @cached_property
    def sums(self) -> tuple[Sum, ...]:
        grid, upright = self.puzzle.grid, _turns(self.puzzle)[0]
        reflections = grid.maps_onto(grid) if self.mirror else grid.maps_onto(grid)[:1]
        views: list[View] = []
        for shape, blank in _PARTS[self.name]:
            for reflection in reflections:
                cell_map = tuple(reflection[cell] for cell in upright)
                slide = self._slide_to(
                    cell_map.index(0), across_first=cell_map.index(1) // grid.width == cell_map.index(0) // grid.width
                )
                slid = TilePuzzle(grid, self.puzzle.play(self.puzzle.goal, slide))
                view = View.of(slid, tuple(slid.goal[cell_map.index(cell)] for cell in _cells(shape, grid)), blank)
                views += [replace(each, correction=len(slide)) for each in both_halves(view)]
        return ((), *((view,) for view in dict.fromkeys(views)))

    def _slide_to(self, corner: int, across_first: bool) -> str:
        """Along the edges."""
        width = self.puzzle.grid.width
        down, right = (
            new - old for new, old in zip(divmod(corner, width), divmod(self.puzzle.homes[0], width), strict=True)
        )
        across, along = "r" * right + "l" * -right, "d" * down + "u" * -down
        return across + along if across_first else along + across


def both_halves(view: View) -> list[View]:
    """A folded table keeps one of each two mirrored blocks, so one of two mirrored views finds the value."""
    if (fold := view.table.fold) is None:
        return [view]
    cells = view.table.goal_cells
    tiles = tuple(view.tiles[cells.index(fold[cell])] for cell in cells)
    return [view, replace(view, tiles=tiles, cell_map=tuple(fold[cell] for cell in view.cell_map))]
