"""A permutation puzzle as a graph. A state's words are its points' stickers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import helper, implements
from pdbgen.kernels.intrinsics import Pointer, pointer, shifted
from pdbgen.kernels.structs import struct_at
from pdbgen.permutations.groups import MAX_POINTS
from pdbgen.permutations.puzzle import PermutationPuzzle
from pdbgen.permutations.ranking import write_composed
from pdbgen.permutations.reader import estimate_permutation
from pdbgen.puzzle import Recipe
from solve.graphs import steps
from solve.graphs.steps import COST, LINK, STATE, Query, bytes_at, words_of
from solve.ida.rows import Moves, goal_of, moves_of
from solve.puzzles.automaton import learn_automaton
from storage.cache import NodeCache
from storage.tables import TableStore


class _Space(NamedTuple):
    moves: int
    estimator: int
    words: int
    scratch: NDArray[np.int64]
    """Two whole permutations: vectors read and write past a state's own words."""


class PermutationGraph:
    """See `solve.graphs.steps.Graph`."""

    def __init__(self, puzzle: PermutationPuzzle, recipe: Recipe, store: TableStore, cache: NodeCache) -> None:
        pairs = learn_automaton(puzzle.mechanism, False, 0)
        self._moves, self._estimator = moves_of(puzzle.mechanism, pairs), puzzle.estimator(recipe, store, cache)
        self._redundant, self._names = pairs[pairs[1]] == 0, puzzle.move_names
        words, scratch = -(-puzzle.mechanism.points // 8), np.zeros(2 * MAX_POINTS // 8, np.int64)
        self._space = _Space(self._moves.address, self._estimator.head.context, words, scratch)

    def query(self, state: bytes) -> Query:
        start = words_of(state[: 8 * self._space.words])
        return Query(self._space, start, len(self._names), self._answer, redundant=self._redundant)

    def _answer(self, moves: list[int]) -> tuple[str, int]:
        return " ".join(self._names[move] for move in moves), len(moves)


@helper
def _whole(space: _Space, state: Pointer) -> Pointer:
    for word in range(space.words):
        pointer(space.scratch)[word] = state[word]
    return bytes_at(pointer(space.scratch))


@implements(steps.list_successors, _Space)
def _list_successors(space: _Space, state: Pointer, found: Pointer, node_words: int) -> int:
    moves, before = struct_at(Moves, space.moves), _whole(space, state)
    after = shifted(pointer(space.scratch), MAX_POINTS // 8)
    for move in range(moves.count):
        node = shifted(found, move * node_words)
        node[COST], node[LINK] = 1, move
        write_composed(bytes_at(after), before, shifted(moves.elements, 2 * move * MAX_POINTS), moves.vectors)
        for word in range(space.words):
            node[STATE + word] = after[word]
    return moves.count


@implements(steps.estimate, _Space)
def _estimate(space: _Space, state: Pointer, neighbour: Pointer, enough: int) -> int:
    return estimate_permutation(space.estimator, _whole(space, state), enough)


@implements(steps.is_goal, _Space)
def _is_goal(space: _Space, state: Pointer) -> bool:
    return goal_of(struct_at(Moves, space.moves), bytes_at(state)) >= 0
