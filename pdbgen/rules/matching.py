"""Applies rules to one state in plain Python, for generating and replaying."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pdbgen.rules.system import MAX_VALUES, Rule, RuleSystem

_VALUES = bytes(range(MAX_VALUES))
_MOST_CHOICES = 256
_Plan = tuple[list[tuple[int, int]], list[list[int]]]
"""A rule's variables that must be equal; and for each outcome, where its values are among all values and the state."""


class Matcher:
    """A set of rules is the bits of an integer, so that a state's values rule out most of them at once."""

    def __init__(self, system: RuleSystem, rules: Sequence[Rule]) -> None:
        self._system, self._rules, self._all = system, rules, (1 << len(rules)) - 1
        self._accepting = []
        for variable, size in enumerate(system.sizes):
            asking: defaultdict[int, bytearray] = defaultdict(lambda: bytearray(len(rules) // 8 + 1))
            for number, rule in enumerate(rules):
                asking[max(rule.before[variable], -1)][number // 8] |= 1 << number % 8
            sets = {value: int.from_bytes(bits, "little") for value, bits in asking.items()}
            self._accepting.append([sets.get(value, 0) | sets.get(-1, 0) for value in range(size)])
        self._plans: dict[int, _Plan] = {}

    def outcomes(self, state: bytes) -> Iterator[tuple[int, bytes]]:
        """In order, the number of each rule that applies and what it gives. Of very many outcomes, only the first."""
        fitting, pool = self._all, _VALUES + state
        for sets, value in zip(self._accepting, state, strict=True):
            fitting &= sets[value]
        while fitting:
            number, fitting = (fitting & -fitting).bit_length() - 1, fitting & fitting - 1
            equal, sources = self._plans.get(number) or self._plans.setdefault(number, self._plan(number))
            if not equal or all(state[first] == state[second] for first, second in equal):
                for places in sources:
                    yield number, bytes([pool[place] for place in places])

    def _plan(self, number: int) -> _Plan:
        rule = self._rules[number]
        homes = {term: variable for variable, term in enumerate(rule.before) if term < 0}
        equal = [(each, homes[term]) for each, term in enumerate(rule.before) if homes.get(term, each) != each]
        outcomes = itertools.islice(self._system.outcomes(rule), _MOST_CHOICES)
        return equal, [[term if term >= 0 else MAX_VALUES + homes[term] for term in each.after] for each in outcomes]
