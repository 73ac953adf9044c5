"""The towers of Hanoi for A*.

Between two whole towers, it is enough to clear the smaller discs onto the other pegs. Any solution does that before the
largest disc first moves, and undoes the like after its last move; and the first half, mirrored, gives the second.
"""

from functools import partial
from typing import NamedTuple

from pdbgen.hanoi.lookup import Towers, estimate_packed, open_towers
from pdbgen.hanoi.puzzle import MAX_PEGS, Hanoi
from pdbgen.kernels.compiling import helper, implements
from pdbgen.kernels.intrinsics import Pointer, on_stack, shifted
from pdbgen.kernels.structs import struct_at
from pdbgen.puzzle import Recipe
from solve.astar import search
from solve.astar.search import COST, LINK, STATE
from solve.astar.solver import Query
from storage.cache import NodeCache
from storage.tables import TableStore

_NO_PEG = -1


class _Space(NamedTuple):
    towers: int
    discs: int
    """The smallest so many move."""
    goal: int
    cleared_peg: int
    """For half a solution: the peg that is to be cleared, as is the last."""


class TowerGraph:
    """See `solve.astar.solver.Graph`."""

    def __init__(self, puzzle: Hanoi, recipe: Recipe, store: TableStore, cache: NodeCache) -> None:
        self._puzzle = puzzle
        self._towers = open_towers(puzzle, recipe, store, cache)
        self._is_exact = recipe.name == "exact"

    def query(self, state: bytes) -> Query:
        puzzle, moving = self._puzzle, state.rstrip(self._puzzle.goal[:1])
        is_tower = not puzzle.needs_tables(state) and not self._is_exact
        space = _Space(
            self._towers.address, len(moving) - is_tower, self._packed(puzzle.goal), state[0] if is_tower else _NO_PEG
        )
        return Query(space, [self._packed(state)], puzzle.pegs**2, partial(self._answer, space.cleared_peg))

    def _packed(self, state: bytes) -> int:
        return sum(peg << disc * self._puzzle.peg_bits for disc, peg in enumerate(state))

    def _answer(self, cleared_peg: int, moves: list[int], cost: int) -> tuple[str, int]:
        pairs, last = [divmod(move, MAX_PEGS) for move in moves], self._puzzle.pegs - 1
        if cleared_peg != _NO_PEG:
            mirror = {cleared_peg: last, last: cleared_peg}
            pairs += [
                (cleared_peg, last),
                *((mirror.get(target, target), mirror.get(source, source)) for source, target in pairs[::-1]),
            ]
        return " ".join(f"{source}>{target}" for source, target in pairs), len(pairs)


@helper
def _find_tops(space: _Space, state: int, tops: Pointer) -> None:
    towers = struct_at(Towers, space.towers)
    for peg in range(towers.pegs):
        tops[peg] = space.discs
    for disc in range(space.discs - 1, -1, -1):
        tops[state >> disc * towers.peg_bits & (1 << towers.peg_bits) - 1] = disc


@implements(search.list_successors, _Space)
def _list_successors(space: _Space, state: Pointer, found: Pointer) -> int:
    towers, tops, count = struct_at(Towers, space.towers), on_stack(MAX_PEGS), 0
    _find_tops(space, state[0], tops)
    for source in range(towers.pegs):
        for target in range(towers.pegs):
            node = shifted(found, count * (STATE + 1))
            node[COST], node[LINK] = 1, source * MAX_PEGS + target
            node[STATE] = state[0] ^ (source ^ target) << tops[source] * towers.peg_bits
            count += tops[source] < tops[target]
    return count


@implements(search.estimate, _Space)
def _estimate(space: _Space, state: Pointer) -> int:
    return estimate_packed(struct_at(Towers, space.towers), state[0]) if space.cleared_peg == _NO_PEG else 0


@implements(search.is_goal, _Space)
def _is_goal(space: _Space, state: Pointer) -> bool:
    if space.cleared_peg == _NO_PEG:
        return bool(state[0] == space.goal)
    tops = on_stack(MAX_PEGS)
    _find_tops(space, state[0], tops)
    return bool(tops[space.cleared_peg] == tops[struct_at(Towers, space.towers).pegs - 1])
