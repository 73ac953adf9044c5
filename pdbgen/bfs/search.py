"""Runs the shards of one table through its layers, and has them store it."""

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from pdbgen.bfs.shard import Shard
from pdbgen.bfs.space import BlockSpace, Table
from pdbgen.errors import CapacityError
from pdbgen.events import Listener, Progress
from pdbgen.kernels.compiling import start_runtime
from storage.tables import UNREACHABLE, ArrayLayout, StoredTable, TableStore
from workers.pool import Host, Hosted, Pool, gather

MIN_CHUNK_ENTRIES = 1 << 16
MAX_CHUNK_ENTRIES = 1 << 22
USUAL_CHUNKS = 64
CHUNKS_PER_CALL = 32  # a fraction of a second, so that progress shows and an interrupted build stops writing


def load_libraries(pool: Pool) -> None:
    """Start-up, done on all workers at once and apart from the build, whose time it would otherwise blur."""
    loading = [pool.submit(worker, _load_kernels) for worker in range(pool.size)]
    _load_kernels(None)
    import_module("zarr")
    gather(loading)


def _load_kernels(host: Host | None) -> None:
    start_runtime()


def search_and_store(table: Table, store: TableStore, pool: Pool, listener: Listener) -> StoredTable:
    """The caller holds the store's right to write this table."""
    space = table.space()
    layout = _layout(space, store.path_of(table.name))
    owners = _chunk_owners(layout.chunks, pool.size)
    factories = [partial(Shard, table, layout, owners, number, pool.courier) for number in range(max(owners) + 1)]

    def report(searched: float, stored: float) -> None:
        listener(Progress(f"building {table.name}", round(500 * (min(searched, 1) + stored)), 1000))

    report(0, 0)
    with pool.hosting(factories) as shards:
        histogram: list[int] = []
        inboxes: list[list[Any]] = [[] for _ in shards]
        while found := _expand(shards, len(histogram), inboxes):
            if len(histogram) == UNREACHABLE:
                raise CapacityError(f"table {table.name} has distances over {UNREACHABLE - 1}, the limit")
            histogram.append(found)
            report(sum(histogram) / table.searched_entries, 0)

        calls = []
        for number, shard in enumerate(shards):
            own = [chunk for chunk, owner in enumerate(owners) if owner == number]
            for first in range(0, len(own), CHUNKS_PER_CALL):
                chunks = own[first : first + CHUNKS_PER_CALL]
                calls.append((first, chunks, shard.call(Shard.write, chunks, len(histogram) - 1)))
        digests: dict[int, str] = {}
        merged_counts = []
        for _, chunks, call in sorted(calls, key=lambda entry: entry[0]):
            written, counts = call.result()
            digests.update(zip(chunks, written, strict=True))
            merged_counts += [] if counts is None else [counts]
            report(1, len(digests) / layout.chunks)

    if merged_counts:
        histogram = [int(sum(counts[depth] for counts in merged_counts)) for depth in range(len(histogram))]
    if space.kept_parity is not None:
        histogram = [count * (depth % 2 == space.kept_parity) for depth, count in enumerate(histogram)]
    while not histogram[-1]:
        histogram.pop()
    return store.finish(layout, table.definition, histogram, [digests[chunk] for chunk in range(layout.chunks)])


def _expand(shards: list[Hosted[Shard]], depth: int, inboxes: list[list[Any]]) -> int:
    """Runs one layer, and replaces `inboxes` with the tickets for the next."""
    reports = gather([shard.call(Shard.expand, depth, inbox) for shard, inbox in zip(shards, inboxes, strict=True)])
    inboxes[:] = [[r.tickets[owner] for r in reports if owner in r.tickets] for owner in range(len(shards))]
    return sum(report.found for report in reports)


def _layout(space: BlockSpace, path: Path) -> ArrayLayout:
    """Depends on the table alone, so the stored bytes do not depend on the number of shards."""
    rows = len(space.row_starts) - 1
    entries = min(max(rows * space.slots // USUAL_CHUNKS, MIN_CHUNK_ENTRIES), MAX_CHUNK_ENTRIES)
    chunk_rows = max(entries // space.slots, 1)
    if space.slots % 8:
        chunk_rows -= chunk_rows % 8  # whole bytes in the one-bit form
    return ArrayLayout(path, rows, space.slots, min(chunk_rows, rows))


def _chunk_owners(chunks: int, workers: int) -> list[int]:
    """One range for each shard. Stripes balance the layers better, but lose as much to the extra exchange."""
    return [chunk * min(workers, chunks) // chunks for chunk in range(chunks)]
