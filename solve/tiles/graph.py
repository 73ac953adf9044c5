"""Sliding tiles as a graph. A state is the board, and its memo has a byte for each view's distance.

A move is the blank's cell times four, plus its direction. So the last move tells the shape of the tree below.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import helper, implements
from pdbgen.kernels.intrinsics import Pointer, pointer, shifted, widened
from pdbgen.tiles.catalogue import Catalogue
from pdbgen.tiles.grid import MOVES, OFF_BOARD
from pdbgen.tiles.lookup import OpenCatalogue, TileLookup, estimate_after, estimate_boards, estimate_scratch
from solve.graphs import steps
from solve.graphs.steps import COST, LINK, STATE, Query, bytes_at, words_of
from storage.cache import NodeCache
from storage.files import Location
from storage.tables import TableStore


class _Space(NamedTuple):
    lookup: TileLookup
    neighbours: NDArray[np.int64]
    goal: NDArray[np.int64]
    scratch: NDArray[np.int64]


class TileGraph:
    """See `solve.graphs.steps.Graph`."""

    def __init__(self, catalogue: Catalogue, store: TableStore, cache: Location | None) -> None:
        self._tables, puzzle = OpenCatalogue(catalogue, store, NodeCache(cache), for_search=True), catalogue.puzzle
        lookup, goal = self._tables.lookup, np.array(words_of(puzzle.goal))
        self._space = _Space(lookup, np.array(puzzle.grid.neighbours), goal, estimate_scratch(lookup))

    def query(self, board: bytes) -> Query:
        lookup, scratch = self._space.lookup, self._space.scratch
        estimate_boards(lookup, np.frombuffer(board, np.uint8), np.empty(1, np.int64), scratch)
        memo = words_of(bytes(scratch[lookup.sum_count :][: len(lookup.views)].tolist()))
        return Query(
            self._space, words_of(board), len(MOVES), _answer, memo, words_of(b"\xff\xff\xff".ljust(len(board), b"\0"))
        )


def _answer(moves: list[int]) -> tuple[str, int]:
    return "".join(MOVES[move & 3] for move in moves), len(moves)


@helper
def _blank_in(state: Pointer) -> int:
    cell = 0
    while bytes_at(state)[cell]:
        cell += 1
    return cell


@implements(steps.list_successors, _Space)
def _list_successors(space: _Space, state: Pointer, found: Pointer, node_words: int) -> int:
    blank, count = _blank_in(state), 0
    for direction in range(4):
        cell = pointer(space.neighbours)[4 * blank + direction]
        if cell != OFF_BOARD:
            node, count, tile = shifted(found, count * node_words), count + 1, widened(bytes_at(state)[cell])
            node[COST], node[LINK] = 1, 4 * blank + direction
            for word in range(len(space.goal)):
                # Whole words, as reading one back just after writing a byte of it would stall.
                change = (tile << 8 * (blank & 7)) * (blank >> 3 == word) ^ (tile << 8 * (cell & 7)) * (
                    cell >> 3 == word
                )
                node[STATE + word] = state[word] ^ change
    return count


@implements(steps.estimate, _Space)
def _estimate(space: _Space, state: Pointer, neighbour: Pointer, enough: int) -> int:
    lookup, words = space.lookup, len(space.goal)
    distances, moved = shifted(pointer(space.scratch), lookup.sum_count), widened(bytes_at(state)[_blank_in(neighbour)])
    for view in range(len(lookup.views)):
        distances[view] = bytes_at(shifted(neighbour, words))[view]
    value = estimate_after(lookup, bytes_at(state), pointer(space.scratch), enough, moved)
    for view in range(len(lookup.views) * (value <= enough)):
        bytes_at(shifted(state, words))[view] = distances[view]
    return value


@implements(steps.is_goal, _Space)
def _is_goal(space: _Space, state: Pointer) -> bool:
    differences = 0
    for word in range(len(space.goal)):
        differences |= state[word] ^ pointer(space.goal)[word]
    return differences == 0
