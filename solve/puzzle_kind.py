"""What sliding tiles and the other puzzles share as kinds: choosing a heuristic and a search."""

import itertools
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from pdbgen.building import build_missing
from pdbgen.errors import InputError, unknown_name
from pdbgen.events import Notice
from pdbgen.repertoire import Repertoire
from pdbgen.tables import AUTO, TableSet
from solve.choosing import Costs, climb, rivals_of
from solve.graphs.strategies import STRATEGIES
from solve.kind import Instance, Options, Setting, Solver, TableKind, Unfinished, walk_in
from solve.portfolio import Portfolio
from solve.prediction.records import Subject

if TYPE_CHECKING:
    from solve.searches import Searches

IDA = "ida"
_RANDOM_STATES = 64


class PuzzleKind[Tables: TableSet](TableKind):
    def __init__(self, name: str, heuristics: Repertoire[Tables], options: Options, own: Sequence[str]) -> None:
        """`own` are the algorithms that the puzzle has kernels of its own for. The first is the default."""
        self._heuristics: Repertoire[Tables] = heuristics
        self._wanted: Tables | str = heuristics.named(options.heuristic, options.patterns)
        self._wants_all, self._walk = options.all_solutions, walk_in(options)
        known = list(dict.fromkeys([*own, *STRATEGIES]))
        self._algorithm = (options.algorithm or known[0]).strip().lower()
        if self._algorithm not in known:
            raise unknown_name(f"algorithm for {name}", self._algorithm, known)
        self._strategy = None if self._algorithm in own else STRATEGIES[self._algorithm]
        if self._wants_all and (self._strategy or self._algorithm != IDA):
            raise InputError(f"on {name}, {self._algorithm} finds one solution, so it cannot list all")

    @abstractmethod
    def _searches(self, setting: Setting) -> Searches[Tables]: ...

    @abstractmethod
    def _costs(self) -> Costs: ...

    def _needing_heuristic(self, states: Sequence[bytes], setting: Setting) -> Sequence[bytes]:
        """It builds what any others need."""
        return states

    def prepare(self, sample: Sequence[Instance], count: int, setting: Setting) -> Callable[[], Solver]:
        tables, strategy = self._built(setting), self._strategy
        states = self._needing_heuristic([each.problem for each in sample if self.settle(each) is None], setting)
        searches = self._searches(setting)  # only now, so that what cannot fit is refused without waiting for Numba
        if tables is not None:
            return partial(searches.solver, tables)
        ladder = self._heuristics.ladder(setting.capacity.store)
        if strategy and not (strategy.is_exact and strategy.is_informed):  # no table would repay its building
            return partial(searches.solver, self._strongest(setting) if strategy.is_informed else ladder[0])
        tables = climb(
            ladder, searches.trial_solver, states, count * len(states) // len(sample), self._costs(), setting
        )
        rivals = [] if strategy or self._algorithm != IDA else rivals_of(tables, ladder, setting.capacity)
        if not rivals:
            return partial(searches.solver, tables)
        return partial(Portfolio, searches.solver, [tables, *rivals], count)

    def restore(self, instance: Instance, saved: Mapping[str, Any], setting: Setting) -> Unfinished:
        return self._searches(setting).restored(instance, saved)

    def subject(self, setting: Setting, wants_states: bool) -> Subject:
        tables, searches = self._stored(setting), self._searches(setting)
        states = list(itertools.islice(self.generate(0), _RANDOM_STATES * wants_states))
        return Subject(
            partial(searches.graph, tables, True),
            partial(searches.solver, tables),
            searches.step,
            searches.puzzle.goal,
            states,
            searches.states,
        )

    def _built(self, setting: Setting) -> Tables | None:
        """The heuristic that was asked for, with its tables in the store; None for `auto`."""
        if isinstance(tables := self._wanted, str):
            if tables == AUTO:
                return None
            tables = self._heuristics.best(setting.capacity)
            setting.listener(Notice(f"heuristic best is {tables.name}"))
        setting.capacity.require_to_search(tables)
        build_missing(tables.tables, setting.capacity, setting.pool, setting.listener)
        return tables

    def _stored(self, setting: Setting) -> Tables:
        """The same, but `auto` builds nothing."""
        return self._built(setting) or self._strongest(setting)

    def _strongest(self, setting: Setting) -> Tables:
        tables = self._heuristics.strongest_stored(setting.capacity.store)
        setting.listener(Notice(f"heuristic auto chose {tables.name}: the strongest that is stored"))
        return tables
