"""Puts together the search kernel, a catalogue's tables and the move automaton, on a worker."""

from pdbgen.tiles.catalogue import Catalogue
from pdbgen.tiles.grid import MOVES
from pdbgen.tiles.lookup import OpenCatalogue
from solve.ida.nodes import new_workspace
from solve.ida.solver import IdaSolver, Reporter, in_nanoseconds
from solve.tiles.automaton import move_automaton
from solve.tiles.steps import new_tile_search
from storage.cache import NodeCache
from storage.files import Location
from storage.tables import TableStore

_LETTERS = bytes.maketrans(bytes(range(len(MOVES))), MOVES.encode())


def _spell(moves: bytes) -> str:
    return moves.translate(_LETTERS).decode()


def tile_solver(catalogue: Catalogue, store: TableStore, cache: Location | None, timeout: float | None) -> IdaSolver:
    tables = OpenCatalogue(catalogue, store, NodeCache(cache), for_search=True)
    space = new_tile_search(tables)
    work = new_workspace(space.column_count, move_automaton(catalogue.puzzle.grid))
    return IdaSolver(space, work, Reporter(catalogue.puzzle.goal_name, _spell, in_nanoseconds(timeout)), tables)
