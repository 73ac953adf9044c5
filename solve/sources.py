"""Where instances come from: files, gzip files, folders, standard input, or text on the command line."""

import gzip
import io
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

import xxhash

from pdbgen.errors import InputError
from storage.files import Location

MAX_LINE = 1 << 28
"""In characters. It is this long because a JSON array is often one line."""
_COMPANIONS = {".tra": ".lab"}


class Source:
    def __init__(self, name: str, path: Path | None = None, stream: IO[bytes] | None = None) -> None:
        self.name = name
        self.stem = None if path is None or not path.is_file() else _unzipped(path).stem
        self.suffix = "" if path is None else _unzipped(path).suffix.lower()
        self.size = path.stat().st_size if path is not None and path.is_file() else None
        """In bytes, or None for a pipe."""
        self.count: int | None = None
        """The number of instances, if a reader that takes in the whole source at once has set it."""
        self.companion = None if path is None else _companion_of(path, self.suffix)
        self._path, self._stream, self._is_gzip = path, stream, path is not None and _unzipped(path) != path

    def fraction_read(self) -> float:
        stream = self._stream
        return 0 if stream is None or not self.size else 1 if stream.closed else stream.tell() / self.size

    def digest(self) -> str:
        """Of the content and any companion's. A pipe is copied to a temporary file, so that it can still be read."""
        digest, raw = xxhash.xxh3_128(), self._raw()
        copy = None if raw.seekable() and self.size is not None else tempfile.TemporaryFile()  # noqa: SIM115
        for piece in iter(partial(raw.read, 1 << 20), b""):
            digest.update(piece)
            if copy is not None:
                copy.write(piece)
        if copy is not None:
            self._stream, self.size = copy, copy.tell()
            copy.seek(0)
        if self._path is not None or copy is None:
            raw.close()
            self._stream = copy
        return digest.hexdigest() + (self.companion.digest() if self.companion else "")

    def copy_to(self, root: Path, folder: str) -> dict[str, Any]:
        """Reads it into a new folder under `root`. Returns, as JSON, what `copied` needs."""
        (root / folder).mkdir(exist_ok=True)
        file = f"{folder}/{'input' if self._path is None else self._path.name}"
        with self._raw() as raw, (root / file).open("wb") as copy:
            shutil.copyfileobj(raw, copy)
        if self.companion:
            self.companion.copy_to(root, folder)
        return {"name": self.name, "file": file, "stem": self.stem}

    @classmethod
    def copied(cls, root: Path, record: Mapping[str, Any]) -> Source:
        """It gives the ids and messages that the original would."""
        source = cls(record["name"], root / record["file"])
        source.stem = record["stem"]
        return source

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            raw = stack.enter_context(self._raw())
            try:
                yield cast(IO[bytes], stack.enter_context(gzip.open(raw))) if self._is_gzip else raw
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise InputError(f"{self.name} is damaged or cut short: {error}") from None

    def lines(self) -> Iterator[str]:
        """Bytes that are not UTF-8 become U+FFFD, so that a reader can refuse the one record that has them."""
        with self.open() as stream:
            text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace")
            for line in iter(partial(text.readline, MAX_LINE), ""):
                if len(line) == MAX_LINE:
                    raise InputError(f"{self.name} has a line of over {MAX_LINE:,} characters, the limit")
                yield line

    def is_array(self) -> bool:
        """Whether it is in NumPy's `.npy` form. A pipe has no name to say so."""
        raw = self._raw()
        is_buffered = isinstance(raw, io.BufferedReader | io.BufferedRandom)
        return self.suffix == ".npy" or (is_buffered and cast(io.BufferedReader, raw).peek().startswith(b"\x93NUMPY"))

    def array(self) -> Any:
        import numpy as np

        try:
            with self.open() as stream:
                seekable = stream if stream.seekable() else io.BytesIO(stream.read())
                return np.atleast_1d(np.lib.format.read_array(seekable, allow_pickle=False))
        except ValueError as error:
            raise InputError(f"{self.name} is not an array of instances: {error}") from None

    def _raw(self) -> IO[bytes]:
        if self._stream is None:
            assert self._path is not None
            self._stream = self._path.open("rb")
        return self._stream


def _unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _companion_of(path: Path, suffix: str) -> Source | None:
    """A second file that belongs to this one."""
    stem = _unzipped(path).stem
    endings = (
        (_COMPANIONS[suffix], _COMPANIONS[suffix].upper(), _COMPANIONS[suffix] + ".gz") if suffix in _COMPANIONS else ()
    )
    return next(
        (Source(str(file), file) for ending in endings if (file := path.with_name(stem + ending)).is_file()), None
    )


def _is_typed_instance(argument: str) -> bool:
    """JSON, a board, one word that is a state, or several with no mark of a path."""
    is_json = re.match(r'\s*({|\[\s*[{"])', argument)
    is_board = re.fullmatch(r"[\d\s,;/()\[\]_xX*-]+", argument) and re.search(r"\d\W+\d", argument)
    is_word = re.fullmatch(r"[A-Za-z]{24}|[A-Za-z]{54}|[URFDLB0-9()]+| ?-?[0-9]+", argument)
    is_words = not re.search(r"[./\\]", argument) and re.search(r"\S\s+\S|[,'\u2019]", argument)
    return bool(is_json or is_board or is_word or is_words)


def sources_of(arguments: Sequence[Location], out: Path | None = None) -> list[Source]:
    """A folder stands for its files, less the result file `out` and its journal."""
    sources = []
    for location in arguments:
        argument, path = os.fspath(location), Path(location)
        if argument == "-":
            sources.append(Source("standard input", stream=os.fdopen(os.dup(sys.stdin.fileno()), "rb")))
        elif not os.path.exists(path):  # noqa: PTH110 (it may be too long for a name)
            if not _is_typed_instance(argument):
                raise InputError(f"there is no file {argument:.300}")
            sources.append(Source("the command line", stream=io.BytesIO(os.fsencode(argument))))
        elif path.is_dir():
            files = sorted(file for file in path.iterdir() if file.is_file() and not file.name.startswith("."))
            own = out.name if out is not None and out.parent.resolve() == path.resolve() else "."
            sources += [Source(str(file), file) for file in files if not file.name.startswith(own)]
        else:
            sources.append(Source(argument, path))
    companions = {source.companion.name for source in sources if source.companion}
    return [source for source in sources if str(Path(source.name)) not in companions]
