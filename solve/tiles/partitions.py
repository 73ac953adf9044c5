"""Candidate partitions of a puzzle's tiles. Tiles that are near each other at the goal get most in each other's way."""

import itertools
import math
import random
from collections.abc import Collection, Iterator, Sequence

from pdbgen.tiles.grid import OFF_BOARD, mask_of
from pdbgen.tiles.patterns import Partition
from pdbgen.tiles.puzzle import TilePuzzle

_SWAPS_PER_TILE = 150


def part_sizes(tiles: int, largest: int, generator: random.Random) -> list[int]:
    """As few parts as can be, none above `largest`."""
    sizes = [largest] * -(-tiles // largest)
    while sum(sizes) > tiles:
        sizes[generator.choice([part for part, size in enumerate(sizes) if size > 1])] -= 1
    return sizes


def compact_partition(
    puzzle: TilePuzzle, tiles: Sequence[int], sizes: Sequence[int], generator: random.Random
) -> Partition:
    """Anneals a random partition towards many neighbours within its parts, stopping short of the very most."""
    cells = {tile: puzzle.grid.neighbours[puzzle.homes[tile]] for tile in tiles}
    neighbours = {tile: [puzzle.goal[cell] for cell in cells[tile] if cell != OFF_BOARD] for tile in tiles}
    labels = [part for part, size in enumerate(sizes) for _ in range(size)]
    part_of = dict(zip(tiles, generator.sample(labels, len(labels)), strict=True))

    def bonds(*chosen: int) -> int:
        return sum(part_of.get(other) == part_of[tile] for tile in chosen for other in neighbours[tile])

    swaps = _SWAPS_PER_TILE * len(tiles) * (len(sizes) > 1)
    for swap in range(swaps):
        first, second = generator.sample(tiles, 2)
        before, temperature = bonds(first, second), 0.7 - 0.5 * swap / swaps
        part_of[first], part_of[second] = part_of[second], part_of[first]
        if generator.random() > math.exp(min(bonds(first, second) - before, 0) / temperature):
            part_of[first], part_of[second] = part_of[second], part_of[first]
    return tuple(tuple(sorted(tile for tile in tiles if part_of[tile] == part)) for part in range(len(sizes)))


def varied(puzzle: TilePuzzle, partition: Partition, largest: int, generator: random.Random) -> Partition:
    """With two parts that touch cut anew."""

    def touch(first: Sequence[int], second: Sequence[int]) -> bool:
        return any(puzzle.grid.distance(puzzle.homes[a], puzzle.homes[b]) == 1 for a in first for b in second)

    pairs = [pair for pair in itertools.combinations(partition, 2) if touch(*pair)]
    if not pairs:
        return partition
    first, second = generator.choice(pairs)
    tiles = [*first, *second]
    others = (pattern for pattern in partition if pattern not in (first, second))
    return (*others, *compact_partition(puzzle, tiles, part_sizes(len(tiles), largest, generator), generator))


def exact_covers(patterns: Collection[tuple[int, ...]], tiles: int, parts: int) -> Iterator[Partition]:
    """Every way to partition tiles 1 to `tiles` into at most so many of these patterns."""
    by_mask = {mask_of(pattern): pattern for pattern in patterns}
    by_lowest = [[mask for mask in by_mask if mask & -mask == 1 << tile] for tile in range(tiles + 1)]
    largest = max(map(len, patterns))

    def covers(left: int, parts: int) -> Iterator[Partition]:
        if left in by_mask:
            yield (by_mask[left],)
        elif left.bit_count() <= parts * largest and parts > 1:
            for mask in by_lowest[(left & -left).bit_length() - 1]:
                if not mask & ~left:
                    yield from ((by_mask[mask], *rest) for rest in covers(left ^ mask, parts - 1))

    return covers(mask_of(range(1, tiles + 1)), parts)
