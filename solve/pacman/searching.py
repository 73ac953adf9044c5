"""The graph search, as a method that takes turns."""

from solve.graphs.search import FOUND, PAUSED
from solve.graphs.share import Share
from solve.graphs.strategies import ASTAR, STRATEGIES, Strategy
from solve.pacman.graph import Game
from solve.pacman.turns import Best, Turns, walk_of

_HASTY = (Strategy(estimate_weight=1), *(Strategy(weight, weight + 1) for weight in (1, 2, 4, 8, 16)))
"""Greedy, and then A* with ever less weight on the estimate."""
_FIRST_TURNS, _TURNS_GROWTH = 8, 4


def searching(game: Game, best: Best, memory: int) -> Turns:
    """A*. It proves the best walk, or that there is none, unless its states outgrow the memory."""
    share, status = Share(game.query, STRATEGIES[ASTAR], memory), PAUSED
    best.raise_bound(share.bound)
    while status == PAUSED and not best.is_proved:
        report = share.work(0, best.cost)
        status, best.nodes = report.status, best.nodes + report.generated
        if report.found:
            _offer(share, report.found[1], best)
        best.raise_bound(best.cost if status == FOUND else report.least)
        yield


def hurrying(game: Game, best: Best, memory: int) -> Turns:
    """Searches that prove nothing but find walks early. Each is run again for longer until it finds one or fills up."""
    waiting, turns = list(_HASTY), _FIRST_TURNS
    while waiting:
        for strategy in list(waiting):
            share = Share(game.query, strategy, memory)
            for _ in range(turns):
                report = share.work(0)
                best.nodes += report.generated
                if report.found:
                    _offer(share, report.found[1], best)
                yield
                if report.status != PAUSED:
                    waiting.remove(strategy)
                    break
        turns *= _TURNS_GROWTH


def _offer(share: Share, node: int, best: Best) -> None:
    moves, _ = share.trace(node)
    best.offer(walk_of(best.maze, moves[::-1]))
