"""What a job is to do, in a form that means the same on any machine."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

import orjson
import xxhash

from pdbgen.errors import InputError
from pdbgen.events import Listener
from solve.feed import Feed
from solve.kind import Kind, Options
from solve.kinds import open_kind
from solve.sources import Source
from storage.errors import DamagedError
from storage.files import StorePath, copy_file, make_folder

_VALUES = "values.jsonl"


@dataclass(frozen=True)
class Request:
    command: str
    """`build` or `solve`."""
    kind: str
    options: Mapping[str, Any]
    files: Mapping[str, Sequence[str]]
    """For `kind` or an option that names a file: its name and text."""
    submitted: float
    stamp: Mapping[str, Any] = field(default_factory=dict)
    sources: Sequence[Mapping[str, Any]] = ()
    """From `Source.copy_to`."""
    values: int | None = None
    """How many Python values stand in place of sources."""

    def arguments(self, scratch: Path) -> tuple[str, dict[str, Any]]:
        """The kind and the options, with the files that they name written out."""
        arguments = {"kind": self.kind, **self.options}
        for number, (option, (name, text)) in enumerate(self.files.items()):
            (folder := scratch / f"named-{number}").mkdir(exist_ok=True)
            (file := folder / Path(name).name).write_text(text, "utf-8")
            arguments[option] = str(file)
        return arguments.pop("kind"), arguments

    def open_kind(self, scratch: Path) -> Kind:
        kind, options = self.arguments(scratch)
        return open_kind(kind, Options.of(**options))

    def feed(self, kind: Kind, inputs: Path, listener: Listener) -> Feed:
        if self.values is None:
            return Feed.of_sources(kind, [Source.copied(inputs, each) for each in self.sources], listener)

        def values() -> Iterator[Any]:
            with (inputs / _VALUES).open("rb") as stream:
                yield from map(orjson.loads, stream)

        return Feed.of_values(kind, values(), self.values)


def as_json(value: Any, place: str) -> bytes:
    def plain(other: Any) -> Any:
        if hasattr(other, "tolist"):
            return other.tolist()
        if isinstance(other, Path | Fraction):
            return str(other)
        return dict(other) if isinstance(other, Mapping) else list(other)

    try:
        return orjson.dumps(value, plain, orjson.OPT_NON_STR_KEYS | orjson.OPT_APPEND_NEWLINE)
    except TypeError as error:
        raise InputError(f"{place} cannot be stored as JSON: {error}") from None


def write_values(values: Iterable[Any], inputs: Path) -> tuple[int, str]:
    """Returns their number and digest."""
    count, digest = 0, xxhash.xxh3_128()
    with (inputs / _VALUES).open("wb") as stream:
        for count, value in enumerate(values, 1):
            stream.write(line := as_json(value, f"instance {count}"))
            digest.update(line)
    return count, digest.hexdigest()


def upload(inputs: Path, target: StorePath) -> None:
    """As one archive, however many files there are."""
    with zipfile.ZipFile(file := inputs.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(inputs.rglob("*")):
            archive.write(path, path.relative_to(inputs))
    make_folder(target.parent)
    copy_file(file, target)


def download(source: StorePath, inputs: Path) -> None:
    try:
        copy_file(source, file := inputs.with_suffix(".zip"))
        with zipfile.ZipFile(file) as archive:
            archive.extractall(inputs)
    except FileNotFoundError, zipfile.BadZipFile, zlib.error:
        raise DamagedError(f"{source} is missing or damaged; submit the job again") from None
    file.unlink()
