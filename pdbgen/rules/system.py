"""Rules and goals over a vector of variables, and the coarser systems that abstraction makes of them."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

MAX_VARIABLES = MAX_VALUES = 256
"""Kernels size their buffers by these, so a reader must refuse more."""
Terms = tuple[int, ...]
"""One for each variable: a value from 0, or a symbol, which is negative and stands for the same value everywhere."""


class Rule(NamedTuple):
    before: Terms
    after: Terms
    """A symbol that is not in `before` may take any value."""
    cost: int

    @property
    def undone(self) -> Rule:
        return Rule(self.after, self.before, self.cost)


def bound_by(terms: Terms, state: Sequence[int]) -> dict[int, int] | None:
    """The symbols' values, if the state fits."""
    values: dict[int, int] = {}
    fits = all(
        value == (term if term >= 0 else values.setdefault(term, value))
        for term, value in zip(terms, state, strict=True)
    )
    return values if fits else None


@dataclass(frozen=True)
class RuleSystem:
    sizes: tuple[int, ...]
    """Of each variable's domain."""
    rules: tuple[Rule, ...]
    goals: tuple[Terms, ...]
    may_arrange: bool = True

    @classmethod
    def from_definition(cls, record: Mapping[str, Any]) -> RuleSystem:
        rules = tuple(Rule(tuple(before), tuple(after), cost) for before, after, cost in record["rules"])
        return cls(tuple(record["sizes"]), rules, tuple(map(tuple, record["goals"])))

    @functools.cached_property
    def counts(self) -> tuple[int, ...] | None:
        """How often each value stands, if the rules only shuffle values and all the goals have the same ones."""
        if (
            len(set(self.sizes)) > 1
            or min(map(min, self.goals)) < 0
            or len({tuple(sorted(goal)) for goal in self.goals}) > 1
        ):
            return None
        if not self.may_arrange or any(sorted(rule.before) != sorted(rule.after) for rule in self.rules):
            return None
        counts = Counter(self.goals[0])
        return tuple(counts[value] for value in range(self.sizes[0]))

    @property
    def states(self) -> int:
        if self.counts is None:
            return math.prod(self.sizes)
        return math.factorial(len(self.sizes)) // math.prod(map(math.factorial, self.counts))

    @property
    def is_undirected(self) -> bool:
        """Whether every rule costs 1 and another plainly undoes it. No move then changes a distance by more than 1."""
        unchanged = [range(size) for size in self.sizes]
        undone = replace(self, rules=tuple(rule.undone for rule in self.rules)).abstracted(unchanged).rules
        return all(rule.cost == 1 for rule in undone) and set(undone) == set(self.abstracted(unchanged).rules)

    def free_symbols(self, terms: Terms, bound: Terms = ()) -> dict[int, int]:
        """With the sizes of their domains."""
        return {term: size for term, size in zip(terms, self.sizes, strict=True) if term < 0 and term not in bound}

    def outcomes(self, rule: Rule) -> Iterator[Rule]:
        """One for each choice of values for its free symbols."""
        free = self.free_symbols(rule.after, rule.before)
        for values in itertools.product(*map(range, free.values())):
            chosen = dict(zip(free, values, strict=True))
            yield rule._replace(after=tuple(chosen.get(term, term) for term in rule.after))

    def abstracted(self, value_maps: Sequence[Sequence[int] | None]) -> RuleSystem:
        """For each variable, what each value becomes; or None to drop it. Rules that change nothing are left out."""

        def image(terms: Terms, symbols: dict[int, int]) -> Terms:
            kept = ((term, values) for term, values in zip(terms, value_maps, strict=True) if values is not None)
            return tuple(
                values[term] if term >= 0 else symbols.setdefault(term, -1 - len(symbols)) for term, values in kept
            )

        cheapest: dict[tuple[Terms, Terms], int] = {}
        for rule in self.rules:
            symbols: dict[int, int] = {}
            before, after = image(rule.before, symbols), image(rule.after, symbols)
            if before != after:
                cheapest[before, after] = min(rule.cost, cheapest.get((before, after), rule.cost))
        sizes = tuple(max(values) + 1 for values in value_maps if values is not None)
        goals = tuple(dict.fromkeys(image(goal, {}) for goal in self.goals))
        return RuleSystem(sizes, tuple(Rule(*sides, cost) for sides, cost in cheapest.items()), goals)
