"""How a puzzle's batch is searched. It is sent to the workers, where it opens the tables."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pdbgen.capacity import Capacity
from pdbgen.tables import TableSet
from solve.graphs.solver import GraphSolver
from solve.graphs.steps import Graph
from solve.graphs.strategies import Strategy
from solve.graphs.team import Team
from solve.kind import Instance, Unfinished
from storage.files import Location
from workers.resources import usable_memory


@dataclass(frozen=True)
class Searches[Tables: TableSet](ABC):
    puzzle: Any
    capacity: Capacity
    cache: Location | None
    timeout: float | None = None
    wants_all: bool = False
    strategy: Strategy | None = None
    """None for the puzzle's own IDA*."""

    @property
    def goal_name(self) -> str | None:
        return None

    @property
    @abstractmethod
    def step(self) -> int:
        """This and the next are as in `solve.prediction.records.Subject`."""

    @property
    def states(self) -> float | None:
        return None

    @abstractmethod
    def graph(self, tables: Tables, is_plain: bool = False) -> Graph:
        """A plain one takes no short cuts that are peculiar to an instance."""

    @abstractmethod
    def _own_solver(self, tables: Tables) -> Any: ...

    @abstractmethod
    def _own_restored(self, instance: Instance, saved: Mapping[str, Any]) -> Unfinished: ...

    def solver(self, tables: Tables) -> Any:
        """A `solve.kind.Solver` and `solve.trials.Trying`."""
        if self.strategy is None:
            return self._own_solver(tables)
        spare = max(self.capacity.memory - self.capacity.search_bytes(tables), 0)
        memory = min(spare // self.capacity.workers, usable_memory())
        return GraphSolver(self.graph(tables), self.strategy, memory, self.timeout, self.puzzle.goal, self.goal_name)

    def trial_solver(self, tables: Tables) -> Any:
        """A `solve.choosing.Searcher`."""
        return replace(self, timeout=None, wants_all=False).solver(tables)

    def restored(self, instance: Instance, saved: Mapping[str, Any]) -> Unfinished:
        if self.strategy is None:
            return self._own_restored(instance, saved)
        return Team(instance.id, instance.problem, self.strategy, self.timeout, saved["seconds"], self.goal_name)
