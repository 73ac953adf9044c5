"""The forms in which a table is unpacked for use."""

import enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from storage.tables import StoredTable

LINE_BYTES, LINE_ENTRIES = 64, 252


class Form(enum.Enum):
    BYTES = "bytes"
    """Each distance as it is stored."""
    BITS = "bits"
    """Bit 1 of each distance. Where every move changes the distance by one, that tells which way."""
    RESIDUES = "residues"
    """Each distance modulo 3, or 3 if it is unreachable, in two bits. Where no move changes the distance by more than
    one, that tells by how much."""
    WINDOW = "window"
    """Two bits of how far each distance is above `window_base`, up to 3. They need no neighbour's value.

    A row is cut into cache lines of 252 entries. Entry 63 q + b is at bit 2 q of byte b. The last byte is the least of
    the line's distances, which bounds those at or below the base.
    """

    def size(self, rows: int, columns: int, width: int = 1) -> int:
        if self is Form.WINDOW:
            return rows * -(-columns // LINE_ENTRIES) * LINE_BYTES
        return -(-rows * columns * {Form.BYTES: 8 * width, Form.RESIDUES: 2, Form.BITS: 1}[self] // 8)

    def pack(self, distances: NDArray[Any], table: StoredTable) -> NDArray[np.uint8]:
        """Some whole rows, which it may overwrite. Pieces join up if each has a multiple of 8 entries."""
        if self is Form.WINDOW:
            return _windows(distances, window_base(table))
        if self is Form.BYTES:
            return distances.reshape(-1).view(np.uint8)
        if self is Form.RESIDUES:
            return _residues(distances.reshape(-1), table.layout.unreachable)
        distances &= 2
        return np.packbits(distances.reshape(-1), bitorder="little")


def window_base(table: StoredTable) -> int:
    """The window is the commonest distance and its two neighbours, as a search spends its time among those."""
    return max(table.histogram.index(max(table.histogram)) - 2, 0)


def _residues(distances: NDArray[Any], unreachable: int) -> NDArray[np.uint8]:
    residues = (distances - distances // 3 * 3).astype(np.uint8, copy=False)  # NumPy vectorises // but not %
    residues[distances == unreachable] = 3
    fours = np.pad(residues, (0, -len(residues) % 4)).view("<u4")
    fours *= 1 << 24 | 1 << 18 | 1 << 12 | 1 << 6  # brings the four into the top byte
    return np.ascontiguousarray(fours.view(np.uint8)[3::4])


def _windows(distances: NDArray[np.uint8], base: int) -> NDArray[np.uint8]:
    padded = np.pad(distances, ((0, 0), (0, -distances.shape[1] % LINE_ENTRIES)), constant_values=255)
    entries = padded.reshape(-1, LINE_ENTRIES)
    lines = np.empty((len(entries), LINE_BYTES), np.uint8)
    lines[:, -1] = entries.min(axis=1)
    np.clip(entries, np.uint8(base), np.uint8(min(base + 3, 255)), out=entries)
    entries -= np.uint8(base)
    flat, quarter = entries.reshape(-1), LINE_BYTES - 1
    # Whole-array steps are quickest, though they also work out bytes that are not kept.
    flat[:-quarter] += flat[quarter:] * np.uint8(4)
    flat[: -2 * quarter] += flat[2 * quarter :] * np.uint8(16)
    lines[:, :-1] = entries[:, :quarter]
    return lines.reshape(-1)
