"""An unfinished build's state at one depth: a file for each chunk, and a marker that is written last.

Its content is the builder's own. Only the version that wrote it takes it up; any other starts again.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from storage.chunks import decoded, encoded
from storage.errors import DamagedError
from storage.files import StorePath, listing, make_folder, remove_all, write_whole

_MARKER = "marker"


@dataclass(frozen=True)
class Checkpoints:
    folder: StorePath
    version: str

    def histogram(self) -> list[int]:
        """Up to the depth of the last whole checkpoint. Empty if there is none."""
        try:
            marker = json.loads(decoded((self.folder / _MARKER).read_bytes()))
        except FileNotFoundError, ValueError, RuntimeError:
            return []
        return list(marker["histogram"]) if marker["version"] == self.version else []

    def write(self, depth: int, chunk: int, parts: Sequence[NDArray[Any]]) -> None:
        make_folder(self.folder / str(depth))
        write_whole(
            self.folder / str(depth) / str(chunk), encoded(b"".join(part.tobytes() for part in parts), hastily=True)
        )

    def read_into(self, depth: int, chunk: int, parts: Sequence[NDArray[Any]]) -> None:
        try:
            content = np.frombuffer(decoded((self.folder / str(depth) / str(chunk)).read_bytes()), np.uint8)
            pieces = np.split(content, np.cumsum([part.nbytes for part in parts[:-1]]))
            for part, piece in zip(parts, pieces, strict=True):
                part[...] = piece.view(part.dtype).reshape(part.shape)
        except FileNotFoundError, ValueError, RuntimeError:
            raise DamagedError(f"the checkpoint in {self.folder} is damaged") from None

    def commit(self, histogram: Sequence[int]) -> None:
        marker = {"version": self.version, "histogram": list(histogram)}
        write_whole(self.folder / _MARKER, encoded(json.dumps(marker).encode()))
        for name in listing(self.folder).keys() - {_MARKER, str(len(histogram))}:
            remove_all(self.folder / name)

    def clear(self) -> None:
        remove_all(self.folder)
