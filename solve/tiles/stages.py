"""Looks up tables for vectors of children.

A *stage* is a set of views with no tile in common, so each child needs at most one of them: the one that holds
the tile that it moved. A stage makes three passes over the batch, so that all its cache misses overlap, and no
branch depends on a table's value:

1. `rank` works out the combination and the slot of `pdbgen.tiles.index` afresh, on 64 lanes of bytes,
   and `locate_regions` prefetches the combination's regions.
2. `address` finds the block, and so the entry, and prefetches it.
3. `fetch` reads it.

Lanes that need no lookup get entry 0 of the stage's first table, which is always in cache.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.buffers import Records, aligned_zeros, in_huge_pages
from pdbgen.kernels.compiling import helper
from pdbgen.kernels.intrinsics import Pointer, address_of, pointer, pointer_at, prefetch, shifted
from pdbgen.kernels.vectors import LANES, Vector, converted, filled, gather, load, permute, reinterpreted, store, where
from pdbgen.tiles.index import binomials
from pdbgen.tiles.lookup import ROW, OpenCatalogue, TileLookup
from pdbgen.tiles.table import MAX_PATTERN_TILES
from solve.ida.nodes import VECTORS, read
from solve.tiles.regions import BLOCK_BITS, SHIFT_BITS, pack_regions

WORDS = 16
"""The lanes of 32 bits in a vector, and so the most views in a stage."""
NO_VIEW = 128
"""Not the number of any view, and the same as view 0 in a table by view."""
NO_CELL = 63
"""The cell of a label that a lane's view lacks. It sorts last, and adds nothing to the rank or the slot."""
RANK_BYTES = 3

_STAGE = np.dtype(
    [("view_of_tile", np.uint8, ROW)]
    + [
        (field, np.uint32, WORDS)
        for field in ("views", "first_region", "slots", "shift", "low_address", "high_address")
    ]
    + [("view_count", np.int64), ("labels", np.int64)],
    align=True,
)
"""Views are numbered within the stage. `shift` turns an entry's number into its byte's."""
_PROBES = np.dtype(
    [(field, np.uint8, LANES) for field in ("local_view", "field", "bit", "value")]
    + [("combination", np.uint32, LANES), ("slot", np.uint32, LANES), ("address", np.int64, LANES)],
    align=True,
)
"""The lookups of one vector of children."""
StageRecord = Any
ProbesRecord = Any


class Stages(NamedTuple):
    stages: Records
    probes: Records
    regions: NDArray[np.int64]
    """The packed words of every size of table, one after another."""
    blank_fields: NDArray[np.uint8]
    """`[view, cell]`: the field of those words for the blank on a cell of the puzzle."""
    binomial_bytes: NDArray[np.uint8]
    """`[place, byte, cell]`: what a tile on that cell, with that many before it, adds to the combination."""
    sorted_cells: NDArray[np.uint8]


def plan_stages(tables: OpenCatalogue) -> Stages:
    views, records, groups = tables.catalogue.views, tables.lookup.views, tables.catalogue.stages(WORDS)
    sizes = {(table.tiles, table.blank): table for table in tables.regions if table.is_additive}
    regions = {size: pack_regions(table.grid, tables.regions[table]) for size, table in sizes.items()}
    first_regions = dict(zip(regions, np.cumsum([0, *(len(each.words) for each in regions.values())]), strict=False))
    blank_fields = np.zeros((len(views), ROW), np.uint8)
    stages = np.zeros(len(groups), _STAGE)
    stages["view_of_tile"] = NO_VIEW
    for stage, group in zip(stages, groups, strict=True):
        stage["view_count"], stage["labels"] = len(group), max(len(views[number].tiles) for number in group)
        for local, number in enumerate(group):
            table, record = views[number].table, records[number]
            fields = regions[table.tiles, table.blank].field_of_cell
            blank_fields[number, : len(fields)] = fields[list(views[number].cell_map)]
            stage["view_of_tile"][list(views[number].tiles)] = local
            stage["views"][local], stage["first_region"][local] = number, first_regions[table.tiles, table.blank]
            stage["slots"][local], stage["shift"][local] = record["slots"], 3 * record["is_bits"]
            stage["high_address"][local], stage["low_address"][local] = divmod(record["entries"], 1 << 32)

    terms = np.zeros((MAX_PATTERN_TILES, 1, ROW), np.int64)
    terms[:, 0, : len(binomials())] = binomials().T[1 : MAX_PATTERN_TILES + 1]
    return Stages(
        stages,
        probes=aligned_zeros(np.uint8, VECTORS * _PROBES.itemsize).view(_PROBES),
        regions=in_huge_pages(np.concatenate([np.zeros(0, np.int64), *(each.words for each in regions.values())])),
        blank_fields=blank_fields,
        binomial_bytes=np.ascontiguousarray(terms >> 8 * np.arange(RANK_BYTES)[:, None] & 255, np.uint8),
        sorted_cells=aligned_zeros(np.uint8, MAX_PATTERN_TILES, LANES),
    )


@helper
def look_up(table: NDArray[Any], keys: Vector) -> Vector:
    """From a table of 64 bytes."""
    return permute(pointer(table), keys)


@helper
def _by_view(table: NDArray[np.uint32], views: Vector) -> Vector:
    """From a table of 16 words."""
    byte_numbers = reinterpreted(views * 0x04040404 + 0x03020100, np.uint8)
    return reinterpreted(permute(pointer(table), byte_numbers), np.uint32)


@helper
def _cells_of(lookup: TileLookup, stage: StageRecord, views: Vector, cells: Pointer, label: int) -> Vector:
    """Each lane's table cell for a label of its view."""
    found = filled(np.uint8, LANES, NO_CELL)
    for local in range(stage.view_count):
        view = lookup.views[stage.views[local]]
        if label < view.tiles:
            found = where(views == local, look_up(view.cell_map, read(cells, view.tile_of_label[label])), found)
    return found


@helper
def rank(
    lookup: TileLookup, plan: Stages, stage: StageRecord, probes: ProbesRecord, views: Vector, cells: Pointer
) -> None:
    """`cells` is the column of the blank's cell, which those of the tiles follow."""
    ordered, slots, weight = pointer(plan.sorted_cells), filled(np.uint32, LANES, 0), 1
    for label in range(stage.labels):
        # An insertion sort in every lane. The cells that the new one passes are the slot's digit.
        own = carried = _cells_of(lookup, stage, views, cells, label)
        passed = filled(np.uint8, LANES, 0)
        for place in range(label):
            other = load(shifted(ordered, place * LANES), LANES)
            passed = where(other > own, passed + 1, passed)
            store(shifted(ordered, place * LANES), where(other < carried, other, carried))
            carried = where(other > carried, other, carried)
        store(shifted(ordered, label * LANES), carried)
        slots += converted(passed, np.uint32) * weight
        weight *= label + 1

    combinations = filled(np.uint32, LANES, 0)
    for byte in range(RANK_BYTES):
        total = filled(np.uint16, LANES, 0)
        for place in range(stage.labels):
            terms = shifted(pointer(plan.binomial_bytes), (place * RANK_BYTES + byte) * ROW)
            total += converted(permute(terms, load(shifted(ordered, place * LANES), LANES)), np.uint16)
        combinations += converted(total, np.uint32) << 8 * byte
    store(pointer(probes.local_view), views)
    fields = filled(np.uint8, LANES, 63)  # the top bit, which is clear for combination 0 with its one region
    for local in range(stage.view_count):
        fields = where(views == local, look_up(plan.blank_fields[stage.views[local]], read(cells, 0)), fields)
    store(pointer(probes.field), fields)
    store(pointer(probes.slot), slots)
    store(pointer(probes.combination), combinations)


@helper
def locate_regions(plan: Stages, stage: StageRecord, probes: ProbesRecord, first: int) -> None:
    """For the 16 lanes from `first`: turns each combination into the offset of its regions, and prefetches those."""
    views = converted(load(shifted(pointer(probes.local_view), first), WORDS), np.uint32) & (WORDS - 1)
    offsets = shifted(pointer(probes.combination), first)
    store(offsets, (load(offsets, WORDS) + _by_view(stage.first_region, views)) * 8)
    for lane in range(WORDS):
        prefetch(pointer_at(address_of(pointer(plan.regions)) + np.int64(offsets[lane]), np.uint8))


@helper
def address(plan: Stages, stage: StageRecord, probes: ProbesRecord, first: int) -> None:
    """For the 16 lanes from `first`."""
    views = converted(load(shifted(pointer(probes.local_view), first), WORDS), np.uint32) & (WORDS - 1)
    fields = converted(load(shifted(pointer(probes.field), first), WORDS), np.int64)
    offsets = converted(load(shifted(pointer(probes.combination), first), WORDS), np.int64)
    words = gather(offsets + address_of(pointer(plan.regions)), np.int64)
    numbers = words >> (fields & ((1 << SHIFT_BITS) - 1)) & (2 << (fields >> SHIFT_BITS)) - 1
    blocks = (words & ((1 << BLOCK_BITS) - 1)) + numbers

    entries = blocks * converted(_by_view(stage.slots, views), np.int64)
    entries += converted(load(shifted(pointer(probes.slot), first), WORDS), np.int64)
    high, low = _by_view(stage.high_address, views), _by_view(stage.low_address, views)
    tables = converted(high, np.int64) << 32 | converted(low, np.int64)
    shifts = _by_view(stage.shift, views)
    store(shifted(pointer(probes.address), first), tables + (entries >> converted(shifts, np.int64)))
    store(
        shifted(pointer(probes.bit), first),
        converted(where(shifts != 0, converted(entries, np.uint32) & 7, 0), np.uint8),
    )
    for lane in range(WORDS):
        prefetch(pointer_at(pointer(probes.address)[first + lane], np.uint8))


@helper
def fetch(probes: ProbesRecord, first: int) -> None:
    """For the 16 lanes from `first`. A value is a distance, or has the table's bit as its lowest.

    It reads up to three bytes past an entry. The digest at the end of an unpacked table covers that.
    """
    words = gather(load(shifted(pointer(probes.address), first), WORDS), np.uint32)
    bits = converted(load(shifted(pointer(probes.bit), first), WORDS), np.uint32)
    store(shifted(pointer(probes.value), first), converted(words >> bits, np.uint8))
