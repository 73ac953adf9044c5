"""A folder of tables, each a zarr array whose `zarr.json` is written last. The format is in docs/tables.md."""

import json
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

from storage.errors import DamagedError, MissingTableError, StorageError
from storage.files import PARTIAL_SUFFIX, Location, replacing, resolve_folder

FORMAT_VERSION = 1
UNREACHABLE = 254
MISSING = 255  # zarr's fill value, which it returns silently for a lost chunk; no finished table holds it
METADATA = "zarr.json"


@dataclass(frozen=True)
class ArrayLayout:
    """Where a table's array is, and how it is cut: a chunk is `chunk_rows` whole rows."""

    path: Path
    rows: int
    columns: int
    chunk_rows: int

    @property
    def chunks(self) -> int:
        return -(-self.rows // self.chunk_rows)

    def rows_of(self, chunk: int) -> slice:
        return slice(chunk * self.chunk_rows, min((chunk + 1) * self.chunk_rows, self.rows))

    def file_of(self, chunk: int) -> Path:
        return self.path / f"c.{chunk}.0"


@dataclass(frozen=True)
class StoredTable:
    """What `zarr.json` says of a finished table."""

    layout: ArrayLayout
    definition: Mapping[str, Any]
    histogram: tuple[int, ...]
    chunk_digests: tuple[str, ...]
    digest: str

    @property
    def name(self) -> str:
        return self.layout.path.name

    @property
    def entries(self) -> int:
        """The number of reachable entries."""
        return sum(self.histogram)

    def stored_bytes(self) -> int:
        return sum(file.stat().st_size for file in self.layout.path.iterdir())


def damage(table_path: Path, what: str, cache: Path | None = None) -> DamagedError:
    """An error that names the damage and the command that mends it."""
    command = ["pdbgen", "tables", "verify", table_path.name, "--repair", "--store", str(table_path.parent)]
    if cache is not None:
        command += ["--cache", str(cache)]
    return DamagedError(f"table {table_path.name} is damaged: {what}. To mend it, run: {shlex.join(command)}")


def _document_digest(document: Mapping[str, Any]) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(document, sort_keys=True, separators=(",", ":")).encode())


class TableStore:
    def __init__(self, location: Location | None = None) -> None:
        self.root = resolve_folder(location, "PDBGEN_STORE", "tables")

    def path_of(self, name: str) -> Path:
        if name != Path(name).name or not name or name.startswith("."):
            raise MissingTableError(f"{name!r} is not the name of a table; `pdbgen tables list` shows the names")
        return self.root / name

    def __contains__(self, name: str) -> bool:
        return (self.path_of(name) / METADATA).is_file()

    def names(self) -> list[str]:
        """Our tables, finished or not. Each has a lock file, or metadata that names us if it was copied here."""
        locked = {lock.stem for lock in self.root.glob(".locks/*.lock") if (self.root / lock.stem).is_dir()}
        copied = {file.parent.name for file in self.root.glob(f"*/{METADATA}") if b'"pdbgen' in file.read_bytes()}
        return sorted(locked | copied)

    def open(self, name: str) -> StoredTable:
        path = self.path_of(name)
        if name not in self:
            raise MissingTableError(f"the store {self.root} has no finished table {name}")
        try:
            document = json.loads((path / METADATA).read_bytes())
            attributes = document["attributes"]
            digest = attributes.pop("digest")
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise damage(path, f"{path / METADATA} cannot be read") from error
        if digest != _document_digest(document):
            raise damage(path, f"{path / METADATA} fails its checksum")
        if (version := attributes["pdbgen_format"]) > FORMAT_VERSION:
            raise StorageError(f"table {name} has format {version}, from a later pdbgen; upgrade to read it")
        if attributes["name"] != name:
            raise damage(path, f"{path / METADATA} belongs to the table {attributes['name']}")
        rows, columns = document["shape"]
        layout = ArrayLayout(path, rows, columns, document["chunk_grid"]["configuration"]["chunk_shape"][0])
        histogram, chunk_digests = tuple(attributes["histogram"]), tuple(attributes["chunk_digests"])
        return StoredTable(layout, attributes["definition"], histogram, chunk_digests, digest)

    @contextmanager
    def writing(self, name: str) -> Iterator[None]:
        """Holds the right to change a table, waiting for it if need be. A killed holder gives it up."""
        from filelock import FileLock

        path = self.path_of(name)
        (self.root / ".locks").mkdir(parents=True, exist_ok=True)
        with FileLock(self.root / ".locks" / f"{name}.lock"):
            for leftover in path.glob(f"*{PARTIAL_SUFFIX}"):
                leftover.unlink(missing_ok=True)
            yield

    def finish(
        self, layout: ArrayLayout, definition: Mapping[str, Any], histogram: Sequence[int], chunk_digests: Sequence[str]
    ) -> StoredTable:
        """Writes the metadata that makes chunks a table. The caller is inside `writing`."""
        from storage.chunks import array_metadata

        for chunk in range(layout.chunks):
            if not layout.file_of(chunk).is_file():
                raise StorageError(
                    f"a worker wrote {layout.file_of(chunk)}, but it is not there; "
                    "the store must be a folder that all nodes share"
                )
        document = array_metadata(layout)
        document["attributes"] = {
            "pdbgen_format": FORMAT_VERSION,
            "name": layout.path.name,
            "definition": definition,
            "unreachable": UNREACHABLE,
            "histogram": list(histogram),
            "chunk_digests": list(chunk_digests),
        }
        document["attributes"]["digest"] = _document_digest(document)
        with replacing(layout.path / METADATA) as scratch:
            scratch.write_text(json.dumps(document, sort_keys=True))
        return self.open(layout.path.name)

    def remove(self, name: str) -> None:
        if name not in self.names():
            raise MissingTableError(f"the store {self.root} has no table {name}")
        with self.writing(name):
            self.clear(name)

    def clear(self, name: str) -> None:
        """The caller is inside `writing`."""
        if (path := self.path_of(name)).exists():
            (path / METADATA).unlink(missing_ok=True)  # first, so that what is left never opens
            shutil.rmtree(path)
