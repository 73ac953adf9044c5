"""Vacuum worlds as a kind of instance."""

from solve.belief.kind import GUIDE, MAX_DEPTH_CHOICE, BeliefKind, Domain
from solve.kind import Choice, Guide, Kind, Options
from solve.vacuum.problem import KEYS, generate, parse

CHOICES = (
    MAX_DEPTH_CHOICE,
    Choice("rows", int, "N", "Default: 1 to 3.", least=1, commands=("generate",)),
    Choice("columns", int, "N", "Default: 2 to 4.", least=1, commands=("generate",)),
)


def guide_for(name: str) -> Guide:
    return GUIDE


def open_kind(name: str, options: Options) -> Kind:
    return BeliefKind(Domain("vacuum", KEYS, parse, generate, {"rows": 1, "columns": 1}), options)
