"""`pdbgen.build`: makes sure that a heuristic's tables are in a store."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pdbgen.capacity import Capacity
from pdbgen.events import Listener, Notice, ignore
from pdbgen.notation import Pattern
from pdbgen.puzzles import heuristics_of
from pdbgen.tables import Table
from pdbgen.tiles.puzzle import Goal
from storage.files import Location
from storage.tables import StoredTable, TableStore
from workers.pool import Pool
from workers.threads import given_or_threads


@dataclass(frozen=True)
class BuiltTable:
    name: str
    path: Path | str
    """Of its zarr array: a URL if the store is one."""
    entries: int
    """This and the histogram count reachable entries only."""
    histogram: tuple[int, ...]
    diameter: int | None
    """The greatest distance, if the histogram tells it."""
    stored_bytes: int
    seconds: float
    """Searching and storing; 0 if the table was in the store."""
    built: bool
    histogram_step: int = 1
    """How many distances each count covers: more than 1 only where costs make them very many."""


def build(
    puzzle: str,
    heuristic: str | None = None,
    *,
    patterns: Sequence[Pattern] | None = None,
    goal: Goal | None = None,
    blank: str = "region",
    metric: str | None = None,
    moves: str | None = None,
    compress: int | None = None,
    store: Location | None = None,
    pool: Pool | None = None,
    workers: int | None = None,
    memory: int | str | None = None,
    listener: Listener = ignore,
) -> list[BuiltTable]:
    """Builds the tables of a heuristic that the store lacks, and describes all of them.

    Args:
        puzzle: A name such as `15-puzzle`, `tiles:5x3`, `rubik` or `hanoi:4,12`, or the path of a definition file.
        heuristic: A preset such as `7-8`, or the path of a catalogue file. By default `best`, the fastest preset
            that fits in memory; `solve.select` searches for a catalogue instead.
        patterns: In place of a preset, disjoint sets of tiles: `["1-7", range(8, 16)]`.
        goal: `blank-first` (the default), `blank-last`, `snail` or a board.
        blank: `region` for zero-aware tables, or `ignore` for the least value over the blank's places.
        metric: For cubes and their like: `half-turn` (the default) or `quarter-turn`.
        moves: For a KPuzzle or ksolve file: those that solutions may use, such as `U,R,F`.
        compress: For all but tiles: keep only the least of so many neighbouring entries.
        store: A folder or URL. By default `PDBGEN_STORE`, or else one in the user's cache folder.
        pool: From `cluster.connect`. By default, `workers` threads: one for each usable core.
        memory: The most that a build may use, in bytes or as `8G`. By default, what is available.
        listener: Called with notices and progress.

    Raises:
        InputError: For a bad name or pattern, and as `CapacityError` for a table that does not fit.
    """
    catalogues = heuristics_of(puzzle, patterns, goal=goal, blank=blank, metric=metric, moves=moves, compress=compress)
    catalogue = catalogues.named(heuristic, patterns)
    with given_or_threads(pool, workers) as pool:
        capacity = Capacity.of(TableStore(store), pool, memory)
        if isinstance(catalogue, str):
            catalogue = catalogues.best(capacity)
            listener(Notice(f"chose {catalogue.name}, the fastest preset that fits"))
        return ensure_tables(catalogue.tables, capacity, pool, listener)


def ensure_tables(tables: Sequence[Table], capacity: Capacity, pool: Pool, listener: Listener) -> list[BuiltTable]:
    times = build_missing(tables, capacity, pool, listener)
    return [_described(capacity.store.open(table.name), seconds) for table, seconds in zip(tables, times, strict=True)]


def build_missing(tables: Sequence[Table], capacity: Capacity, pool: Pool, listener: Listener) -> list[float]:
    """The seconds that each took. It lists nothing, so a web server that has them all will do as the store."""
    capacity.require_to_build(tables)
    return [_ensure_table(table, capacity.store, pool, listener) for table in tables]


def _ensure_table(table: Table, store: TableStore, pool: Pool, listener: Listener) -> float:
    seconds = 0.0
    if table.name not in store:  # tested first without the lock, so that a read-only store serves
        from pdbgen.bfs.search import load_libraries, search_and_store

        load_libraries(pool)
        with store.writing(table.name):
            if table.name not in store:
                began = time.perf_counter()
                search_and_store(table, store, pool, listener)
                seconds = time.perf_counter() - began
    return seconds


def _described(stored: StoredTable, seconds: float) -> BuiltTable:
    path, size = stored.layout.path, stored.stored_bytes()
    location = path if isinstance(path, Path) else str(path)
    return BuiltTable(
        stored.name,
        location,
        stored.entries,
        stored.histogram,
        stored.diameter,
        size,
        seconds,
        seconds > 0,
        stored.histogram_step,
    )
