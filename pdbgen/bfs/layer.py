"""The kernels of the search: expand one layer, and turn what was found into distances.

A set of states is a bitmap `[row, word]`, where a 32-bit word holds the 24 lanes of one group. Distances are
bitmaps too, one for each of their bits, so that a layer writes a few bits an entry and not a byte.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.bfs.space import GROUP_LANES, LANE_BITS, LANE_MASK, SAME_SLOTS, Edges
from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, count_bits, lowest_bit, pointer, prefetch, shifted
from pdbgen.kernels.vectors import filled, load, store, where

VECTOR_WORDS = 8
NEVER = 255
PLANES = 7


class Bitmaps(NamedTuple):
    """A shard's state. Its own blocks are the first rows; the rest are other shards' blocks that its moves reach."""

    offered: NDArray[np.int32]
    """`[row, word]`: states next to the last layer. One bitmap serves, as a block is read only every other layer."""
    offered_at: NDArray[np.uint8]
    """`[row]`: the depth of the latest offer, or NEVER."""
    seen: NDArray[np.int32]
    """`[own row, word]`"""
    planes: NDArray[np.int32]
    """`[bit, own row, word]`: the distance, halved. Planes that stay zero are never touched, and take no memory."""


class Moves(NamedTuple):
    edges: Edges
    """With rows of `Bitmaps` for targets."""
    slot_maps: NDArray[np.int32]
    lane_images: NDArray[np.int32]
    """`[lane map, byte of a word, value]`: the lanes that this byte's lanes go to."""


def lane_images(lane_maps: NDArray[np.int8]) -> NDArray[np.int32]:
    bits = np.arange(256)[:, None] >> np.arange(8) & 1
    images = np.zeros((len(lane_maps), 4, 256), np.int32)
    images[:, :3] = (1 << lane_maps.astype(np.int64)).reshape(-1, 3, 8) @ bits.T
    return images


@kernel
def expand_layer(bitmaps: Bitmaps, moves: Moves, depth: int, groups: NDArray[np.int32]) -> int:
    """Gives `depth` to the unseen states offered in its own rows, and offers their neighbours. Returns their number.

    `groups` is scratch, one row long.
    """
    words, total = bitmaps.offered.shape[1], 0
    offered, offered_at = pointer(bitmaps.offered), pointer(bitmaps.offered_at)
    starts, targets, maps = pointer(moves.edges.starts), pointer(moves.edges.targets), pointer(moves.edges.maps)
    for row in range(len(bitmaps.seen)):
        if offered_at[row] != depth:
            continue
        fresh = shifted(offered, row * words)
        found = _keep_unseen(fresh, shifted(pointer(bitmaps.seen), row * words), words)
        if not found:
            continue
        total += found
        for edge in range(starts[row], starts[row + 1]):
            prefetch(shifted(offered, targets[edge] * words))
        _record_depth(bitmaps, row, fresh, depth)
        count = _list_groups(fresh, words, pointer(groups))
        for edge in range(starts[row], starts[row + 1]):
            offered_at[targets[edge]] = depth + 1
            target = shifted(offered, targets[edge] * words)
            if maps[edge] == SAME_SLOTS:
                _add_row(target, fresh, words)
            else:
                slot_map = shifted(pointer(moves.slot_maps), maps[edge])
                _add_mapped(target, fresh, pointer(groups), count, slot_map, pointer(moves.lane_images))
    # What is left in a row is all seen, so it need not be cleared: the next visit drops it.
    return total


@helper
def _keep_unseen(fresh: Pointer, seen: Pointer, words: int) -> int:
    for word in range(0, words, VECTOR_WORDS):
        offers, known = load(shifted(fresh, word), VECTOR_WORDS), load(shifted(seen, word), VECTOR_WORDS)
        store(shifted(fresh, word), offers & (known ^ -1))
        store(shifted(seen, word), offers | known)
    found = 0
    for word in range(words):
        found += count_bits(fresh[word])
    return found


@helper
def _record_depth(bitmaps: Bitmaps, row: int, fresh: Pointer, depth: int) -> None:
    rows, words = bitmaps.seen.shape
    bits = depth >> 1
    while bits:
        _add_row(shifted(pointer(bitmaps.planes), (lowest_bit(bits) * rows + row) * words), fresh, words)
        bits &= bits - 1


@helper
def _list_groups(fresh: Pointer, words: int, groups: Pointer) -> int:
    count = 0
    for word in range(words):
        groups[count] = word
        count += fresh[word] != 0
    return count


@helper
def _add_row(target: Pointer, source: Pointer, words: int) -> None:
    for word in range(0, words, VECTOR_WORDS):
        place = shifted(target, word)
        store(place, load(place, VECTOR_WORDS) | load(shifted(source, word), VECTOR_WORDS))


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


@kernel
def take_offers(bitmaps: Bitmaps, rows: NDArray[np.int64], offers: NDArray[np.int32]) -> None:
    """Moves the offers in `rows` out to `offers`."""
    words = offers.shape[1]
    for position in range(len(rows)):
        source = shifted(pointer(bitmaps.offered), rows[position] * words)
        for word in range(0, words, VECTOR_WORDS):
            store(shifted(pointer(offers), position * words + word), load(shifted(source, word), VECTOR_WORDS))
            store(shifted(source, word), filled(np.int32, VECTOR_WORDS, 0))


@kernel
def accept_offers(bitmaps: Bitmaps, rows: NDArray[np.int64], offers: NDArray[np.int32], depth: int) -> None:
    words = offers.shape[1]
    for position in range(len(rows)):
        target = shifted(pointer(bitmaps.offered), rows[position] * words)
        _add_row(target, shifted(pointer(offers), position * words), words)
        bitmaps.offered_at[rows[position]] = depth


@kernel
def write_distances(
    bitmaps: Bitmaps, first: int, stop: int, slots: int, planes: int, unreachable: int, distances: NDArray[np.uint8]
) -> None:
    """Writes these rows one after another. `distances` needs 32 bytes to spare, as groups are written that wide."""
    rows, words = bitmaps.seen.shape
    for row in range(first, stop):
        parity = filled(np.uint8, 32, bitmaps.offered_at[row] & 1)
        for group in range((slots + GROUP_LANES - 1) // GROUP_LANES):
            word = row * words + group
            lanes = where(pointer(bitmaps.seen)[word], parity, unreachable)
            for plane in range(planes):
                lanes = where(pointer(bitmaps.planes)[plane * rows * words + word], lanes + (2 << plane), lanes)
            store(shifted(pointer(distances), (row - first) * slots + group * GROUP_LANES), lanes)


@kernel
def keep_least(
    distances: NDArray[np.uint8], row_starts: NDArray[np.int64], slots: int, counts: NDArray[np.int64]
) -> None:
    """Replaces each run of rows by their least values, packed at the front, and adds those values to `counts`."""
    for row in range(len(row_starts) - 1):
        least = shifted(pointer(distances), row * slots)
        for block in range(row_starts[row], row_starts[row + 1]):
            values = shifted(pointer(distances), block * slots)
            for slot in range(slots):
                least[slot] = values[slot] if block == row_starts[row] else min(least[slot], values[slot])
        for slot in range(slots):
            pointer(counts)[least[slot]] += 1
