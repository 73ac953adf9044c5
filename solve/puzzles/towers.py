"""The towers of Hanoi for A*.

Between two whole towers, it is enough to clear the smaller discs onto the other pegs. Any solution does that before the
largest disc first moves, and undoes the like after its last move; and the first half, mirrored, gives the second.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from pdbgen.hanoi.lookup import Towers, estimate_packed, find_tops, memo_of, open_towers
from pdbgen.hanoi.puzzle import MAX_PEGS, Hanoi
from pdbgen.kernels.compiling import implements
from pdbgen.kernels.intrinsics import Pointer, on_stack, shifted
from pdbgen.kernels.structs import struct_at
from pdbgen.puzzle import ZERO, Recipe
from pdbgen.tables import EXACT
from solve.graphs import steps
from solve.graphs.steps import COST, LINK, STATE, Query
from storage.cache import NodeCache
from storage.tables import TableStore


class _Space(NamedTuple):
    towers: int
    discs: int
    """The smallest so many move."""
    goal: int
    stops_in_middle: bool


class TowerGraph:
    """See `solve.graphs.steps.Graph`."""

    def __init__(self, puzzle: Hanoi, recipe: Recipe, store: TableStore, cache: NodeCache, is_plain: bool) -> None:
        """A plain graph moves every disc, all the way to the goal."""
        has_middle = puzzle.discs > 1 and all(table.name in store for table in puzzle.to_middle.tables)
        self._puzzle, self._is_exact, self._is_plain = puzzle, recipe.name == EXACT, is_plain
        self._towers = open_towers(puzzle, recipe, store, cache, for_search=True)
        middle = puzzle.to_middle if has_middle else Recipe(puzzle, ZERO)
        self._middle = open_towers(puzzle, middle, store, cache, for_search=True)

    def query(self, state: bytes) -> Query:
        puzzle = self._puzzle
        if self._is_exact or self._is_plain or not (tower := puzzle.tower_in(state)):
            moving = puzzle.discs if self._is_plain else len(state.rstrip(puzzle.goal[:1]))
            space = _Space(self._towers.address, moving, self._packed(puzzle.goal), False)
            return self._query(space, self._towers, self._packed(state), self._answer)
        # The tower is put on the first peg, and the discs that stay still where the tables count them as home.
        start = bytes(tower - 1).ljust(puzzle.discs, b"\1")
        space = _Space(self._middle.address, tower - 1, 0, True)
        return self._query(space, self._middle, self._packed(start), partial(self._mirrored, state[0]))

    def _query(
        self, space: _Space, towers: Towers, start: int, answer: Callable[[list[int]], tuple[str, int]]
    ) -> Query:
        slow_bits = -1 << space.discs * 2 // 5 * towers.peg_bits  # on four pegs, one move in 50 is of a seventh disc
        return Query(
            space, [start], towers.pegs**2, answer, memo_of(towers, start), [slow_bits], is_half=space.stops_in_middle
        )

    def _packed(self, state: bytes) -> int:
        return sum(peg << disc * self._puzzle.peg_bits for disc, peg in enumerate(state))

    def _answer(self, moves: list[int]) -> tuple[str, int]:
        return " ".join("{}>{}".format(*divmod(move, MAX_PEGS)) for move in moves), len(moves)

    def _mirrored(self, own_peg: int, moves: list[int]) -> tuple[str, int]:
        last, pairs = self._puzzle.pegs - 1, [divmod(move, MAX_PEGS) for move in moves]
        mirror, real = {0: last, last: 0}, {0: own_peg, own_peg: 0}
        pairs += [(0, last), *((mirror.get(to, to), mirror.get(source, source)) for source, to in pairs[::-1])]
        return self._answer([real.get(source, source) * MAX_PEGS + real.get(to, to) for source, to in pairs])


@implements(steps.list_successors, _Space)
def _list_successors(space: _Space, state: Pointer, found: Pointer, node_words: int) -> int:
    towers, tops, count = struct_at(Towers, space.towers), on_stack(MAX_PEGS), 0
    find_tops(towers, state[0], space.discs, tops)
    for source in range(towers.pegs):
        for target in range(towers.pegs):
            node = shifted(found, count * node_words)
            node[COST], node[LINK] = 1, source * MAX_PEGS + target
            node[STATE] = state[0] ^ (source ^ target) << tops[source] * towers.peg_bits
            count += tops[source] < tops[target]
    return count


@implements(steps.estimate, _Space)
def _estimate(space: _Space, state: Pointer, neighbour: Pointer, enough: int) -> int:
    return estimate_packed(struct_at(Towers, space.towers), state[0], shifted(neighbour, 1), shifted(state, 1))


@implements(steps.is_goal, _Space)
def _is_goal(space: _Space, state: Pointer) -> bool:
    if not space.stops_in_middle:
        return bool(state[0] == space.goal)
    towers, tops = struct_at(Towers, space.towers), on_stack(MAX_PEGS)
    find_tops(towers, state[0], space.discs, tops)
    return bool(tops[0] == tops[towers.pegs - 1])
