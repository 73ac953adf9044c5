"""Certifies a result. Neither way searches for both players' strategies."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from pdbgen.errors import InputError
from solve.games.algorithms import GaveUpError
from solve.games.answers import Arbiter
from solve.games.exact.graph import Graph, first_fault
from solve.games.files.numbers import rational
from solve.games.floats.pipeline import ERROR_LIMIT, UNPROVED
from solve.games.game import MAX, MIN, NO_CHOICE, RANDOM, Game
from solve.games.results import GameResult


def certify(game: Game, result: GameResult, arbiter: Arbiter) -> None:
    """Raises InputError, naming a node, unless the values, both strategies and `above_half` are right."""
    values, choices = _listed(result.values, "values", game), _choices(_listed(result.solution, "solution", game), game)
    if result.value is not None and rational(result.value, "its value") != rational(values[game.start], "a value"):
        raise InputError(f"its value is {result.value}, but the start node's is {values[game.start]}")
    if all(isinstance(value, str) for value in values):
        above_half = _certify_fractions(game, [rational(value, "a value") for value in values], choices)
    else:
        usual = ERROR_LIMIT * max(float(game.payoffs[-1]), 1)
        bound = (
            usual
            if result.error_bound is None
            else float(max(min(rational(result.error_bound, "its error_bound"), Fraction(10**300)), Fraction(-1)))
        )
        if not 0 <= bound <= usual:
            raise InputError(f"its error_bound is {result.error_bound!s:.40}, and must be from 0 to {usual:g}")
        if not all(type(value) in (int, float) for value in values):
            raise InputError("its values are neither all numbers nor all fractions as text")
        above_half = _certify_floats(game, np.array(values, float), bound, choices, arbiter)
    if result.above_half is not None and str(result.above_half).lower() != str(above_half).lower():
        raise InputError(f"the start node is {'' if above_half else 'not '}worth more than 1/2")


def _listed(items: Any, field: str, game: Game) -> list[Any]:
    if not isinstance(items, list) or len(items) != game.shown:
        raise InputError(f"its {field} is not a list with an entry for each of the {game.shown:,} nodes")
    return items


def _choices(named: Sequence[Any], game: Game) -> NDArray[np.int64]:
    choices, sources = np.full(len(game), NO_CHOICE), game.sources
    numbers = [each if type(each) is int and 0 <= each < 1 << 31 else -(1 << 40) for each in named]
    choices[: game.shown] = np.array(numbers) + game.choice_offsets()
    choices[game.kinds >= RANDOM] = NO_CHOICE
    is_wrong = game.kinds < RANDOM
    is_wrong[sources[game.targets == choices[sources]]] = False
    for node in np.flatnonzero(is_wrong)[:1]:
        raise InputError(f"node {node + game.first_name} has no move {named[node]!r:.40}")
    return choices


def _certify_fractions(game: Game, shown: Sequence[Fraction], choices: NDArray[np.int64]) -> bool:
    graph, values = Graph.of(game), [fmpq(value.numerator, value.denominator) for value in shown]
    values += [graph.local_value(node, values) for node in range(game.shown, len(game))]
    strategy = {node: target for node, target in enumerate(choices.tolist()) if target != NO_CHOICE}
    if (fault := first_fault(graph, values, strategy)) is not None:
        raise InputError(f"node {fault[0] + game.first_name} {fault[1]}")
    return shown[game.start] > Fraction(1, 2)


def _certify_floats(
    game: Game, values: NDArray[np.float64], bound: float, choices: NDArray[np.int64], arbiter: Arbiter
) -> bool:
    """Each strategy is held fixed, and must secure the values against the other player's best reply."""
    sources, sides = game.sources, []
    for player, sign in ((MAX, 1), (MIN, -1)):
        against = game.keeping((game.kinds[sources] != player) | (game.targets == choices[sources]))
        is_proved = arbiter.prove(against, guess=values.tolist() if game.states is None else None)[0] != UNPROVED
        sure, possible = (sign * (each[: game.shown] - values) for each in arbiter.bounds(len(game))[::sign])
        start = arbiter.bounds(len(game))[player][game.start]
        sides.append(is_proved and (start > 0.5 if player == MAX else start <= 0.5))
        if is_proved and (sure > -bound).all():
            continue
        if is_proved and (possible < -bound * 1.001).any():
            short = int(possible.argmin())
        else:
            short = _first_short(against, values, bound, sign, arbiter)
        if short >= 0:
            name = "MAX's strategy does not secure" if player == MAX else "MIN's strategy does not hold it to"
            raise InputError(f"at node {short + game.first_name}, {name} the value {values[short]}")
    above_half = bool(sides[MAX]) if any(sides) else _settled(game, arbiter, False).above_half
    if above_half is None:
        raise InputError("it cannot be certified: the start is too near 1/2 to decide at this size")
    return bool(above_half)


def _first_short(against: Game, values: NDArray[np.float64], bound: float, sign: int, arbiter: Arbiter) -> int:
    exact = (Fraction(int(each.p), int(each.q)) for each in _settled(against, arbiter, True).values)
    gaps = (sign * (own - Fraction(claimed)) for claimed, own in zip(values.tolist(), exact, strict=False))
    return next((node for node, gap in enumerate(gaps) if gap < -bound), -1)


def _settled(game: Game, arbiter: Arbiter, wants_exact: bool) -> Any:
    """For what the bounds leave open."""
    try:
        return arbiter.answer(game, wants_exact=wants_exact)
    except GaveUpError as error:
        raise InputError(f"it cannot be certified: {error}") from None
