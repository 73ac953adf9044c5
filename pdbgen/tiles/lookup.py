"""Reads a catalogue's tables for one board at a time, in kernels."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.buffers import Records
from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, lowest_bit, on_stack, pointer, pointer_at, shifted, widened
from pdbgen.tiles.catalogue import RELAXED_ADJACENCY, ZERO, Catalogue
from pdbgen.tiles.grid import mask_of
from pdbgen.tiles.index import FIRST_BLOCK_SHIFT, adjacent, block_of, flood, place_tiles, tile_index
from pdbgen.tiles.table import TileTable
from storage.cache import NodeCache
from storage.files import Location
from storage.forms import Form
from storage.tables import TableStore
from workers.resources import usable_cores

ROW = 64
"""The length of the small tables by tile or cell: one vector."""
NEVER_ENOUGH = 1 << 30

_ADDRESSES = ("entries", "ranks", "regions", "rows")
_GEOMETRY = ("tiles", "width", "all_cells", "not_first_column", "not_last_column", "joins_cells")  # as in TileIndex
VIEW = np.dtype(
    [("cell_map", np.int8, ROW), ("tile_of_label", np.int8, 32)]
    + [
        (field, np.int64) for field in (*_ADDRESSES, "slots", "sums", "changed_by", "is_bits", "correction", *_GEOMETRY)
    ],
    align=True,
)
ViewRecord = Any


class TileLookup(NamedTuple):
    """A catalogue for kernels. A set of sums is a bit mask."""

    cells: int
    sum_count: int
    views: Records
    """In the order of `Catalogue.views`."""
    loose_sums: NDArray[np.int64]
    """`[tile]`: the sums in which no table holds the tile, and which count its Manhattan distance."""
    manhattan: NDArray[np.int8]
    """`[tile, cell]`"""
    loose_costs: NDArray[np.int8]
    """The same, unless the heuristic is a weak one."""
    homes: NDArray[np.uint8]
    counts_cycles: bool


class OpenCatalogue:
    """A catalogue with its tables mapped. It keeps alive the arrays whose addresses `lookup` holds."""

    def __init__(self, catalogue: Catalogue, store: TableStore, cache: NodeCache, *, for_search: bool) -> None:
        self.catalogue = catalogue
        puzzle, cells = catalogue.puzzle, catalogue.puzzle.grid.cells
        forms = {table: catalogue.form_of(table) if for_search else Form.BYTES for table in catalogue.tables}
        self.entries = {table: cache.open(store.open(table.name), forms[table], usable_cores()) for table in forms}
        self.regions = {table: _regions(table) for table in forms}
        self._rows = {table: None if table.is_additive else _rows_by_block(table) for table in forms}
        self._indexes = {table: tile_index(table.grid, table.tiles, table.is_additive) for table in forms}

        views = np.zeros(len(catalogue.views), VIEW)
        loose_sums = np.full(ROW, mask_of(range(len(catalogue.sums))), np.int64)
        for record, view in zip(views, catalogue.views, strict=True):
            table, index = view.table, self._indexes[view.table]
            arrays: list[NDArray[Any] | None] = [
                self.entries[table],
                index.ranks,
                self.regions[table],
                self._rows[table],
            ]
            for field, array in zip(_ADDRESSES, arrays, strict=True):
                record[field] = 0 if array is None else array.ctypes.data
            for field in _GEOMETRY:
                record[field] = getattr(index, field)
            record["sums"] = mask_of(number for number, members in enumerate(catalogue.sums) if view in members)
            record["correction"], record["changed_by"] = (
                view.correction,
                mask_of(view.tiles) if table.is_additive else -1,
            )
            record["slots"], record["is_bits"] = math.factorial(table.tiles), forms[table] is Form.BITS
            record["cell_map"][:cells], record["tile_of_label"][: table.tiles] = view.cell_map, view.tiles
            loose_sums[list(view.tiles) if table.is_additive else slice(None)] &= ~record["sums"]
        manhattan = np.zeros((cells, ROW), np.int8)
        manhattan[1:, :cells] = [
            [puzzle.grid.distance(home, cell) for cell in range(cells)] for home in puzzle.homes[1:]
        ]
        costs = np.minimum(manhattan, int(catalogue.name != ZERO)) if catalogue.is_weak else manhattan
        homes, counts_cycles = (
            np.array(puzzle.homes, np.uint8),
            catalogue.is_weak and catalogue.name == RELAXED_ADJACENCY,
        )
        self.lookup = TileLookup(cells, len(catalogue.sums), views, loose_sums, manhattan, costs, homes, counts_cycles)


def _regions(table: TileTable) -> NDArray[np.int64]:
    """As in `TileIndex`. A table that ignores the blank has one block for each combination."""
    regions = tile_index(table.grid, table.tiles, table.is_additive).regions
    if table.blank == "ignore":
        regions = np.zeros_like(regions)
        regions[1::2] = np.arange(len(regions) // 2) << FIRST_BLOCK_SHIFT
    return regions


def _rows_by_block(table: TileTable) -> NDArray[np.int32]:
    """For a table that may keep only some blocks: each one's row, or -1."""
    *kept, blocks = table.space().row_starts
    rows = np.full(blocks, -1, np.int32)
    rows[kept] = np.arange(len(kept))
    return rows


@helper
def entry_of(view: ViewRecord, cell_of_label: Pointer, blank: int) -> int:
    occupied, slot = place_tiles(cell_of_label, view.tiles)
    return entry_at(view, occupied, slot, blank)


@helper
def entry_at(view: ViewRecord, occupied: int, slot: int, blank: int) -> int:
    """Negative for a block that the table does not keep."""
    block = block_of(pointer_at(view.ranks, np.int32), pointer_at(view.regions, np.int64), occupied, blank)
    if view.rows:
        block = pointer_at(view.rows, np.int32)[block]
    return int(block * view.slots + slot)


@helper
def _stored_value(view: ViewRecord, cell_of_label: Pointer, blank: int) -> int:
    """The distance, or for the one-bit form the distance `& 2`. It is 0 for a block that the table does not keep."""
    entry, entries = entry_of(view, cell_of_label, blank), pointer_at(view.entries, np.int8)
    if entry < 0:
        return 0
    value: int = 2 * (entries[entry >> 3] >> (entry & 7) & 1) if view.is_bits else entries[entry] & 255
    return value


@helper
def _step_nearer(view: ViewRecord, cell_of_label: Pointer, blank: int, distance: int) -> int:
    """Moves a tile to lower the distance, which is right modulo 4. Returns the cell it left, or -1 at the goal."""
    region = flood(view, blank, place_tiles(cell_of_label, view.tiles)[0])
    for label in range(view.tiles):
        source: int = cell_of_label[label]
        targets = region & adjacent(view, 1 << source)
        while targets:
            cell_of_label[label] = lowest_bit(targets)
            targets &= targets - 1
            if _stored_value(view, cell_of_label, source) == (distance - 1) & 2:
                return source
        cell_of_label[label] = source
    return -1


@helper
def _distance(view: ViewRecord, cell_of_label: Pointer, blank: int, parity: int) -> int:
    """In the one-bit form it walks to the goal, so the entry must be reachable. Overwrites `cell_of_label`."""
    value = _stored_value(view, cell_of_label, blank)
    if not view.is_bits:
        return value
    steps = -1
    while blank >= 0:
        steps += 1
        blank = _step_nearer(view, cell_of_label, blank, value + parity - steps)
    return steps


def estimate_scratch(lookup: TileLookup) -> NDArray[np.int64]:
    return np.empty(lookup.sum_count + len(lookup.views) + 2 * ROW, np.int64)


@helper
def cycles_without_blank(cell_of_tile: Pointer, stride: int, homes: Pointer, cells: int) -> int:
    """Gaschnig's relaxation swaps any tile with the blank. Each such cycle costs it one swap more than its tiles."""
    following, seen, cycles = on_stack(ROW), 0, 0
    for tile in range(cells):
        following[homes[tile]] = cell_of_tile[tile * stride]
    for tile in range(cells):
        cell = widened(homes[tile])
        cycles += (tile > 0) & (seen >> cell & 1 == 0) & (following[cell] != cell)
        while seen >> cell & 1 == 0:
            seen, cell = seen | 1 << cell, following[cell]
    return cycles


@helper
def estimate(lookup: TileLookup, board: Pointer, scratch: Pointer, enough: int) -> int:
    """The greatest sum, or the first value found that is over `enough`.

    If it is not over, `scratch` then holds each sum, each view's distance, and each tile's cell.
    """
    return estimate_after(lookup, board, scratch, enough, -1)


@helper
def estimate_after(lookup: TileLookup, board: Pointer, scratch: Pointer, enough: int, moved: int) -> int:
    """As `estimate`. Unless `moved` is -1, `scratch` starts with the views' distances from before that tile moved."""
    sums, distances, costs = scratch, shifted(scratch, lookup.sum_count), pointer(lookup.loose_costs)
    cell_of_tile, manhattan = shifted(distances, len(lookup.views)), pointer(lookup.manhattan)
    cell_of_label = shifted(cell_of_tile, ROW)
    for number in range(lookup.sum_count):
        sums[number] = 0
    for cell in range(lookup.cells):
        cell_of_tile[board[cell]] = cell
        add_to_sums(sums, lookup.loose_sums[board[cell]], costs[board[cell] * ROW + cell])
    if lookup.counts_cycles:
        sums[0] += cycles_without_blank(cell_of_tile, 1, pointer(lookup.homes), lookup.cells)
    for number in range(len(lookup.views)):
        view, parity = lookup.views[number], 0
        if moved < 0 or view.changed_by >> moved & 1:
            for label in range(view.tiles):
                tile = view.tile_of_label[label]
                cell_of_label[label] = view.cell_map[cell_of_tile[tile]]
                parity ^= manhattan[tile * ROW + cell_of_tile[tile]] & 1
            blank = view.cell_map[cell_of_tile[0]] & 31
            if moved >= 0 and view.is_bits:
                distances[number] += 1 - (_stored_value(view, cell_of_label, blank) ^ distances[number] + 1 & 2)
            else:
                distances[number] = _distance(view, cell_of_label, blank, parity)
        add_to_sums(sums, view.sums, distances[number] - view.correction)
        if sums[lowest_bit(view.sums)] > enough:
            break
    greatest = 0
    for number in range(lookup.sum_count):
        greatest = max(greatest, sums[number])
    return greatest


@helper
def add_to_sums(sums: Pointer, chosen: int, value: int) -> None:
    while chosen:
        sums[lowest_bit(chosen)] += value
        chosen &= chosen - 1


def compact_estimator(
    catalogue: Catalogue, store: TableStore, cache: Location | None
) -> Callable[[Sequence[bytes]], list[int]]:
    """For boards known to be sound. It reads the search's own small copies of the tables, which is slower for each."""
    # Those copies are walked to the goal, so they serve only where every entry is reachable.
    stored = [store.open(table.name) for table in catalogue.tables]
    is_whole = all(table.entries == table.layout.rows * table.layout.columns for table in stored)
    tables = OpenCatalogue(catalogue, store, NodeCache(cache), for_search=is_whole)

    def estimates_of(boards: Sequence[bytes]) -> list[int]:
        estimates, tiles = np.empty(len(boards), np.int64), np.frombuffer(b"".join(boards), np.uint8)
        estimate_boards(tables.lookup, tiles, estimates, estimate_scratch(tables.lookup))
        return list(estimates.tolist())

    return estimates_of


@kernel
def estimate_boards(
    lookup: TileLookup, tiles: NDArray[np.uint8], estimates: NDArray[np.int64], scratch: NDArray[np.int64]
) -> None:
    for row in range(len(estimates)):
        estimates[row] = estimate(lookup, shifted(pointer(tiles), row * lookup.cells), pointer(scratch), NEVER_ENOUGH)
