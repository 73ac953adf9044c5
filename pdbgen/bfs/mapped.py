"""Expands a layer along `SlotMoves`, whose maps may be any at all.

A sparse row's states are moved one by one. Dense rows that take the same map are moved 16 at a time: their bits are
laid side by side in a 16-bit lane for each slot, the lanes are moved, and the bits are dealt back out.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.bfs.layer import VECTOR_WORDS, WORD_MASK, Bitmaps, keep_unseen, record_depth
from pdbgen.bfs.space import Edges, SlotMoves
from pdbgen.kernels.buffers import aligned_zeros
from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, lowest_bit, on_stack, pointer, pointer_at, prefetch, shifted, widened
from pdbgen.kernels.vectors import filled, load, store, where

_LANES, _ROWS = 32, 16
_DENSE_FROM = 20
"""A row is dense once one slot in so many is fresh."""


class _Moves(NamedTuple):
    edges: Edges
    slot_maps: NDArray[np.int32]
    masks: NDArray[np.int32]
    """`[map, word]`: the slots that a map allows, if it moves none."""
    is_mask: NDArray[np.bool_]
    map_starts: NDArray[np.int64]
    """This and the next two list the edges again, by map."""
    sources: NDArray[np.int32]
    targets: NDArray[np.int32]


class _Scratch(NamedTuple):
    fresh: NDArray[np.int32]
    """`[own row, word]`: the layer's states."""
    counts: NDArray[np.int32]
    weights: NDArray[np.int64]
    listed: NDArray[np.int32]
    lanes: NDArray[np.int16]
    """Before and after the move. The second is all zeros between uses."""


class SlotExpander:
    """See `pdbgen.bfs.by_layer.Expander`. A row has a spare slot, always seen, where forbidden moves go."""

    def __init__(self, moves: SlotMoves, weights: NDArray[np.int64], rows: int, distance_bits: int) -> None:
        edges, maps, slots = moves.edges, moves.slot_maps, moves.slot_maps.shape[1]
        self.bitmaps = Bitmaps.empty(len(weights), rows, slots + 1, _LANES, distance_bits, halving=0)
        self.bitmaps.seen.view(np.uint32)[:, slots // _LANES] = 1 << slots % _LANES
        words, stays = self.bitmaps.seen.shape[1], maps == np.arange(slots, dtype=np.int32)
        masks = np.zeros((len(maps), 4 * words), np.uint8)
        masks[:, : -(-slots // 8)] = np.packbits(stays, axis=1, bitorder="little")
        by_map = np.zeros(len(maps) + 2, np.int64), np.empty_like(edges.targets), np.empty_like(edges.targets)
        self._moves = _Moves(edges, maps, masks.view(np.int32), (stays | (maps == slots)).all(axis=1), *by_map)
        _sort_by_map(self._moves)
        fresh, lanes = aligned_zeros(np.int32, len(weights), words), aligned_zeros(np.int16, 2, words * _LANES)
        self._scratch = _Scratch(fresh, np.zeros(len(weights), np.int32), weights, np.empty(slots, np.int32), lanes)

    def expand(self, depth: int) -> int:
        return _expand_layer(self.bitmaps, self._moves, self._scratch, depth)


@kernel
def _sort_by_map(moves: _Moves) -> None:
    edges, starts = moves.edges, moves.map_starts
    for edge in range(len(edges.maps)):
        starts[edges.maps[edge] + 2] += 1
    for number in range(2, len(starts)):
        starts[number] += starts[number - 1]
    for row in range(len(edges.starts) - 1):
        for edge in range(edges.starts[row], edges.starts[row + 1]):
            place = starts[edges.maps[edge] + 1]
            moves.sources[place], moves.targets[place] = row, edges.targets[edge]
            starts[edges.maps[edge] + 1] += 1


@kernel
def _expand_layer(bitmaps: Bitmaps, moves: _Moves, scratch: _Scratch, depth: int) -> int:
    """Old offers need no clearing, since all of them are seen."""
    (rows, words), total, has_dense = bitmaps.seen.shape, 0, False
    dense_count = max(moves.slot_maps.shape[1] // _DENSE_FROM, 1)
    for row in range(rows):
        scratch.counts[row], fresh = 0, pointer(scratch.fresh[row])
        if bitmaps.offered_at[row] == depth:
            scratch.counts[row] = keep_unseen(pointer(bitmaps.offered[row]), fresh, pointer(bitmaps.seen[row]), words)
        if scratch.counts[row]:
            record_depth(bitmaps, row, fresh, depth)
            total += scratch.counts[row] * scratch.weights[row]
            has_dense |= scratch.counts[row] >= dense_count
    for row in range(rows):
        if scratch.counts[row]:
            _move_row(bitmaps, moves, scratch, row, depth, scratch.counts[row] < dense_count)
    for number in range(len(moves.slot_maps) * has_dense):
        if not moves.is_mask[number]:
            _move_dense_rows(bitmaps, moves, scratch, number, dense_count)
    return total


@helper
def _move_row(bitmaps: Bitmaps, moves: _Moves, scratch: _Scratch, row: int, depth: int, is_sparse: bool) -> None:
    """For a dense row, only along the maps that move no slot."""
    words = bitmaps.seen.shape[1]
    fresh = pointer(scratch.fresh[row])
    listed = pointer(scratch.listed)
    edges = moves.edges
    count = _list_slots(fresh, words, listed) if is_sparse else 0
    for edge in range(edges.starts[row], edges.starts[row + 1]):
        number, target = edges.maps[edge], pointer(bitmaps.offered[edges.targets[edge]])
        bitmaps.offered_at[edges.targets[edge]] = depth + 1
        if moves.is_mask[number] and not 0 < count < words // VECTOR_WORDS:
            _add_masked(target, fresh, pointer(moves.masks[number]), words)
            continue
        slot_map = pointer(moves.slot_maps[number])
        for place in range(count):
            slot = slot_map[listed[place]]
            target[slot >> 5] |= 1 << (slot & 31)


@helper
def _list_slots(fresh: Pointer, words: int, listed: Pointer) -> int:
    count = 0
    for first in range(0, words, VECTOR_WORDS):
        busy = load(shifted(fresh, first), VECTOR_WORDS) != 0
        while busy:
            word, busy = first + lowest_bit(busy), busy & busy - 1
            bits = fresh[word] & WORD_MASK
            while bits:
                listed[count], count, bits = word * _LANES + lowest_bit(bits), count + 1, bits & bits - 1
    return count


@helper
def _add_masked(target: Pointer, source: Pointer, mask: Pointer, words: int) -> None:
    for word in range(0, words, VECTOR_WORDS):
        allowed = load(shifted(source, word), VECTOR_WORDS) & load(shifted(mask, word), VECTOR_WORDS)
        store(shifted(target, word), load(shifted(target, word), VECTOR_WORDS) | allowed)


@helper
def _move_dense_rows(bitmaps: Bitmaps, moves: _Moves, scratch: _Scratch, number: int, dense_count: int) -> None:
    sources, targets, count = on_stack(_ROWS), on_stack(_ROWS), 0
    row_bytes, stop = 4 * bitmaps.seen.shape[1], moves.map_starts[number + 1]
    for edge in range(moves.map_starts[number], stop):
        if scratch.counts[moves.sources[edge]] >= dense_count:
            sources[count] = widened(scratch.fresh.ctypes.data) + moves.sources[edge] * row_bytes
            targets[count] = widened(bitmaps.offered.ctypes.data) + moves.targets[edge] * row_bytes
            count += 1
        if count == _ROWS or (count and edge == stop - 1):
            for spare in range(count, _ROWS):  # to take an edge twice does no harm
                sources[spare], targets[spare] = sources[0], targets[0]
            _move_together(sources, targets, pointer(moves.slot_maps[number]), moves.slot_maps.shape[1], scratch)
            count = 0


@helper
def _move_together(sources: Pointer, targets: Pointer, slot_map: Pointer, slots: int, scratch: _Scratch) -> None:
    """The rows are given by their addresses."""
    before, after, words = pointer(scratch.lanes[0]), pointer(scratch.lanes[1]), slots // _LANES + 1
    for word in range(words):
        prefetch(shifted(pointer_at(targets[word & 15], np.int32), word))  # between them, every line of every target
        prefetch(shifted(pointer_at(sources[word & 15], np.int32), word + 32))
        lanes = filled(np.int16, _LANES, 0)
        for row in range(_ROWS):
            lanes = where(pointer_at(sources[row], np.int32)[word], lanes | 1 << row, lanes)
        store(shifted(before, word * _LANES), lanes)
    for slot in range(slots):
        after[slot_map[slot]] = before[slot]
    for word in range(words):
        lanes = load(shifted(after, word * _LANES), _LANES)
        store(shifted(after, word * _LANES), filled(np.int16, _LANES, 0))
        for row in range(_ROWS):
            pointer_at(targets[row], np.int32)[word] |= (lanes & 1 << row) != 0
