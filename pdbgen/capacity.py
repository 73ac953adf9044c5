"""Works out what tables need, without building anything, and refuses what does not fit."""

from collections.abc import Sequence
from dataclasses import dataclass

from pdbgen.errors import CapacityError
from pdbgen.packing import search_sizes
from pdbgen.sizes import format_size, parse_size
from pdbgen.tables import Table, TableSet
from storage.files import free_bytes
from storage.tables import TableStore
from workers.pool import Pool

_SEARCH_SHARE = 0.8
_STORED_BYTES_PER_ENTRY = 2.5 / 8


@dataclass(frozen=True)
class Capacity:
    store: TableStore
    memory: int
    workers: int

    @classmethod
    def of(cls, store: TableStore, pool: Pool, memory: int | str | None) -> Capacity:
        return cls(store, pool.memory() if memory is None else parse_size(memory), pool.size)

    def search_share(self, instances: int) -> int:
        """The memory for each worker's search, where an instance uses only one and so others may be idle."""
        return int(self.memory * _SEARCH_SHARE) // min(self.workers, max(instances, 1))

    def missing(self, tables: Sequence[Table]) -> list[Table]:
        return [table for table in tables if table.name not in self.store]

    def require_to_build(self, tables: Sequence[Table]) -> None:
        self.require_room_for(self.missing(tables))

    def require_room_for(self, missing: Sequence[Table]) -> None:
        """Tables are built one after another, so each must fit in memory and all must fit on disk."""
        disk = sum(table.stored_entries for table in missing) * _STORED_BYTES_PER_ENTRY
        for table in missing:
            needed = table.build_bytes(self.workers)
            need = f"{format_size(needed)} of memory and {format_size(disk)} of disk"
            what = f"{table.description} has about {table.searched_entries:.3g} entries"
            if needed > self.memory:
                raise CapacityError(
                    f"{what}; building needs {need}, but the memory limit is {format_size(self.memory)}"
                )
            if table.excess:
                raise CapacityError(f"{what}, and would need {need}; {table.excess}")
        if missing and disk > (free := free_bytes(self.store.root)):
            raise CapacityError(
                f"the tables need about {format_size(disk)} of disk, but {self.store.root} has {format_size(free)} free"
            )

    def search_bytes(self, heuristic: TableSet) -> int:
        return sum(search_sizes(heuristic, self.store).values())

    def require_to_search(self, heuristic: TableSet) -> None:
        self.require_to_build(heuristic.tables)
        needed = self.search_bytes(heuristic)
        if needed > self.memory:
            raise CapacityError(
                f"searching with these tables needs {format_size(needed)} of memory, "
                f"but the limit is {format_size(self.memory)}"
            )

    def fitting[Tables: TableSet](self, heuristics: Sequence[Tables]) -> list[Tables]:
        found = []
        for heuristic in heuristics:
            try:
                self.require_to_search(heuristic)
            except CapacityError:
                continue
            found.append(heuristic)
        return found
