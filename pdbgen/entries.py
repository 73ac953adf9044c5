"""Reads a table's entries in kernels, in whatever form and width they are unpacked."""

from collections.abc import Sequence

import numpy as np

from pdbgen.kernels.compiling import helper
from pdbgen.kernels.intrinsics import Pointer, address_of, pointer_at, widened
from pdbgen.kernels.structs import Struct, struct
from pdbgen.packing import usable_form
from pdbgen.tables import Table, compression_in
from storage.cache import NodeCache
from storage.forms import LINE_BYTES, LINE_ENTRIES, Form, window_base
from storage.tables import TableStore
from workers.resources import usable_cores

NO_PATH = 1 << 40
"""The value of an unreachable entry."""
NOT_A_STATE = -1
"""In place of an estimate."""
NO_PATH_MESSAGE = "a table shows that no moves lead from it to a goal"
NO_RESIDUE, MEMOS_PER_WORD = 3, 4
_QUARTER = LINE_ENTRIES // 4


@struct
class Entries(Struct):
    start: int
    size: int
    """In bytes, as is the next."""
    row_size: int
    width: int
    """The bytes of an entry, or 0 for the forms of two bits."""
    is_relative: int
    """Whether it holds `Form.RESIDUES`. `row_size` then counts entries."""
    base: int
    compression: int


def open_entries(table: Table, form: Form, store: TableStore, cache: NodeCache) -> Entries:
    stored = store.open(table.name)
    layout, form = stored.layout, usable_form(form, stored)
    content = cache.open(stored, form, usable_cores())
    return Entries.of(
        start=content,
        size=content.nbytes,
        row_size=layout.columns if form is Form.RESIDUES else form.size(1, layout.columns, layout.width),
        width=layout.width * (form is Form.BYTES),
        is_relative=form is Form.RESIDUES,
        base=window_base(stored),
        compression=compression_in(stored.definition),
    )


@helper
def _place_in(row_start: int, width: int, column: int) -> int:
    if width:
        return 4 * (row_start + column * width)
    quarter = widened(np.uint32(column) // np.uint32(_QUARTER))
    return 4 * (row_start + (quarter >> 2) * LINE_BYTES + column - quarter * _QUARTER) + (quarter & 3)


@helper
def _relative_place(entries: Entries, row: int, slot: int) -> int:
    return 4 * entries.start + row * entries.row_size + slot


@helper
def place_of(entries: Entries, row: int, slot: int) -> int:
    """An address, times 4, plus the quarter of that byte."""
    column = slot // entries.compression if entries.compression > 1 else slot
    return _place_in(entries.start + row * entries.row_size, entries.width, column)


@helper
def write_places(entries: Entries, rows: Pointer, slots: Pointer, count: int) -> None:
    """As `place_of`, in loops that work on many at once. The places replace the rows, and the slots are spoilt."""
    start, row_size, width, compression = entries.start, entries.row_size, entries.width, entries.compression
    if entries.is_relative:
        for number in range(count):
            rows[number] = _relative_place(entries, rows[number], slots[number])
        return
    for number in range(count * (compression > 1)):
        slots[number] //= compression
    for number in range(count):
        rows[number] = _place_in(start + rows[number] * row_size, width, slots[number])


@helper
def byte_at(place: int) -> int:
    return widened(pointer_at(place >> 2, np.uint8)[0])


@helper
def _two_bits_at(place: int) -> int:
    return byte_at(place) >> 2 * (place & 3) & 3


@helper
def value_at(entries: Entries, place: int) -> int:
    """A lower bound on the distance."""
    if not entries.width:
        above, least = _two_bits_at(place), byte_at(place | 4 * (LINE_BYTES - 1))
        return least + ((entries.base + above - least) & -widened(above > 0))  # a branch would be taken at random
    if entries.width == 1:
        value = byte_at(place)
    else:
        value = int(
            pointer_at(place >> 2, np.uint16)[0] if entries.width == 2 else pointer_at(place >> 2, np.uint32)[0]
        )
    return NO_PATH if value == (1 << 8 * entries.width) - 2 else value


@helper
def residue_at(entries: Entries, row: int, slot: int) -> int:
    return _two_bits_at(_relative_place(entries, row, slot))


@helper
def value_near(place: int, near: int) -> int:
    """In a relative table, from a neighbour's value. Modulo 3, adding `2 * near + 1` takes away `near - 1`."""
    return near - 1 + (_two_bits_at(place) + 2 * near + 1) % 3


@helper
def value_beside(entries: Entries, row: int, slot: int, memo: int, neighbours: Pointer, own: Pointer) -> int:
    """In any form. A relative one reads a neighbour's value at place `memo` of some words, and writes its own."""
    if not entries.is_relative:
        return value_at(entries, place_of(entries, row, slot))
    place, near = _relative_place(entries, row, slot), widened(pointer_at(address_of(neighbours), np.uint16)[memo])
    value = pointer_at(address_of(own), np.uint16)[memo] = value_near(place, near)
    return NO_PATH if _two_bits_at(place) == NO_RESIDUE else value


def memo_words(values: Sequence[int]) -> list[int]:
    """What `value_beside` reads."""
    return list(np.array([*values, *[0] * (-len(values) % MEMOS_PER_WORD)], np.uint16).view(np.int64).tolist())
