"""A rule system with its names, and the abstractions that users name or that are chosen for them."""

import bisect
import functools
import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pdbgen.errors import InputError
from pdbgen.notation import classes_of, members_of
from pdbgen.puzzle import HUGE, Puzzle, Recipe, words_in
from pdbgen.rules.matching import Matcher
from pdbgen.rules.system import RuleSystem, bound_by
from pdbgen.rules.table import RuleTable, ValueMaps
from pdbgen.tables import EXACT
from storage.cache import NodeCache
from storage.tables import TableStore, digest_of

if TYPE_CHECKING:
    from pdbgen.estimating import Estimator
    from pdbgen.rules.walking import Walker

_SIZES = {"small": 1 << 19, "medium": 1 << 23, "large": 1 << 27, HUGE: 1 << 31}
_MOST_TABLES = 4


@dataclass(frozen=True)
class Domains:
    """The names of each variable's values. Letter case does not count."""

    names: tuple[tuple[str, ...], ...]

    @functools.cached_property
    def numbers(self) -> list[dict[str, int]]:
        return [{name.lower(): value for value, name in enumerate(names)} for names in self.names]

    @property
    def are_numbers(self) -> bool:
        """Whether each name that is a number is its value's own."""
        return all(
            name == str(value) or not name.isdecimal() for names in self.names for value, name in enumerate(names)
        )

    def values_in(self, state: Any) -> list[int]:
        words = state.replace(",", " ").split() if isinstance(state, str) else words_in(state)
        if isinstance(state, str) and not all(
            word.lower() in numbers for word, numbers in zip(words, self.numbers, strict=False)
        ):
            words = words_in(state)  # the marks that this drops may be part of a name
        if len(words) != len(self.names):
            raise InputError(f"it needs {len(self.names)} values, and has {len(words)}")
        values = [
            numbers.get(word.lower(), numbers.get(word.removesuffix(".0"), -1))
            for word, numbers in zip(words, self.numbers, strict=True)
        ]
        if -1 in values:
            place = values.index(-1)
            known = " ".join(self.names[place])
            raise InputError(f"{words[place]!r:.40} is not a value of variable {place + 1}, which has {known:.200}")
        return values

    def text_of(self, values: Sequence[int]) -> str:
        return " ".join(names[value] for names, value in zip(self.names, values, strict=True))


@functools.lru_cache(4)
def _walker_of(puzzle: RulePuzzle) -> Walker:
    """It holds addresses, so it stays out of the puzzle, which is pickled."""
    from pdbgen.rules.walking import Walker

    return Walker(puzzle.system)


class RulePuzzle(Puzzle):
    """No rule has a free symbol, and no two of one name apply to one state."""

    def __init__(self, name: str, system: RuleSystem, domains: Domains, rule_names: Sequence[str]) -> None:
        self.name, self.system, self._domains, self.rule_names = name, system, domains, rule_names
        self.identity = digest_of([system.sizes, system.rules, system.goals, rule_names, domains.names])
        self.goal, self.takes_arrays = bytes(max(term, 0) for term in system.goals[0]), domains.are_numbers

    def parse(self, value: Any) -> bytes:
        return bytes(self._domains.values_in(value))

    def format(self, state: bytes) -> str:
        return self._domains.text_of(state)

    def cells_of(self, state: bytes) -> Sequence[int]:
        return list(state)

    def why_unsolvable(self, state: bytes) -> str | None:
        if self.system.counts is not None and sorted(state) != sorted(self.goal):
            return "the rules only shuffle values, and it does not have the goal's"
        return None

    def is_goal(self, state: bytes) -> bool:
        return any(bound_by(goal, state) is not None for goal in self.system.goals)

    @functools.cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.system)

    def moves_from(self, state: bytes) -> Iterator[tuple[str, bytes, int]]:
        for number, after in self._matcher.outcomes(state):
            yield self.rule_names[number], after, self.system.rules[number].cost

    def walk(self, generator: random.Random, moves: int) -> bytes:
        goal = generator.choice(self.system.goals)
        values = {symbol: generator.randrange(size) for symbol, size in self.system.free_symbols(goal).items()}
        return _walker_of(self).walked(bytes(values.get(term, term) for term in goal), moves, generator.getrandbits(62))

    def _table(self, value_maps: ValueMaps) -> RuleTable:
        return RuleTable(self.name, self.system, value_maps)

    def _maps(
        self, variables: Sequence[int] | None = None, classes: Sequence[Sequence[str]] | None = None
    ) -> ValueMaps:
        """Keeps these variables. In a domain that has any of the named values, those that are not named are merged."""
        class_of = {name: number for number, names in enumerate(classes or []) for name in names}
        maps: list[tuple[int, ...] | None] = []
        for variable, numbers in enumerate(self._domains.numbers):
            labels = (
                [class_of.get(name) for name in numbers]
                if class_of.keys() & numbers.keys()
                else list(range(len(numbers)))
            )
            order = list(dict.fromkeys(labels))
            maps.append(tuple(map(order.index, labels)) if variables is None or variable in variables else None)
        return tuple(maps)

    def ladder(self) -> list[Recipe]:
        exact = self.exact()
        return self._ladder_of(
            exact if self.system.states <= entries and not exact.tables[0].excess else self._sized(name)
            for name, entries in _SIZES.items()
        )

    def other_presets(self) -> Mapping[str, Callable[[], Recipe]]:
        return {name: functools.partial(self._sized, name) for name in _SIZES}

    def _sized(self, name: str) -> Recipe:
        """Runs of values or of variables, each as long as fits. A value that most rules ask for, a blank, is in all."""
        system, names = self.system, list(self._domains.numbers[0])
        asked = Counter(value for rule in system.rules for value in set(rule.before) if value >= 0)
        blanks = [[names[value]] for value, count in asked.items() if system.counts and 2 * count > len(system.rules)][
            :1
        ]
        by_value = system.counts is not None and len(names) > 2 and len(set(self._domains.names)) == 1
        if by_value:
            left = [value for value in range(len(names)) if [names[value]] not in blanks]
        else:
            left = sorted(range(len(system.sizes)), key=lambda variable: system.goals[0][variable] < 0)

        def table_of(run: Sequence[int]) -> RuleTable:
            return self._table(
                self._maps(None, [*blanks, *([names[value]] for value in run)]) if by_value else self._maps(run)
            )

        def is_too_large(count: int) -> bool:
            return (table := table_of(left[:count])).searched_entries > _SIZES[name] or table.excess is not None

        tables: list[RuleTable] = []
        while left and len(tables) < _MOST_TABLES:
            count = bisect.bisect(range(1, len(left) + 1), False, key=is_too_large)
            tables += [table_of(left[:count])] if count else []
            left = left[max(count, 1) :]
        return Recipe(self, name, tuple(dict.fromkeys(tables)))

    def exact(self) -> Recipe:
        return Recipe(self, EXACT, (self._table(self._maps()),))

    def of_patterns(self, name: str, patterns: Sequence[str]) -> Recipe:
        return Recipe(self, name, tuple(dict.fromkeys(self._table(self._maps_named(pattern)) for pattern in patterns)))

    def _maps_named(self, pattern: str) -> ValueMaps:
        values = list(dict.fromkeys(name for numbers in self._domains.numbers for name in numbers))
        variables, classes = None, None
        for part in pattern.lower().split("+"):
            what, _, listed = part.strip().rpartition(":")
            if what in ("vars", "variables") or (not what and self.system.counts is None):
                variables = members_of(
                    listed, {str(each + 1): [each] for each in range(len(self.system.sizes))}, "variable"
                )
            elif what in ("values", ""):
                numbered = classes_of(listed, {name: [number] for number, name in enumerate(values)}, "value")
                classes = [[values[number] for number in numbers] for numbers in numbered]
            else:
                raise InputError(f"pattern {pattern!r:.80}: write vars:1-6, values:b,1-4, or the two joined by +")
        if variables == [] or classes == []:
            raise InputError(f"the pattern {pattern!r:.80} keeps nothing")
        return self._maps(variables, classes)

    def estimator(self, recipe: Recipe, store: TableStore, cache: NodeCache) -> Estimator:
        from pdbgen.rules.lookup import estimator_of

        return estimator_of(self.system, recipe, store, cache)
