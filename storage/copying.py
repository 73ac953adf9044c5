"""Copies a table between stores. Every chunk is checked on the way, and a second run sends only what is missing."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from storage.chunks import ChunkReader
from storage.errors import DamagedError, StorageError
from storage.files import listing, make_folder, write_whole
from storage.tables import METADATA, TableStore

_THREADS = 8


def copy_table(name: str, source: TableStore, target: TableStore, report: Callable[[int, int], None]) -> int:
    """Returns how many chunks it sent."""
    table = source.open(name)
    copy = replace(table, layout=replace(table.layout, path=target.path_of(name)))
    with target.writing(name):
        with suppress(DamagedError):
            if name in target and target.open(name).chunk_digests != table.chunk_digests:
                raise StorageError(f"{target.root} has a different table {name}; remove that first")
        make_folder(copy.layout.path)
        present = listing(copy.layout.path)

        def send(chunk: int) -> bool:
            if copy.layout.file_of(chunk).name in present:
                with suppress(DamagedError):
                    ChunkReader(copy).read(chunk)
                    return False
            write_whole(copy.layout.file_of(chunk), ChunkReader(table).read_stored(chunk))
            ChunkReader(copy).read(chunk)
            return True

        sent, executor = 0, ThreadPoolExecutor(_THREADS)
        try:
            for done, was_sent in enumerate(executor.map(send, range(table.layout.chunks)), 1):
                sent += was_sent
                report(done, table.layout.chunks)
        finally:
            executor.shutdown(cancel_futures=True)
        write_whole(copy.layout.path / METADATA, (table.layout.path / METADATA).read_bytes())
    return sent
