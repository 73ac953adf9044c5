"""The abstract states of a tile table, as the graph of blocks that the builder searches."""

import math

import numpy as np
from numpy.typing import NDArray

from pdbgen.bfs.space import Edges
from pdbgen.kernels.compiling import kernel
from pdbgen.kernels.intrinsics import count_bits, lowest_bit, pointer
from pdbgen.tiles.index import FIRST_BLOCK_SHIFT, TileIndex, adjacent, block_of, flood, next_combination, tile_index
from pdbgen.tiles.slot_maps import lane_maps, slot_maps
from pdbgen.tiles.table import TileTable


class TileSpace:
    """See `pdbgen.bfs.space.BlockSpace`."""

    def __init__(self, table: TileTable) -> None:
        self._index = index = tile_index(table.grid, table.tiles)
        self._max_edges = 4 * table.tiles
        self.slots = math.factorial(table.tiles)
        self._map_offsets, self.slot_maps = slot_maps(table.width, table.tiles)
        self.lane_maps = lane_maps()

        first_blocks = index.regions[1::2] >> FIRST_BLOCK_SHIFT
        blocks = int(first_blocks[-1]) + 1  # the last combination fills the last cells, and leaves one region
        self.row_starts = np.arange(blocks + 1) if table.blank == "region" else np.append(first_blocks, blocks)
        self._occupied, self._region = np.empty(blocks, np.int32), np.empty(blocks, np.int32)
        _list_blocks(index, self._occupied, self._region)

        goal = sum(1 << cell for cell in table.goal_cells)
        holds_goal = (self._occupied == goal) & (self._region >> table.blank_cell & 1 == 1)
        self.goal = int(holds_goal.argmax()), 0

    def edges(self, blocks: NDArray[np.int64]) -> Edges:
        starts = np.zeros(len(blocks) + 1, np.int64)
        targets, maps = (np.empty(len(blocks) * self._max_edges, np.int32) for _ in range(2))
        _list_edges(
            self._index, self._map_offsets, self._occupied[blocks], self._region[blocks], Edges(starts, targets, maps)
        )
        return Edges(starts, targets[: starts[-1]], maps[: starts[-1]])


@kernel
def _list_blocks(index: TileIndex, occupied_in: NDArray[np.int32], region_in: NDArray[np.int32]) -> None:
    occupied, block = (1 << index.tiles) - 1, 0
    while block < len(occupied_in):
        free = index.all_cells & ~occupied
        while free:
            occupied_in[block], region_in[block] = occupied, flood(index, lowest_bit(free), occupied)
            free ^= region_in[block]
            block += 1
        occupied = next_combination(occupied)


@kernel
def _list_edges(
    index: TileIndex,
    map_offsets: NDArray[np.int32],
    occupied_in: NDArray[np.int32],
    region_in: NDArray[np.int32],
    edges: Edges,
) -> None:
    count = 0
    for block in range(len(occupied_in)):
        occupied, region = occupied_in[block], region_in[block]
        sources = occupied & adjacent(index, region)
        while sources:
            source = lowest_bit(sources)
            sources &= sources - 1
            targets = region & adjacent(index, 1 << source)
            while targets:
                target = lowest_bit(targets)
                targets &= targets - 1
                moved = occupied ^ (1 << source | 1 << target)
                before, after = count_bits(occupied & ((1 << source) - 1)), count_bits(moved & ((1 << target) - 1))
                edges.targets[count] = block_of(pointer(index.ranks), pointer(index.regions), moved, source)
                edges.maps[count] = map_offsets[before, after]
                count += 1
        edges.starts[block + 1] = count
