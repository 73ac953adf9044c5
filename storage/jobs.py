"""A job's folder in a store: all that any machine needs to follow it or take it up. The format is in docs/formats.md.

Each attempt writes only files of its own. So a driver that was cut off, and does not yet know that it has a successor,
spoils nothing.
"""

import json
import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from storage.chunks import decoded, encoded
from storage.errors import DamagedError, MissingJobError, StorageError
from storage.files import StorePath, listing, make_folder, remove_all, write_whole

FORMAT_VERSION = 1
_RECORD = "job.json"
_ID = re.compile(r"[0-9a-z][0-9a-z-]*")
_FETCHERS = 8


@dataclass(frozen=True)
class JobFolder:
    store: StorePath
    id: str

    def __post_init__(self) -> None:
        if not _ID.fullmatch(self.id):
            raise MissingJobError(f"{self.id!r:.80} is not a job's id; `pdbgen jobs list` shows them")

    @classmethod
    def all_in(cls, store: StorePath) -> list[JobFolder]:
        """Oldest first, and with any whose submission was cut short."""
        return [cls(store, name) for name in sorted(listing(store / "jobs")) if _ID.fullmatch(name)]

    @property
    def path(self) -> StorePath:
        return self.store / "jobs" / self.id

    @property
    def inputs(self) -> StorePath:
        return self.path / "inputs.zip"

    def create(self, record: Mapping[str, Any]) -> None:
        """After the inputs, so that a job that opens is whole."""
        self._write(_RECORD, {"pdbgen_job": FORMAT_VERSION, **record})

    def record(self) -> dict[str, Any]:
        if (record := self._read(_RECORD)) is None:
            raise MissingJobError(f"the store {self.store} has no job {self.id}; give the --store that it was sent to")
        if record.pop("pdbgen_job") > FORMAT_VERSION:
            raise StorageError(f"job {self.id} is from a later pdbgen; upgrade to read it")
        return record

    def remove(self) -> None:
        remove_all(self.path / _RECORD)
        remove_all(self.path)

    def latest_attempt(self) -> tuple[int, bool]:
        """Its number, from 1, and whether it has been asked to stop."""
        names = listing(self.path / "attempts")
        number = max((int(name[:-5]) for name in names if re.fullmatch(r"[0-9]+\.json", name)), default=0)
        return number, f"{number}.cancel" in names

    def write_attempt(self, number: int, terms: Mapping[str, Any]) -> None:
        """From now on, no further segment of an earlier attempt counts, so none can displace a result of this one."""
        last_segments = dict(name.split("-") for name in self._segment_names())
        self._write(f"attempts/{number}.json", {**terms, "last_segments": last_segments})

    def attempt(self, number: int) -> dict[str, Any] | None:
        return self._read(f"attempts/{number}.json")

    def write_report(self, number: int, report: Mapping[str, Any]) -> None:
        self._write(f"attempts/{number}.report", report)

    def report(self, number: int) -> dict[str, Any] | None:
        return self._read(f"attempts/{number}.report")

    def ask_to_stop(self, number: int) -> None:
        self._write(f"attempts/{number}.cancel", {})

    def write_segment(self, attempt: int, number: int, lines: bytes) -> None:
        make_folder(self.path / "journal")
        write_whole(self.path / "journal" / f"{attempt:06}-{number:09}", encoded(lines))

    def segments(self) -> Iterator[bytes]:
        """The journal's lines, in the order of their writing. What a damaged segment held is solved again."""

        def fetch(name: str) -> bytes:
            try:
                return bytes(decoded((self.path / "journal" / name).read_bytes()))
            except ValueError, RuntimeError:
                return b""

        names = self._segment_names()
        with ThreadPoolExecutor(_FETCHERS) as executor:
            for first in range(0, len(names), _FETCHERS):
                yield from executor.map(fetch, names[first : first + _FETCHERS])

    def _segment_names(self) -> list[str]:
        names = sorted(name for name in listing(self.path / "journal") if re.fullmatch(r"[0-9]+-[0-9]+", name))
        latest = self.latest_attempt()[0]
        last_segments = (self.attempt(latest) or {}).get("last_segments", {})
        return [name for name in names if int(name[:6]) >= latest or name[7:] <= last_segments.get(name[:6], "")]

    def _write(self, name: str, document: Mapping[str, Any]) -> None:
        make_folder((self.path / name).parent)
        write_whole(self.path / name, json.dumps(document, default=str).encode())

    def _read(self, name: str) -> dict[str, Any] | None:
        try:
            return dict(json.loads((self.path / name).read_bytes()))
        except FileNotFoundError:
            return None
        except ValueError, TypeError:
            raise DamagedError(f"{self.path / name} is damaged") from None
