"""Contingent problems as a kind of instance."""

from solve.belief.kind import MAX_DEPTH_CHOICE, BeliefKind, Domain
from solve.contingent.problem import KEYS, generate, parse
from solve.kind import Choice, Kind, Options

CHOICES = (MAX_DEPTH_CHOICE, Choice("states", int, "N", "Default: 12.", least=2, commands=("generate",)))


def open_kind(name: str, options: Options) -> Kind:
    example = {"initial": ["a"], "goal": ["a"], "actions": {}}
    return BeliefKind(Domain("contingent", KEYS, parse, generate, example), options)
