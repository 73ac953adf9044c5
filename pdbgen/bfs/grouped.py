"""Expands a layer along `GroupMoves`: 24 slots at a time, through three small tables."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.bfs.layer import Bitmaps, add_row, keep_unseen, record_depth
from pdbgen.bfs.space import GROUP_LANES, LANE_BITS, LANE_MASK, SAME_SLOTS, Edges, GroupMoves
from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, pointer, prefetch, shifted


class _Moves(NamedTuple):
    edges: Edges
    slot_maps: NDArray[np.int32]
    lane_images: NDArray[np.int32]
    """`[lane map, byte of a word, value]`: the lanes that this byte's lanes go to."""


class GroupExpander:
    """See `pdbgen.bfs.by_layer.Expander`. One bitmap of offers serves, as a block is read only every other layer."""

    def __init__(self, moves: GroupMoves, own_rows: int, rows: int, slots: int, distance_bits: int) -> None:
        self.bitmaps = Bitmaps.empty(own_rows, rows, slots, GROUP_LANES, distance_bits, halving=1)
        bits = np.arange(256)[:, None] >> np.arange(8) & 1
        images = np.zeros((len(moves.lane_maps), 4, 256), np.int32)
        images[:, :3] = (1 << moves.lane_maps.astype(np.int64)).reshape(-1, 3, 8) @ bits.T
        self._moves = _Moves(moves.edges, moves.slot_maps, images)
        self._groups = np.empty(self.bitmaps.seen.shape[1], np.int32)

    def expand(self, depth: int) -> int:
        return _expand_layer(self.bitmaps, self._moves, depth, self._groups)


@kernel
def _expand_layer(bitmaps: Bitmaps, moves: _Moves, depth: int, groups: NDArray[np.int32]) -> int:
    """`groups` is scratch, one row long."""
    words, total = bitmaps.offered.shape[1], 0
    offered, offered_at = pointer(bitmaps.offered), pointer(bitmaps.offered_at)
    starts, targets, maps = pointer(moves.edges.starts), pointer(moves.edges.targets), pointer(moves.edges.maps)
    for row in range(len(bitmaps.seen)):
        if offered_at[row] != depth:
            continue
        fresh = shifted(offered, row * words)
        found = keep_unseen(fresh, fresh, shifted(pointer(bitmaps.seen), row * words), words)
        if not found:
            continue
        total += found
        for edge in range(starts[row], starts[row + 1]):
            prefetch(shifted(offered, targets[edge] * words))
        record_depth(bitmaps, row, fresh, depth)
        count = _list_groups(fresh, words, pointer(groups))
        for edge in range(starts[row], starts[row + 1]):
            offered_at[targets[edge]] = depth + 1
            target = shifted(offered, targets[edge] * words)
            if maps[edge] == SAME_SLOTS:
                add_row(target, fresh, words)
            else:
                slot_map = shifted(pointer(moves.slot_maps), maps[edge])
                _add_mapped(target, fresh, pointer(groups), count, slot_map, pointer(moves.lane_images))
    # What is left in a row is all seen, so it need not be cleared: the next visit drops it.
    return total


@helper
def _list_groups(fresh: Pointer, words: int, groups: Pointer) -> int:
    count = 0
    for word in range(words):
        groups[count] = word
        count += fresh[word] != 0
    return count


@helper
def _add_mapped(
    target: Pointer, fresh: Pointer, groups: Pointer, count: int, slot_map: Pointer, images: Pointer
) -> None:
    for position in range(count):
        lanes, goes_to = fresh[groups[position]], slot_map[groups[position]]
        image = shifted(images, (goes_to & LANE_MASK) * 1024)
        target[goes_to >> LANE_BITS] |= (
            image[lanes & 255] | image[256 + (lanes >> 8 & 255)] | image[512 + (lanes >> 16)]
        )
