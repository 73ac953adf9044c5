"""Applies rules and numbers states in kernels. A state is a byte for each variable."""

from collections.abc import Sequence

import numpy as np

from pdbgen.kernels.compiling import helper
from pdbgen.kernels.intrinsics import Pointer, on_stack
from pdbgen.kernels.structs import Int32s, Int64s, Struct, struct
from pdbgen.rules.system import MAX_VALUES, Rule, RuleSystem


@struct
class Machine(Struct):
    variables: int
    words: int
    """Of a set of rules, which is a bitmap."""
    allowed: Int64s
    """`[variable, value, word]`: the rules that do not ask for another value."""
    offsets: Int64s
    """By variable: where it starts in `allowed`."""
    starts: Int32s
    """`[rule]`: where its equalities start in `steps`, and then its changes."""
    steps: Int32s
    """Each is a variable, and a value or the complement of another variable."""
    costs: Int64s


def machine_of(sizes: Sequence[int], rules: Sequence[Rule]) -> Machine:
    """No rule has a free symbol."""
    words, befores = len(rules) // 64 + 1, np.array([rule.before for rule in rules], np.int64).reshape(-1, len(sizes))
    is_allowed = np.zeros((sum(sizes), 64 * words), np.bool_)
    is_allowed[:, : len(rules)] = [
        (terms < 0) | (terms == value) for terms, size in zip(befores.T, sizes, strict=True) for value in range(size)
    ]
    starts, steps = [0], list[tuple[int, int]]()
    for before, after, _ in rules:
        sources = {term: ~before.index(term) for term in before if term < 0}
        steps += [(place, sources[term]) for place, term in enumerate(before) if term < 0 and sources[term] != ~place]
        starts.append(len(steps))
        steps += [(place, sources.get(term, term)) for place, term in enumerate(after) if term != before[place]]
        starts.append(len(steps))
    return Machine.of(
        variables=len(sizes),
        words=words,
        allowed=np.packbits(is_allowed, axis=1, bitorder="little"),
        offsets=words * np.cumsum([0, *sizes]),
        starts=np.array(starts, np.int32),
        steps=np.array(steps, np.int32),
        costs=np.array([rule.cost for rule in rules], np.int64),
    )


@helper
def candidates(machine: Machine, state: Pointer, word: int) -> int:
    """Those of 64 rules whose values the state has."""
    rules = -1
    for variable in range(machine.variables):
        rules &= machine.allowed[machine.offsets[variable] + state[variable] * machine.words + word]
        if not rules:
            break
    return rules


@helper
def apply(machine: Machine, rule: int, state: Pointer, after: Pointer) -> bool:
    """For a candidate. False if variables that it needs equal are not."""
    for step in range(machine.starts[2 * rule], machine.starts[2 * rule + 1]):
        if state[machine.steps[2 * step]] != state[~machine.steps[2 * step + 1]]:
            return False
    for variable in range(machine.variables):
        after[variable] = state[variable]
    for step in range(machine.starts[2 * rule + 1], machine.starts[2 * rule + 2]):
        source = machine.steps[2 * step + 1]
        after[machine.steps[2 * step]] = source if source >= 0 else state[~source]
    return True


@struct
class Numbering(Struct):
    variables: int
    sizes: Int64s
    states: int
    is_arranged: int
    counts: Int64s


def numbering_of(system: RuleSystem) -> Numbering:
    sizes, counts = np.array(system.sizes, np.int64), np.array(system.counts or (), np.int64)
    return Numbering.of(
        variables=len(sizes),
        sizes=sizes,
        states=min(system.states, 1 << 62),
        is_arranged=len(counts) > 0,
        counts=counts,
    )


@helper
def number_of(numbering: Numbering, state: Pointer) -> int:
    number = 0
    if not numbering.is_arranged:
        for variable in range(numbering.variables):
            number = number * numbering.sizes[variable] + state[variable]
        return number
    left, ways = _all_counts(numbering, on_stack(MAX_VALUES)), numbering.states
    for variable in range(numbering.variables):
        lower = 0
        for value in range(state[variable]):
            lower += left[value]
        number += ways * lower // (numbering.variables - variable)
        ways = ways * left[state[variable]] // (numbering.variables - variable)
        left[state[variable]] -= 1
    return number


@helper
def write_state(numbering: Numbering, number: int, state: Pointer) -> None:
    if not numbering.is_arranged:
        for variable in range(numbering.variables - 1, -1, -1):
            number, state[variable] = divmod(number, numbering.sizes[variable])
        return
    left, ways = _all_counts(numbering, on_stack(MAX_VALUES)), numbering.states
    for variable in range(numbering.variables):
        places, value, lower = numbering.variables - variable, 0, 0
        while (lower + left[value]) * ways <= number * places:
            lower, value = lower + left[value], value + 1
        number, ways = number - ways * lower // places, ways * left[value] // places
        state[variable], left[value] = value, left[value] - 1


@helper
def _all_counts(numbering: Numbering, counts: Pointer) -> Pointer:
    for value in range(numbering.sizes[0]):
        counts[value] = numbering.counts[value]
    return counts
