"""A maze, and the options that change its rules."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pdbgen.errors import InputError, unknown_name

WALL, DOT, CAPSULE, PACMAN, GHOST, FLOOR = "%", ".", "o", "P", "G", " "
MOVES = "nsew"
"""A move's number is its place here, so `move ^ 1` undoes it."""
STILL, IGNORE, CHASE = GHOST_MODES = ("still", "ignore", "chase")
SAFE_MOVES = 40
MAX_SIDE, MAX_CELLS = 1_000, 50_000
"""With the border that `Maze` adds, a cell's number then fits in 16 bits."""
MAX_GHOSTS, MAX_COST = 100, 1_000
_DIRECTIONS = ("n north u up", "s south d down", "e east r right", "w west l left")
_MOVE_NAMED = {name: move for move, names in enumerate(_DIRECTIONS) for name in names.split()}


@dataclass(frozen=True)
class Maze:
    """Cells are numbered row by row, with a wall added all round, so that no move leaves the grid."""

    rows: Sequence[str]
    """Of one length, in the six symbols above, with one Pacman."""

    @cached_property
    def stride(self) -> int:
        return len(self.rows[0]) + 2

    @cached_property
    def symbols(self) -> str:
        """By cell."""
        return WALL * self.stride + "".join(WALL + row + WALL for row in self.rows) + WALL * self.stride

    @cached_property
    def offsets(self) -> tuple[int, int, int, int]:
        """What each move adds to a cell."""
        return -self.stride, self.stride, 1, -1

    @cached_property
    def start(self) -> int:
        return self.symbols.index(PACMAN)

    @cached_property
    def dots(self) -> list[int]:
        return self.cells_with(DOT)

    def cells_with(self, symbol: str) -> list[int]:
        return [found.start() for found in re.finditer(re.escape(symbol), self.symbols)]

    def place_of(self, cell: int) -> str:
        return "row {}, column {}".format(*divmod(cell, self.stride))

    def steps_from(self, sources: Iterable[int], walls: Collection[int] = (), most: int = MAX_CELLS) -> dict[int, int]:
        """The fewest moves to each cell that is within `most` of a source, if `walls` are walls too."""
        steps, symbols = dict.fromkeys(sources, 0), self.symbols
        for cell in (queue := list(steps)):
            for offset in self.offsets if steps[cell] < most else ():
                if symbols[other := cell + offset] != WALL and other not in steps and other not in walls:
                    steps[other] = steps[cell] + 1
                    queue.append(other)
        return steps


@dataclass(frozen=True)
class Rules:
    ghosts: str = STILL
    costs: tuple[int, ...] = (1, 1, 1, 1)
    """By move."""

    @classmethod
    def named(cls, ghosts: str, costs: str) -> Rules:
        if (mode := ghosts.strip().lower()) not in GHOST_MODES:
            raise unknown_name("way for ghosts to behave", ghosts, GHOST_MODES)
        return cls(mode, _costs_in(costs))

    @property
    def spelt_costs(self) -> str:
        return ",".join(f"{move}={cost}" for move, cost in zip(MOVES, self.costs, strict=True))

    def cost_of(self, moves: Iterable[int]) -> int:
        return sum(map(self.costs.__getitem__, moves))


def spelt(moves: Iterable[int]) -> str:
    return "".join(map(MOVES.__getitem__, moves))


def require_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_CELLS:
        raise InputError(
            f"a maze has at most {MAX_SIDE:,} cells on a side and {MAX_CELLS:,} in all, not {width:,} by {height:,}"
        )


def _costs_in(text: str) -> tuple[int, ...]:
    bare = re.sub(r"\s*[=:]\s*", "=", re.sub(r"""[()\[\]{}"']""", "", text.lower()))
    items = [item.rpartition("=") for item in re.findall(r"[^\s,;]+", bare)]
    names, values = [item[0] for item in items], [item[2] for item in items]
    moves = [_MOVE_NAMED.get(name) for name in names] if any(names) else list(range(len(names)))
    if None in moves or len(set(moves)) < len(moves) or (not any(names) and len(moves) != len(MOVES)):
        raise InputError(f"costs read n=1,s=2,e=1,w=3, or 1,2,1,3 in that order; not {text!r:.80}")
    for value in values:
        if not re.fullmatch(r"[0-9]{1,9}(\.0*)?", value) or not 1 <= float(value) <= MAX_COST:
            raise InputError(f"a move's cost is a whole number from 1 to {MAX_COST:,}, not {value!r:.80}")
    given = dict(zip(moves, values, strict=True))
    return tuple(int(float(given.get(move, 1))) for move in range(len(MOVES)))
