"""A shard's bitmaps, and the kernels that pass offers between shards and turn what was found into distances.

A set of states is a bitmap `[row, word]`, where a 32-bit word holds 24 or 32 slots, its *lanes*. Distances are
bitmaps too, one for each of their bits, so that a layer writes a few bits an entry and not a byte.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.buffers import aligned_zeros
from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, count_bits, lowest_bit, pointer, shifted
from pdbgen.kernels.vectors import filled, load, store, where

VECTOR_WORDS = 8
NEVER = -1
WORD_MASK = (1 << 32) - 1


class Bitmaps(NamedTuple):
    """A shard's state. Its own blocks are the first rows; the rest are other shards' blocks that its moves reach."""

    offered: NDArray[np.int32]
    """`[row, word]`: states next to the last layer."""
    offered_at: NDArray[np.int32]
    """`[row]`: the depth of the latest offer, or NEVER."""
    seen: NDArray[np.int32]
    """`[own row, word]`"""
    planes: NDArray[np.int32]
    """`[bit, own row, word]`. Planes that stay zero are never touched, and take no memory."""
    lanes: int
    halving: int
    """1 if a block's distances are all even or all odd. The planes then leave out the lowest bit."""

    @classmethod
    def empty(cls, own_rows: int, rows: int, slots: int, lanes: int, distance_bits: int, halving: int) -> Bitmaps:
        words = -(-slots // (lanes * VECTOR_WORDS)) * VECTOR_WORDS
        offered, seen = aligned_zeros(np.int32, rows, words), aligned_zeros(np.int32, own_rows, words)
        # A page that is read before it is written faults twice, and the second fault stalls every other thread.
        offered.fill(0)
        seen.fill(0)
        planes = aligned_zeros(np.int32, distance_bits - halving, own_rows, words)
        return cls(offered, np.full(rows, NEVER, np.int32), seen, planes, lanes, halving)


@helper
def keep_unseen(offered: Pointer, fresh: Pointer, seen: Pointer, words: int) -> int:
    """Puts the unseen offers in `fresh`, which may be `offered`, and marks them as seen. Returns their number."""
    for word in range(0, words, VECTOR_WORDS):
        offers, known = load(shifted(offered, word), VECTOR_WORDS), load(shifted(seen, word), VECTOR_WORDS)
        store(shifted(fresh, word), offers & (known ^ -1))
        store(shifted(seen, word), offers | known)
    found = 0
    for word in range(words):
        found += count_bits(fresh[word] & WORD_MASK)
    return found


@helper
def record_depth(bitmaps: Bitmaps, row: int, fresh: Pointer, depth: int) -> None:
    rows, words = bitmaps.seen.shape
    bits = depth >> bitmaps.halving
    while bits:
        add_row(shifted(pointer(bitmaps.planes), (lowest_bit(bits) * rows + row) * words), fresh, words)
        bits &= bits - 1


@helper
def add_row(target: Pointer, source: Pointer, words: int) -> None:
    for word in range(0, words, VECTOR_WORDS):
        place = shifted(target, word)
        store(place, load(place, VECTOR_WORDS) | load(shifted(source, word), VECTOR_WORDS))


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
        add_row(target, shifted(pointer(offers), position * words), words)
        bitmaps.offered_at[rows[position]] = depth


@kernel
def write_distances(
    bitmaps: Bitmaps, first: int, stop: int, slots: int, planes: int, unreachable: int, distances: NDArray[np.uint8]
) -> None:
    """Writes these rows one after another. `distances` needs 32 bytes to spare, as groups are written that wide."""
    rows, words = bitmaps.seen.shape
    for row in range(first, stop):
        parity = filled(np.uint8, 32, bitmaps.offered_at[row] & bitmaps.halving)
        for group in range((slots + bitmaps.lanes - 1) // bitmaps.lanes):
            word = row * words + group
            lanes = where(pointer(bitmaps.seen)[word], parity, unreachable)
            for plane in range(planes):
                lanes = where(
                    pointer(bitmaps.planes)[plane * rows * words + word], lanes + (1 << bitmaps.halving + plane), lanes
                )
            store(shifted(pointer(distances), (row - first) * slots + group * bitmaps.lanes), lanes)


def wide_distances(bitmaps: Bitmaps, rows: slice, slots: int, planes: int, dtype: str) -> NDArray[Any]:
    """As `write_distances`, for words of 32 lanes and entries of several bytes."""

    def bits_of(bitmap: NDArray[np.int32]) -> NDArray[Any]:
        return np.unpackbits(bitmap[rows].view(np.uint8), axis=1, count=slots, bitorder="little").astype(dtype)

    distances: NDArray[Any] = (1 - bits_of(bitmaps.seen)) * (np.iinfo(dtype).max - 1)
    for plane in range(planes):
        distances |= bits_of(bitmaps.planes[plane]) << plane
    return distances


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
