"""An abstracted rule system, as the states that the builder searches backwards."""

import math
import statistics
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.bfs.by_cost import list_predecessors
from pdbgen.bfs.space import StateSpace
from pdbgen.kernels.compiling import helper, implements, kernel
from pdbgen.kernels.intrinsics import Pointer, lowest_bit, on_stack, pointer
from pdbgen.kernels.structs import struct_at
from pdbgen.rules.machine import (
    Machine,
    Numbering,
    apply,
    candidates,
    machine_of,
    number_of,
    numbering_of,
    write_state,
)
from pdbgen.rules.system import MAX_VARIABLES, RuleSystem, Terms


class _Backwards(NamedTuple):
    machine: int
    numbering: int


class RuleSpace(StateSpace):
    def __init__(self, system: RuleSystem) -> None:
        undone = [outcome for rule in system.rules for outcome in system.outcomes(rule.undone)]
        self._system, self.machine, self._numbering = system, machine_of(system.sizes, undone), numbering_of(system)
        self.size, self.most_predecessors = system.states, len(undone)
        self.steps = _Backwards(self.machine.address, self._numbering.address)
        self.usual_cost = max(statistics.median_low([rule.cost for rule in system.rules] or [1]) // 2, 1)

    def goals(self) -> NDArray[np.int64]:
        return np.concatenate([self._numbers_of(goal) for goal in self._system.goals])

    def _numbers_of(self, goal: Terms) -> NDArray[np.int64]:
        """A goal has symbols only where states are numbered as plain vectors."""
        sizes = self._system.sizes
        numbers = np.array([_number_of(self._numbering.address, np.maximum(goal, 0))])
        for symbol, size in self._system.free_symbols(goal).items():
            weight = sum(math.prod(sizes[place + 1 :]) for place, term in enumerate(goal) if term == symbol)
            numbers = np.add.outer(numbers, weight * np.arange(size)).reshape(-1)
        return numbers


@kernel
def _number_of(address: int, state: NDArray[np.int64]) -> int:
    return number_of(struct_at(Numbering, address), pointer(state))


@implements(list_predecessors, _Backwards)
def _list_predecessors(steps: _Backwards, state: int, found: Pointer) -> int:
    return list_earlier(struct_at(Machine, steps.machine), struct_at(Numbering, steps.numbering), state, found)


@helper
def list_earlier(machine: Machine, numbering: Numbering, state: int, found: Pointer) -> int:
    """Pairs of a state's number and a cost, from the machine of the undone rules."""
    values, earlier, count = on_stack(MAX_VARIABLES), on_stack(MAX_VARIABLES), 0
    write_state(numbering, state, values)
    for word in range(machine.words):
        rules = candidates(machine, values, word)
        while rules:
            rule, rules = 64 * word + lowest_bit(rules), rules & rules - 1
            if apply(machine, rule, values, earlier):
                found[2 * count], found[2 * count + 1] = number_of(numbering, earlier), machine.costs[rule]
                count += 1
    return count
