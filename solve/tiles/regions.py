"""The index's regions in one word for each combination, which the search reads with one gather.

Two free cells side by side are in the same region. So the board is cut into dominoes, and each gets one field,
no wider than its greatest region number needs. The first block takes the low bits.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pdbgen.errors import CapacityError
from pdbgen.tiles.grid import Grid
from pdbgen.tiles.index import FIRST_BLOCK_SHIFT

# These are compiled into kernels; naming pdbgen.kernels puts this file in their cache's hash.
BLOCK_BITS = 23
SHIFT_BITS = 6


@dataclass(frozen=True)
class PackedRegions:
    words: NDArray[np.int64]
    field_of_cell: NDArray[np.uint8]
    """The field's width less one `<< 6 |` its shift."""


def pack_regions(grid: Grid, regions: NDArray[np.int64]) -> PackedRegions:
    """From `TileIndex.regions`, where an occupied cell has 0."""
    rows = regions.reshape(-1, 2)
    words, fields, shift = rows[:, 1] >> FIRST_BLOCK_SHIFT, np.zeros(grid.cells, np.uint8), BLOCK_BITS
    fits = words[-1] < 1 << BLOCK_BITS
    snake = [y * grid.width + x for y in range(grid.height) for x in range(grid.width)[:: -1 if y % 2 else 1]]
    for domino in (snake[first : first + 2] for first in range(0, grid.cells, 2)):
        numbers = np.bitwise_or.reduce([rows[:, cell >> 4] >> 4 * (cell & 15) & 15 for cell in domino])
        width = max(int(numbers.max()).bit_length(), 1)
        words |= numbers << shift
        fields[domino], shift = (width - 1) << SHIFT_BITS | shift % 64, shift + width
    if not fits or shift > 64:
        raise CapacityError(f"a table with {len(words):,} combinations on {grid} is too large to search")
    return PackedRegions(words, fields)
