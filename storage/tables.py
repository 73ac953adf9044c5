"""A folder or URL of tables, each a zarr array whose `zarr.json` is written last. See docs/formats.md."""

import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

from storage.errors import DamagedError, MissingTableError, StorageError
from storage.files import PARTIAL_SUFFIX, Location, StorePath, listing, remove_all, resolve_folder, write_whole

FORMAT_VERSION = 1
UNREACHABLE = 254
MISSING = 255  # zarr's fill value, which it returns silently for a lost chunk; no finished table holds it
METADATA = "zarr.json"


def unreachable_in(width: int) -> int:
    return (1 << 8 * width) - 2


@dataclass(frozen=True)
class ArrayLayout:
    """Where a table's array is, and how it is cut: a chunk is `chunk_rows` whole rows."""

    path: StorePath
    rows: int
    columns: int
    chunk_rows: int
    width: int = 1
    """The bytes of an entry. A wider type's two greatest values stand for UNREACHABLE and MISSING."""

    @property
    def dtype(self) -> str:
        return f"uint{8 * self.width}"

    @property
    def unreachable(self) -> int:
        return unreachable_in(self.width)

    @property
    def chunks(self) -> int:
        return -(-self.rows // self.chunk_rows)

    def rows_of(self, chunk: int) -> slice:
        return slice(chunk * self.chunk_rows, min((chunk + 1) * self.chunk_rows, self.rows))

    def file_of(self, chunk: int) -> StorePath:
        return self.path / f"c.{chunk}.0"


@dataclass(frozen=True)
class StoredTable:
    """What `zarr.json` says of a finished table."""

    layout: ArrayLayout
    definition: Mapping[str, Any]
    histogram: tuple[int, ...]
    chunk_digests: tuple[str, ...]
    digest: str
    histogram_step: int = 1
    """How many distances each count covers."""

    @property
    def name(self) -> str:
        return self.layout.path.name

    @property
    def entries(self) -> int:
        """The number of reachable entries."""
        return sum(self.histogram)

    @property
    def diameter(self) -> int | None:
        return len(self.histogram) - 1 if self.histogram_step == 1 else None

    @property
    def counts(self) -> dict[int, int]:
        """By the least distance that each covers, and without those that are 0."""
        return {number * self.histogram_step: count for number, count in enumerate(self.histogram) if count}

    @property
    def mean(self) -> float:
        return sum(distance * count for distance, count in self.counts.items()) / self.entries

    def stored_bytes(self) -> int:
        return sum(listing(self.layout.path).values())


def damage(table_path: StorePath, what: str, cache: Path | None = None) -> DamagedError:
    """An error that names the damage and the command that mends it."""
    command = ["pdbgen", "tables", "verify", table_path.name, "--repair", "--store", str(table_path.parent)]
    if cache is not None:
        command += ["--cache", str(cache)]
    return DamagedError(f"table {table_path.name} is damaged: {what}. To mend it, run: {shlex.join(command)}")


def digest_of(document: Any) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(document, sort_keys=True, separators=(",", ":")).encode())


class TableStore:
    def __init__(self, location: Location | None = None) -> None:
        self.root = resolve_folder(location, "PDBGEN_STORE", "tables")

    def path_of(self, name: str) -> StorePath:
        if name != Path(name).name or not name or name.startswith("."):
            raise MissingTableError(f"{name!r} is not the name of a table; `pdbgen tables list` shows the names")
        return self.root / name

    def __contains__(self, name: str) -> bool:
        return (self.path_of(name) / METADATA).is_file()

    def names(self) -> list[str]:
        """Our tables, finished or not. Each has a lock file, or metadata that names us if it was copied here."""
        if not isinstance(self.root, Path):
            folders = (name for name in sorted(listing(self.root)) if not name.startswith("."))
            return [name for name in folders if self._is_ours(name)]
        locked = {lock.stem for lock in self.root.glob(".locks/*.lock") if (self.root / lock.stem).is_dir()}
        copied = {file.parent.name for file in self.root.glob(f"*/{METADATA}") if b'"pdbgen' in file.read_bytes()}
        return sorted(locked | copied)

    def _is_ours(self, name: str) -> bool:
        """For a store without lock files."""
        try:
            return b'"pdbgen' in (self.root / name / METADATA).read_bytes()
        except FileNotFoundError:
            return False

    def open(self, name: str) -> StoredTable:
        path = self.path_of(name)
        try:
            document = json.loads((path / METADATA).read_bytes())
            attributes = document["attributes"]
            digest = attributes.pop("digest")
        except FileNotFoundError, NotADirectoryError:
            raise MissingTableError(f"the store {self.root} has no finished table {name}") from None
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise damage(path, f"{path / METADATA} cannot be read") from error
        if digest != digest_of(document):
            raise damage(path, f"{path / METADATA} fails its checksum")
        if (version := attributes["pdbgen_format"]) > FORMAT_VERSION:
            raise StorageError(f"table {name} has format {version}, from a later pdbgen; upgrade to read it")
        if attributes["name"] != name:
            raise damage(path, f"{path / METADATA} belongs to the table {attributes['name']}")
        rows, columns = document["shape"]
        chunk_rows = document["chunk_grid"]["configuration"]["chunk_shape"][0]
        layout = ArrayLayout(path, rows, columns, chunk_rows, int(document["data_type"].removeprefix("uint")) // 8)
        histogram, chunk_digests = tuple(attributes["histogram"]), tuple(attributes["chunk_digests"])
        return StoredTable(
            layout, attributes["definition"], histogram, chunk_digests, digest, attributes.get("histogram_step", 1)
        )

    @contextmanager
    def writing(self, name: str) -> Iterator[None]:
        """Holds the right to change a table, waiting for it if need be. A killed holder gives it up.

        An object store has no locks. Two builders there only waste time, as they write the same bytes.
        """
        from filelock import FileLock

        if not isinstance(self.root, Path):
            yield
            return
        (self.root / ".locks").mkdir(parents=True, exist_ok=True)
        with FileLock(self.root / ".locks" / f"{name}.lock"):
            self._drop_leftovers(name)
            yield

    def _drop_leftovers(self, name: str) -> None:
        for file in listing(path := self.path_of(name)):
            if file.endswith(PARTIAL_SUFFIX):
                remove_all(path / file)

    def checkpoints_of(self, name: str) -> StorePath:
        return self.root / ".checkpoints" / name

    def finish(
        self,
        layout: ArrayLayout,
        definition: Mapping[str, Any],
        histogram: Sequence[int],
        chunk_digests: Sequence[str],
        histogram_step: int = 1,
    ) -> StoredTable:
        """Writes the metadata that makes chunks a table. The caller is inside `writing`."""
        from storage.chunks import array_metadata

        self._drop_leftovers(layout.path.name)
        present = listing(layout.path)
        for chunk in range(layout.chunks):
            if layout.file_of(chunk).name not in present:
                raise StorageError(
                    f"a worker wrote {layout.file_of(chunk)}, but it is not there; "
                    "the store must be one that all nodes share"
                )
        document = array_metadata(layout)
        document["attributes"] = {
            "pdbgen_format": FORMAT_VERSION,
            "name": layout.path.name,
            "definition": definition,
            "unreachable": layout.unreachable,
            "histogram": list(histogram),
            "chunk_digests": list(chunk_digests),
        } | ({"histogram_step": histogram_step} if histogram_step > 1 else {})
        document["attributes"]["digest"] = digest_of(document)
        write_whole(layout.path / METADATA, json.dumps(document, sort_keys=True).encode())
        return self.open(layout.path.name)

    def remove(self, name: str) -> None:
        if name not in self.names():
            raise MissingTableError(f"the store {self.root} has no table {name}")
        with self.writing(name):
            self.clear(name)

    def clear(self, name: str) -> None:
        """The caller is inside `writing`."""
        remove_all(self.path_of(name) / METADATA)  # first, so that what is left never opens
        remove_all(self.path_of(name))
        remove_all(self.checkpoints_of(name))
