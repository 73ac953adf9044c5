"""The index of a tile table, version 1. Stored tables depend on it, and docs/tables.md states it for readers.

A table for k tiles, labelled 0 to k - 1 in the order of their goal cells, is an array `[block, slot]`.

1. The occupied cells c0 < c1 < ... have the *combination* rank C(c0, 1) + C(c1, 2) + ...
2. The free cells fall into connected *regions*, numbered in the order of their lowest cells. A *block* is a
   combination with the region that holds the blank. Blocks run by combination, then by region.
3. The *slot* is the order of the tiles on those cells: the sum over labels t of t! times the number of
   lower labels on higher cells.

A move takes a whole block to one other block. What it does to the slot depends only on the moved tile's
place among the k, before and after. The slot modulo 24, its *lane*, is the order of the four lowest labels
among themselves; the quotient is its *group*. A move takes a whole group to one other group and permutes
its lanes, so the maps need an entry for each group only, and the builder moves 24 entries at a time.
"""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.bfs.space import GROUP_LANES, LANE_BITS
from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, count_bits, lowest_bit, pointer
from pdbgen.tiles.grid import MAX_CELLS, Grid, mask_of

LANE_TILES = 4
PLACE_BITS = 4
LOW_CELLS = 13
FIRST_BLOCK_SHIFT = 36


class TileIndex(NamedTuple):
    """The lookup tables of the index, for one grid and number of tiles."""

    width: int
    all_cells: int
    """This and the next two are masks of cells."""
    not_first_column: int
    not_last_column: int
    tiles: int
    ranks: NDArray[np.int32]
    """The combination rank is the sum of two entries: one for the low 13 cells, and one for the rest."""
    regions: NDArray[np.int64]
    """Two words for each combination: 4 bits for each cell's region, and above them the first block."""
    slot_maps: NDArray[np.int32]
    """At `before << 4 | after`, the offset of that move's map. At the offset plus a group: `group << 5 | lane`,
    where that group's lane 0 goes. `lane_products` gives where its other lanes go."""
    lane_products: NDArray[np.int8]
    """At `image << 5 | lane`, where a lane goes when lane 0 goes to `image`."""


@helper
def combination_rank(ranks: Pointer, occupied: int) -> int:
    rank: int = ranks[occupied & ((1 << LOW_CELLS) - 1)] + ranks[(1 << LOW_CELLS) + (occupied >> LOW_CELLS)]
    return rank


@helper
def block_of(regions: Pointer, combination: int, blank: int) -> int:
    first = regions[2 * combination + 1] >> FIRST_BLOCK_SHIFT
    block: int = first + (regions[2 * combination + (blank >> 4)] >> (4 * (blank & 15)) & 15)
    return block


@helper
def slot_map_offset(slot_maps: Pointer, occupied: int, source: int, target: int) -> int:
    """Where the map starts for a tile that slides from `source` to the free cell `target`."""
    others = occupied ^ (1 << source)
    before, after = count_bits(others & ((1 << source) - 1)), count_bits(others & ((1 << target) - 1))
    offset: int = slot_maps[before << PLACE_BITS | after]
    return offset


@helper
def place_tiles(cell_of_label: Pointer, tiles: int) -> tuple[int, int]:
    """The occupied cells and the slot."""
    occupied, slot, weight = 0, 0, 1
    for label in range(tiles):
        slot += weight * count_bits(occupied >> cell_of_label[label])
        occupied |= 1 << cell_of_label[label]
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
    while grown != region:
        region = grown
        grown = region | adjacent(index, region) & ~occupied
    return region


@helper
def next_combination(occupied: int) -> int:
    """The next larger mask with as many bits."""
    carried = occupied + (occupied & -occupied)
    following: int = carried | (carried ^ occupied) >> (2 + lowest_bit(occupied))
    return following


@kernel
def _fill_index(index: TileIndex, groups: int, labels: NDArray[np.int64], places: NDArray[np.int64]) -> None:
    """Writes `regions`, and the maps whose offsets stand in `slot_maps`. The last two arguments are scratch."""
    regions, slot_maps = pointer(index.regions), pointer(index.slot_maps)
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

    for group in range(groups):
        _order_of_slot(group * GROUP_LANES, index.tiles, pointer(labels))
        for before in range(index.tiles):
            for after in range(max(before - index.width + 1, 0), min(before + index.width, index.tiles)):
                for place in range(index.tiles):
                    without_moved = place - (place > before)
                    places[labels[place]] = after if place == before else without_moved + (without_moved >= after)
                slot = place_tiles(pointer(places), index.tiles)[1]
                image = slot // GROUP_LANES << LANE_BITS | slot % GROUP_LANES
                slot_maps[slot_maps[before << PLACE_BITS | after] + group] = image


@helper
def _order_of_slot(slot: int, tiles: int, labels: Pointer) -> None:
    """Writes the labels in the order of their cells."""
    for label in range(tiles):
        place = label - slot % (label + 1)
        slot //= label + 1
        for later in range(label, place, -1):
            labels[later] = labels[later - 1]
        labels[place] = label


def group_count(tiles: int) -> int:
    return -(-math.factorial(tiles) // GROUP_LANES)


def slot_moves(width: int, tiles: int) -> dict[tuple[int, int], int]:
    """Numbers the distinct ways in which a move reorders the tiles. Way 0 keeps the order."""
    numbers: dict[tuple[int, ...], int] = {}
    found = {}
    for before, after in itertools.product(range(tiles), repeat=2):
        if abs(before - after) < width:
            order = list(range(tiles))
            order.insert(after, order.pop(before))
            found[before, after] = numbers.setdefault(tuple(order), len(numbers))
    return found


KEEPS_ORDER = 1 << 2 * PLACE_BITS
"""The offset of the map that changes nothing, which comes first after the table of offsets."""


def _rank_tables(tiles: int) -> NDArray[np.int32]:
    binomial = np.array([[math.comb(cell, taken) for taken in range(MAX_CELLS + 2)] for cell in range(MAX_CELLS)])
    parts = []
    for first, cells in ((0, LOW_CELLS), (LOW_CELLS, MAX_CELLS - LOW_CELLS)):
        bits = np.arange(1 << cells)[:, None] >> np.arange(cells) & 1
        below = (tiles - bits.sum(axis=1, keepdims=True)).clip(0) if first else 0
        parts.append((bits * binomial[first + np.arange(cells), below + bits.cumsum(axis=1)]).sum(axis=1))
    return np.concatenate(parts).astype(np.int32)


@functools.cache
def lane_products() -> NDArray[np.int8]:
    def lane_of(order: tuple[int, ...]) -> int:
        later_and_lower = (sum(other < label for other in order[place:]) for place, label in enumerate(order))
        return sum(math.factorial(label) * count for label, count in zip(order, later_and_lower, strict=True))

    lanes = {order: lane_of(order) for order in itertools.permutations(range(LANE_TILES))}
    products = np.zeros(GROUP_LANES << LANE_BITS, np.int8)
    for image, order in itertools.product(lanes, repeat=2):
        products[lanes[image] << LANE_BITS | lanes[order]] = lanes[tuple(order[place] for place in image)]
    return products


@functools.lru_cache(maxsize=8)
def tile_index(grid: Grid, tiles: int) -> TileIndex:
    groups, moves = group_count(tiles), slot_moves(grid.width, tiles)
    slot_maps = np.zeros(KEEPS_ORDER + (max(moves.values()) + 1) * groups, np.int32)
    for (before, after), number in moves.items():
        slot_maps[before << PLACE_BITS | after] = KEEPS_ORDER + number * groups
    index = TileIndex(
        width=grid.width,
        all_cells=mask_of(range(grid.cells)),
        not_first_column=mask_of(cell for cell in range(grid.cells) if cell % grid.width),
        not_last_column=mask_of(cell for cell in range(grid.cells) if (cell + 1) % grid.width),
        tiles=tiles,
        ranks=_rank_tables(tiles),
        regions=np.zeros(2 * math.comb(grid.cells, tiles), np.int64),
        slot_maps=slot_maps,
        lane_products=lane_products(),
    )
    _fill_index(index, groups, np.empty(tiles, np.int64), np.empty(tiles, np.int64))
    return index
