"""Growing sets of 32-bit integers that keep their order, with a tag on each member. A belief is a set of states."""

import numpy as np

from pdbgen.kernels.compiling import helper, subroutine
from pdbgen.kernels.intrinsics import Pointer, address_of, pointer_at, scrambled, shifted
from pdbgen.kernels.structs import Int32, Int32s, Struct, struct, struct_at
from solve.belief.heap import Heap, allocate, has_room, release

SET_BYTES, _HEADER_BYTES = 128, 32
_SMALL = 12
"""So many members fit in the set's own block, and are found by scanning."""
_FIRST_LARGE = 64
BYTES_PER_PLACE = 16


@struct
class IntSet(Struct):
    size: Int32
    capacity: Int32
    hash: int
    """Of the members in any order."""
    signature: int
    """A bit for each member. Most sets that lack a member, or a subset, show it here."""
    cells: Int32s
    """Pairs of member and tag. In a large set, twice as many slots follow, each a member's place plus one, or 0."""


@helper
def new_set(heap: Heap) -> IntSet:
    address = allocate(heap, SET_BYTES)
    made = struct_at(IntSet, address)
    made.size, made.capacity, made.hash, made.signature = 0, _SMALL, 0, 0
    made.cells = pointer_at(address + _HEADER_BYTES, np.int32)
    return made


@helper
def release_set(heap: Heap, members: IntSet) -> None:
    _release_cells(heap, members)
    release(heap, address_of(members), SET_BYTES)


@helper
def _release_cells(heap: Heap, members: IntSet) -> None:
    if members.capacity > _SMALL:
        release(heap, address_of(members.cells), BYTES_PER_PLACE * members.capacity)


@helper
def member(members: IntSet, place: int) -> int:
    return np.int64(members.cells[2 * place])  # type: ignore[return-value]


@helper
def tag(members: IntSet, place: int) -> int:
    return np.int64(members.cells[2 * place + 1])  # type: ignore[return-value]


@helper
def set_tag(members: IntSet, place: int, value: int) -> None:
    members.cells[2 * place + 1] = value


@helper
def _signature_bit(hashed: int) -> int:
    return 1 << (hashed >> 58 & 63)


@helper
def place_of(members: IntSet, value: int) -> int:
    """-1 if it is not a member."""
    return _place_of(members, value) if members.signature & _signature_bit(scrambled(value)) else -1


@subroutine
def _place_of(members: IntSet, value: int) -> int:
    if members.capacity == _SMALL:
        for place in range(members.size):
            if member(members, place) == value:
                return place
        return -1
    slots, mask = shifted(members.cells, 2 * members.capacity), 2 * members.capacity - 1
    slot = scrambled(value) & mask
    while slots[slot] and member(members, slots[slot] - 1) != value:
        slot = slot + 1 & mask
    return int(slots[slot] - 1)


@helper
def insert(heap: Heap, members: IntSet, value: int, label: int) -> bool:
    """Whether it was added. A member keeps its first tag. Nothing is added if the heap is full."""
    if place_of(members, value) >= 0 or (members.size == members.capacity and not _grow(heap, members)):
        return False
    place, hashed = members.size, scrambled(value)
    members.cells[2 * place], members.cells[2 * place + 1] = value, label
    members.size += 1
    members.hash += hashed
    members.signature |= _signature_bit(hashed)
    if members.capacity > _SMALL:
        _give_slot(members, place)
    return True


@helper
def fill_list(members: IntSet, values: Pointer, count: int) -> bool:
    """Puts a few values in a new set that will only be read in order, without hashing. False if they are too many."""
    for place in range(count if count <= _SMALL else 0):
        members.cells[2 * place], members.cells[2 * place + 1], members.size = values[place], 0, count
    return count <= _SMALL


@helper
def _give_slot(members: IntSet, place: int) -> None:
    slots, mask = shifted(members.cells, 2 * members.capacity), 2 * members.capacity - 1
    slot = scrambled(member(members, place)) & mask
    while slots[slot]:
        slot = slot + 1 & mask
    slots[slot] = place + 1


@subroutine
def _grow(heap: Heap, members: IntSet) -> bool:
    capacity = max(2 * members.capacity, _FIRST_LARGE)
    if not has_room(heap, BYTES_PER_PLACE * capacity):
        heap.is_full = 1
        return False
    cells = pointer_at(allocate(heap, BYTES_PER_PLACE * capacity), np.int32)
    for cell in range(2 * members.size):
        cells[cell] = members.cells[cell]
    for cell in range(2 * capacity, 4 * capacity):
        cells[cell] = 0
    _release_cells(heap, members)
    members.cells, members.capacity = cells, capacity
    for place in range(members.size):
        _give_slot(members, place)
    return True


@subroutine
def insert_all(heap: Heap, members: IntSet, others: IntSet, first: int) -> None:
    """Adds the members of `others` from a place on."""
    for place in range(first, others.size):
        insert(heap, members, member(others, place), tag(others, place))


@subroutine
def includes(outer: IntSet, outer_size: int, inner: IntSet, inner_size: int) -> bool:
    """Whether the first members of one set are all among the first members of another."""
    for place in range(inner_size - 1, -1, -1):  # the newest member is the likeliest to be missing
        if not 0 <= place_of(outer, member(inner, place)) < outer_size:
            return False
    return True


@helper
def is_subset(inner: IntSet, outer: IntSet) -> bool:
    is_possible = inner.size <= outer.size and not inner.signature & ~outer.signature
    return is_possible and includes(outer, outer.size, inner, inner.size)
