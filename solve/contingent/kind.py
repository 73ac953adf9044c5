"""Contingent problems as a kind of instance."""

from solve.belief.kind import GUIDE, MAX_DEPTH_CHOICE, BeliefKind, Domain
from solve.contingent.problem import KEYS, generate, parse
from solve.kind import Choice, Guide, Kind, Options

CHOICES = (MAX_DEPTH_CHOICE, Choice("states", int, "N", "Default: 12.", least=2, commands=("generate",)))


def guide_for(name: str) -> Guide:
    return GUIDE


def open_kind(name: str, options: Options) -> Kind:
    example = {"initial": ["a"], "goal": ["a"], "actions": {}}
    return BeliefKind(Domain("contingent", KEYS, parse, generate, example), options)
