"""`--heuristic auto` with several stored heuristics: each instance gets the one whose trial came furthest."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pdbgen.tables import TableSet
from solve.kind import Unfinished
from solve.results import Result
from solve.trials import Trial

LEAST_GAIN = 1.5
"""Trials are short and their times vary, so a rival must lead by this factor."""
_SECONDS_TO_OPEN, _SECONDS_PER_ENTRY = 0.01, 2e-9


class Chosen(NamedTuple):
    """A problem, or a piece of its search, for one of the rivals."""

    heuristic: str
    work: Any


class Portfolio:
    """See `solve.kind.Solver`. A plain problem gets the first heuristic."""

    def __init__(self, solver_of: Callable[[Any], Any], heuristics: Sequence[TableSet], count: int) -> None:
        """`count` is about how many instances there are."""
        self._solver_of, self._heuristics, self._count = solver_of, {each.name: each for each in heuristics}, count
        self._usual = heuristics[0]
        self._solvers = {self._usual.name: solver_of(self._usual)}

    def start(self, instances: Sequence[tuple[str, Any]], seconds: float) -> Sequence[Result | Unfinished]:
        if not isinstance(first := instances[0][1], Chosen):
            plain = list(itertools.takewhile(lambda instance: not isinstance(instance[1], Chosen), instances))
            return list(self._solver(self._usual.name).start(plain, seconds))
        (outcome,) = self._solver(first.heuristic).start([(instances[0][0], first.work)], seconds)
        return [outcome if isinstance(outcome, Result) else _ChosenSearch(first.heuristic, outcome)]

    def resume(self, piece: Any, seconds: float) -> Any:
        heuristic, work = piece if isinstance(piece, Chosen) else (self._usual.name, piece)
        return self._solver(heuristic).resume(work, seconds)

    def trials(self, states: Sequence[Any], seconds: float) -> list[Trial]:
        """The first heuristic's, with the best rival where one leads. Rivals that are slow to open are left out."""
        names = [name for name, each in self._heuristics.items() if self._opening(each) < seconds * self._count / 4]
        usual, *others = (self._solver(name).trials(states, seconds / len(names)) for name in names)
        for name, trials in zip(names[1:], others, strict=True):
            for number, (own, trial) in enumerate(zip(usual, trials, strict=True)):
                gain = 1.0 if own.cost is not None else trial.growth ** ((trial.reach - own.reach) / own.step)
                if gain > max(LEAST_GAIN, own.gain):
                    usual[number] = own._replace(rival=name, gain=gain)
        return list(usual)

    def _opening(self, heuristic: TableSet) -> float:
        entries = sum(table.stored_entries for table in heuristic.tables if table not in self._usual.tables)
        return 0 if heuristic is self._usual else _SECONDS_TO_OPEN + _SECONDS_PER_ENTRY * entries

    def _solver(self, name: str) -> Any:
        if name not in self._solvers:
            self._solvers[name] = self._solver_of(self._heuristics[name])
        return self._solvers[name]


@dataclass
class _ChosenSearch:
    """What it saves means the same to any heuristic, so it is restored with the first."""

    heuristic: str
    search: Unfinished
    is_resident = False

    def take(self, parts: int, seat: int = 0) -> Chosen | None:
        return None if (piece := self.search.take(parts, seat)) is None else Chosen(self.heuristic, piece)

    def give_back(self, outcome: Any) -> Result | None:
        return self.search.give_back(outcome)

    def saved(self) -> Mapping[str, Any]:
        return self.search.saved()
