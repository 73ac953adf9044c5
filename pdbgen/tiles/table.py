"""What defines a tile table, in the one orientation in which it and all its images are stored."""

import functools
import itertools
import math
import random
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pdbgen.errors import InputError
from pdbgen.tables import foreign_bitmaps
from pdbgen.tiles.grid import CellMap, Grid
from storage.forms import Form

if TYPE_CHECKING:
    from pdbgen.tiles.space import TileSpace

INDEX_SCHEME = "tiles-block-slot/1"
MAX_PATTERN_TILES = 12  # a slot of 13 tiles has over 32 bits
ADDITIVE_BLANKS = ("region", "ignore")
PARITIES = {"cell-even": 0, "cell-odd": 1}
_SAMPLED_COMBINATIONS = 500
_BITMAP_BYTES_PER_ENTRY = 4 / 24
_OWN_BITMAPS = 7  # offered, seen, and five planes for distances under 64


@dataclass(frozen=True, order=True)
class TileTable:
    """The fewest moves that bring a pattern's tiles home and the blank to its goal region."""

    width: int
    height: int
    goal_cells: tuple[int, ...]
    blank_cell: int
    """The lowest cell of the blank's goal region."""
    blank: str
    """Counting the pattern's moves: `region` has an entry for each region that the blank may be in, and `ignore`
    the least of those. Counting every move: `cell` has one for each cell of the blank, and `cell-even` and
    `cell-odd` for those at such a distance from its goal."""

    @classmethod
    def canonical(
        cls, grid: Grid, goal_cells: Collection[int], blank_cell: int, blank: str
    ) -> tuple[TileTable, CellMap]:
        """The stored table for a pattern, and the cell of that table for each cell of `grid`."""
        region = grid.region(blank_cell, goal_cells) if blank in ADDITIVE_BLANKS else {blank_cell}
        upright = grid.upright

        def image(cell_map: CellMap) -> TileTable:
            cells = tuple(sorted(cell_map[cell] for cell in goal_cells))
            return cls(upright.width, upright.height, cells, min(cell_map[cell] for cell in region), blank)

        return min((image(cell_map), cell_map) for cell_map in grid.maps_onto(upright))

    @classmethod
    def from_name(cls, name: str) -> TileTable:
        if not (
            match := re.fullmatch(
                r"tiles-(\d+)x(\d+)-cells-(\d+(?:\.\d+)*)-blank-(\d+)(?:-(ignore|cell[-a-z]*))?", name
            )
        ):
            raise InputError(f"{name} is not the name of a table that this version can build")
        cells = tuple(map(int, match[3].split(".")))
        return cls(int(match[1]), int(match[2]), cells, int(match[4]), match[5] or "region")

    @property
    def definition(self) -> dict[str, Any]:
        region = self.grid.region(self.blank_cell, self.goal_cells) if self.is_additive else [self.blank_cell]
        return {
            "puzzle": {"family": "tiles", "width": self.width, "height": self.height},
            "abstraction": {
                "goal_cells": list(self.goal_cells),
                "blank_goal_region": sorted(region),
                "blank": self.blank,
                "counted_moves": "pattern" if self.is_additive else "all",
            },
            "index": INDEX_SCHEME,
            "folding": self.fold and {"cell_map": list(self.fold)},
            "lossy_compression": None,
        }

    @property
    def name(self) -> str:
        suffix = "" if self.blank == "region" else f"-{self.blank}"
        return f"tiles-{self.grid}-cells-{'.'.join(map(str, self.goal_cells))}-blank-{self.blank_cell}{suffix}"

    @property
    def grid(self) -> Grid:
        return Grid(self.width, self.height)

    @property
    def tiles(self) -> int:
        return len(self.goal_cells)

    @property
    def is_additive(self) -> bool:
        return self.blank in ADDITIVE_BLANKS

    @property
    def fold(self) -> CellMap | None:
        """The reflection under which it is stored at half size, if it counts every move and is its own image."""
        for cell_map in [] if self.is_additive else self.grid.maps_onto(self.grid)[1:]:
            if cell_map[self.blank_cell] == self.blank_cell and {cell_map[c] for c in self.goal_cells} == {
                *self.goal_cells
            }:
                return cell_map
        return None

    @property
    def search_bytes(self) -> int:
        return self.search_form.size(1, self.stored_entries)

    @property
    def search_form(self) -> Form:
        """One bit serves only where the search knows the entry before each move, and that changes it by one."""
        return Form.BITS if self.blank == "region" else Form.BYTES

    @property
    def searched_entries(self) -> int:
        """About how many abstract states a build visits. Quick, and within a few percent."""
        if not self.is_additive:
            return math.perm(self.grid.cells, self.tiles + 1)
        return _estimated_blocks(self.grid, self.tiles) * math.factorial(self.tiles)

    @property
    def stored_entries(self) -> int:
        if self.blank == "ignore":
            return math.perm(self.grid.cells, self.tiles)
        return self.searched_entries >> ((self.fold is not None) + (self.blank in PARITIES))

    @property
    def description(self) -> str:
        return f"a table of {self.tiles} tiles on {self.grid}"

    @property
    def excess(self) -> str | None:
        return f"the limit is {MAX_PATTERN_TILES} tiles" if self.tiles > MAX_PATTERN_TILES else None

    def build_bytes(self, workers: int) -> float:
        slot_maps = self.tiles * 2 * (self.width - 1) * math.factorial(self.tiles) // 6
        index = slot_maps + 32 * math.comb(self.grid.cells, self.tiles)
        edges = self.searched_entries // math.factorial(self.tiles) * self.tiles * 64
        return (
            self.searched_entries * (_OWN_BITMAPS + foreign_bitmaps(workers)) * _BITMAP_BYTES_PER_ENTRY + index + edges
        )

    def space(self) -> TileSpace:
        from pdbgen.tiles.space import TileSpace

        return TileSpace(self)


@functools.cache
def _estimated_blocks(grid: Grid, tiles: int) -> int:
    combinations = math.comb(grid.cells, tiles)
    if combinations <= _SAMPLED_COMBINATIONS:
        sample = [set(cells) for cells in itertools.combinations(range(grid.cells), tiles)]
    else:
        generator = random.Random(0)
        sample = [set(generator.sample(range(grid.cells), tiles)) for _ in range(_SAMPLED_COMBINATIONS)]
    regions = 0
    for occupied in sample:
        free = set(range(grid.cells)) - occupied
        while free:
            free -= grid.region(min(free), occupied)
            regions += 1
    return combinations * regions // len(sample)
