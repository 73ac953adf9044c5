"""The file of `--out`: a view in input order of the journal that lies beside it."""

import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any, Self

import pdbgen
from pdbgen.errors import InputError
from solve.bundles import Packed
from solve.formats import csv_rows, json_lines
from solve.origins import Origin
from solve.parts import Part
from solve.result_log import ResultLog
from solve.results import Result
from storage.files import PARTIAL_SUFFIX, write_all
from storage.journal import Journal, MismatchError, journal_beside, read_finished

SUFFIXES = (".jsonl", ".csv")


class ResultFile(ResultLog):
    def __init__(
        self, path: Path, fields: Sequence[str], stamp: Mapping[str, Any], result_type: type[Result], origin: Origin
    ) -> None:
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"the name of the result file must end in .jsonl or .csv, and {path.name} does not")
        if not path.parent.is_dir():
            raise InputError(f"there is no folder {path.parent} for {path.name}")
        super().__init__(
            Journal(journal_beside(path), stamp, pdbgen.__version__, vars(origin.seen_from(path.parent))), result_type
        )
        self._path, self._fields, self._is_closed = path, fields, False
        self._stream: IO[bytes] | None = None
        self._written = 0
        """In the journal's positions."""
        try:
            self._load()
        except BaseException:
            self.journal.close()
            raise
        # A rerun writes elsewhere until it has caught up, so that stopping it never leaves a shorter file.
        self._draft = path.with_name(path.name + PARTIAL_SUFFIX) if path.exists() else None

    def _load(self) -> None:
        exists = self._path.exists()
        advice = f"Give another --out, or delete {self._path} to start again"
        try:
            self.journal.load()
        except MismatchError as error:
            if exists:
                raise MismatchError(f"{error}; the two would not mix. {advice}") from None
            self.journal.clear()
        if exists and self._path.stat().st_size and not self.journal.extent:
            raise InputError(f"{self._path} exists, and has no journal to continue from. {advice}")

    def merge(self, journals: Sequence[Path]) -> None:
        """Takes in the results of parts of this batch. Nothing is taken unless all belong to it."""
        opened = [(path, *read_finished(path)) for path in journals if path.resolve() != self.journal.path.resolve()]
        for path, stamp, _ in opened:
            self.journal.require_stamp({key: value for key, value in stamp.items() if key != "part"}, path)
        for _, stamp, finals in opened:
            part = Part.parse(stamp.get("part", "1/1"))
            while group := list(itertools.islice(finals, 1024)):
                placed = ((part.place_in_whole(position), text) for position, text in group)
                self._append([(b"final", position, text) for position, text in placed if not self.has(position)])
        self.journal.load()

    def take_in(self, other: ResultLog) -> None:
        """Adds what another log of the same batch has, and this one lacks."""
        if self._draft is None:
            self._open()
        self.journal.take_in(other.journal.segments(lambda position: not self.has(position)))

    def _append(self, records: Sequence[tuple[bytes, int, bytes]]) -> None:
        if records and self._stream is None and self._draft is None:
            self._open()  # the file's absence would mean that the user has let go of the journal
        self.journal.append(records)

    def write(self, results: Sequence[Result]) -> None:
        """The next results in input order."""
        stream, is_csv = self._open(), self._path.suffix.lower() == ".csv"
        header = ",".join(self._fields).encode() + b"\r\n" if is_csv and results and not self._written else b""
        write_all(stream, header + (csv_rows if is_csv else json_lines)(results, self._fields), self._path)
        self._written += 1 if isinstance(results, Packed) else len(results)
        if self._draft is not None and self._written >= self.journal.extent:
            self._draft.replace(self._path)
            self._draft = None

    def _open(self) -> IO[bytes]:
        if self._stream is None:
            self._stream = (self._draft or self._path).open("wb", buffering=0)
        return self._stream

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        try:
            if failure is None and not self._is_closed:
                self._written = max(self._written, self.journal.extent)  # a running job's results have gaps
                self.write([])  # a batch of no instances still gets its file
        finally:
            self.close()

    def close(self) -> None:
        """Leaves the file as it is."""
        if not self._is_closed:
            self._is_closed = True
            if self._stream is not None:
                self._stream.close()
            if self._draft is not None:
                self._draft.unlink(missing_ok=True)
            self.journal.close()
