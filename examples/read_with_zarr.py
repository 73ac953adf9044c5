"""Looks up an additive table with zarr alone, by the index in docs/formats.md.

    python read_with_zarr.py TABLE CELL... BLANK

The cells are those of the pattern's tiles, in the order of their goal cells.
"""

import itertools
import math
import sys
from collections.abc import Collection, Sequence

import zarr


def regions(occupied: Collection[int], width: int, height: int) -> list[set[int]]:
    free, found = set(range(width * height)) - set(occupied), []
    while free:
        region = [min(free)]
        for cell in region:
            free.discard(cell)
            beside = {cell - width, cell + width, cell - (cell % width > 0), cell + (cell % width < width - 1)}
            region += sorted(beside & free - set(region))
        found.append(set(region))
    return found


def distance(table: zarr.Array, cells: Sequence[int], blank: int) -> int:
    """A real solver would keep each combination's first block in a list."""
    definition = table.attrs["definition"]
    width, height = definition["puzzle"]["width"], definition["puzzle"]["height"]
    block = sum(math.comb(cell, count) for count, cell in enumerate(sorted(cells), 1))
    if definition["abstraction"]["blank"] == "region":
        ranked = sorted(itertools.combinations(range(width * height), len(cells)), key=lambda each: each[::-1])
        block = sum(len(regions(earlier, width, height)) for earlier in ranked[:block])
        block += next(number for number, region in enumerate(regions(cells, width, height)) if blank in region)
    slot = sum(math.factorial(label) * sum(low > cell for low in cells[:label]) for label, cell in enumerate(cells))
    return int(table[block, slot])


if __name__ == "__main__":
    *pattern, blank_cell = map(int, sys.argv[2:])
    print(distance(zarr.open_array(sys.argv[1], mode="r"), pattern, blank_cell))
