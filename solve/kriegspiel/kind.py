"""Kriegspiel problems as a kind of instance."""

from collections.abc import Iterator, Mapping
from typing import Any

from solve.belief.kind import GUIDE, BeliefKind, Domain
from solve.kind import Choice, Guide, Kind, Options
from solve.kriegspiel.problem import KEYS, parse

_GENERATE = ("generate",)
CHOICES = (
    Choice("max_moves", int, "N", "The most moves of White's to look for a mate in. It overrides the file.", least=0),
    Choice("moves", int, "N", "The length of the mates, in White's moves. Default: 2.", least=1, commands=_GENERATE),
    Choice("positions", str, "N-M", "How many a belief holds. Default: 1-100.", commands=_GENERATE),
    Choice("board", str, "WxH", "From 4x4 to 8x8, the default.", commands=_GENERATE),
    Choice("only", str, "WHICH", "mates or near-misses. Default: they take turns.", commands=_GENERATE),
)


def _generate(seed: int, **choices: Any) -> Iterator[Mapping[str, Any]]:
    from solve.kriegspiel.generating import generate

    return generate(seed, **choices)


def guide_for(name: str) -> Guide:
    return GUIDE


def open_kind(name: str, options: Options) -> Kind:
    example = {"record": [{"try": "e2e4"}, {"black": True}]}
    return BeliefKind(Domain("kriegspiel", KEYS, parse, _generate, example, "max_moves", has_tries=True), options)
