"""A heuristic's tables for kernels, with every distinct way in which a symmetry lets each be read."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from pdbgen.entries import NO_PATH, NO_RESIDUE, Entries, open_entries, place_of, residue_at, value_at
from pdbgen.kernels.compiling import helper, subroutine
from pdbgen.kernels.intrinsics import Pointer, address_of, on_stack, pointer_at, shifted
from pdbgen.kernels.structs import Struct, UInt8s, struct, struct_at
from pdbgen.kernels.vectors import LANES
from pdbgen.permutations.groups import IDENTITY, MAX_POINTS, inverse
from pdbgen.permutations.index import index_of
from pdbgen.permutations.ranking import Index, locate, write_composed
from pdbgen.permutations.table import PermutationTable
from pdbgen.permutations.views import renamings_of
from pdbgen.puzzle import Recipe
from storage.cache import NodeCache
from storage.forms import Form
from storage.tables import TableStore

MAX_VIEWS = 23
"""A search keeps two bits for each in a word, beside 16 others."""
STATE_WORDS = MAX_POINTS // 8


@struct
class View(Struct):
    index: Index
    entries: Entries
    frames: UInt8s


class OpenViews:
    def __init__(self, recipe: Recipe, store: TableStore, cache: NodeCache, *, for_search: bool) -> None:
        tables, mirror = cast(Sequence[PermutationTable], recipe.tables), recipe.mirror
        entries = {
            table: open_entries(table, recipe.form_of(table) if for_search else Form.BYTES, store, cache)
            for table in tables
        }
        ranked = [
            (rank, number, table, renaming)
            for number, table in enumerate(tables)
            for rank, renaming in enumerate(renamings_of(table) if mirror else [IDENTITY])
        ]
        self.readings = [
            (table, renaming) for _, _, table, renaming in sorted(sorted(ranked)[:MAX_VIEWS], key=lambda each: each[1])
        ]
        """Those of one table are together."""
        self.views = [
            View.of(
                index=index_of(table).index,
                entries=entries[table],
                frames=index_of(table).folded_frames(renaming, inverse(renaming)),
            )
            for table, renaming in self.readings
        ]
        self._addresses = np.array([view.address for view in self.views], np.int64)
        self.address = self._addresses.ctypes.data
        """Of an array of the views' addresses."""
        self.has_relative = any(each.is_relative for each in entries.values())
        self.memory = sum(each.size for each in entries.values())

    def keeping_goal(self, moves: Sequence[bytes]) -> NDArray[np.bool_]:
        """`[view, move]`: whether the view sees no change when the move is made at the goal."""
        keeps = np.zeros((len(self.readings), len(moves)), np.bool_)
        for row, (table, renaming) in zip(keeps, self.readings, strict=True):
            colours = [table.colours[sticker] for sticker in renaming[: len(table.colours)]]
            row[:] = [[colours[point] for point in move[: len(colours)]] == colours for move in moves]
        return keeps


@helper
def greatest_value(views: Pointer, count: int, state: Pointer, enough: int) -> int:
    """Or the first that is over `enough`. It passes over relative tables."""
    greatest = 0
    for number in range(count):
        view = struct_at(View, views[number])
        if not view.entries.is_relative:
            row, slot = locate(view.index, state, view.frames)
            greatest = max(greatest, value_at(view.entries, place_of(view.entries, row, slot)))
        if greatest > enough:
            break
    return greatest


@subroutine
def walked_distance(view: View, state: Pointer, moves: Pointer, move_count: int) -> int:
    """By a relative table: the steps to a goal. `moves` has each move and then its inverse."""
    here = pointer_at(address_of(on_stack(STATE_WORDS)), np.uint8)
    there = pointer_at(address_of(on_stack(STATE_WORDS)), np.uint8)
    for point in range(view.index.vectors * LANES):
        here[point] = state[point]
    residue, distance, move = _residue_of(view, here), 0, 0
    if residue == NO_RESIDUE:
        return NO_PATH
    while move < move_count:
        write_composed(there, here, shifted(moves, 2 * move * MAX_POINTS), view.index.vectors)
        move += 1
        if _residue_of(view, there) == (residue + 2) % 3:
            here, there, residue, distance, move = there, here, (residue + 2) % 3, distance + 1, 0
    return distance


@subroutine
def _residue_of(view: View, state: Pointer) -> int:
    row, slot = locate(view.index, state, view.frames)
    return residue_at(view.entries, row, slot)
