"""A state lists each disc's peg, smallest disc first. A move is written `0>3`, and the goal is the last peg."""

import functools
import itertools
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pdbgen.errors import InputError
from pdbgen.hanoi.table import HanoiTable
from pdbgen.notation import members_of
from pdbgen.puzzle import HUGE, Puzzle, Recipe, numbers_in
from pdbgen.tables import EXACT, Table
from storage.cache import NodeCache
from storage.tables import TableStore

if TYPE_CHECKING:
    from pdbgen.estimating import Estimator

MAX_PEGS, STATE_BITS = 16, 62
_MOST_GOALS = 1 << 18
_SIZES = {"small": 1 << 20, "medium": 1 << 26, "large": 1 << 30, HUGE: 1 << 32}


class Hanoi(Puzzle):
    def __init__(self, pegs: int, discs: int) -> None:
        if not 3 <= pegs <= MAX_PEGS:
            raise InputError(f"hanoi:PEGS,DISCS has 3 to {MAX_PEGS} pegs, not {pegs}")
        self.pegs, self.discs, self.peg_bits = pegs, discs, (pegs - 1).bit_length()
        if not 1 <= discs <= STATE_BITS // self.peg_bits:
            raise InputError(f"on {pegs} pegs there are 1 to {STATE_BITS // self.peg_bits} discs, not {discs}")
        self.name = self.identity = f"hanoi:{pegs},{discs}"
        self.goal = bytes([pegs - 1] * discs)

    def parse(self, value: Any) -> bytes:
        pegs = numbers_in(value, self.discs, "pegs, one for each disc")
        for peg in pegs:
            if not 0 <= peg < self.pegs:
                raise InputError(f"there is no peg {peg}; they are 0 to {self.pegs - 1}")
        return bytes(pegs)

    def format(self, state: bytes) -> str:
        return " ".join(map(str, state))

    def cells_of(self, state: bytes) -> Sequence[int]:
        return list(state)

    def is_goal(self, state: bytes) -> bool:
        return state == self.goal

    def moves_from(self, state: bytes) -> Iterator[tuple[str, bytes, int]]:
        tops = [state.find(peg) % (self.discs + 1) for peg in range(self.pegs)]
        for source, target in itertools.permutations(range(self.pegs), 2):
            if (disc := tops[source]) < tops[target]:
                yield f"{source}>{target}", state[:disc] + bytes([target]) + state[disc + 1 :], 1

    def tower_in(self, state: bytes) -> int:
        """How many discs must move, if they are all on one peg; otherwise 0."""
        moving = state.rstrip(self.goal[:1])
        return len(moving) * (len(set(moving)) == 1)

    def own_tables(self, state: bytes) -> Sequence[Table] | None:
        if not self.tower_in(state):
            return None
        return self.to_middle.tables if self.pegs > 3 and self.pegs ** self.tower_in(state) > _SIZES["small"] else ()

    @functools.cached_property
    def to_middle(self) -> Recipe:
        """For a tower on the first peg. Its search stops in the middle, where the largest disc is about to move."""
        counts = range(1, self.discs + 1)
        # A larger table repays itself only where it would otherwise leave out over two discs.
        sizes = {n: _SIZES["large" if n <= self.discs - 3 else "medium"] for n in counts}
        most = max(n for n in counts if self.pegs**n <= sizes[n] and (self.pegs - 2) ** n <= _MOST_GOALS)
        smaller = range(self.discs - 1)
        recipe = self._recipe(
            "middle", [[order[first : first + most] for first in smaller[::most]] for order in (smaller, smaller[::-1])]
        )
        return replace(
            recipe,
            tables=tuple(
                HanoiTable(self.pegs, size, to_middle=True) for size in {len(group) for group in recipe.sums[0]}
            ),
        )

    def random_state(self, generator: random.Random) -> bytes:
        return bytes(generator.choices(range(self.pegs), k=self.discs))

    def ladder(self) -> list[Recipe]:
        return self._ladder_of(map(self.preset, _SIZES))

    def preset(self, name: str) -> Recipe:
        """Sizes such as `12-4` cut the discs into groups, from the largest disc down and from the smallest up."""
        if name in _SIZES:
            tables = (HanoiTable(self.pegs, count) for count in range(1, self.discs + 1))
            most = max(table.discs for table in tables if table.searched_entries <= _SIZES[name] and not table.excess)
            sizes = [min(most, self.discs - first) for first in range(0, self.discs, most)]
        elif re.fullmatch(r"[1-9][0-9]?(-[1-9][0-9]?)*", name):
            if sum(sizes := list(map(int, name.split("-")))) > self.discs:
                raise InputError(f"the groups {name} hold more than the {self.discs} discs")
        else:
            return super().preset(name)
        cuts = list(itertools.pairwise(itertools.accumulate(sizes, initial=0)))
        orders = (range(self.discs)[::-1], range(self.discs))
        return self._recipe(name, [[order[first:stop] for first, stop in cuts] for order in orders])

    def exact(self) -> Recipe:
        return self._recipe(EXACT, [[range(self.discs)]])

    def of_patterns(self, name: str, patterns: Sequence[str]) -> Recipe:
        """Discs count from 1, the smallest."""
        groups = [
            members_of(pattern, {str(disc + 1): [disc] for disc in range(self.discs)}, "disc") for pattern in patterns
        ]
        if not all(groups) or sum(map(len, groups)) > len(set[int]().union(*groups)):
            raise InputError("each pattern needs a disc, and no disc may stand twice; their sum would overestimate")
        return self._recipe(name, [groups])

    def _recipe(self, name: str, partitions: Sequence[Sequence[Sequence[int]]]) -> Recipe:
        sums = tuple(dict.fromkeys(tuple(sorted(tuple(sorted(group)) for group in each)) for each in partitions))
        sizes = sorted({len(group) for each in sums for group in each}, reverse=True)
        return Recipe(self, name, tuple(HanoiTable(self.pegs, size) for size in sizes), sums)

    def estimator(self, recipe: Recipe, store: TableStore, cache: NodeCache) -> Estimator:
        from pdbgen.hanoi.lookup import estimator_of

        return estimator_of(self, recipe, store, cache)
