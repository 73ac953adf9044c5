"""An append-only record of a batch's results, keyed by input position. The format is in docs/formats.md."""

import fcntl
import itertools
import json
import os
import time
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from storage.errors import StorageError
from storage.files import write_all

FORMAT_VERSION = 1
SYNC_SECONDS = 5
_ABSENT = -1
_SEGMENT_LINES = 1 << 14


class MismatchError(StorageError):
    """The journal was written for other input or options."""


def _line(text: bytes) -> bytes:
    return b"%08x %b\n" % (zlib.crc32(text), text)


def _checked(line: bytes) -> bytes | None:
    """None for a line that a crash tore or a disk damaged. Its instance is simply solved again."""
    return line[9:-1] if _line(line[9:-1]) == line else None


def journal_beside(results: Path) -> Path:
    return results.with_name(f"{results.name}.journal")


def read_finished(path: Path) -> tuple[Mapping[str, Any], Iterator[tuple[int, bytes]]]:
    """Another run's stamp, and each position with its final result. That run may still be writing."""

    def finals() -> Iterator[tuple[int, bytes]]:
        with path.open("rb") as stream:
            for text in map(_checked, stream):
                if text is not None and text.startswith(b"final "):
                    _, position, result = text.split(b" ", 2)
                    yield int(position), result

    return read_header(path)["stamp"], finals()


def read_header(path: Path) -> Mapping[str, Any]:
    with path.open("rb") as stream:
        return _header_in(stream.readline(), path)


def _header_in(line: bytes, path: Path) -> Mapping[str, Any]:
    if (text := _checked(line)) is None:
        raise MismatchError(f"{path} is not a journal, or its first line is damaged")
    header = json.loads(text)
    if header["pdbgen_journal"] > FORMAT_VERSION:
        raise StorageError(f"{path} is from pdbgen {header['version']}; upgrade to read it")
    return dict(header)


class Journal:
    """One process at a time has it open. What `append` has returned from survives a kill."""

    def __init__(
        self, path: Path, stamp: Mapping[str, Any], version: str, origin: Mapping[str, Any] | None = None
    ) -> None:
        """Unlike the stamp, `origin` is only a note."""
        self.path = path
        self._header: dict[str, Any] = {
            "pdbgen_journal": FORMAT_VERSION,
            "version": version,
            "stamp": json.loads(json.dumps(stamp)),
        }
        self._header |= {"origin": origin} if origin else {}
        self._writer, self._file = path.open("ab", buffering=0), path.open("rb")
        self._offsets = array("q")  # by position: 8 bytes for each result of an earlier run
        self._retry_offsets: dict[int, int] = {}
        self._progress_offsets: dict[int, int] = {}
        self._synced = time.monotonic()
        self.on_append: Callable[[bytes], None] = lambda lines: None
        """Called with the lines that `append` writes."""
        self.kept = 0
        """The number of final results from earlier runs."""
        self.extent = 0
        """One more than the highest position that an earlier run recorded a result for."""
        try:
            fcntl.flock(self._writer, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._writer.close()
            self._file.close()
            raise StorageError(f"another run is writing {path}") from None

    def load(self) -> None:
        self._file.seek(0)
        first = self._file.readline()
        if not first.endswith(b"\n"):
            self.clear()
            return
        self.require_stamp(_header_in(first, self.path)["stamp"], self.path)
        offset, line = len(first), first
        for line in self._file:
            self._index(line, offset)
            offset += len(line)
        if not line.endswith(b"\n"):
            self._writer.truncate(offset - len(line))

    def clear(self) -> None:
        self._writer.truncate(0)

    def has(self, position: int) -> bool:
        """Whether an earlier run recorded a final result there."""
        return position < len(self._offsets) and self._offsets[position] != _ABSENT

    def positions(self) -> Iterator[int]:
        """In order, those for which an earlier run recorded a result, final or not."""
        return (position for position in range(self.extent) if self.has(position) or position in self._retry_offsets)

    def read(self, position: int) -> bytes:
        return self._text_at(self._offset_of(position))

    def segments(self, is_wanted: Callable[[int], bool] = lambda position: True) -> Iterator[bytes]:
        """The lines from earlier runs that still count, many at a time, for another journal's `take_in`."""
        results = (self._offset_of(position) for position in self.positions() if is_wanted(position))
        searches = (offset for position, offset in self._progress_offsets.items() if is_wanted(position))
        lines = map(self._line_at, itertools.chain(results, searches))
        return iter(lambda: b"".join(itertools.islice(lines, _SEGMENT_LINES)), b"")

    def take_in(self, segments: Iterable[bytes]) -> None:
        """Adds whole lines from another journal of the same batch. They count as an earlier run's."""
        for segment in segments:
            offset = self._write(segment)
            for line in segment.splitlines(keepends=True):
                self._index(line, offset)
                offset += len(line)

    def progress(self, position: int) -> bytes | None:
        """The last that an earlier run recorded for an instance with no final result."""
        return self._text_at(self._progress_offsets[position]) if position in self._progress_offsets else None

    def append(self, records: Iterable[tuple[bytes, int, bytes]]) -> None:
        """Each is `final`, `retry` or `progress`, a position, and one line of text."""
        if lines := b"".join([_line(b"%b %d %b" % record) for record in records]):
            self._write(lines)
            self.on_append(lines)
        if time.monotonic() - self._synced > SYNC_SECONDS:
            os.fsync(self._writer.fileno())
            self._synced = time.monotonic()

    def close(self) -> None:
        if not self._writer.seek(0, os.SEEK_END):
            self.path.unlink(missing_ok=True)
        self._writer.close()
        self._file.close()

    def _write(self, lines: bytes) -> int:
        """Returns where they start. Nothing is buffered, so a full disk shows here and tears at most one line."""
        end = self._writer.seek(0, os.SEEK_END)
        header = b"" if end else _line(json.dumps(self._header).encode())
        write_all(self._writer, header + lines, self.path)
        self._file.seek(0, os.SEEK_END)  # drops what it has buffered, which may since have been cut off
        return end + len(header)

    def _offset_of(self, position: int) -> int:
        return self._offsets[position] if self.has(position) else self._retry_offsets[position]

    def _line_at(self, offset: int) -> bytes:
        self._file.seek(offset)
        return self._file.readline()

    def _text_at(self, offset: int) -> bytes:
        return self._line_at(offset).split(b" ", 3)[3]

    def _index(self, line: bytes, offset: int) -> None:
        """An instance's first final result stands."""
        if (text := _checked(line)) is None:
            return
        state, number, _ = text.split(b" ", 2)
        if self.has(position := int(number)):
            return
        if state == b"progress":
            self._progress_offsets[position] = offset
            return
        self.extent = max(self.extent, position + 1)
        if state == b"retry":
            self._retry_offsets[position] = offset
            return
        self._progress_offsets.pop(position, None)
        self._retry_offsets.pop(position, None)
        self._offsets.extend([_ABSENT] * (position + 1 - len(self._offsets)))
        self._offsets[position], self.kept = offset, self.kept + 1

    def require_stamp(self, earlier: Mapping[str, Any], holder: Path) -> None:
        now = self._header["stamp"]
        differences = [
            "other input" if key == "input" else f"{key} {earlier.get(key)}, not {now.get(key)}"
            for key in {**earlier, **now}
            if earlier.get(key) != now.get(key)
        ]
        if differences:
            raise MismatchError(f"{holder} holds results for {' and '.join(differences)}")
