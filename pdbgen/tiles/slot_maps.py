"""What moves do to the slots of `index`.

A move takes a whole block to one other block. What it does to the slot depends only on the moved tile's
place among the k, before and after. The slot modulo 24, its *lane*, is the order of the four lowest labels
among themselves; the quotient is its *group*. A move takes a whole group to one other group and permutes
its lanes, so a map needs an entry for each group only, and the builder moves 24 entries at a time.
"""

import functools
import itertools
import math

import numpy as np
from numpy.typing import NDArray

from pdbgen.bfs.space import GROUP_LANES, LANE_BITS, SAME_SLOTS
from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, pointer
from pdbgen.tiles.index import place_tiles

LANE_TILES = 4


@functools.lru_cache(maxsize=1)
def slot_maps(width: int, tiles: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The offset of the map for each `[place before, place after]`, and the maps as `BlockSpace` has them."""
    groups = -(-math.factorial(tiles) // GROUP_LANES)
    offsets = np.full((tiles, tiles), SAME_SLOTS, np.int32)
    numbers: dict[tuple[int, ...], int] = {}
    for before, after in itertools.permutations(range(tiles), 2):
        if abs(before - after) < width:
            new_places = list(range(tiles))
            new_places.insert(before, new_places.pop(after))
            offsets[before, after] = groups * numbers.setdefault(tuple(new_places), len(numbers))
    maps = np.empty((len(numbers), groups), np.int32)
    _fill_maps(np.array(list(numbers), np.int64).reshape(-1, tiles), maps, *np.empty((2, tiles), np.int64))
    return offsets, maps.reshape(-1)


@functools.cache
def lane_maps() -> NDArray[np.int8]:
    """`[image, lane]`: where a lane goes in a move that takes lane 0 to `image`."""

    def lane_of(order: tuple[int, ...]) -> int:
        later_and_lower = (sum(other < label for other in order[place:]) for place, label in enumerate(order))
        return sum(math.factorial(label) * count for label, count in zip(order, later_and_lower, strict=True))

    orders = sorted(itertools.permutations(range(LANE_TILES)), key=lane_of)
    lanes = {order: lane for lane, order in enumerate(orders)}
    return np.array([[lanes[tuple(order[place] for place in image)] for order in orders] for image in orders], np.int8)


@kernel
def _fill_maps(
    new_places: NDArray[np.int64], maps: NDArray[np.int32], labels: NDArray[np.int64], places: NDArray[np.int64]
) -> None:
    """The last two arguments are scratch."""
    tiles = len(labels)
    for group in range(maps.shape[1]):
        _order_of_slot(group * GROUP_LANES, tiles, pointer(labels))
        for number in range(len(maps)):
            for place in range(tiles):
                places[labels[place]] = new_places[number, place]
            slot = place_tiles(pointer(places), tiles)[1]
            maps[number, group] = slot // GROUP_LANES << LANE_BITS | slot % GROUP_LANES


@helper
def _order_of_slot(slot: int, tiles: int, labels: Pointer) -> None:
    """Writes the labels in the order of their cells."""
    for label in range(tiles):
        place = label - slot % (label + 1)
        slot //= label + 1
        for later in range(label, place, -1):
            labels[later] = labels[later - 1]
        labels[place] = label
