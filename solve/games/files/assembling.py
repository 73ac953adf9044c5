"""Makes a `Game` of what any reader found, or says which node is wrong."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.errors import InputError
from solve.games.files.numbers import payoff_of, weights_of
from solve.games.game import MAX_ARCS, RANDOM, SINK, Game

_LARGEST_SMALL_WEIGHT = 1 << 32
"""With `MAX_ARCS`, it keeps a node's total within 63 bits."""


def assemble(
    kinds: NDArray[np.uint8],
    degrees: NDArray[np.int64],
    targets: NDArray[np.int64],
    probabilities: Sequence[tuple[str, ...]] | None,
    values: Mapping[int, Any],
    name_of: Callable[[int], str],
    **layout: Any,
) -> Game:
    """`probabilities` has an entry for each random node, or is None if all are fair. `values` has one for each sink."""
    if not 0 < len(kinds) <= MAX_ARCS or len(targets) > MAX_ARCS:
        raise InputError(f"a game has from 1 to {MAX_ARCS:,} nodes and at most as many arcs")
    first_arcs = np.zeros(len(kinds) + 1, np.int32)
    np.cumsum(degrees, out=first_arcs[1:])
    if (is_stuck := (degrees == 0) != (kinds == SINK)).any():
        node = int(is_stuck.argmax())
        raise InputError(
            f"{name_of(node)}: " + ("a sink has no arcs" if degrees[node] else "it has no arc, and is no sink")
        )
    if (is_astray := (targets < 0) | (targets >= len(kinds))).any():
        node = int(np.searchsorted(first_arcs, is_astray.argmax(), "right")) - 1
        target = targets[is_astray.argmax()] + layout.get("first_name", 0)
        raise InputError(f"{name_of(node)}: it has an arc to {target}, and there is no such node")
    weights = _weights(kinds, degrees, probabilities or [], name_of)
    game = Game(kinds, first_arcs, targets.astype(np.int32), weights, *_ranked(values, len(kinds), name_of), **layout)
    return game if weights.all() else game.keeping(weights != 0)


def _weights(
    kinds: NDArray[np.uint8],
    degrees: NDArray[np.int64],
    probabilities: Sequence[tuple[str, ...]],
    name_of: Callable[[int], str],
) -> NDArray[Any]:
    distinct: dict[tuple[str, ...], tuple[int, ...]] = dict.fromkeys(probabilities, ())
    for listed in distinct:
        try:
            distinct[listed] = weights_of(listed)
        except InputError as error:
            node = np.flatnonzero(kinds == RANDOM)[probabilities.index(listed)]
            raise InputError(f"{name_of(int(node))}: {error}") from None
    largest, least = max(map(max, distinct.values()), default=1), min(map(min, distinct.values()), default=1)
    weights = np.ones(degrees.sum(), np.int64 if largest <= _LARGEST_SMALL_WEIGHT else object)
    if (least, largest) != (1, 1):
        listed_weights = chain.from_iterable(map(distinct.__getitem__, probabilities))
        weights[np.repeat(kinds == RANDOM, degrees)] = np.fromiter(listed_weights, weights.dtype)
    return weights


def _ranked(
    values: Mapping[int, Any], size: int, name_of: Callable[[int], str]
) -> tuple[NDArray[np.int32], list[Fraction]]:
    texts, read = list(map(str, values.values())), {}
    for node, text in zip(values, texts, strict=True):
        if text not in read:
            try:
                read[text] = payoff_of(text)
            except InputError as error:
                raise InputError(f"{name_of(node)}: {error}") from None
    payoffs, ranks = sorted({Fraction(0), *read.values()}), np.zeros(size, np.int32)
    places = {payoff: place for place, payoff in enumerate(payoffs)}
    by_text = {text: places[payoff] for text, payoff in read.items()}
    ranks[list(values)] = [by_text[text] for text in texts]
    return ranks, payoffs
