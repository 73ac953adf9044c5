"""Holte and Burch's PSVN. It is a stream of words, so a rule may run over several lines."""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pdbgen.errors import LineError
from pdbgen.permutations.picture import Picture, UnfitError, slots_implied_by
from pdbgen.permutations.puzzle import PermutationPuzzle
from pdbgen.puzzle import Puzzle
from pdbgen.rules.puzzle import Domains, RulePuzzle
from pdbgen.rules.system import MAX_VALUES, MAX_VARIABLES, Rule, RuleSystem, Terms
from storage.tables import digest_of

MAX_COST, MAX_RULES = 10**8, 1 << 16
_KEYWORDS = ("=>", "goal", "label", "cost", "domain")


class _Parser:
    def __init__(self, text: str) -> None:
        lines = (re.split("[#;]", line)[0].replace("=>", " => ").split() for line in text.split("\n"))
        self._words = [(word, number) for number, words in enumerate(lines, 1) for word in words]
        self._place, self._line = 0, 1
        self.domains = self._read_domains()
        self.rules: list[Rule] = []
        self.labels: list[str] = []
        self.goals: list[Terms] = []
        for number in itertools.count(1):
            while self._takes("goal"):
                self.goals.append(self._read_goal())
            if self._place == len(self._words):
                break
            self._read_rule(number)
        if not self.goals:
            raise LineError(self._line, "the file ends without a GOAL")

    def _peek(self) -> str:
        return self._words[self._place][0].lower() if self._place < len(self._words) else ""

    def _takes(self, keyword: str) -> bool:
        return self._peek() == keyword and bool(self._take(keyword))

    def _take(self, what: str) -> str:
        if self._place == len(self._words):
            raise LineError(self._line, f"the file ends where {what} should be")
        word, self._line = self._words[self._place]
        self._place += 1
        return word

    def _number(self, what: str, least: int, most: int) -> int:
        if not re.fullmatch("[0-9]{1,12}", word := self._take(what)) or not least <= int(word) <= most:
            raise LineError(self._line, f"{what} is a whole number from {least} to {most:,}, not {word!r:.40}")
        return int(word)

    def _read_domains(self) -> Domains:
        named: dict[str, tuple[str, ...]] = {}
        while self._takes("domain"):
            name = self._take("a domain's name").lower()
            values = tuple(self._take("a value") for _ in range(self._number("a domain's size", 1, MAX_VALUES)))
            if name in named or len({value.lower() for value in values} - {*_KEYWORDS, "-"}) < len(values):
                raise LineError(self._line, f"the domain {name} stands twice, repeats a value, or has too few")
            named[name] = values
        domains = []
        for _ in range(self._number("the number of variables", 1, MAX_VARIABLES)):
            word = self._take("a variable's domain").lower()
            if word not in named:
                if not (match := re.fullmatch("([0-9]{1,3})(n?)", word)) or not 0 < int(match[1]) <= MAX_VALUES:
                    raise LineError(
                        self._line, f"{word!r:.40} is no domain; give a DOMAIN's name, or k or kN up to {MAX_VALUES}"
                    )
                named[word] = tuple(str(value + len(match[2])) for value in range(int(match[1])))
            domains.append(named[word])
        return Domains(tuple(domains))

    def _read_terms(self, what: str, symbols: dict[str, int], before: Terms | None = None) -> Terms:
        """A symbol is the complement of the first variable that has it."""
        terms = list[int]()
        count = len(self.domains.names)
        began = self._words[min(self._place, len(self._words) - 1)][1]
        for variable, numbers in enumerate(self.domains.numbers):
            if self._peek() in (*_KEYWORDS, ""):
                raise LineError(
                    min(began, self._line) if terms else self._line,
                    f"{what} has {variable} entries, but there are {count} variables",
                )
            word = self._take(what).lower()
            word = word if word in numbers else word.removeprefix("*")  # it marks a test that is sure to hold
            if word in numbers:
                terms.append(numbers[word])
            elif word == "-":
                terms.append(~variable if before is None else before[variable])
            elif not re.match(r"[^\W\d]", word):
                known = " ".join(self.domains.names[variable])
                raise LineError(
                    self._line, f"{word!r:.40} is not a value of variable {variable + 1}, which has {known:.200}"
                )
            elif before is not None and word not in symbols:
                raise LineError(
                    self._line,
                    f"{word!r:.40} is neither a value of variable {variable + 1} nor a symbol from the left side",
                )
            else:
                terms.append(symbols.setdefault(word, ~variable))
                if self.domains.numbers[~terms[-1]] != numbers:
                    raise LineError(self._line, f"the symbol {word!r:.40} stands for variables of different domains")
        return tuple(terms)

    def _read_goal(self) -> Terms:
        """A symbol that stands once says no more than a dash, and is far likelier to be a misspelt value."""
        symbols: dict[str, int] = {}
        goal = self._read_terms("a goal", symbols)
        for word in (word for word, term in symbols.items() if goal.count(term) == 1 and len(word) > 2):
            raise LineError(
                self._line, f"{word!r:.40} is not a value of variable {~symbols[word] + 1}; write - for any value"
            )
        return goal

    def _read_rule(self, number: int) -> None:
        symbols: dict[str, int] = {}
        began = self._words[self._place][1]
        before = self._read_terms("a rule's left side", symbols)
        if not self._takes("=>"):
            raise LineError(began, f"after {len(before)} entries a rule needs =>, not {self._peek()!r:.40}")
        after, label, cost = self._read_terms("a rule's right side", symbols, before), f"rule_{number}", 1
        if "=>" in (word for word, line in self._words[self._place : self._place + len(before)] if line == self._line):
            raise LineError(began, f"a rule's right side has too few entries for the {len(before)} variables")
        for _ in range(2):
            label = self._take("a label") if self._takes("label") else label
            cost = self._number("a cost", 0, MAX_COST) if self._takes("cost") else cost
        if len(self.rules) == MAX_RULES:
            raise LineError(began, f"there are over {MAX_RULES:,} rules, the limit")
        self.rules.append(Rule(before, after, cost))
        self.labels.append(label)


def _distinct_names(rules: Sequence[Rule], labels: Sequence[str]) -> list[str]:
    """Rules keep a label that they share only if no state allows two of them."""
    sharing = defaultdict(list)
    for rule, label in zip(rules, labels, strict=True):
        sharing[label].append(rule.before)

    def may_both_apply(first: Terms, second: Terms) -> bool:
        return all(one == other or min(one, other) < 0 for one, other in zip(first, second, strict=True))

    unclear = {
        label
        for label, sides in sharing.items()
        if len(sides) > 500 or any(itertools.starmap(may_both_apply, itertools.combinations(sides, 2)))
    }
    return [f"{label}#{number}" if label in unclear else label for number, label in enumerate(labels, 1)]


class _Shuffles(PermutationPuzzle):
    def __init__(self, name: str, picture: Picture, domains: Domains) -> None:
        super().__init__(name, picture)
        self._domains, self.takes_arrays = domains, domains.are_numbers
        self.identity = digest_of([self.identity, domains.names])

    def colours_in(self, value: Any) -> Sequence[int]:
        return self._domains.values_in(value)

    def text_of(self, colours: Sequence[int]) -> str:
        return self._domains.text_of(colours)


def read_psvn(name: str, text: str, *, as_rules: bool) -> Puzzle:
    parsed = _Parser(text)
    rules = parsed.rules
    goals = parsed.goals
    domains = parsed.domains
    names = _distinct_names(parsed.rules, parsed.labels)
    anything = [~variable for variable in range(len(domains.names))]
    only_shuffles = all(
        list(rule.before) == anything == sorted(rule.after, reverse=True) and rule.cost == 1 for rule in rules
    )
    if rules and only_shuffles and min(map(min, goals)) >= 0 and not as_rules:
        moves = {label: tuple(~term for term in rule.after) for label, rule in zip(names, rules, strict=True)}
        slots, pieces = slots_implied_by(list(moves.values()), len(anything)), defaultdict(list)
        for number, slot in enumerate(slots):
            for value in {domains.names[cell][goals[0][cell]].lower() for cell in slot}:
                pieces[value].append(number)
        with suppress(UnfitError):
            return _Shuffles(name, Picture(slots, moves, goals, dict(pieces)), domains)
    return RulePuzzle(name, RuleSystem(tuple(map(len, domains.names)), tuple(rules), tuple(goals)), domains, names)
