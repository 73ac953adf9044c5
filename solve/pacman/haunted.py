"""The cheapest route among ghosts.

Planning as if they were not there gives a lower bound, and a walk that is often legal, or can be reordered to be.
Still ghosts split the problem further: a route either keeps off a ghost's cell, or eats a capsule near it. Beside all
that runs a search of the game itself, which alone can settle every case.
"""

import heapq
import random
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from solve.pacman.bounds import Legs
from solve.pacman.floor import Floor, Walk
from solve.pacman.ghostless import planning
from solve.pacman.graph import MAX_TREE_STOPS, Game
from solve.pacman.maze import SAFE_MOVES, STILL
from solve.pacman.reach import Reach, reach_of
from solve.pacman.searching import hurrying, searching
from solve.pacman.tours import depth_first_order
from solve.pacman.turns import NO_ROUTE, Best, Turns, in_turns, until_proved

_REORDERINGS = 3_000
_CELLS_PER_TURN = 50_000
_CHANCE_OF_WORSE = 0.05
_HEAD_START = 16
"""The relaxations' turns before the game is searched."""


@dataclass(frozen=True, order=True)
class _Case:
    """The routes that keep off some ghosts and eat some capsules."""

    bound: int
    walls: Sequence[int] = ()
    capsules: Sequence[int] = ()


@dataclass
class Haunting:
    floor: Floor
    reach: Reach
    best: Best
    memory: int
    _referee: Game = field(init=False)

    def __post_init__(self) -> None:
        self._referee = self._game(None, self.memory // 16)

    def planning(self) -> Turns:
        """It ends when the route, or that there is none, is proved, or when every method is spent."""
        return until_proved(self.best, self._methods())

    def offer(self, walk: Walk) -> None:
        """Any walk over the floor that reaches every dot."""
        if not self._referee.danger_of(walk):
            self.best.offer(walk)

    def _methods(self) -> Turns:
        cases = self.by_cases()
        yield from islice(cases, _HEAD_START)
        yield from in_turns(self._around_ghosts(), self.by_search(), cases, cases)

    def _game(self, legs: Legs | None, memory: int) -> Game:
        return Game(self.floor, self.best.stops, self.reach.ghosts, self.reach.capsules, legs, memory)

    def by_search(self) -> Turns:
        dots, legs = self.best.stops, None
        if len(dots) <= MAX_TREE_STOPS and Legs.bytes_for(len(dots)) <= self.memory // 16:
            yield from (legs := Legs(self.floor, dots)).measuring()
            if not legs.has_table_within(self.memory // 16):
                ghostless = Best(self.best.maze, self.best.rules, dots)
                ghostless.offer(self.floor.walk_through([dots[n] for n in depth_first_order(self.floor, dots)]))
                yield from legs.pricing(ghostless)
        game = self._game(legs, self.memory // 8)
        yield from in_turns(searching(game, self.best, self.memory // 4), hurrying(game, self.best, self.memory // 8))

    def _around_ghosts(self) -> Turns:
        if self.floor.rules.ghosts == STILL:
            yield from self._relaxing(_Case(0, self.reach.ghosts), self.memory // 8, is_least=False)

    def by_cases(self) -> Turns:
        """The case with the least bound comes first. One that cannot be settled or split caps what this proves."""
        best, cases, seen, cap = self.best, [_Case(0)], set(), NO_ROUTE
        while cases and cases[0].bound < best.cost:
            case = heapq.heappop(cases)
            best.raise_bound(min(case.bound, cap))
            relaxed = yield from self._relaxing(case, self.memory // 4, is_least=not cases and cap == NO_ROUTE)
            if relaxed is None:
                continue
            bound = max(relaxed.bound, case.bound)
            if not (parts := self._parts_of(case, relaxed.walk, bound)):
                cap = min(cap, bound)
                # These do not cover the case, but one of them may have a legal route.
                parts = [_Case(bound, (*case.walls, ghost), case.capsules) for ghost in self._ghosts_on(relaxed.walk)]
            for part in parts:
                if (key := (frozenset(part.walls), frozenset(part.capsules))) not in seen:
                    seen.add(key)
                    heapq.heappush(cases, part)
        best.raise_bound(cap)

    def _relaxing(self, case: _Case, memory: int, is_least: bool) -> Generator[None, None, Best | None]:
        """Plans a case without its other ghosts. Returns None if it has no route that could beat the best.

        If no other case is open, it `is_least`: its bounds hold for the whole maze.
        """
        maze, rules, best = self.floor.maze, self.floor.rules, self.best
        cells, stops = reach_of(maze, rules, case.walls).cells, [*best.stops, *case.capsules]
        if not all(stop in cells for stop in stops):
            return None
        relaxed = Best(maze, rules, stops, bound=case.bound, on_walk=self.offer)
        for _ in planning(Floor(maze, rules, cells), relaxed, memory):
            best.raise_bound(relaxed.bound if is_least else 0)
            best.nodes, relaxed.nodes = best.nodes + relaxed.nodes, 0
            yield
            if relaxed.bound >= best.cost:
                return None
        if relaxed.cost < best.cost and not self._parts_of(case, relaxed.walk, 0):
            yield from self._reordering(relaxed.walk)
        return relaxed

    def _ghosts_on(self, walk: Walk) -> list[int]:
        return sorted(set(walk).intersection(self.reach.ghosts)) if self.floor.rules.ghosts == STILL else []

    def _parts_of(self, case: _Case, walk: Walk, bound: int) -> list[_Case]:
        """Splits on a ghost that the walk passes without going to any capsule near it."""
        for ghost in self._ghosts_on(walk):
            steps = self.floor.maze.steps_from([ghost], case.walls, SAFE_MOVES)
            near = [capsule for capsule in self.reach.capsules if capsule in steps]
            if set(near).isdisjoint(walk):
                eating = (_Case(bound, case.walls, (*case.capsules, capsule)) for capsule in near)
                return [_Case(bound, (*case.walls, ghost), case.capsules), *eating]
        return []

    def _reordering(self, walk: Walk) -> Turns:
        """Reversing a loop keeps the cost, and such reversals lead to every other order of the same edges (Kotzig)."""
        generator, danger = random.Random(0), self._referee.danger_of(walk)
        loops = _loops_in(walk)
        for attempt in range(1, min(_REORDERINGS, 4 * len(loops) ** 2) + 1):
            first, last = sorted(generator.sample(generator.choice(loops), 2))
            other = walk[:first] + walk[first : last + 1][::-1] + walk[last + 1 :]
            other_danger = self._referee.danger_of(other)
            if not other_danger:
                self.best.offer(other)
                return
            if other_danger <= danger or generator.random() < _CHANCE_OF_WORSE:
                walk, danger, loops = other, other_danger, _loops_in(other)
            if attempt % (_CELLS_PER_TURN // len(walk) + 1) == 0:
                yield


def _loops_in(walk: Walk) -> list[list[int]]:
    """For each cell that the walk comes to more than once, the times."""
    times: dict[int, list[int]] = {}
    for time, cell in enumerate(walk):
        times.setdefault(cell, []).append(time)
    return [each for each in times.values() if len(each) > 1]
