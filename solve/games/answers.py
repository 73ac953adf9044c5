"""Solves one game by any algorithm, and turns to fractions where floats prove too little."""

import math
import random
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from solve.games.algorithms import DEFAULT, EXACT_LIMITS, MAX_LP_NODES, GaveUpError
from solve.games.floats import pipeline
from solve.games.floats.proof import UNDECIDED
from solve.games.floats.workspace import OPEN, Workspace
from solve.games.game import MAX, MIN, NO_CHOICE, RANDOM, SINK, Game
from solve.resident import NO_DEADLINE

if TYPE_CHECKING:
    from solve.games.exact.graph import Graph


@dataclass(frozen=True)
class Answer:
    values: list[Any]
    """Floats, or exact rationals."""
    choices: NDArray[np.int32]
    error_bound: float
    """0 if the values are rationals."""
    above_half: bool | None
    """None if the start is too near 1/2 for floats, and rests on too many nodes for fractions."""
    steps: int


class Arbiter:
    """One worker's means of solving games."""

    def __init__(self) -> None:
        self._workspace, self.deadline, self._is_stopped = Workspace(0, 0), NO_DEADLINE, False

    def stop(self) -> None:
        self._is_stopped, self._workspace.work.deadline = True, 0

    def tick(self) -> None:
        if self._is_stopped or time.monotonic_ns() > self.deadline:
            raise TimeoutError

    def answer(self, game: Game, algorithm: str = DEFAULT, seed: int = 0, wants_exact: bool = False) -> Answer:
        if algorithm in EXACT_LIMITS:
            return self._by_classic(game, algorithm, seed)
        status, steps = self.prove(game, algorithm)
        work, arrays = self._workspace.work, self._workspace.arrays
        choices = arrays["choices"][: len(game)].copy()
        if status == pipeline.UNPROVED and algorithm == "value-iteration":
            raise GaveUpError(f"the bounds did not close in {steps:,} sweeps")
        if status != pipeline.PROVED or wants_exact:
            return self._by_fractions(game, choices, steps, algorithm == DEFAULT)
        above_half = self._start_exceeds_half(game, choices) if work.above_half == UNDECIDED else bool(work.above_half)
        return Answer(arrays["values"][: len(game)].tolist(), choices, work.error_bound, above_half, steps)

    def prove(self, game: Game, algorithm: str = DEFAULT, guess: Sequence[float] | None = None) -> tuple[int, int]:
        """The status from `pipeline`, and the steps."""
        if len(game) > self._workspace.nodes or len(game.targets) > self._workspace.arcs:
            self._workspace = Workspace(max(len(game), 256), max(len(game.targets), 1024))
        work, steps = self._workspace.load(game, self.deadline), None
        self.tick()
        if algorithm == "linear-program":
            guess, steps = self._by_linear_program(game)
        method = pipeline.BY_SWEEPS_ALONE if algorithm == "value-iteration" else pipeline.FROM_SWEEPS
        if guess is not None:
            self._workspace.arrays["values"][: len(game)], method = guess, pipeline.FROM_GUESS
        status = pipeline.prove_game(work.address, method)
        if status == pipeline.UNPROVED:
            self.tick()
            if algorithm == DEFAULT and len((quicker := game.without_idling()).targets) < len(game.targets):
                return self.prove(quicker)
        return status, work.steps if steps is None else steps

    def bounds(self, size: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Of the game last proved."""
        return self._workspace.arrays["lower"][:size], self._workspace.arrays["upper"][:size]

    def _by_linear_program(self, game: Game) -> tuple[Any, int]:
        from solve.games.linear_program import lp_values

        if all(np.any((game.kinds == kind) & (game.degrees > 1)) for kind in (MAX, MIN)):
            raise GaveUpError("linear-program is for MDPs, but in this game both players have choices")
        if len(game) > MAX_LP_NODES:
            raise GaveUpError(f"linear-program takes at most {MAX_LP_NODES:,} nodes, and this game has {len(game):,}")
        pipeline.settle_game(self._workspace.work.address)
        seconds = max(self.deadline - time.monotonic_ns(), 1) / 1e9
        return lp_values(game, self._workspace.arrays["ranks"][: len(game)], seconds)

    def _by_fractions(self, game: Game, choices: NDArray[np.int32], steps: int, counts_steps: bool) -> Answer:
        from solve.games.exact.graph import Graph
        from solve.games.exact.switching import improve

        graph = Graph.of(game)
        values, more = improve(graph, _as_strategy(choices), list, self.tick)
        return _certified(graph, values, game.start, steps + more * counts_steps)

    def _by_classic(self, game: Game, algorithm: str, seed: int) -> Answer:
        from solve.games.exact import orders, switching
        from solve.games.exact.graph import Graph

        most_nodes, most_items = EXACT_LIMITS[algorithm]
        advice = "the default algorithm has no such limit"
        if len(game) > most_nodes:
            raise GaveUpError(
                f"{algorithm} takes at most {most_nodes:,} nodes, and this game has {len(game):,}; {advice}"
            )
        graph = Graph.of(game)
        if (items := len(orders.items_of(graph))) > most_items:
            what = "random nodes and payoffs that a player can take"
            raise GaveUpError(f"{algorithm} takes at most {most_items:,} {what}, and this game has {items:,}; {advice}")
        solvers = {
            "hoffman-karp": switching.hoffman_karp,
            "random-subset": switching.random_subset,
            "bland": switching.bland,
            "gimbert-horn": orders.gimbert_horn,
            "order-improvement": orders.order_improvement,
            "order-pivot": orders.order_pivot,
        }
        values, steps = solvers[algorithm](graph, random.Random(seed), self.tick)
        return _certified(graph, values, game.start, steps)

    def _start_exceeds_half(self, game: Game, choices: NDArray[np.int32]) -> bool | None:
        """Solves exactly only the part that optimal play may reach."""
        arrays = self._workspace.arrays
        region = np.sort(arrays["queue"][: self._workspace.work.region_size])
        places, ranks = np.full(len(game) + 1, NO_CHOICE, np.int32), arrays["ranks"][: len(game)]
        places[region] = range(len(region))
        sources = game.sources
        kept = game.keeping((places[sources] >= 0) & (places[game.targets] >= 0) & (ranks[sources] == OPEN))
        kinds = np.where(ranks == OPEN, game.kinds, SINK).astype(np.uint8)[region]
        first_arcs = np.append(kept.first_arcs[region], len(kept.targets))
        part = Game(
            kinds, first_arcs, places[kept.targets], kept.weights, ranks[region], game.payoffs, places[game.start]
        )
        try:
            return self._by_fractions(
                part, np.where(kinds < RANDOM, places[choices[region]], NO_CHOICE), 0, False
            ).above_half
        except GaveUpError:
            return None


def _as_strategy(choices: NDArray[np.int32]) -> Mapping[int, int]:
    return {node: target for node, target in enumerate(choices.tolist()) if target != NO_CHOICE}


def _certified(graph: Graph, values: list[Any], start: int, steps: int) -> Answer:
    from solve.games.exact.graph import first_fault, optimal_choices

    strategy = optimal_choices(graph, values)
    if (fault := first_fault(graph, values, strategy)) is not None:
        raise AssertionError(f"the values fail their certificate: {fault}")
    choices = np.array([strategy.get(node, NO_CHOICE) for node in range(len(values))], np.int32)
    return Answer(values, choices, 0, 2 * values[start] > 1, steps)


def as_floats(values: Sequence[Any]) -> tuple[list[float], float]:
    """Rationals as the nearest floats, and a bound on that rounding."""
    floats = [int(value.p) / int(value.q) for value in values]
    return floats, 10.0 ** math.ceil(math.log10(max(*floats, 1.0)) - 15)
