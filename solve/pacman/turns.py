"""Methods take short turns at one problem, and pool what they find.

A method is a generator that yields after a few milliseconds' worth of work. Work is counted and never timed, so a maze
always gets the same route.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from solve.graphs.search import NO_CEILING
from solve.pacman.maze import Maze, Rules, spelt

Turns = Iterator[None]
NO_ROUTE = NO_CEILING


@dataclass
class Best:
    """The cheapest walk so far, and what is proved of the cheapest of all."""

    maze: Maze
    rules: Rules
    stops: Sequence[int]
    walk: list[int] = field(default_factory=list)
    cost: int = NO_ROUTE
    bound: int = 0
    nodes: int = 0
    on_walk: Callable[[list[int]], None] = lambda walk: None

    @property
    def is_proved(self) -> bool:
        return self.bound >= self.cost

    @property
    def route(self) -> str:
        return spelt(moves_of(self.maze, self.walk))

    def offer(self, walk: list[int]) -> None:
        """The walk is legal as far as the cell where it has been to every stop. The rest is dropped."""
        firsts = {cell: number for number, cell in reversed(list(enumerate(walk)))}
        walk = walk[: max(map(firsts.__getitem__, self.stops)) + 1]
        if (cost := self.rules.cost_of(moves_of(self.maze, walk))) < self.cost:
            self.walk, self.cost = walk, cost
            self.on_walk(walk)

    def raise_bound(self, bound: int) -> None:
        """No walk that is cheaper than the best so far costs less than this."""
        self.bound = max(self.bound, min(bound, self.cost))


def moves_of(maze: Maze, walk: Sequence[int]) -> list[int]:
    return [maze.offsets.index(later - cell) for cell, later in pairwise(walk)]


def walk_of(maze: Maze, moves: Iterable[int]) -> list[int]:
    return list(accumulate(map(maze.offsets.__getitem__, moves), initial=maze.start))


def in_turns(*methods: Turns) -> Turns:
    waiting = deque(methods)
    while waiting:
        for _ in (method := waiting.popleft()):
            waiting.append(method)
            break
        yield


def until_proved(best: Best, turns: Turns) -> Turns:
    while not best.is_proved and next(turns, True) is None:
        yield
