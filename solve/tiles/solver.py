"""Puts together the search kernel, a catalogue's tables and the move automaton, on a worker."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from pdbgen.tiles.catalogue import Catalogue
from pdbgen.tiles.grid import MOVES
from pdbgen.tiles.lookup import OpenCatalogue
from pdbgen.tiles.puzzle import TilePuzzle
from solve.ida.columns import ColumnSolver
from solve.ida.nodes import new_workspace
from solve.ida.records import Terms, in_nanoseconds
from solve.ida.shared_search import SharedSearch
from solve.kind import Instance, Unfinished
from solve.searches import Searches
from solve.tiles.automaton import cached_automaton, length_within
from solve.tiles.graph import TileGraph
from solve.tiles.steps import BOUND_STEP, new_tile_search
from solve.tiles.textbook import TextbookSolver, Walk
from storage.cache import NodeCache

RULE_PATHS = 500_000
"""On the 24-puzzle this gives rules of 14 moves. Those of 18 save 12% more nodes, and lose it in cache misses."""

_LETTERS = bytes.maketrans(bytes(range(len(MOVES))), MOVES.encode())


def _spell(moves: bytes) -> str:
    return moves.translate(_LETTERS).decode()


def _play(puzzle: TilePuzzle, board: bytes, moves: bytes) -> bytes:
    return puzzle.play(board, _spell(moves))


class TileSearches(Searches[Catalogue]):
    @property
    def goal_name(self) -> str:
        return str(self.puzzle.goal_name)

    @property
    def step(self) -> int:
        return BOUND_STEP

    @property
    def terms(self) -> Terms:
        return Terms(self.goal_name, _spell, BOUND_STEP, in_nanoseconds(self.timeout), self.wants_all)

    def graph(self, tables: Catalogue, is_plain: bool = False) -> TileGraph:
        return TileGraph(tables, self.capacity.store, self.cache)

    def _own_solver(self, tables: Catalogue) -> Any:
        opened = OpenCatalogue(tables, self.capacity.store, NodeCache(self.cache), for_search=True)
        space, grid = new_tile_search(opened), self.puzzle.grid
        automaton = cached_automaton(grid, length_within(grid, RULE_PATHS), self.wants_all, NodeCache(self.cache))
        work = new_workspace(space.column_count, automaton)
        costs = slice(space.first_cost_column, space.first_distance_column)
        return ColumnSolver(space, work, costs, self.terms, partial(_play, self.puzzle), opened)

    def _own_restored(self, instance: Instance, saved: Mapping[str, Any]) -> Unfinished:
        return SharedSearch.restored(instance.id, instance.problem, self.terms, saved)


class TextbookSearches(TileSearches):
    def trial_solver(self, tables: Catalogue) -> Any:
        return TileSearches(**vars(self)).trial_solver(tables)

    def _own_solver(self, tables: Catalogue) -> TextbookSolver:
        return TextbookSolver(tables, self.capacity.store, self.cache, self.terms)

    def _own_restored(self, instance: Instance, saved: Mapping[str, Any]) -> Unfinished:
        return Walk.restored(instance.id, instance.problem, self.terms, saved)
