"""Blocks of memory for kernels, cut from one buffer, and a hash table that chains such blocks."""

import numpy as np

from pdbgen.kernels.compiling import helper, subroutine
from pdbgen.kernels.intrinsics import address_of, highest_bit, pointer_at
from pdbgen.kernels.structs import Int64s, Struct, struct, struct_at

GRAIN = 8
"""A block's handle counts these from the start of its heap, and fits 32 bits. No block has the handle 0."""
MAX_HEAP_BYTES = (GRAIN << 31) - (1 << 30)
SIZE_CLASSES = 64
_FIRST_CHAINS = 64


@struct
class Heap(Struct):
    """Taking memory never fails, because the buffer goes on past `end`. Callers ask `has_room` before they take a large
    block, and look at `is_full` often enough for the small ones to fit."""

    start: int
    top: int
    end: int
    is_full: int
    released: Int64s
    """For each power of two, the first of a list of blocks of that size."""


@helper
def empty(heap: Heap) -> None:
    heap.top, heap.is_full = heap.start + 64, 0
    for size_class in range(SIZE_CLASSES):
        heap.released[size_class] = 0


@helper
def has_room(heap: Heap, size: int) -> bool:
    return heap.top + size <= heap.end


@helper
def take(heap: Heap, size: int) -> int:
    """The address of a block that is never released. Its size is a multiple of `GRAIN`."""
    heap.top += size
    if heap.top > heap.end:
        heap.is_full = 1
    return heap.top - size


@helper
def allocate(heap: Heap, size: int) -> int:
    """The address of a block whose size is a power of two."""
    address: int = heap.released[highest_bit(size)]
    if not address:
        return take(heap, size)
    heap.released[highest_bit(size)] = pointer_at(address, np.int64)[0]
    return address


@helper
def release(heap: Heap, address: int, size: int) -> None:
    pointer_at(address, np.int64)[0] = heap.released[highest_bit(size)]
    heap.released[highest_bit(size)] = address


@helper
def handle_of(heap: Heap, block: Struct) -> int:
    return int(address_of(block) - heap.start) >> 3


@helper
def address_at(heap: Heap, handle: int) -> int:
    return heap.start + handle * GRAIN


@struct
class Link(Struct):
    """How every block in a `Chains` begins."""

    next: int
    hash: int


@struct
class Chains(Struct):
    heads: Int64s
    mask: int
    count: int


@helper
def start_chains(heap: Heap, chains: Chains) -> None:
    chains.count = 0
    _new_heads(heap, chains, _FIRST_CHAINS)


@subroutine
def _new_heads(heap: Heap, chains: Chains, count: int) -> None:
    chains.heads, chains.mask = pointer_at(allocate(heap, 8 * count), np.int64), count - 1
    for chain in range(count):
        chains.heads[chain] = 0


@helper
def _push(chains: Chains, address: int) -> None:
    link = struct_at(Link, address)
    link.next = chains.heads[link.hash & chains.mask]
    chains.heads[link.hash & chains.mask] = address


@subroutine
def add_link(heap: Heap, chains: Chains, address: int) -> None:
    _push(chains, address)
    chains.count += 1
    heads, count = chains.heads, chains.mask + 1
    if chains.count > count and has_room(heap, 32 * count):
        _new_heads(heap, chains, 4 * count)
        for chain in range(count):
            address = heads[chain]
            while address:
                following = struct_at(Link, address).next
                _push(chains, address)
                address = following
        release(heap, address_of(heads), 8 * count)
