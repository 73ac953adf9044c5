"""The file of `--out`: a view in input order of the journal that lies beside it."""

import base64
import itertools
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any, Self

import orjson

import pdbgen
from pdbgen.errors import InputError
from solve.bundles import Packed, journal_text, result_in_journal
from solve.formats import csv_rows, json_lines
from solve.parts import Part
from solve.results import RETRIED, Result
from storage.files import PARTIAL_SUFFIX
from storage.journal import Journal, MismatchError, read_finished


class ResultFile:
    def __init__(self, path: Path, fields: Sequence[str], stamp: Mapping[str, Any], result_type: type[Result]) -> None:
        if path.suffix.lower() not in (".jsonl", ".csv"):
            raise InputError(f"the name of the result file must end in .jsonl or .csv, and {path.name} does not")
        if not path.parent.is_dir():
            raise InputError(f"there is no folder {path.parent} for {path.name}")
        self._path, self._fields, self._result_type = path, fields, result_type
        self._journal = Journal(path.with_name(f"{path.name}.journal"), stamp, pdbgen.__version__)
        self._stream: IO[bytes] | None = None
        self._written = 0
        """In the journal's positions."""
        try:
            self._load()
        except BaseException:
            self._journal.close()
            raise
        self.has = self._journal.has
        # A rerun writes elsewhere until it has caught up, so that stopping it never leaves a shorter file.
        self._draft = path.with_name(path.name + PARTIAL_SUFFIX) if path.exists() else None

    def _load(self) -> None:
        exists = self._path.exists()
        advice = f"Give another --out, or delete {self._path} to start again"
        try:
            self._journal.load()
        except MismatchError as error:
            if exists:
                raise MismatchError(f"{error}; the two would not mix. {advice}") from None
            self._journal.clear()
        if exists and self._path.stat().st_size and not self._journal.extent:
            raise InputError(f"{self._path} exists, and has no journal to continue from. {advice}")

    def merge(self, journals: Sequence[Path]) -> None:
        """Takes in the results of parts of this batch. Nothing is taken unless all belong to it."""
        opened = [(path, *read_finished(path)) for path in journals if path.resolve() != self._journal.path.resolve()]
        for path, stamp, _ in opened:
            self._journal.require_stamp({key: value for key, value in stamp.items() if key != "part"}, path)
        for _, stamp, finals in opened:
            part = Part.parse(stamp.get("part", "1/1"))
            while group := list(itertools.islice(finals, 1024)):
                placed = ((part.place_in_whole(position), text) for position, text in group)
                self._append([(b"final", position, text) for position, text in placed if not self.has(position)])
        self._journal.load()

    @property
    def kept(self) -> int:
        return self._journal.kept

    def saved(self, position: int) -> Result:
        return result_in_journal(self._journal.read(position), self._result_type)

    def save(self, finished: Sequence[tuple[int, Result]]) -> None:
        self._append(
            [(b"retry" if each.status in RETRIED else b"final", at, journal_text(each)) for at, each in finished]
        )

    def saved_progress(self, position: int) -> Any:
        text = self._journal.progress(position)
        return None if text is None else orjson.loads(zlib.decompress(base64.b64decode(text)))

    def save_progress(self, position: int, progress: Mapping[str, Any]) -> None:
        self._append([(b"progress", position, base64.b64encode(zlib.compress(orjson.dumps(progress), 1)))])

    def _append(self, records: Sequence[tuple[bytes, int, bytes]]) -> None:
        if records and self._stream is None and self._draft is None:
            self._open()  # the file's absence would mean that the user has let go of the journal
        self._journal.append(records)

    def write(self, results: Sequence[Result]) -> None:
        """The next results in input order."""
        stream, is_csv = self._open(), self._path.suffix.lower() == ".csv"
        if is_csv and results and not self._written:
            stream.write(",".join(self._fields).encode() + b"\r\n")
        stream.write((csv_rows if is_csv else json_lines)(results, self._fields))
        stream.flush()
        self._written += 1 if isinstance(results, Packed) else len(results)
        if self._draft is not None and self._written >= self._journal.extent:
            self._draft.replace(self._path)
            self._draft = None

    def _open(self) -> IO[bytes]:
        if self._stream is None:
            self._stream = (self._draft or self._path).open("wb")
        return self._stream

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        if failure is None:
            self.write([])  # a batch of no instances still gets its file
        if self._stream is not None:
            self._stream.close()
        if self._draft is not None:
            self._draft.unlink(missing_ok=True)
        self._journal.close()
