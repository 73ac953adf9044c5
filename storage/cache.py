"""A node's unpacked tables: one file for each table and form, which all its workers map read-only.

A file is the entries in index order, then an 8-byte digest of the file's name and the entries. The name holds
the table's own digest, so a file is never taken for another table's.
"""

import fcntl
import math
import mmap
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import xxhash
from numpy.typing import NDArray

from storage.errors import DamagedError, StorageError
from storage.files import PARTIAL_SUFFIX, Location, free_bytes, replacing, resolve_folder
from storage.forms import Form
from storage.streaming import mapped_ahead
from storage.tables import StoredTable, damage

DIGEST_BYTES = 8
HUGE_PAGE = 2 << 20
LIMIT_VARIABLE = "PDBGEN_CACHE_GB"


def _new_digest(file: Path) -> xxhash.xxh3_64:
    return xxhash.xxh3_64(file.name.encode())


def _write(file: Path, pieces: Iterable[NDArray[np.uint8]]) -> None:
    digest, unwritten = _new_digest(file), bytearray()
    with replacing(file) as scratch, scratch.open("wb") as stream:
        for piece in pieces:
            digest.update(piece.data)
            unwritten += piece.data
            # Whole, aligned huge pages stay whole in the page cache: lookups in 2 GB take 6 ns, not 13.
            whole = len(unwritten) - len(unwritten) % HUGE_PAGE
            stream.write(memoryview(unwritten)[:whole])
            del unwritten[:whole]
        stream.write(unwritten + digest.digest())


def _intact_content(file: Path) -> NDArray[np.uint8] | None:
    """The file, mapped, without its digest; or None if it fails that."""
    if file.stat().st_size < DIGEST_BYTES:
        return None
    with file.open("rb") as stream:
        with suppress(OSError):  # a cache may be read-only, or on a file system without locks
            fcntl.flock(stream, fcntl.LOCK_SH)  # the mapping inherits it, and so marks the file as in use
            os.utime(file)
        mapping = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    with suppress(AttributeError, OSError):  # only Linux has huge pages for files, and only on some file systems
        mapping.madvise(mmap.MADV_HUGEPAGE)
    content, digest = np.frombuffer(mapping, np.uint8)[:-DIGEST_BYTES], _new_digest(file)
    digest.update(content.data)
    return content if digest.digest() == mapping[-DIGEST_BYTES:] else None


def _limit_in(gigabytes: str) -> int:
    try:
        return int(float(gigabytes) * 2**30)
    except ValueError, OverflowError:
        raise StorageError(f"{LIMIT_VARIABLE} is a number of gigabytes, not {gigabytes!r}") from None


def cache_for_nodes(location: Location | None) -> Path | None:
    """What to tell workers: the folder that the user gave, in full, or None to leave each node its own setting."""
    return NodeCache(location).root if location else None


class NodeCache:
    def __init__(self, location: Location | None = None) -> None:
        if not isinstance(root := resolve_folder(location, "PDBGEN_CACHE", "unpacked"), Path):
            raise StorageError(f"the cache is a folder on each machine, so it cannot be {root}")
        self.root = root

    def file_of(self, table: StoredTable, form: Form) -> Path:
        return self.root / f"{table.name}@{table.digest}.{form.value}"

    def open(self, table: StoredTable, form: Form, threads: int = 1) -> NDArray[np.uint8]:
        """The table's entries, checked. The first caller on a node unpacks them while the others wait."""
        while True:
            self._make(self.file_of(table, form), lambda: self._unpacked(table, form, threads))
            with suppress(FileNotFoundError):  # another process has just dropped it to make room
                return self._checked(table, form)

    def derived(self, name: str, compute: Callable[[], NDArray[np.uint8]]) -> NDArray[np.uint8]:
        """Bytes that are slow to compute and come from no store. A damaged copy is simply computed again."""
        file = self.root / name
        self._make(file, lambda: [compute()])
        if (content := _intact_content(file)) is None:
            file.unlink(missing_ok=True)
            return compute()
        return content

    def faults(self, table: StoredTable) -> list[DamagedError]:
        found = []
        for form in Form:
            try:
                if self.file_of(table, form).exists():
                    self._checked(table, form)
            except DamagedError as error:
                found.append(error)
        return found

    def remove(self, name: str) -> None:
        """Drops a table's files. A process that has one mapped keeps its copy."""
        for form in Form:
            for file in self.root.glob(f"*@*.{form.value}"):
                if file.name.rpartition("@")[0] == name:
                    file.unlink(missing_ok=True)

    def _checked(self, table: StoredTable, form: Form) -> NDArray[np.uint8]:
        file = self.file_of(table, form)
        if (content := _intact_content(file)) is None:
            raise damage(table.layout.path, f"its unpacked copy {file} fails its checksum", self.root)
        return content

    def _make(self, file: Path, content: Callable[[], Iterable[NDArray[np.uint8]]]) -> None:
        if not file.exists():
            from filelock import FileLock

            self.root.mkdir(parents=True, exist_ok=True)
            with FileLock(file.with_name(f"{file.name}.lock")):
                for leftover in self.root.glob(f"{file.name}.*{PARTIAL_SUFFIX}"):
                    leftover.unlink()
                if not file.exists():
                    _write(file, content())

    def _make_room(self, needed: int) -> None:
        """Drops the tables that were opened longest ago, but none in use: those may pass the limit."""
        found = []
        for file in (file for form in Form for file in self.root.glob(f"*@*.{form.value}")):
            with suppress(FileNotFoundError):
                found.append((file.stat().st_mtime, file.stat().st_size, file))
        held, given = sum(size for _, size, _ in found), os.environ.get(LIMIT_VARIABLE)
        room = held + free_bytes(self.root)
        limit = min(_limit_in(given), room) if given else room // 2
        for _, size, file in sorted(found):
            if held + needed > limit:
                with suppress(OSError), file.open("r+b") as stream:
                    fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    file.unlink()
                    held -= size

    def _unpacked(self, table: StoredTable, form: Form, threads: int) -> Iterator[NDArray[np.uint8]]:
        from storage.chunks import ChunkReader

        layout, reader = table.layout, ChunkReader(table)
        self._make_room(needed := form.size(layout.rows, layout.columns, layout.width))
        if needed > (free := free_bytes(self.root)):
            raise StorageError(f"unpacking {table.name} needs {needed:,} bytes in {self.root}, which has {free:,}")

        joined = 8 // math.gcd(8, layout.chunk_rows * layout.columns)

        def packed(first: int) -> NDArray[np.uint8]:
            chunks = list(map(reader.read, range(first, min(first + joined, layout.chunks))))
            return form.pack(np.concatenate(chunks) if len(chunks) > 1 else chunks[0], table)

        yield from mapped_ahead(packed, range(0, layout.chunks, joined), threads)
