"""Named partitions of a board's tiles.

A preset lists tiles for the blank-first goal on the upright grid, where tile t belongs on cell t.
"""

import math

from pdbgen.tiles.grid import Grid
from pdbgen.tiles.patterns import Partition
from pdbgen.tiles.puzzle import TilePuzzle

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


# What `pdbgen build --heuristic auto` selected, as one text for each partition.
_SELECTED: dict[Grid, dict[str, list[str]]] = {
    Grid(5, 5): {
        "6-6-6-6x7": [
            "1,2,5,6,7,10|3,4,8,9,13,14|11,12,15,16,20,21|17,18,19,22,23,24",
            "1,5,6,10,11,15|2,3,4,7,8,9|12,13,14,17,18,19|16,20,21,22,23,24",
            "1,2,3,4,5,6|7,8,9,12,13,14|10,11,15,16,20,21|17,18,19,22,23,24",
            "1,2,5,6,7,10|3,4,8,9,13,14|11,12,16,17,21,22|15,18,19,20,23,24",
            "1,2,3,5,6,7|4,8,9,14,19,24|10,11,12,13,15,16|17,18,20,21,22,23",
            "1,2,5,6,7,8|3,4,9,14,19,24|10,11,15,16,20,21|12,13,17,18,22,23",
            "1,2,5,6,7,8|3,4,9,14,19,24|10,11,12,13,15,16|17,18,20,21,22,23",
        ]
    }
}


def presets(puzzle: TilePuzzle) -> dict[str, tuple[Partition, ...]]:
    """By name, slowest first, with the puzzle's own tiles."""
    upright, tile_for = puzzle.grid.upright, _tiles_by_cell(puzzle)
    found: dict[str, list[Partition]] = {MANHATTAN: [()]}
    for partition in _CHOSEN.get(upright) or _bands(upright):
        found["-".join(str(len(pattern)) for pattern in partition)] = [partition]
    for name, texts in _SELECTED.get(upright, {}).items():
        found[name] = [tuple(tuple(map(int, pattern.split(","))) for pattern in text.split("|")) for text in texts]
    return {
        name: tuple(tuple(tuple(sorted(tile_for[cell] for cell in pattern)) for pattern in each) for each in partitions)
        for name, partitions in found.items()
    }


def _tiles_by_cell(puzzle: TilePuzzle) -> bytes:
    """The goal, turned to bring its blank near cell 0, and with the blank slid there."""
    upright, blank = puzzle.grid.upright, puzzle.homes[0]
    cell_map = min(puzzle.grid.maps_onto(upright), key=lambda cell_map: cell_map[blank])
    turned = bytes(puzzle.goal[cell_map.index(cell)] for cell in range(upright.cells))
    row, column = divmod(cell_map[blank], upright.width)
    return TilePuzzle(upright, turned).play(turned, "l" * column + "u" * row)


def _bands(grid: Grid) -> list[Partition]:
    """Cuts the tiles, in reading order, into ever fewer runs of nearly equal length."""
    tiles = grid.cells - 1
    found = []
    for count in sorted({-(-tiles // longest) for longest in range(4, 12)}, reverse=True):
        cuts = [1 + tiles * part // count for part in range(count + 1)]
        if math.perm(grid.cells, -(-tiles // count)) <= _MAX_GENERATED_PLACEMENTS:
            found.append(tuple(tuple(range(cuts[part], cuts[part + 1])) for part in range(count)))
    return found
