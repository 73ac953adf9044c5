"""A sliding-tile puzzle: a grid and a goal."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pdbgen.errors import InputError, unknown_name
from pdbgen.puzzles import TILE_NAMES
from pdbgen.tiles.grid import MAX_CELLS, MOVES, OFF_BOARD, Grid
from pdbgen.tiles.notation import board_from, format_board

NAMED_GRIDS = {"8-puzzle": Grid(3, 3), "15-puzzle": Grid(4, 4), "24-puzzle": Grid(5, 5)}
GOAL_NAMES = ("blank-first", "blank-last", "snail")

Goal = str | Sequence[int]


def parse_grid(name: str) -> Grid:
    spelling = name.strip().lower()
    if spelling in NAMED_GRIDS:
        return NAMED_GRIDS[spelling]
    if not (match := re.fullmatch(r"tiles:(\d{1,9})x(\d{1,9})", spelling)):
        raise unknown_name("puzzle", name, TILE_NAMES)
    grid = Grid(int(match[1]), int(match[2]))
    if min(grid.width, grid.height) < 2 or grid.cells > MAX_CELLS:
        raise InputError(f"{name}: a board needs at least 2 rows and 2 columns, and at most {MAX_CELLS} cells")
    return grid


def _snail(grid: Grid) -> bytes:
    rows, spiral = [range(row * grid.width, (row + 1) * grid.width) for row in range(grid.height)], list[int]()
    rest = [tuple(row) for row in rows]
    while rest:  # peel off the top row, and turn what is left anticlockwise
        spiral += rest[0]
        rest = list(zip(*rest[1:], strict=True))[::-1]
    return bytes((spiral.index(cell) + 1) % grid.cells for cell in range(grid.cells))


def named_goals(grid: Grid) -> dict[str, bytes]:
    boards = bytes(range(grid.cells)), bytes([*range(1, grid.cells), 0]), _snail(grid)
    return dict(zip(GOAL_NAMES, boards, strict=True))


@dataclass(frozen=True)
class TilePuzzle:
    """A board is a `bytes` of the tile on each cell, with 0 for the blank."""

    grid: Grid
    goal: bytes

    @classmethod
    def parse(cls, name: str, goal: Goal | None = None) -> TilePuzzle:
        grid = parse_grid(name)
        goals = named_goals(grid)
        if goal is None:
            return cls(grid, goals["blank-first"])
        if isinstance(goal, str) and not any(character.isdigit() for character in goal):
            if (spelling := goal.strip().lower().replace("_", "-")) not in goals:
                raise unknown_name("goal", goal, [*GOAL_NAMES, "a board"])
            return cls(grid, goals[spelling])
        try:
            return cls(grid, board_from(goal, grid))
        except InputError as error:
            raise InputError(f"the goal is not a board: {error}") from None

    @property
    def name(self) -> str:
        return next((name for name, grid in NAMED_GRIDS.items() if grid == self.grid), f"tiles:{self.grid}")

    @property
    def title(self) -> str:
        return f"{self.name}, goal {self.goal_name}"

    @cached_property
    def goal_name(self) -> str:
        """Text that `parse` reads back as this goal."""
        names = (name for name, board in named_goals(self.grid).items() if board == self.goal)
        return next(names, format_board(self.goal))

    @cached_property
    def homes(self) -> tuple[int, ...]:
        """The goal cell of each tile, and first of the blank."""
        return tuple(self.goal.index(tile) for tile in range(self.grid.cells))

    def with_other_goals(self) -> list[TilePuzzle]:
        return [TilePuzzle(self.grid, goal) for goal in named_goals(self.grid).values() if goal != self.goal]

    def manhattan(self, board: bytes) -> int:
        return sum(self.grid.distance(cell, self.homes[tile]) for cell, tile in enumerate(board) if tile)

    def is_solvable(self, board: bytes) -> bool:
        """Each move is one swap and takes the blank one step, so the two counts keep the same parity."""
        destination, swaps = [self.homes[tile] for tile in board], 0
        for cell in range(len(board)):
            while (other := destination[cell]) != cell:
                destination[cell], destination[other] = destination[other], other
                swaps += 1
        return (swaps + self.grid.distance(board.index(0), self.homes[0])) % 2 == 0

    def play(self, board: bytes, moves: str) -> bytes:
        """The board after the blank makes these moves."""
        tiles, blank, neighbours = bytearray(board), board.index(0), self.grid.neighbours
        for number, move in enumerate(moves, 1):
            if move not in MOVES:
                raise InputError(f"move {number} is {move!r}, not one of l, r, u and d")
            if (cell := neighbours[blank][MOVES.index(move)]) == OFF_BOARD:
                raise InputError(f"move {number} ({move}) takes the blank off the board")
            tiles[blank], tiles[cell], blank = tiles[cell], 0, cell
        return bytes(tiles)
