"""Arrays of states, for code that follows them without searching."""

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import kernel
from pdbgen.kernels.intrinsics import pointer, shifted
from solve.belief.states import are_equal, hash_words


def distinct(rows: NDArray[np.int64]) -> NDArray[np.int64]:
    """The first of each, in order. It overwrites `rows`, which must be contiguous."""
    return rows[: _keep_distinct(rows, np.zeros(2 << len(rows).bit_length(), np.int32))]


@kernel
def _keep_distinct(rows: NDArray[np.int64], slots: NDArray[np.int32]) -> int:
    kept, width, words = 0, rows.shape[1], pointer(rows)
    for number in range(len(rows)):
        row = shifted(words, number * width)
        slot = hash_words(row, width) & len(slots) - 1
        while slots[slot] and not are_equal(row, shifted(words, (slots[slot] - 1) * width), width):
            slot = slot + 1 & len(slots) - 1
        if not slots[slot]:
            for word in range(width):
                words[kept * width + word] = row[word]
            kept += 1
            slots[slot] = kept
    return kept
