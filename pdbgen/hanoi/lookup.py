"""Adds up disc tables in kernels. There a state is one word, with the smallest disc's peg in its lowest bits."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from pdbgen.entries import NOT_A_STATE, Entries, memo_words, open_entries, residue_at, value_beside
from pdbgen.estimating import ESTIMATE, Estimator
from pdbgen.hanoi.puzzle import MAX_PEGS, Hanoi
from pdbgen.hanoi.table import HanoiTable
from pdbgen.kernels.compiling import helper, kernel, routine
from pdbgen.kernels.intrinsics import Pointer, extract_bits, on_stack
from pdbgen.kernels.structs import Struct, struct, struct_at
from pdbgen.puzzle import Recipe
from storage.cache import NodeCache
from storage.forms import Form
from storage.tables import TableStore


@struct
class _Term(Struct):
    following: _Term
    ends_sum: int
    bits: int
    """A mask of its discs'."""
    small_discs: int
    large_discs: int
    entries: Entries
    memo: int


@struct
class Towers(Struct):
    pegs: int
    discs: int
    peg_bits: int
    terms: _Term
    memos: int
    """How many terms have relative tables."""
    memory: int


def open_towers(puzzle: Hanoi, recipe: Recipe, store: TableStore, cache: NodeCache, *, for_search: bool) -> Towers:
    tables = {table.discs: table for table in cast(Sequence[HanoiTable], recipe.tables)}
    entries = {
        discs: open_entries(table, recipe.form_of(table) if for_search else Form.BYTES, store, cache)
        for discs, table in tables.items()
    }
    terms: _Term | int = 0
    memos = 0
    for groups in recipe.sums[: None if recipe.mirror else 1]:
        for number, group in enumerate(groups):
            bits = sum((1 << puzzle.peg_bits) - 1 << disc * puzzle.peg_bits for disc in group)
            small = tables[len(group)].small_discs
            terms = _Term.of(
                following=terms,
                ends_sum=not number,
                bits=bits,
                small_discs=small,
                large_discs=len(group) - small,
                entries=entries[len(group)],
                memo=memos,
            )
            memos += entries[len(group)].is_relative
    memory = sum(each.size for each in entries.values())
    return Towers.of(
        pegs=puzzle.pegs, discs=puzzle.discs, peg_bits=puzzle.peg_bits, terms=terms, memos=memos, memory=memory
    )


@helper
def _number_of(towers: Towers, packed: int, discs: int) -> int:
    """Of the lowest discs."""
    if towers.pegs == 1 << towers.peg_bits:
        return packed & (1 << discs * towers.peg_bits) - 1
    number = 0
    for disc in range(discs - 1, -1, -1):
        number = number * towers.pegs + (packed >> disc * towers.peg_bits & (1 << towers.peg_bits) - 1)
    return number


@helper
def _entry_of(towers: Towers, term: _Term, packed: int) -> tuple[int, int]:
    row = _number_of(towers, packed >> term.small_discs * towers.peg_bits, term.large_discs)
    return row, _number_of(towers, packed, term.small_discs)


@helper
def find_tops(towers: Towers, state: int, discs: int, tops: Pointer) -> None:
    """Of the smallest so many discs. An empty peg gets that number."""
    for peg in range(towers.pegs):
        tops[peg] = discs
    for disc in range(discs - 1, -1, -1):
        tops[state >> disc * towers.peg_bits & (1 << towers.peg_bits) - 1] = disc


def memo_of(towers: Towers, state: int) -> list[int]:
    _walk_to_goals(towers.address, state, values := np.zeros(towers.memos, np.int64))
    return memo_words(values.tolist())


@kernel
def _walk_to_goals(address: int, state: int, values: NDArray[np.int64]) -> None:
    towers = struct_at(Towers, address)
    term = towers.terms
    while term:
        packed = extract_bits(state, term.bits) if term.entries.is_relative else -1
        while packed >= 0:
            packed = _step_nearer(towers, term, packed)
            values[term.memo] += packed >= 0
        term = term.following


@helper
def _step_nearer(towers: Towers, term: _Term, packed: int) -> int:
    """-1 at a goal."""
    tops, (row, slot) = on_stack(MAX_PEGS), _entry_of(towers, term, packed)
    wanted = (residue_at(term.entries, row, slot) + 2) % 3
    find_tops(towers, packed, term.small_discs + term.large_discs, tops)
    for source in range(towers.pegs):
        for target in range(towers.pegs):
            if tops[source] < tops[target]:
                moved: int = packed ^ (source ^ target) << tops[source] * towers.peg_bits
                row, slot = _entry_of(towers, term, moved)
                if residue_at(term.entries, row, slot) == wanted:
                    return moved
    return -1


@helper
def estimate_packed(towers: Towers, state: int, neighbours_memo: Pointer, memo: Pointer) -> int:
    greatest, total, term = 0, 0, towers.terms
    while term:
        row, slot = _entry_of(towers, term, extract_bits(state, term.bits))
        total += value_beside(term.entries, row, slot, term.memo, neighbours_memo, memo)
        if term.ends_sum:
            greatest, total = max(greatest, total), 0
        term = term.following
    return greatest


@routine(ESTIMATE)
def _estimate(address: int, cells: Pointer) -> int:
    towers, state = struct_at(Towers, address), 0
    for disc in range(towers.discs):
        if not 0 <= cells[disc] < towers.pegs:
            return NOT_A_STATE
        state |= cells[disc] << disc * towers.peg_bits
    return estimate_packed(towers, state, cells, cells)


def estimator_of(puzzle: Hanoi, recipe: Recipe, store: TableStore, cache: NodeCache) -> Estimator:
    towers = open_towers(puzzle, recipe, store, cache, for_search=False)
    return Estimator.of(_estimate, towers, puzzle.discs, towers.memory, not recipe.is_compressed)
