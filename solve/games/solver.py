"""Games on one worker. A problem is a `Game`, or the number of a random one."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solve.games.algorithms import DEFAULT, GaveUpError
from solve.games.answers import Arbiter, as_floats
from solve.games.game import NO_CHOICE, Game
from solve.games.generating import RandomGames
from solve.games.results import GameResult
from solve.games.shapes import Shape
from solve.resident import ResidentSolver, Standing, Task
from solve.results import Result

_MOST_NODES_IN_BULK, _NODES_PER_CALL = 2000, 50_000


@dataclass(frozen=True)
class Terms:
    algorithm: str
    algorithm_seed: int
    wants_exact: bool
    shape: Shape | None
    seed: int
    start: int
    """The last three are for random games."""


class _Engine:
    def __init__(self, terms: Terms) -> None:
        """Solving a game now loads what the algorithm needs, so that no instance is charged for that."""
        self._terms, self._arbiter = terms, Arbiter()
        self.random = terms.shape and RandomGames(terms.shape, terms.seed)
        self._arbiter.answer(Game.lone_sink(), terms.algorithm, 0, terms.wants_exact)
        if self.random:
            RandomGames(Shape.of(), 0).game(0)

    def stop(self) -> None:
        self._arbiter.stop()

    def solve(self, task: Task) -> Result:
        terms, self._arbiter.deadline = self._terms, task.deadline
        game = replace(self.random.game(task.problem), start=terms.start) if self.random else task.problem
        try:
            answer = self._arbiter.answer(game, terms.algorithm, terms.algorithm_seed, terms.wants_exact)
        except TimeoutError:
            return GameResult(task.name, "timeout", seconds=task.seconds, message=f"no answer within {task.timeout} s")
        except GaveUpError as error:
            return GameResult(task.name, "gave-up", seconds=task.seconds, message=str(error))
        values, bound = answer.values[: game.shown], answer.error_bound
        if terms.wants_exact:
            values = list(map(str, values))
        elif not bound:
            values, bound = as_floats(values)
        strategies = _strategies(answer.choices[: game.shown], game.choice_offsets())
        figures = values[game.start], values, bound, answer.above_half
        return GameResult(task.name, "solved", *figures, True, strategies, answer.steps, task.seconds)


def _strategies(choices: NDArray[np.int32], offsets: NDArray[np.int32] | int) -> list[Any]:
    named = (choices - offsets).astype(object)
    named[choices == NO_CHOICE] = None
    return list(named.tolist())


class GameSolver(ResidentSolver):
    """Small random games are made and solved many to a call. Any other goes to the engine alone."""

    def __init__(self, terms: Terms, timeout: float | None) -> None:
        super().__init__(engine := _Engine(terms), timeout)
        is_plain = terms.algorithm == DEFAULT and not terms.wants_exact
        self._terms, self._bulk = terms, None
        if terms.shape and engine.random and is_plain and terms.shape.nodes <= _MOST_NODES_IN_BULK:
            self._bulk, self._bulk_size = engine.random, _NODES_PER_CALL // terms.shape.nodes
            self._bulk.solved([], 0)

    def start(self, instances: Sequence[tuple[str, Any]], seconds: float) -> Sequence[Result | Standing]:
        if self._bulk is None or self.is_busy:
            return super().start(instances, seconds)
        outcomes: list[Result | Standing] = []
        deadline = time.monotonic() + seconds
        while len(outcomes) < len(instances) and not (outcomes and time.monotonic() > deadline):
            group = instances[len(outcomes) : len(outcomes) + self._bulk_size]
            for instance, result in zip(group, self._in_bulk(self._bulk, group), strict=True):
                outcomes += [result] if result else super().start([instance], seconds)
                if self.is_busy:
                    return outcomes
        return outcomes

    def _in_bulk(self, games: RandomGames, group: Sequence[tuple[str, int]]) -> list[GameResult | None]:
        """None for each that needs fractions."""
        began, start = time.perf_counter(), self._terms.start
        outcomes, values, choices = games.solved([number for _, number in group], start)
        each = round((time.perf_counter() - began) / len(group), 7)
        rows = zip(group, outcomes.tolist(), values.tolist(), _strategies(choices, 0), strict=True)
        return [
            GameResult(name, "solved", own[start], own, bound, half > 0, True, moves, steps, each)
            if half >= 0
            else None
            for (name, _), (half, steps, bound), own, moves in rows
        ]
