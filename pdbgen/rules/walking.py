"""Random walks back from a goal of a rule system."""

import itertools

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, lowest_bit, pointer, scrambled, shifted
from pdbgen.kernels.structs import struct_at
from pdbgen.rules.machine import Machine, apply, candidates, machine_of
from pdbgen.rules.system import RuleSystem

_MOST_WAYS_BACK = 256
"""Of one rule. The rest are never taken."""
_PREVIOUS, _HERE, _FIRST_OPTION = range(3)


class Walker:
    def __init__(self, system: RuleSystem) -> None:
        ways = (itertools.islice(system.outcomes(rule.undone), _MOST_WAYS_BACK) for rule in system.rules)
        undone = list(itertools.chain.from_iterable(ways))
        self._machine = machine_of(system.sizes, undone)
        self._options = len(undone)

    def walked(self, start: bytes, moves: int, seed: int) -> bytes:
        """As `Puzzle.walk`."""
        states = np.empty((_FIRST_OPTION + self._options, len(start)), np.uint8)
        states[:_FIRST_OPTION] = list(start)
        _walk(self._machine.address, states, moves, seed)
        return bytes(states[_HERE])


@kernel
def _walk(address: int, states: NDArray[np.uint8], moves: int, seed: int) -> None:
    machine, previous, here = struct_at(Machine, address), pointer(states[_PREVIOUS]), pointer(states[_HERE])
    options = shifted(here, machine.variables)
    for move in range(moves):
        onward, total = _list_options(machine, here, previous, options)
        if total:
            draw = scrambled(scrambled(seed + move)) % max(onward, 1)
            for variable in range(machine.variables):
                previous[variable], here[variable] = here[variable], options[draw * machine.variables + variable]


@helper
def _list_options(machine: Machine, here: Pointer, previous: Pointer, options: Pointer) -> tuple[int, int]:
    """How many are not `previous`, and how many there are. Those are overwritten, unless they are all that there is."""
    onward = total = 0
    for word in range(machine.words):
        rules = candidates(machine, here, word)
        while rules:
            option = shifted(options, onward * machine.variables)
            if apply(machine, 64 * word + lowest_bit(rules), here, option):
                differences = 0
                for variable in range(machine.variables):
                    differences |= option[variable] ^ previous[variable]
                onward, total = onward + (differences != 0), total + 1
            rules &= rules - 1
    return onward, total
