"""Adds up disc tables in kernels. There a state is one word, with the smallest disc's peg in its lowest bits."""

from collections.abc import Sequence
from typing import cast

from pdbgen.entries import Entries, open_entries, place_of, value_at
from pdbgen.estimating import ESTIMATE, Estimator
from pdbgen.hanoi.puzzle import Hanoi
from pdbgen.hanoi.table import HanoiTable
from pdbgen.kernels.compiling import helper, routine
from pdbgen.kernels.intrinsics import Pointer, extract_bits
from pdbgen.kernels.structs import Struct, struct, struct_at
from pdbgen.puzzle import Recipe
from pdbgen.tiles.lookup import NOT_A_BOARD
from storage.cache import NodeCache
from storage.forms import Form
from storage.tables import TableStore


@struct
class _Term(Struct):
    following: "_Term"
    ends_sum: int
    bits: int
    """A mask of its discs'."""
    small_discs: int
    large_discs: int
    entries: Entries


@struct
class Towers(Struct):
    pegs: int
    discs: int
    peg_bits: int
    terms: _Term
    memory: int


def open_towers(puzzle: Hanoi, recipe: Recipe, store: TableStore, cache: NodeCache) -> Towers:
    tables = {table.discs: table for table in cast(Sequence[HanoiTable], recipe.tables)}
    entries = {discs: open_entries(table, Form.BYTES, store, cache) for discs, table in tables.items()}
    terms: _Term | int = 0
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
            )
    memory = sum(each.size for each in entries.values())
    return Towers.of(pegs=puzzle.pegs, discs=puzzle.discs, peg_bits=puzzle.peg_bits, terms=terms, memory=memory)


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
def estimate_packed(towers: Towers, state: int) -> int:
    greatest, total, term = 0, 0, towers.terms
    while term:
        packed = extract_bits(state, term.bits)
        row = _number_of(towers, packed >> term.small_discs * towers.peg_bits, term.large_discs)
        total += value_at(term.entries, place_of(term.entries, row, _number_of(towers, packed, term.small_discs)))
        if term.ends_sum:
            greatest, total = max(greatest, total), 0
        term = term.following
    return greatest


@routine(ESTIMATE)
def _estimate(address: int, cells: Pointer) -> int:
    towers, state = struct_at(Towers, address), 0
    for disc in range(towers.discs):
        if not 0 <= cells[disc] < towers.pegs:
            return NOT_A_BOARD
        state |= cells[disc] << disc * towers.peg_bits
    return estimate_packed(towers, state)


def estimator_of(puzzle: Hanoi, recipe: Recipe, store: TableStore, cache: NodeCache) -> Estimator:
    towers = open_towers(puzzle, recipe, store, cache)
    return Estimator.of(_estimate, towers, puzzle.discs, towers.memory, not recipe.is_compressed)
