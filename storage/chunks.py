"""Reads and writes a table's chunks. This is the only module that knows zarr."""

import json
from typing import Any

import numpy as np
import xxhash
import zarr
from numpy.typing import NDArray
from zarr.codecs import Crc32cCodec, ZstdCodec
from zarr.storage import LocalStore, MemoryStore, StorePath

from storage.errors import DamagedError
from storage.tables import METADATA, MISSING, ArrayLayout, StoredTable, damage


def array_metadata(layout: ArrayLayout) -> dict[str, Any]:
    """The `zarr.json` of an array with this layout, without attributes."""
    files: dict[str, Any] = {}
    zarr.create_array(
        MemoryStore(files),
        shape=(layout.rows, layout.columns),
        chunks=(layout.chunk_rows, layout.columns),
        dtype="uint8",
        fill_value=MISSING,
        compressors=[ZstdCodec(level=1), Crc32cCodec()],
        chunk_key_encoding={"name": "default", "separator": "."},
        dimension_names=("block", "slot"),
    )
    document: dict[str, Any] = json.loads(files[METADATA].to_bytes())
    return document


class ChunkWriter:
    """Writes chunks of an array that has no `zarr.json` yet. Writing a chunk twice is harmless."""

    def __init__(self, layout: ArrayLayout) -> None:
        self._layout = layout
        place = StorePath(LocalStore(layout.path))
        metadata: Any = array_metadata(layout)
        self._array = zarr.Array(zarr.AsyncArray(metadata, place, config={"write_empty_chunks": True}))

    def write(self, chunk: int, distances: NDArray[np.uint8]) -> str:
        """Returns the chunk's digest."""
        self._array[self._layout.rows_of(chunk)] = distances
        return xxhash.xxh3_64_hexdigest(distances.data)


class ChunkReader:
    """Reads chunks, each checked against the digest that its builder recorded. Threads may share one."""

    def __init__(self, table: StoredTable) -> None:
        self._table = table
        self._array = zarr.open_array(LocalStore(table.layout.path, read_only=True), mode="r", zarr_format=3)

    def read(self, chunk: int) -> NDArray[np.uint8]:
        layout = self._table.layout
        file = layout.file_of(chunk)
        if not file.is_file():
            raise damage(layout.path, f"chunk {file} is missing")
        try:
            distances = np.ascontiguousarray(self._array[layout.rows_of(chunk)], np.uint8)
        except (ValueError, RuntimeError) as error:
            raise damage(layout.path, f"chunk {file} fails its checksum") from error
        if xxhash.xxh3_64_hexdigest(distances.data) != self._table.chunk_digests[chunk]:
            raise damage(layout.path, f"chunk {file} is not the one that was written")
        return distances

    def faults(self) -> list[DamagedError]:
        found = []
        for chunk in range(self._table.layout.chunks):
            try:
                self.read(chunk)
            except DamagedError as error:
                found.append(error)
        return found
