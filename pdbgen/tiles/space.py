"""The abstract states of a tile table, as the graph of blocks that the builder searches."""

import math

import numpy as np
from numpy.typing import NDArray

from pdbgen.bfs.space import SAME_SLOTS, BlockSpace, Edges, GroupMoves
from pdbgen.kernels.compiling import kernel
from pdbgen.kernels.intrinsics import count_bits, lowest_bit, pointer
from pdbgen.tiles.grid import mask_of
from pdbgen.tiles.index import FIRST_BLOCK_SHIFT, TileIndex, adjacent, block_of, flood, next_combination, tile_index
from pdbgen.tiles.slot_maps import lane_maps, slot_maps
from pdbgen.tiles.table import PARITIES, TileTable


class TileSpace(BlockSpace):
    def __init__(self, table: TileTable) -> None:
        self._index = index = tile_index(table.grid, table.tiles, table.is_additive)
        self._max_edges = 4 * table.tiles
        self.slots = math.factorial(table.tiles)
        self._map_offsets, self._slot_maps = slot_maps(table.width, table.tiles)

        first_blocks = index.regions[1::2] >> FIRST_BLOCK_SHIFT
        # The last combination fills the last cells, and so leaves one region, unless each cell is one.
        blocks = int(first_blocks[-1]) + (1 if table.is_additive else table.grid.cells - table.tiles)
        self._occupied, self._region = np.empty(blocks, np.int32), np.empty(blocks, np.int32)
        _list_blocks(index, self._occupied, self._region)
        self.merges_blocks, self._kept_parity = table.blank == "ignore", PARITIES.get(table.blank)
        self.row_starts = np.append(first_blocks if self.merges_blocks else self._kept_blocks(table), blocks)

        goal = mask_of(table.goal_cells)
        holds_goal = (self._occupied == goal) & (self._region >> table.blank_cell & 1 == 1)
        self.goals = [(int(holds_goal.argmax()), 0)]

    def _kept_blocks(self, table: TileTable) -> NDArray[np.int64]:
        is_kept, cells = np.ones(len(self._region), np.bool_), range(table.grid.cells)
        if self._kept_parity is not None:
            colour = mask_of(c for c in cells if table.grid.distance(c, table.blank_cell) % 2 == self._kept_parity)
            is_kept &= self._region & colour != 0
        if (fold := table.fold) is not None:
            occupied, region = (
                sum((masks >> c & 1) << fold[c] for c in cells) for masks in (self._occupied, self._region)
            )
            is_kept &= (self._occupied < occupied) | (self._occupied == occupied) & (self._region <= region)
        return np.flatnonzero(is_kept)

    def counted(self, histogram: list[int]) -> list[int]:
        return [count * (self._kept_parity in (None, depth % 2)) for depth, count in enumerate(histogram)]

    def moves(self, blocks: NDArray[np.int64]) -> GroupMoves:
        starts = np.zeros(len(blocks) + 1, np.int64)
        targets, maps = (np.empty(len(blocks) * self._max_edges, np.int32) for _ in range(2))
        _list_edges(
            self._index, self._map_offsets, self._occupied[blocks], self._region[blocks], Edges(starts, targets, maps)
        )
        return GroupMoves(Edges(starts, targets[: starts[-1]], maps[: starts[-1]]), self._slot_maps, lane_maps())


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
        steps = adjacent(index, region) & ~(occupied | region)  # the blank's own, where they are counted
        while steps:
            edges.targets[count] = block_of(pointer(index.ranks), pointer(index.regions), occupied, lowest_bit(steps))
            edges.maps[count] = SAME_SLOTS
            steps &= steps - 1
            count += 1
        edges.starts[block + 1] = count
