"""The estimates of a handle for tiles, many boards at a time."""

import numpy as np

from pdbgen.entries import NOT_A_STATE
from pdbgen.kernels.compiling import helper, subroutine
from pdbgen.kernels.intrinsics import Pointer, address_of, lowest_bit, on_stack, pointer, pointer_at, record_at, shifted
from pdbgen.kernels.structs import Int64s, Struct, UInt8s, struct
from pdbgen.tiles.index import place_tile
from pdbgen.tiles.lookup import ROW, VIEW, TileLookup, ViewRecord, add_to_sums, cycles_without_blank, entry_at

GROUP, _CELLS, _SUMS = 64, 32, 64
_GROUP_WORDS, _GROUP_SUMS = GROUP * _CELLS // 8, GROUP * _SUMS
_VIEW_BYTES = VIEW.itemsize


@struct
class Reader(Struct):
    """A `TileLookup` whose tables have a byte an entry."""

    context: int
    """0, which tells it from any other `pdbgen.estimating.Head`."""
    cells: int
    sum_count: int
    view_count: int
    views: int
    loose_tiles: int
    """A bit for each tile that some sum leaves to the Manhattan distance."""
    loose_sums: Int64s
    loose_costs: UInt8s
    homes: UInt8s
    counts_cycles: int


def reader_of(lookup: TileLookup) -> Reader:
    loose_tiles = sum(1 << tile for tile in range(1, lookup.cells) if lookup.loose_sums[tile])
    shared = {name: value for name, value in lookup._asdict().items() if name in Reader.field_types}
    return Reader.of(view_count=len(lookup.views), loose_tiles=loose_tiles, **shared)


@subroutine
def estimate_group(reader: Reader, tiles: Pointer, count: int, out: Pointer) -> None:
    """A table at a time, so that the boards' cache misses overlap. `out` may be `tiles`."""
    sums, entries = on_stack(_GROUP_SUMS), on_stack(GROUP)
    cells, sum_count, sound = pointer_at(address_of(on_stack(_GROUP_WORDS)), np.uint8), reader.sum_count, 0
    for board in range(count):
        own_cells, own_sums = shifted(cells, board), shifted(sums, board * sum_count)
        sound |= _start_board(reader, shifted(tiles, board * reader.cells), own_cells, own_sums) << board
    for number in range(reader.view_count):
        view = record_at(reader.views + number * _VIEW_BYTES, VIEW)
        values = pointer_at(view.entries, np.uint8)
        _find_entries(view, cells, count, entries)
        # A loop of its own: a page walk holds up all that follows it, so only reads that are close together overlap.
        for board in range(count):
            entries[board] = np.int64(values[max(entries[board], 0)]) * (entries[board] >= 0)
        chosen = view.sums
        while chosen:
            for board in range(count):
                sums[board * sum_count + lowest_bit(chosen)] += entries[board] - view.correction
            chosen &= chosen - 1
    for board in range(count):
        greatest = 0
        for number in range(reader.sum_count):
            greatest = max(greatest, sums[board * sum_count + number])
        out[board] = greatest if sound >> board & 1 else NOT_A_STATE


@helper
def _find_entries(view: ViewRecord, cells: Pointer, count: int, slots: Pointer) -> None:
    """A label at a time, so that no board's step waits for its last one. `slots` ends as the entries."""
    occupied, cell_map, weight = on_stack(GROUP), pointer(view.cell_map), 1
    for board in range(count):
        occupied[board] = slots[board] = 0
    for label in range(view.tiles):
        of_tile = shifted(cells, pointer(view.tile_of_label)[label] * GROUP)
        for board in range(count):
            occupied[board], slots[board] = place_tile(occupied[board], slots[board], weight, cell_map[of_tile[board]])
        weight *= label + 1
    for board in range(count):
        slots[board] = entry_at(view, occupied[board], slots[board], cell_map[cells[board]] & 31)


@helper
def _start_board(reader: Reader, tiles: Pointer, cell_of_tile: Pointer, sums: Pointer) -> int:
    """1 for a board. Anything else is replaced by one, so that no lookup leaves its table."""
    present, size = 0, reader.cells
    for cell in range(size):
        tile = tiles[cell] if 0 <= tiles[cell] < size else 0 if tiles[cell] == size else size
        cell_of_tile[tile * GROUP], present = cell, present | 1 << tile
    is_board, loose = present == (1 << size) - 1, reader.loose_tiles
    for tile in range(0 if is_board else size):
        cell_of_tile[tile * GROUP] = tile
    for number in range(reader.sum_count):
        sums[number] = 0
    while loose:
        tile, loose = lowest_bit(loose), loose & loose - 1
        add_to_sums(sums, reader.loose_sums[tile], reader.loose_costs[tile * ROW + cell_of_tile[tile * GROUP]])
    if reader.counts_cycles:
        sums[0] += cycles_without_blank(cell_of_tile, GROUP, reader.homes, size)
    return int(is_board)
