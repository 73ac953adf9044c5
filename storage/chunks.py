"""Reads and writes a table's chunks. This is the only module that knows zarr.

zarr describes the array, and its codecs are called directly: its own pipeline passes every chunk through one
event loop, which took two writers 3.9 s for work that they do here in 3.0 s.
"""

import json
from typing import Any

import numpy as np
import xxhash
from numcodecs import CRC32C, Zstd
from numpy.typing import NDArray

from storage.errors import DamagedError
from storage.files import make_folder, write_whole
from storage.tables import METADATA, ArrayLayout, StoredTable, damage

_COMPRESSOR, _CHECKSUM = Zstd(level=1), CRC32C(location="end")
_HASTY_COMPRESSOR = Zstd(level=-200)


def array_metadata(layout: ArrayLayout) -> dict[str, Any]:
    """The `zarr.json` of an array with this layout, without attributes."""
    import zarr
    from zarr.codecs import Crc32cCodec, ZstdCodec
    from zarr.storage import MemoryStore

    files: dict[str, Any] = {}
    zarr.create_array(
        MemoryStore(files),
        shape=(layout.rows, layout.columns),
        chunks=(layout.chunk_rows, layout.columns),
        dtype=layout.dtype,
        fill_value=layout.unreachable + 1,
        compressors=[ZstdCodec(level=_COMPRESSOR.level), Crc32cCodec()],
        chunk_key_encoding={"name": "default", "separator": "."},
        dimension_names=("block", "slot"),
    )
    document: dict[str, Any] = json.loads(files[METADATA].to_bytes())
    return document


def encoded(content: Any, *, hastily: bool = False) -> bytes:
    """In haste, it takes out little but runs of zeros."""
    return bytes(_CHECKSUM.encode((_HASTY_COMPRESSOR if hastily else _COMPRESSOR).encode(content)))


def decoded(stored: bytes, out: NDArray[Any] | None = None) -> Any:
    """Raises ValueError or RuntimeError if it is damaged."""
    return _COMPRESSOR.decode(_CHECKSUM.decode(stored), out)


def write_chunk(layout: ArrayLayout, chunk: int, distances: NDArray[Any]) -> str:
    """Returns the chunk's digest. The array needs no `zarr.json` yet, and writing a chunk twice is harmless."""
    padded = distances
    if lacking := layout.chunk_rows - len(distances):  # zarr stores the last chunk at full size too
        padded = np.pad(distances, ((0, lacking), (0, 0)), constant_values=layout.unreachable + 1)
    make_folder(layout.path)
    write_whole(layout.file_of(chunk), encoded(padded))
    return xxhash.xxh3_64_hexdigest(distances.data)


class ChunkReader:
    """Reads chunks, each checked against the digest that its builder recorded. Threads may share one."""

    def __init__(self, table: StoredTable) -> None:
        self._table = table

    def read(self, chunk: int) -> NDArray[Any]:
        return self._checked(chunk)[1]

    def read_stored(self, chunk: int) -> bytes:
        """Still compressed."""
        return self._checked(chunk)[0]

    def _checked(self, chunk: int) -> tuple[bytes, NDArray[Any]]:
        layout = self._table.layout
        file, rows = layout.file_of(chunk), layout.rows_of(chunk)
        padded = np.empty((layout.chunk_rows, layout.columns), layout.dtype)
        try:
            decoded(stored := file.read_bytes(), padded)
        except FileNotFoundError:
            raise damage(layout.path, f"chunk {file} is missing") from None
        except (ValueError, RuntimeError) as error:
            raise damage(layout.path, f"chunk {file} fails its checksum") from error
        distances = padded[: rows.stop - rows.start]
        if xxhash.xxh3_64_hexdigest(distances.data) != self._table.chunk_digests[chunk]:
            raise damage(layout.path, f"chunk {file} is not the one that was written")
        return stored, distances

    def faults(self) -> list[DamagedError]:
        found = []
        for chunk in range(self._table.layout.chunks):
            try:
                self.read(chunk)
            except DamagedError as error:
                found.append(error)
        return found
