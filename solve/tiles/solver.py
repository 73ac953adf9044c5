"""Puts together the search kernel, a catalogue's tables and the move automaton, on a worker."""

from functools import partial

from pdbgen.tiles.catalogue import Catalogue
from pdbgen.tiles.grid import MOVES
from pdbgen.tiles.lookup import OpenCatalogue
from pdbgen.tiles.puzzle import TilePuzzle
from solve.ida.columns import ColumnSolver
from solve.ida.nodes import new_workspace
from solve.ida.records import Terms, in_nanoseconds
from solve.tiles.automaton import cached_automaton, length_within
from solve.tiles.steps import BOUND_STEP, new_tile_search
from storage.cache import NodeCache
from storage.files import Location
from storage.tables import TableStore

RULE_PATHS = 500_000
"""On the 24-puzzle this gives rules of 14 moves. Those of 18 save 12% more nodes, and lose it in cache misses."""

_LETTERS = bytes.maketrans(bytes(range(len(MOVES))), MOVES.encode())


def _spell(moves: bytes) -> str:
    return moves.translate(_LETTERS).decode()


def _play(puzzle: TilePuzzle, board: bytes, moves: bytes) -> bytes:
    return puzzle.play(board, _spell(moves))


def tile_terms(puzzle: TilePuzzle, timeout: float | None = None, wants_all: bool = False) -> Terms:
    return Terms(puzzle.goal_name, _spell, BOUND_STEP, in_nanoseconds(timeout), wants_all)


def tile_solver(catalogue: Catalogue, store: TableStore, cache: Location | None, terms: Terms) -> ColumnSolver:
    tables = OpenCatalogue(catalogue, store, NodeCache(cache), for_search=True)
    space = new_tile_search(tables)
    grid = catalogue.puzzle.grid
    automaton = cached_automaton(grid, length_within(grid, RULE_PATHS), terms.wants_all, NodeCache(cache))
    work = new_workspace(space.column_count, automaton)
    return ColumnSolver(
        space,
        work,
        slice(space.first_cost_column, space.first_distance_column),
        terms,
        partial(_play, catalogue.puzzle),
        tables,
    )
