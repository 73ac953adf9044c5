"""The index of a tile table, version 1. Stored tables depend on it, and docs/formats.md states it for readers.

A table for k tiles, labelled 0 to k - 1 in the order of their goal cells, is an array `[block, slot]`.

1. The occupied cells c0 < c1 < ... have the *combination* rank C(c0, 1) + C(c1, 2) + ...
2. The free cells fall into connected *regions*, numbered in the order of their lowest cells. A *block* is a
   combination with the region that holds the blank. Blocks run by combination, then by region.
3. The *slot* is the order of the tiles on those cells: the sum over labels t of t! times the number of
   lower labels on higher cells.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, count_bits, lowest_bit, pointer, shifted
from pdbgen.tiles.grid import MAX_CELLS, Grid, mask_of

LOW_CELLS = 13
FIRST_BLOCK_SHIFT = 36


class TileIndex(NamedTuple):
    """The lookup tables of the index, for one grid and number of tiles."""

    width: int
    all_cells: int
    """This and the next two are masks of cells."""
    not_first_column: int
    not_last_column: int
    joins_cells: bool
    """False for a table that counts every move, where each free cell is a region of its own."""
    tiles: int
    ranks: NDArray[np.int32]
    """The combination rank is the sum of two entries: one for the low 13 cells, and one for the rest."""
    regions: NDArray[np.int64]
    """128 bits for each combination: 4 for each cell's region, and at the top the first block."""


@helper
def block_of(ranks: Pointer, regions: Pointer, occupied: int, blank: int) -> int:
    combination = ranks[occupied & ((1 << LOW_CELLS) - 1)] + ranks[(1 << LOW_CELLS) + (occupied >> LOW_CELLS)]
    regions = shifted(regions, 2 * combination)
    block: int = (regions[1] >> FIRST_BLOCK_SHIFT) + (regions[blank >> 4] >> (4 * (blank & 15)) & 15)
    return block


@helper
def place_tile(occupied: int, slot: int, weight: int, cell: int) -> tuple[int, int]:
    """Adds the next label, whose factorial is `weight`."""
    return occupied | 1 << cell, slot + weight * count_bits(occupied >> cell)


@helper
def place_tiles(cell_of_label: Pointer, tiles: int) -> tuple[int, int]:
    """The occupied cells and the slot."""
    occupied, slot, weight = 0, 0, 1
    for label in range(tiles):
        occupied, slot = place_tile(occupied, slot, weight, cell_of_label[label])
        weight *= label + 1
    return occupied, slot


@helper
def adjacent(index: TileIndex, cells: int) -> int:
    sideways = (cells & index.not_first_column) >> 1 | (cells & index.not_last_column) << 1
    return (sideways | cells >> index.width | cells << index.width) & index.all_cells


@helper
def flood(index: TileIndex, start: int, occupied: int) -> int:
    """The region around a free cell."""
    region, grown = 0, 1 << start
    while grown != region and index.joins_cells:
        region = grown
        grown = region | adjacent(index, region) & ~occupied
    return grown


@helper
def next_combination(occupied: int) -> int:
    """The next larger mask with as many bits."""
    carried = occupied + (occupied & -occupied)
    following: int = carried | (carried ^ occupied) >> (2 + lowest_bit(occupied))
    return following


@kernel
def _fill_regions(index: TileIndex) -> None:
    regions = pointer(index.regions)
    occupied, blocks = (1 << index.tiles) - 1, 0
    for combination in range(len(index.regions) // 2):
        regions[2 * combination + 1] = blocks << FIRST_BLOCK_SHIFT
        free, number = index.all_cells & ~occupied, 0
        while free:
            region = flood(index, lowest_bit(free), occupied)
            free ^= region
            while region and number:
                cell = lowest_bit(region)
                regions[2 * combination + (cell >> 4)] |= number << (4 * (cell & 15))
                region &= region - 1
            number += 1
        blocks += number
        occupied = next_combination(occupied)


def binomials() -> NDArray[np.int64]:
    """`[cell, count]`"""
    return np.array([[math.comb(cell, count) for count in range(MAX_CELLS + 2)] for cell in range(MAX_CELLS)])


def _rank_tables(tiles: int) -> NDArray[np.int32]:
    parts = []
    for first, cells in ((0, LOW_CELLS), (LOW_CELLS, MAX_CELLS - LOW_CELLS)):
        bits = np.arange(1 << cells)[:, None] >> np.arange(cells) & 1
        below = (tiles - bits.sum(axis=1, keepdims=True)).clip(0) if first else 0
        parts.append((bits * binomials()[first + np.arange(cells), below + bits.cumsum(axis=1)]).sum(axis=1))
    return np.concatenate(parts).astype(np.int32)


@functools.lru_cache(maxsize=8)
def tile_index(grid: Grid, tiles: int, joins_cells: bool) -> TileIndex:
    index = TileIndex(
        width=grid.width,
        all_cells=mask_of(range(grid.cells)),
        not_first_column=mask_of(cell for cell in range(grid.cells) if cell % grid.width),
        not_last_column=mask_of(cell for cell in range(grid.cells) if (cell + 1) % grid.width),
        joins_cells=joins_cells,
        tiles=tiles,
        ranks=_rank_tables(tiles),
        regions=np.zeros(2 * math.comb(grid.cells, tiles), np.int64),
    )
    _fill_regions(index)
    return index
