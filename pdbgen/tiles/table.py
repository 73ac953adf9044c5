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
from pdbgen.tiles.grid import CellMap, Grid
from storage.cache import Form

if TYPE_CHECKING:
    from pdbgen.tiles.space import TileSpace

INDEX_SCHEME = "tiles-block-slot/1"
MAX_PATTERN_TILES = 12  # a slot of 13 tiles has over 32 bits
BLANK_MODES = ("region", "ignore")
_SAMPLED_COMBINATIONS = 500


@dataclass(frozen=True, order=True)
class TileTable:
    """The fewest moves of a pattern's tiles that bring them home and the blank to its goal region."""

    width: int
    height: int
    goal_cells: tuple[int, ...]
    blank_cell: int
    """The lowest cell of the blank's goal region."""
    blank: str
    """`region`: an entry for each region that the blank may be in. `ignore`: the least of those."""

    @classmethod
    def canonical(
        cls, grid: Grid, goal_cells: Collection[int], blank_cell: int, blank: str
    ) -> tuple["TileTable", CellMap]:
        """The stored table for a pattern, and the cell of that table for each cell of `grid`."""
        region, upright = grid.region(blank_cell, goal_cells), grid.upright

        def image(cell_map: CellMap) -> TileTable:
            cells = tuple(sorted(cell_map[cell] for cell in goal_cells))
            return cls(upright.width, upright.height, cells, min(cell_map[cell] for cell in region), blank)

        return min((image(cell_map), cell_map) for cell_map in grid.maps_onto(upright))

    @classmethod
    def from_name(cls, name: str) -> "TileTable":
        if not (match := re.fullmatch(r"tiles-(\d+)x(\d+)-cells-(\d+(?:\.\d+)*)-blank-(\d+)(?:-(ignore))?", name)):
            raise InputError(f"{name} is not the name of a table that this version can build")
        cells = tuple(map(int, match[3].split(".")))
        return cls(int(match[1]), int(match[2]), cells, int(match[4]), match[5] or "region")

    @property
    def definition(self) -> dict[str, Any]:
        return {
            "puzzle": {"family": "tiles", "width": self.width, "height": self.height},
            "abstraction": {
                "goal_cells": list(self.goal_cells),
                "blank_goal_region": sorted(self.grid.region(self.blank_cell, self.goal_cells)),
                "blank": self.blank,
                "counted_moves": "pattern",
            },
            "index": INDEX_SCHEME,
            "folding": None,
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
    def search_form(self) -> Form:
        """Ignoring the blank lets one move change an entry by more than one, which a single bit cannot tell."""
        return Form.BITS if self.blank == "region" else Form.BYTES

    @property
    def searched_entries(self) -> int:
        """About how many abstract states a build visits. Quick, and within a few percent."""
        return _estimated_blocks(self.grid, self.tiles) * math.factorial(self.tiles)

    @property
    def stored_entries(self) -> int:
        return self.searched_entries if self.blank == "region" else math.perm(self.grid.cells, self.tiles)

    @property
    def index_bytes(self) -> int:
        """About what each process needs for the lookup tables of the index."""
        slot_maps = self.tiles * 2 * (self.width - 1) * math.factorial(self.tiles) // 6
        return slot_maps + 32 * math.comb(self.grid.cells, self.tiles)

    @property
    def graph_bytes(self) -> int:
        """About what the shards need between them for the moves between blocks."""
        return _estimated_blocks(self.grid, self.tiles) * self.tiles * 64

    def space(self) -> "TileSpace":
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
