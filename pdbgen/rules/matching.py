"""Applies rules to one state in plain Python, for replaying."""

from collections import defaultdict
from collections.abc import Iterator

from pdbgen.rules.system import MAX_VALUES, RuleSystem

_VALUES = bytes(range(MAX_VALUES))
_Plan = tuple[list[tuple[int, int]], list[int]]
"""A rule's variables that must be equal; and where its outcome's values are among all values and the state."""


class Matcher:
    """A set of rules is the bits of an integer, so that a state's values rule out most of them at once."""

    def __init__(self, system: RuleSystem) -> None:
        """No rule has a free symbol."""
        self._rules = rules = system.rules
        self._all = (1 << len(rules)) - 1
        self._accepting = []
        for variable, size in enumerate(system.sizes):
            asking: defaultdict[int, bytearray] = defaultdict(lambda: bytearray(len(rules) // 8 + 1))
            for number, rule in enumerate(rules):
                asking[max(rule.before[variable], -1)][number // 8] |= 1 << number % 8
            sets = {value: int.from_bytes(bits, "little") for value, bits in asking.items()}
            self._accepting.append([sets.get(value, 0) | sets.get(-1, 0) for value in range(size)])
        self._plans: dict[int, _Plan] = {}

    def outcomes(self, state: bytes) -> Iterator[tuple[int, bytes]]:
        """In order, the number of each rule that applies and what it gives."""
        fitting, pool = self._all, _VALUES + state
        for sets, value in zip(self._accepting, state, strict=True):
            fitting &= sets[value]
        while fitting:
            number, fitting = (fitting & -fitting).bit_length() - 1, fitting & fitting - 1
            equal, places = self._plans.get(number) or self._plans.setdefault(number, self._plan(number))
            if not equal or all(state[first] == state[second] for first, second in equal):
                yield number, bytes([pool[place] for place in places])

    def _plan(self, number: int) -> _Plan:
        rule = self._rules[number]
        homes = {term: variable for variable, term in enumerate(rule.before) if term < 0}
        equal = [(each, homes[term]) for each, term in enumerate(rule.before) if homes.get(term, each) != each]
        return equal, [term if term >= 0 else MAX_VALUES + homes[term] for term in rule.after]
