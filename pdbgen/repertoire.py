"""The heuristics that there are for one puzzle, and how a name or patterns pick one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from pdbgen.capacity import Capacity
from pdbgen.errors import InputError
from pdbgen.tables import AUTO, BEST, TableSet
from storage.tables import TableStore


def spelling_of(heuristic: object) -> str:
    return AUTO if heuristic is None else str(heuristic).strip().lower()


class Repertoire[Tables: TableSet](ABC):
    def named(self, heuristic: str | None, patterns: Sequence[Any] | None) -> Tables | str:
        """Or AUTO or BEST, whose meaning depends on the store and the memory."""
        name = spelling_of(heuristic)
        if patterns is not None and len(patterns) > 0:
            if name != AUTO:
                raise InputError("give a heuristic's name or patterns, not both")
            return self._of_patterns(patterns)
        return name if name in (AUTO, BEST) else self._of_name(str(heuristic))

    @abstractmethod
    def _of_name(self, heuristic: str) -> Tables:
        """As the user spelt it, since it may name a file."""

    @abstractmethod
    def _of_patterns(self, patterns: Sequence[Any]) -> Tables: ...

    @abstractmethod
    def presets(self) -> list[Tables]:
        """Those that `best` chooses among, weakest first."""

    @abstractmethod
    def ladder(self, store: TableStore) -> list[Tables]:
        """Those that `auto` chooses among, weakest first. The first needs no table."""

    def strongest_stored(self, store: TableStore) -> Tables:
        return [each for each in self.ladder(store) if all(table.name in store for table in each.tables)][-1]

    def best(self, capacity: Capacity) -> Tables:
        return capacity.fitting(self.presets())[-1]
