"""Reads a catalogue's tables for a board, in kernels.

A view's *position* is one word: from the top, its distance (8 bits), group (25), lane (5) and occupied cells (25).
A search keeps it for each view and updates it move by move, so it never ranks a whole board again.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.bfs.space import GROUP_LANES, LANE_BITS, LANE_MASK
from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, lowest_bit, pointer, pointer_at, shifted
from pdbgen.kernels.lanes import LANE_COUNT
from pdbgen.tiles.catalogue import Catalogue
from pdbgen.tiles.grid import MAX_CELLS, mask_of
from pdbgen.tiles.index import (
    FIRST_BLOCK_SHIFT,
    adjacent,
    block_of,
    combination_rank,
    flood,
    lane_products,
    place_tiles,
    slot_map_offset,
    tile_index,
)
from pdbgen.tiles.table import TileTable
from storage.cache import Form

OCCUPIED_MASK = (1 << MAX_CELLS) - 1
LANE_SHIFT = MAX_CELLS
GROUP_SHIFT = LANE_SHIFT + LANE_BITS
GROUP_MASK = (1 << 25) - 1
DISTANCE_SHIFT = GROUP_SHIFT + 25
ROW = 32
"""The row length of the small tables by tile or cell."""

_ADDRESSES = ("entries", "ranks", "regions", "slot_maps")
_GEOMETRY = ("tiles", "width", "all_cells", "not_first_column", "not_last_column")  # as in TileIndex
_VIEW = np.dtype(
    [(field, np.int64) for field in (*_ADDRESSES, "slots", "sums", "is_bits", *_GEOMETRY)]
    + [("cell_map", np.int8, ROW), ("tile_of_label", np.int8, ROW)],
    align=True,
)
ViewRecord = Any


class TileLookup(NamedTuple):
    """A catalogue for kernels. A set of sums is a bit mask."""

    cells: int
    sum_count: int
    views: NDArray[np.void]
    view_of: NDArray[np.uint8]
    """`[sum, tile]`: the view that holds the tile."""
    tabled_sums: NDArray[np.int64]
    """`[tile]`: the sums in which a table holds the tile."""
    loose_sums: NDArray[np.int64]
    """`[tile]`: the other sums, which count its Manhattan distance."""
    manhattan: NDArray[np.int8]
    """`[tile, cell]`"""
    lane_products: NDArray[np.int8]


class OpenCatalogue:
    """A `TileLookup`, and the arrays that it holds the addresses of."""

    def __init__(self, catalogue: Catalogue, entries: Mapping[TileTable, tuple[Form, NDArray[np.uint8]]]) -> None:
        puzzle, cells = catalogue.puzzle, catalogue.puzzle.grid.cells
        self._kept: list[NDArray[Any]] = []
        views = np.zeros(len(catalogue.views), _VIEW)
        view_of, tabled_sums = np.zeros((LANE_COUNT, ROW), np.uint8), np.zeros(ROW, np.int64)
        for number, (pattern, view) in enumerate(catalogue.views.items()):
            record, index = views[number], tile_index(view.table.grid, view.table.tiles)
            form, values = entries[view.table]
            regions = index.regions if view.table.blank == "region" else _one_block_each(len(index.regions) // 2)
            for field, array in zip(_ADDRESSES, (values, index.ranks, regions, index.slot_maps), strict=True):
                record[field] = array.ctypes.data
                self._kept.append(array)
            for field in _GEOMETRY:
                record[field] = getattr(index, field)
            sums = [position for position, partition in enumerate(catalogue.sums) if pattern in partition]
            record["slots"], record["sums"] = math.factorial(len(pattern)), mask_of(sums)
            record["is_bits"] = form is Form.BITS
            record["cell_map"][:cells], record["tile_of_label"][: len(pattern)] = view.cell_map, view.tiles
            view_of[np.ix_(sums, pattern)] = number
            tabled_sums[list(pattern)] |= mask_of(sums)
        manhattan = np.zeros((ROW, ROW), np.int8)
        manhattan[1:cells, :cells] = [[puzzle.grid.distance(home, c) for c in range(cells)] for home in puzzle.homes[1:]]
        loose_sums = mask_of(range(len(catalogue.sums))) & ~tabled_sums
        self.lookup = TileLookup(
            cells, len(catalogue.sums), views, view_of, tabled_sums, loose_sums, manhattan, lane_products()
        )


def _one_block_each(combinations: int) -> NDArray[np.int64]:
    regions = np.zeros(2 * combinations, np.int64)
    regions[1::2] = np.arange(combinations) << FIRST_BLOCK_SHIFT
    return regions


@helper
def slide(view: ViewRecord, lane_products: Pointer, position: int, source: int, target: int) -> int:
    """The position after a tile slides between two of the table's cells. The distance is left as it was."""
    slot_maps = pointer_at(view.slot_maps, np.int32)
    offset = slot_map_offset(slot_maps, position & OCCUPIED_MASK, source, target)
    image = slot_maps[offset + (position >> GROUP_SHIFT & GROUP_MASK)]
    lane = lane_products[(image & LANE_MASK) << LANE_BITS | position >> LANE_SHIFT & LANE_MASK]
    kept = position & (OCCUPIED_MASK | -1 << DISTANCE_SHIFT) ^ (1 << source | 1 << target)
    moved: int = kept | (image & ~LANE_MASK | lane) << LANE_SHIFT
    return moved


@helper
def combination_of(view: ViewRecord, position: int) -> int:
    return combination_rank(pointer_at(view.ranks, np.int32), position & OCCUPIED_MASK)


@helper
def entry_of(view: ViewRecord, position: int, combination: int, blank: int) -> int:
    slot = (position >> GROUP_SHIFT & GROUP_MASK) * GROUP_LANES + (position >> LANE_SHIFT & LANE_MASK)
    entry: int = block_of(pointer_at(view.regions, np.int64), combination, blank) * view.slots + slot
    return entry


@helper
def byte_of(view: ViewRecord, entry: int) -> Pointer:
    return shifted(pointer_at(view.entries, np.int8), entry >> 3 if view.is_bits else entry)


@helper
def distance_change(view: ViewRecord, entry: int, before: int) -> int:
    """How an entry differs from `before`, the distance one move earlier."""
    stored: int = byte_of(view, entry)[0]
    if view.is_bits:
        return 1 - 2 * ((stored >> (entry & 7) ^ (before + 1) >> 1) & 1)
    return (stored & 255) - before


@helper
def _walk_to_goal(view: ViewRecord, lane_products: Pointer, position: int, blank: int, parity: int) -> int:
    """The distance of a reachable entry of the one-bit form: only the goal has no neighbour that is nearer."""
    entry = entry_of(view, position, combination_of(view, position), blank)
    modulo_four = 2 * (byte_of(view, entry)[0] >> (entry & 7) & 1) + parity
    steps, has_moved = 0, True
    while has_moved:
        has_moved, occupied = False, position & OCCUPIED_MASK
        region = flood(view, blank, occupied)
        sources = occupied & adjacent(view, region)
        while sources and not has_moved:
            source = lowest_bit(sources)
            sources &= sources - 1
            targets = region & adjacent(view, 1 << source)
            while targets and not has_moved:
                moved = slide(view, lane_products, position, source, lowest_bit(targets))
                targets &= targets - 1
                entry = entry_of(view, moved, combination_of(view, moved), source)
                if distance_change(view, entry, modulo_four - steps) < 0:
                    position, blank, steps, has_moved = moved, source, steps + 1, True
    return steps


@helper
def estimate(lookup: TileLookup, board: Pointer, positions: Pointer, sums: Pointer, scratch: Pointer) -> int:
    """The greatest sum. Writes each view's position and each sum; `scratch` is two rows of int64."""
    cell_of_tile, cell_of_label, manhattan = scratch, shifted(scratch, ROW), pointer(lookup.manhattan)
    for number in range(lookup.sum_count):
        sums[number] = 0
    for cell in range(lookup.cells):
        cell_of_tile[board[cell]] = cell
        _add_to_sums(sums, lookup.loose_sums[board[cell]], manhattan[board[cell] * ROW + cell])
    for number in range(len(lookup.views)):
        view, parity = lookup.views[number], 0
        for label in range(view.tiles):
            tile = view.tile_of_label[label]
            cell_of_label[label] = view.cell_map[cell_of_tile[tile]]
            parity ^= manhattan[tile * ROW + cell_of_tile[tile]] & 1
        occupied, slot = place_tiles(cell_of_label, view.tiles)
        position = occupied | slot % GROUP_LANES << LANE_SHIFT | slot // GROUP_LANES << GROUP_SHIFT
        blank = view.cell_map[cell_of_tile[0]] & 31
        if view.is_bits:
            distance = _walk_to_goal(view, pointer(lookup.lane_products), position, blank, parity)
        else:
            distance = distance_change(view, entry_of(view, position, combination_of(view, position), blank), 0)
        positions[number] = position | distance << DISTANCE_SHIFT
        _add_to_sums(sums, view.sums, distance)
    greatest = 0
    for number in range(lookup.sum_count):
        greatest = max(greatest, sums[number])
    return greatest


@helper
def _add_to_sums(sums: Pointer, chosen: int, value: int) -> None:
    while chosen:
        sums[lowest_bit(chosen)] += value
        chosen &= chosen - 1


NOT_A_BOARD = -1


def estimate_scratch(lookup: TileLookup) -> NDArray[np.int64]:
    return np.empty(2 * ROW + LANE_COUNT + len(lookup.views), np.int64)


@kernel
def estimate_boards(
    lookup: TileLookup, boards: NDArray[np.int64], estimates: NDArray[np.int64], scratch: NDArray[np.int64]
) -> None:
    """Writes an estimate for each row, or NOT_A_BOARD."""
    sums = shifted(pointer(scratch), 2 * ROW)
    for row in range(len(boards)):
        board, present = shifted(pointer(boards), row * lookup.cells), 0
        for cell in range(lookup.cells):
            present |= 1 << (board[cell] if 0 <= board[cell] < ROW else ROW)
        if present == (1 << lookup.cells) - 1:
            estimates[row] = estimate(lookup, board, shifted(sums, LANE_COUNT), sums, pointer(scratch))
        else:
            estimates[row] = NOT_A_BOARD
