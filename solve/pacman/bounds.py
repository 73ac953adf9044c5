"""Lower bounds on a walk through stops, from the lengths between them: Held and Karp's table, and their trees.

A walk is a leg to its first stop, a tree that spans the stops, and an ending. Charging a price for each leg at a stop,
and refunding it twice, changes no walk's length, but good prices make the least such tree nearly a walk.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import kernel, subroutine
from pdbgen.kernels.intrinsics import lowest_bit
from pdbgen.kernels.structs import Int32s, Int64s, Struct, struct, struct_at
from solve.pacman.floor import Floor
from solve.pacman.turns import Best, Turns

SCALE = 1 << 10
"""Prices, and trees, are in this fraction of a length."""
FAR = 1 << 60
MAX_TABLE_STOPS = 16
_CELLS_PER_TURN, _PAIRS_PER_TURN = 2_000_000, 3_000_000
_LEAST_PACE = 1e-3


@struct
class Tree(Struct):
    stride: int
    lengths: Int32s
    endings: Int64s
    prices: Int64s
    members: Int64s
    """The stops to span. `least_tree` reorders them."""
    keys: Int64s
    parents: Int64s
    degrees: Int64s
    """By stop. `least_tree` adds the legs and the ending that it takes."""


@subroutine
def least_tree(tree: Tree, count: int) -> int:
    """Prim's algorithm: the tree and the ending, with prices charged and refunded. The first leg is left out."""
    members, keys, parents, prices = tree.members, tree.keys, tree.parents, tree.prices
    total, ending, last = 0, FAR, 0
    for place in range(count):
        stop, keys[place] = members[place], FAR
        total -= 2 * prices[stop]
        if SCALE * tree.endings[stop] + prices[stop] < ending:
            ending, last = SCALE * tree.endings[stop] + prices[stop], stop
    tree.degrees[last] += 1
    newest = members[count - 1]
    for left in range(count - 1, 0, -1):
        least, nearest, row, price = FAR, 0, newest * tree.stride, prices[newest]
        for place in range(left):
            key = SCALE * tree.lengths[row + members[place]] + price + prices[members[place]]
            if key < keys[place]:
                keys[place], parents[place] = key, newest
            if keys[place] < least:
                least, nearest = keys[place], place
        newest, total = members[nearest], total + least
        tree.degrees[newest] += 1
        tree.degrees[parents[nearest]] += 1
        members[nearest], members[left - 1] = members[left - 1], newest
        keys[nearest], parents[nearest] = keys[left - 1], parents[left - 1]
    return int(total + ending)


@kernel
def _span(address: int, count: int) -> int:
    return least_tree(struct_at(Tree, address), count)


@kernel
def _fill_table(lengths: Any, endings: Any, table: Any) -> None:
    for stops in range(1, len(table)):
        firsts = stops
        while firsts:
            first, firsts = lowest_bit(firsts), firsts & firsts - 1
            rest = seconds = stops ^ 1 << first
            least = FAR if rest else endings[first]
            while seconds:
                second, seconds = lowest_bit(seconds), seconds & seconds - 1
                least = min(least, lengths[first, second] + table[rest, second])
            table[stops, first] = least


def cost_at_least(scaled: int) -> int:
    return -(-scaled // (2 * SCALE))


class Legs:
    """The lengths between stops. Pacman's own cell follows them, and then a spare row and column."""

    def __init__(self, floor: Floor, stops: Sequence[int]) -> None:
        self.floor, self.count, self.cells = floor, len(stops), np.array([*stops, floor.maze.start], np.int64)
        self.lengths = np.zeros((self.count + 2, self.count + 2), np.int32)
        self.endings = floor.potentials[self.cells[:-1]]
        self.prices = np.zeros(self.count, np.int64)

    @staticmethod
    def bytes_for(stops: int) -> int:
        return 4 * (stops + 2) ** 2

    def measuring(self) -> Turns:
        share = max(_CELLS_PER_TURN // self.floor.area, 1)
        for first in range(0, len(self.cells), share):
            self.floor.measure(self.cells[first : first + share], self.cells, self.lengths[first : first + share])
            yield

    def measured(self) -> Legs:
        for _ in self.measuring():
            pass
        return self

    def has_table_within(self, memory: int) -> bool:
        return self.count <= MAX_TABLE_STOPS and 4 * self.count << self.count <= memory

    def table(self) -> NDArray[np.int32]:
        """By a set of stops and the first of them: the least length through them all, with its ending."""
        table = np.empty((1 << self.count, self.count), np.int32)
        _fill_table(self.lengths, self.endings, table)
        return table

    def tree(self, prices: NDArray[np.int64], degrees: NDArray[np.int64]) -> Tree:
        scratch = {name: np.arange(self.count) for name in ("members", "keys", "parents")}
        return Tree.of(
            stride=len(self.lengths),
            lengths=self.lengths,
            endings=self.endings,
            prices=prices,
            degrees=degrees,
            **scratch,
        )

    def pricing(self, best: Best) -> Turns:
        """Raises the bound by subgradient steps, and leaves the prices that gave the highest."""
        for number, scaled in enumerate(self._rising_bounds(best), 1):
            best.raise_bound(cost_at_least(scaled))
            if number % max(_PAIRS_PER_TURN // (self.count**2 + 15_000), 1) == 0:
                yield

    def _rising_bounds(self, best: Best) -> Iterator[int]:
        prices, degrees = self.prices.copy(), np.zeros(self.count, np.int64)
        tree, first_legs = self.tree(prices, degrees), SCALE * self.lengths[self.count, : self.count].astype(np.int64)
        highest, pace, failures, heading = -FAR, 1.0, 0, np.zeros(self.count)
        while pace > _LEAST_PACE:
            degrees.fill(-2)
            first = int(np.argmin(first_legs + prices))
            degrees[first] += 1
            scaled = _span(tree.address, self.count) + int(first_legs[first] + prices[first])
            if scaled > highest:
                highest, failures, self.prices = scaled, 0, prices.copy()
            elif (failures := failures + 1) > 20:
                pace, failures = pace / 2, 0
            yield highest
            if not degrees.any():
                return
            heading = degrees + 0.7 * heading  # momentum damps the zigzag among the many ties of a grid
            step = pace * (2 * SCALE * best.cost - scaled) / max(float(heading @ heading), 1)
            prices += np.rint(step * heading).astype(np.int64)
