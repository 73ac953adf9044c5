"""The greatest of a rule system's tables, in kernels."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from pdbgen.bfs.space import ROW_STATES
from pdbgen.entries import NO_PATH, Entries, open_entries, place_of, value_at
from pdbgen.estimating import ESTIMATE, Estimator
from pdbgen.kernels.compiling import helper, routine
from pdbgen.kernels.intrinsics import Pointer, on_stack
from pdbgen.kernels.structs import Int64s, Struct, UInt8s, struct, struct_at
from pdbgen.puzzle import Recipe
from pdbgen.rules.machine import Numbering, number_of, numbering_of
from pdbgen.rules.system import MAX_VALUES, MAX_VARIABLES, RuleSystem
from pdbgen.rules.table import RuleTable
from pdbgen.tiles.lookup import NOT_A_BOARD
from storage.cache import NodeCache
from storage.forms import Form
from storage.tables import TableStore


@struct
class _Lookup(Struct):
    following: "_Lookup"
    kept: Int64s
    value_maps: UInt8s
    """`[kept variable, value]`"""
    numbering: Numbering
    entries: Entries


@struct
class Lookups(Struct):
    first: _Lookup
    whole: Numbering
    memory: int


def open_lookups(system: RuleSystem, recipe: Recipe, store: TableStore, cache: NodeCache) -> Lookups:
    first: _Lookup | int = 0
    memory = 0
    for table in cast(Sequence[RuleTable], recipe.tables):
        kept = {variable: values for variable, values in enumerate(table.value_maps) if values is not None}
        maps = np.array([np.resize(values, MAX_VALUES) for values in kept.values()], np.uint8)
        entries = open_entries(table, Form.BYTES, store, cache)
        first = _Lookup.of(
            following=first,
            kept=np.array(list(kept)),
            value_maps=maps,
            numbering=numbering_of(table.system),
            entries=entries,
        )
        memory += entries.size
    return Lookups.of(first=first, whole=numbering_of(system), memory=memory)


@helper
def estimate_state(lookups: Lookups, state: Pointer) -> int:
    """If the rules only shuffle values, the state has the goal's."""
    greatest, lookup, image = 0, lookups.first, on_stack(MAX_VARIABLES)
    while lookup:
        for place in range(lookup.numbering.variables):
            image[place] = lookup.value_maps[place * MAX_VALUES + state[lookup.kept[place]]]
        row, slot = divmod(number_of(lookup.numbering, image), ROW_STATES)
        greatest = max(greatest, value_at(lookup.entries, place_of(lookup.entries, row, slot)))
        lookup = lookup.following
    return greatest


@routine(ESTIMATE)
def _estimate(address: int, cells: Pointer) -> int:
    lookups, counts = struct_at(Lookups, address), on_stack(MAX_VALUES)
    whole = lookups.whole
    for value in range(MAX_VALUES):
        counts[value] = 0
    for variable in range(whole.variables):
        if not 0 <= cells[variable] < whole.sizes[variable]:
            return NOT_A_BOARD
        counts[cells[variable]] += 1
    for value in range(whole.sizes[0] * whole.is_arranged):
        if counts[value] != whole.counts[value]:
            return NO_PATH
    return estimate_state(lookups, cells)


def estimator_of(system: RuleSystem, recipe: Recipe, store: TableStore, cache: NodeCache) -> Estimator:
    lookups = open_lookups(system, recipe, store, cache)
    return Estimator.of(_estimate, lookups, len(system.sizes), lookups.memory, not recipe.is_compressed)
