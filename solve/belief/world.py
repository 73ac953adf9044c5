"""What a domain supplies to the search: three routines over states that are rows of 64-bit words."""

from typing import Annotated, Any

from numba import types

from pdbgen.kernels.structs import Int64s, Struct, function_pointer, struct

NEVER = 1 << 24
"""The depth that a state or a belief needs if no plan exists."""
LOSES, REFUSED = -1, -2
"""In place of a number of outcomes: no plan can take this action here; or it is a try that is illegal here. A refused
try changes nothing and costs nothing, and the agent learns that it was refused."""
ILLEGAL, ANYTHING = -1, -2
"""Beside the domain's percepts, which are from 0: that of a refused try, and a plan's branch for every other."""

_WORDS = types.CPointer(types.int64)
BOUND = types.int64(types.int64, _WORDS)
ACTIONS = types.int64(types.int64, _WORDS, types.int64, _WORDS)
OUTCOMES = types.int64(types.int64, _WORDS, types.int64, types.int64, _WORDS)


@struct
class World(Struct):
    """A `depth` counts the action in question. A routine may use it to give up early, or may ignore it."""

    facts: int
    """The address of the domain's own struct."""
    bound: Annotated[Any, function_pointer(BOUND)]
    """`(facts, state)`: 0 for a goal; for any other state at least 1, and at most the depth that it needs alone."""
    actions: Annotated[Any, function_pointer(ACTIONS)]
    """`(facts, state, depth, out)`: lists the actions that are neither refused nor sure to lose, likeliest first."""
    outcomes: Annotated[Any, function_pointer(OUTCOMES)]
    """`(facts, state, action, depth, out)`: writes a row of percept and state for each, hardest first, and returns
    their number. No outcome at all means that the action wins and ends the game."""
    width: int
    """Words in a state."""
    most_rows: int
    """No state has more actions, and no action more outcomes."""
    has_tries: int
    has_burdens: int
    burdens: Int64s
    """A mask for each word. A state is likely no harder than one that differs only by more of these bits. This guides
    the search and need not be true."""
