"""The greatest of a rule system's tables, in kernels."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from pdbgen.bfs.space import ROW_STATES
from pdbgen.entries import NO_PATH, NO_RESIDUE, NOT_A_STATE, Entries, memo_words, open_entries, residue_at, value_beside
from pdbgen.estimating import ESTIMATE, Estimator
from pdbgen.kernels.compiling import helper, kernel, routine
from pdbgen.kernels.intrinsics import Pointer, on_stack, pointer
from pdbgen.kernels.structs import Int64s, Struct, UInt8s, struct, struct_at
from pdbgen.puzzle import Recipe
from pdbgen.rules.machine import Machine, Numbering, number_of, numbering_of
from pdbgen.rules.space import list_earlier
from pdbgen.rules.system import MAX_VALUES, MAX_VARIABLES, RuleSystem
from pdbgen.rules.table import RuleTable
from storage.cache import NodeCache
from storage.forms import Form
from storage.tables import TableStore


@struct
class _Lookup(Struct):
    following: _Lookup
    kept: Int64s
    value_maps: UInt8s
    """`[kept variable, value]`"""
    numbering: Numbering
    entries: Entries
    memo: int
    backwards: Machine
    """Of a relative table's own system."""


@struct
class Lookups(Struct):
    first: _Lookup
    whole: Numbering
    memos: int
    """How many tables are relative."""
    most_neighbours: int
    memory: int


def open_lookups(
    system: RuleSystem, recipe: Recipe, store: TableStore, cache: NodeCache, *, for_search: bool
) -> Lookups:
    first: _Lookup | int = 0
    memory = memos = most_neighbours = 0
    for table in cast(Sequence[RuleTable], recipe.tables):
        kept = {variable: values for variable, values in enumerate(table.value_maps) if values is not None}
        maps = np.array([np.resize(values, MAX_VALUES) for values in kept.values()], np.uint8)
        entries = open_entries(table, recipe.form_of(table) if for_search else Form.BYTES, store, cache)
        space = table.space() if entries.is_relative else None
        first = _Lookup.of(
            following=first,
            kept=np.array(list(kept)),
            value_maps=maps,
            numbering=numbering_of(table.system),
            entries=entries,
            memo=memos,
            backwards=space.machine if space else 0,
        )
        memory, memos = memory + entries.size, memos + entries.is_relative
        most_neighbours = max(most_neighbours, space.most_predecessors if space else 0)
    return Lookups.of(
        first=first, whole=numbering_of(system), memos=memos, most_neighbours=most_neighbours, memory=memory
    )


@helper
def _image_of(lookup: _Lookup, state: Pointer) -> int:
    image = on_stack(MAX_VARIABLES)
    for place in range(lookup.numbering.variables):
        image[place] = lookup.value_maps[place * MAX_VALUES + state[lookup.kept[place]]]
    return number_of(lookup.numbering, image)


@helper
def estimate_state(lookups: Lookups, state: Pointer, neighbours_memo: Pointer, memo: Pointer) -> int:
    """If the rules only shuffle values, the state has the goal's."""
    greatest, lookup = 0, lookups.first
    while lookup:
        row, slot = divmod(_image_of(lookup, state), ROW_STATES)
        greatest = max(greatest, value_beside(lookup.entries, row, slot, lookup.memo, neighbours_memo, memo))
        lookup = lookup.following
    return greatest


def memo_of(lookups: Lookups, state: bytes) -> list[int]:
    values, found = np.zeros(lookups.memos, np.int64), np.empty(2 * lookups.most_neighbours, np.int64)
    if lookups.memos:
        _walk_to_goals(lookups.address, np.array(list(state)), values, found)
    return memo_words(values.tolist())


@kernel
def _walk_to_goals(address: int, state: NDArray[np.int64], values: NDArray[np.int64], found: NDArray[np.int64]) -> None:
    lookup = struct_at(Lookups, address).first
    while lookup:
        image = _image_of(lookup, pointer(state)) if lookup.entries.is_relative else -1
        while image >= 0:
            image = _step_nearer(lookup, image, pointer(found))
            values[lookup.memo] += image >= 0
        lookup = lookup.following


@helper
def _step_nearer(lookup: _Lookup, image: int, found: Pointer) -> int:
    """-1 at a goal, or where there is no path."""
    own = residue_at(lookup.entries, image // ROW_STATES, image % ROW_STATES)
    for number in range(list_earlier(lookup.backwards, lookup.numbering, image, found) * (own != NO_RESIDUE)):
        near: int = found[2 * number]
        if residue_at(lookup.entries, near // ROW_STATES, near % ROW_STATES) == (own + 2) % 3:
            return near
    return -1


@routine(ESTIMATE)
def _estimate(address: int, cells: Pointer) -> int:
    lookups, counts = struct_at(Lookups, address), on_stack(MAX_VALUES)
    whole = lookups.whole
    for value in range(MAX_VALUES):
        counts[value] = 0
    for variable in range(whole.variables):
        if not 0 <= cells[variable] < whole.sizes[variable]:
            return NOT_A_STATE
        counts[cells[variable]] += 1
    for value in range(whole.sizes[0] * whole.is_arranged):
        if counts[value] != whole.counts[value]:
            return NO_PATH
    return estimate_state(lookups, cells, cells, cells)


def estimator_of(system: RuleSystem, recipe: Recipe, store: TableStore, cache: NodeCache) -> Estimator:
    lookups = open_lookups(system, recipe, store, cache, for_search=False)
    return Estimator.of(_estimate, lookups, len(system.sizes), lookups.memory, not recipe.is_compressed)
