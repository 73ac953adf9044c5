"""Puts together the search kernel, a catalogue's tables and the move automaton, on a worker."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from pdbgen.tiles.catalogue import Catalogue
from pdbgen.tiles.grid import MOVES
from pdbgen.tiles.lookup import OpenCatalogue
from pdbgen.tiles.puzzle import TilePuzzle
from solve.ida.nodes import new_workspace
from solve.ida.records import Terms, in_nanoseconds
from solve.ida.solver import IdaSolver
from solve.tiles.automaton import cached_automaton, length_within
from solve.tiles.steps import BOUND_STEP, new_tile_search
from storage.cache import NodeCache
from storage.files import Location
from storage.tables import TableStore

SHORT_RULE_PATHS = 100_000
LONG_RULE_PATHS = 5_000_000
LONG_RULES_FROM_CELLS, LONG_RULES_FROM_BYTES = 20, 100 << 20
"""Long rules take seconds to learn. They pay on large boards, where someone has already waited for large tables."""

_LETTERS = bytes.maketrans(bytes(range(len(MOVES))), MOVES.encode())


def _spell(moves: bytes) -> str:
    return moves.translate(_LETTERS).decode()


def _play(puzzle: TilePuzzle, board: bytes, moves: bytes) -> bytes:
    return puzzle.play(board, _spell(moves))


def tile_terms(puzzle: TilePuzzle, timeout: float | None = None, wants_all: bool = False) -> Terms:
    return Terms(puzzle.goal_name, _spell, partial(_play, puzzle), BOUND_STEP, in_nanoseconds(timeout), wants_all)


def automaton_for(catalogue: Catalogue, keeps_ties: bool, cache: NodeCache) -> NDArray[np.int32]:
    grid = catalogue.puzzle.grid
    is_large = grid.cells >= LONG_RULES_FROM_CELLS and catalogue.search_bytes >= LONG_RULES_FROM_BYTES
    return cached_automaton(
        grid, length_within(grid, LONG_RULE_PATHS if is_large else SHORT_RULE_PATHS), keeps_ties, cache
    )


def tile_solver(catalogue: Catalogue, store: TableStore, cache: Location | None, terms: Terms) -> IdaSolver:
    tables = OpenCatalogue(catalogue, store, NodeCache(cache), for_search=True)
    space = new_tile_search(tables)
    work = new_workspace(space.column_count, automaton_for(catalogue, terms.wants_all, NodeCache(cache)))
    return IdaSolver(space, work, slice(space.first_cost_column, space.first_distance_column), terms, tables)
