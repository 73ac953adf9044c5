"""Named partitions of a board's tiles.

A preset lists tiles for the blank-first goal on the upright grid, where tile t belongs on cell t.
"""

import math

from pdbgen.tiles.grid import Grid

Partition = tuple[tuple[int, ...], ...]

MANHATTAN = "manhattan"
_MAX_GENERATED_PLACEMENTS = 10**9

_CHOSEN: dict[Grid, list[Partition]] = {
    Grid(4, 4): [
        ((1, 2, 3, 6, 7), (4, 5, 8, 9, 12), (10, 11, 13, 14, 15)),
        ((4, 5, 8, 9, 12, 13), (6, 7, 10, 11, 14, 15), (1, 2, 3)),
        ((1, 2, 3, 4, 5, 6, 7), (8, 9, 10, 11, 12, 13, 14, 15)),
    ],
    Grid(5, 5): [
        ((1, 2, 6, 7), (3, 4, 8, 9), (5, 10, 11, 12), (13, 14, 18, 19), (15, 16, 20, 21), (17, 22, 23, 24)),
        # Korf and Felner, "Disjoint pattern database heuristics", 2002.
        ((1, 5, 6, 10, 11, 12), (2, 3, 4, 7, 8, 9), (13, 14, 18, 19, 23, 24), (15, 16, 17, 20, 21, 22)),
    ],
}


def presets(grid: Grid) -> dict[str, Partition]:
    """By name, weakest first."""
    partitions = _CHOSEN.get(grid.upright) or _bands(grid.upright)
    return {MANHATTAN: ()} | {"-".join(str(len(part)) for part in partition): partition for partition in partitions}


def _bands(grid: Grid) -> list[Partition]:
    """Cuts the tiles, in reading order, into ever fewer runs of nearly equal length."""
    tiles = grid.cells - 1
    found = []
    for count in sorted({-(-tiles // longest) for longest in range(4, 12)}, reverse=True):
        cuts = [1 + tiles * part // count for part in range(count + 1)]
        if math.perm(grid.cells, -(-tiles // count)) <= _MAX_GENERATED_PLACEMENTS:
            found.append(tuple(tuple(range(cuts[part], cuts[part + 1])) for part in range(count)))
    return found
