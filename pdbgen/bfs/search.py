"""Runs the shards of one table through its layers, and has them store it."""

import uuid
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import accumulate
from typing import Any

import pdbgen
from pdbgen.bfs.by_cost import CostShard
from pdbgen.bfs.by_layer import LayerShard
from pdbgen.bfs.pacing import CheckpointPace
from pdbgen.bfs.shard import LayerReport, Shard
from pdbgen.bfs.space import BlockSpace, Space
from pdbgen.errors import CapacityError
from pdbgen.events import Listener, Notice, Progress
from pdbgen.kernels.compiling import start_runtime
from pdbgen.tables import Table, compression_in
from storage.checkpoints import Checkpoints
from storage.errors import DamagedError, StorageError
from storage.files import StorePath, make_folder, remove_all, write_whole
from storage.tables import ArrayLayout, StoredTable, TableStore, unreachable_in
from workers.pool import MOST_LOSSES, Courier, Host, Hosted, Pool, WorkerLostError, gather

MIN_CHUNK_ENTRIES = 1 << 16
MAX_CHUNK_ENTRIES = 1 << 22
USUAL_CHUNKS = 64
CHUNKS_PER_CALL = 32  # a fraction of a second, so that progress shows and an interrupted build stops writing


def load_libraries(pool: Pool) -> None:
    """Start-up, done on all workers at once and apart from the build, whose time it would otherwise blur."""
    loading = [pool.submit(worker, _load_kernels) for worker in pool.workers()]
    _load_kernels(None)
    import_module("zarr")
    with suppress(WorkerLostError):
        gather(loading)


def _load_kernels(host: Host | None) -> None:
    start_runtime()


def search_and_store(table: Table, store: TableStore, pool: Pool, listener: Listener) -> StoredTable:
    """The caller holds the store's right to write this table. After a loss, all shards go back to the checkpoint."""
    _require_shared(store, pool)
    checkpoints, losses, depth = Checkpoints(store.checkpoints_of(table.name), pdbgen.__version__), 0, 0
    while True:
        try:
            stored = _Build(table, store, checkpoints, listener).run(pool)
        except DamagedError:
            if not checkpoints.histogram():
                raise
            checkpoints.clear()
        except WorkerLostError:
            earlier, depth = depth, len(checkpoints.histogram())
            if (losses := 1 if depth > earlier else losses + 1) == MOST_LOSSES:
                raise
            listener(Notice(f"a worker was lost; {table.name} goes on from depth {depth}"))
        else:
            checkpoints.clear()
            return stored


def _require_shared(store: TableStore, pool: Pool) -> None:
    make_folder(store.root)
    write_whole(probe := store.root / f".probe-{uuid.uuid4().hex}", b"probe")
    try:
        if not all(pool.on_each(_sees, probe).values()):
            raise StorageError(
                f"not every worker can see the store {store.root}; use a shared folder, or a URL such as s3://"
            )
    finally:
        remove_all(probe)


def _sees(host: Host, file: StorePath) -> bool:
    return file.is_file()


class _Build:
    """One attempt, on the workers that there are now."""

    def __init__(self, table: Table, store: TableStore, checkpoints: Checkpoints, listener: Listener) -> None:
        self._table, self._store, self._checkpoints, self._listener = table, store, checkpoints, listener
        self._space = table.space()
        self._layout = _layout(self._space, store.path_of(table.name))
        self._shards: list[Hosted[Shard]] = []
        self._owners: list[int] = []
        weights = self._space.weights
        self._states_per_entry = 1.0 if weights is None else float(weights.mean())

    def run(self, pool: Pool) -> StoredTable:
        table, layout, shares = self._table, self._layout, pool.memory_shares()
        workers = _chunk_workers(layout.chunks, shares, table.build_bytes(len(shares)))
        numbers = {worker: number for number, worker in enumerate(dict.fromkeys(workers))}
        self._owners = [numbers[worker] for worker in workers]
        factories = {
            worker: partial(_new_shard, table, layout, self._owners, number, pool.courier)
            for worker, number in numbers.items()
        }
        self._report(0, 0)
        with pool.hosting(factories) as self._shards:
            return self._write(self._search())

    def _search(self) -> list[int]:
        """Returns how many states each round expanded."""
        table, checkpoints, shards = self._table, self._checkpoints, self._shards
        if rounds := checkpoints.histogram():
            self._with_checkpoint(Shard.restore, len(rounds))
        inboxes: list[list[Any]] = [[] for _ in shards]
        pace = CheckpointPace()
        nearest, total = 0, sum(rounds)
        while True:
            reports = gather(
                [each.call(_expand, len(rounds), box, nearest) for each, box in zip(shards, inboxes, strict=True)]
            )
            inboxes = [
                [each.tickets[owner] for each in reports if owner in each.tickets] for owner in range(len(shards))
            ]
            found = sum(each.found for each in reports)
            waiting = [each.nearest for each in reports if each.nearest is not None]
            if not found and not waiting:
                return rounds
            if len(rounds) > (limit := self._space.most_rounds):
                raise CapacityError(f"table {table.name} has distances over {limit:,}, the limit")
            rounds.append(found)
            # A shard that stopped early reports 0, which keeps the band.
            nearest, total = max(nearest, min(waiting, default=0)), total + found
            self._report(total / table.searched_entries / self._states_per_entry, 0)
            pace.offer(partial(self._save, rounds, inboxes), partial(self._try_saving, len(rounds)))

    def _save(self, rounds: list[int], inboxes: list[list[Any]]) -> None:
        """Empties the inboxes."""
        gather([each.call(_accept, len(rounds), box) for each, box in zip(self._shards, inboxes, strict=True)])
        inboxes[:] = [[] for _ in inboxes]
        self._with_checkpoint(Shard.save, len(rounds))
        self._checkpoints.commit(rounds)

    def _try_saving(self, depth: int, stride: int) -> float:
        calls = self._by_chunks(lambda shard, own: shard.call(Shard.save, self._checkpoints, depth, own[::stride]))
        gather([call for _, call in calls])
        return sum(len(chunks[::stride]) for chunks, _ in calls) / self._layout.chunks

    def _write(self, rounds: list[int]) -> StoredTable:
        definition, space = self._table.definition, self._space
        greatest = max(gather([shard.call(_greatest_distance, len(rounds)) for shard in self._shards]))
        factor = compression_in(definition)
        width = next(width for width in (1, 2, 4) if greatest < unreachable_in(width))
        layout = replace(self._layout, columns=-(-self._layout.columns // factor), width=width)
        step = space.histogram_step(greatest)
        digests: dict[int, str] = {}
        counts = []
        for chunks, call in self._by_chunks(
            lambda shard, own: shard.call(Shard.write, layout, own, greatest, step, factor)
        ):
            written, counted = call.result()
            digests.update(zip(chunks, written, strict=True))
            counts += [] if counted is None else [counted]
            self._report(1, len(digests) / layout.chunks)
        histogram = space.counted(sum(counts[1:], counts[0]).tolist() if counts else rounds)
        while not histogram[-1]:
            histogram.pop()
        return self._store.finish(layout, definition, histogram, [digests[each] for each in range(layout.chunks)], step)

    def _with_checkpoint(self, method: Callable[[Shard, Checkpoints, int, Sequence[int]], None], depth: int) -> None:
        gather(
            [call for _, call in self._by_chunks(lambda shard, own: shard.call(method, self._checkpoints, depth, own))]
        )

    def _by_chunks[Value](
        self, start: Callable[[Hosted[Shard], list[int]], Future[Value]]
    ) -> list[tuple[list[int], Future[Value]]]:
        """Calls that cover every chunk, in about the order in which they will end."""
        calls = []
        for number, shard in enumerate(self._shards):
            own = [chunk for chunk, owner in enumerate(self._owners) if owner == number]
            for first in range(0, len(own), CHUNKS_PER_CALL):
                calls.append((first, chunks := own[first : first + CHUNKS_PER_CALL], start(shard, chunks)))
        return [(chunks, call) for _, chunks, call in sorted(calls, key=lambda entry: entry[0])]

    def _report(self, searched: float, stored: float) -> None:
        self._listener(Progress(f"building {self._table.name}", round(500 * (min(searched, 1) + stored)), 1000))


def _new_shard(table: Table, layout: ArrayLayout, owners: Sequence[int], number: int, courier: Courier) -> Shard:
    if isinstance(space := table.space(), BlockSpace):
        return LayerShard(space, layout, owners, number, courier)
    return CostShard(space, layout, owners, number, courier)


def _expand(shard: Shard, number: int, tickets: Sequence[Any], nearest: int) -> LayerReport:
    return shard.expand(number, tickets, nearest)


def _accept(shard: Shard, number: int, tickets: Sequence[Any]) -> None:
    shard.accept(number, tickets)


def _greatest_distance(shard: Shard, rounds: int) -> int:
    return shard.greatest_distance(rounds)


def _layout(space: Space, path: StorePath) -> ArrayLayout:
    """Depends on the table alone, so the stored bytes do not depend on the number of shards."""
    rows, columns = space.shape
    entries = min(max(rows * columns // USUAL_CHUNKS, MIN_CHUNK_ENTRIES), MAX_CHUNK_ENTRIES)
    chunk_rows = max(entries // columns, 1)
    if columns % 8 and chunk_rows > 8:
        chunk_rows -= chunk_rows % 8  # whole bytes in the one-bit form, whose rows are then short
    return ArrayLayout(path, rows, columns, min(chunk_rows, rows))


def _chunk_workers(chunks: int, shares: Mapping[int, int], needed: float) -> list[int]:
    """One range for each worker: equal ones if those fit, and otherwise in proportion to their memory.

    Stripes balance the layers better, but lose as much to the extra exchange.
    """
    workers = list(shares)[:chunks]
    fits = needed / len(workers) <= min(shares[worker] for worker in workers)
    ends = list(accumulate(1 if fits else max(shares[worker], 1) for worker in workers))
    return [workers[bisect_right(ends, chunk * ends[-1] // chunks)] for chunk in range(chunks)]
