"""An append-only record of a batch's results, keyed by input position. The format is in docs/results.md."""

import fcntl
import json
import os
import time
import zlib
from array import array
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from storage.errors import StorageError

FORMAT_VERSION = 1
SYNC_SECONDS = 5
_ABSENT = -1


class MismatchError(StorageError):
    """The journal was written for other input or options."""


def _line(text: bytes) -> bytes:
    return b"%08x %b\n" % (zlib.crc32(text), text)


def _checked(line: bytes) -> bytes | None:
    """None for a line that a crash tore or a disk damaged. Its instance is simply solved again."""
    return line[9:-1] if _line(line[9:-1]) == line else None


def read_finished(path: Path) -> tuple[Mapping[str, Any], Iterator[tuple[int, bytes]]]:
    """Another run's stamp, and each position with its final result. That run may still be writing."""

    def finals() -> Iterator[tuple[int, bytes]]:
        with path.open("rb") as stream:
            for text in map(_checked, stream):
                if text is not None and text.startswith(b"final "):
                    _, position, result = text.split(b" ", 2)
                    yield int(position), result

    with path.open("rb") as stream:
        return _stamp_in(stream.readline(), path), finals()


def _stamp_in(line: bytes, path: Path) -> Mapping[str, Any]:
    if (text := _checked(line)) is None:
        raise MismatchError(f"{path} is not a journal, or its first line is damaged")
    header = json.loads(text)
    if header["pdbgen_journal"] > FORMAT_VERSION:
        raise StorageError(f"{path} is from pdbgen {header['version']}; upgrade to read it")
    return dict(header["stamp"])


class Journal:
    """One process at a time has it open. What `append` has returned from survives a kill."""

    def __init__(self, path: Path, stamp: Mapping[str, Any], version: str) -> None:
        self.path = path
        self._header = {"pdbgen_journal": FORMAT_VERSION, "version": version, "stamp": json.loads(json.dumps(stamp))}
        self._file = path.open("a+b")
        self._offsets = array("q")  # by position: 8 bytes for each result of an earlier run
        self._progress_offsets: dict[int, int] = {}
        self._synced = time.monotonic()
        self.kept = 0
        """The number of final results from earlier runs."""
        self.extent = 0
        """One more than the highest position that an earlier run recorded a result for."""
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._file.close()
            raise StorageError(f"another run is writing {path}") from None

    def load(self) -> None:
        self._file.seek(0)
        first = self._file.readline()
        if not first.endswith(b"\n"):
            self.clear()
            return
        self.require_stamp(_stamp_in(first, self.path), self.path)
        offset, line = len(first), first
        for line in self._file:
            if (text := _checked(line)) is not None:
                state, number, _ = text.split(b" ", 2)
                self._index(state, int(number), offset)
            offset += len(line)
        if not line.endswith(b"\n"):
            self._file.truncate(offset - len(line))

    def clear(self) -> None:
        self._file.truncate(0)

    def has(self, position: int) -> bool:
        """Whether an earlier run recorded a final result there."""
        return position < len(self._offsets) and self._offsets[position] != _ABSENT

    def read(self, position: int) -> bytes:
        return self._text_at(self._offsets[position])

    def progress(self, position: int) -> bytes | None:
        """The last that an earlier run recorded for an instance with no final result."""
        return self._text_at(self._progress_offsets[position]) if position in self._progress_offsets else None

    def append(self, records: Iterable[tuple[bytes, int, bytes]]) -> None:
        """Each is `final`, `retry` or `progress`, a position, and one line of text."""
        lines = [_line(b"%b %d %b" % record) for record in records]
        if lines and not self._file.seek(0, os.SEEK_END):
            lines.insert(0, _line(json.dumps(self._header).encode()))
        self._file.write(b"".join(lines))
        self._file.flush()
        if time.monotonic() - self._synced > SYNC_SECONDS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()

    def close(self) -> None:
        if not self._file.seek(0, os.SEEK_END):
            self.path.unlink(missing_ok=True)
        self._file.close()

    def _text_at(self, offset: int) -> bytes:
        self._file.seek(offset)
        return self._file.readline().split(b" ", 3)[3]

    def _index(self, state: bytes, position: int, offset: int) -> None:
        if state == b"progress":
            self._progress_offsets[position] = offset
            return
        self.extent = max(self.extent, position + 1)
        if state == b"final":
            self._progress_offsets.pop(position, None)
            self._offsets.extend([_ABSENT] * (position + 1 - len(self._offsets)))
            self.kept += self._offsets[position] == _ABSENT
            self._offsets[position] = offset

    def require_stamp(self, earlier: Mapping[str, Any], holder: Path) -> None:
        now = self._header["stamp"]
        differences = [
            "other input" if key == "input" else f"{key} {earlier.get(key)}, not {now.get(key)}"
            for key in {**earlier, **now}
            if earlier.get(key) != now.get(key)
        ]
        if differences:
            raise MismatchError(f"{holder} holds results for {' and '.join(differences)}")
