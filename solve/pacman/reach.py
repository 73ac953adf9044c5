"""What Pacman might ever reach, which settles most unsolvable mazes and most ghosts without a search."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from solve.pacman.maze import CAPSULE, GHOST, IGNORE, SAFE_MOVES, STILL, Maze, Rules

_DOTS_NAMED = 5


@dataclass(frozen=True)
class Reach:
    """No legal route leaves these cells. Without ghosts, every walk within them is legal."""

    cells: Collection[int]
    ghosts: Sequence[int]
    """Those that he may meet. A still ghost that no capsule is near enough to is a wall instead."""
    capsules: Sequence[int]


def reach_of(maze: Maze, rules: Rules, walls: Collection[int] = ()) -> Reach:
    """`walls` are cells that he is to keep out of as well."""
    ghosts, capsules = [] if rules.ghosts == IGNORE else maze.cells_with(GHOST), maze.cells_with(CAPSULE)
    closed = {*walls, *(ghosts if rules.ghosts == STILL else ())}
    while True:
        cells = maze.steps_from([maze.start], closed)
        within = [cell for cell in capsules if cell in cells]
        opened = closed.intersection(maze.steps_from(within, walls, SAFE_MOVES)) if closed else set()
        if not opened:
            met = [cell for cell in ghosts if cell in cells]
            return Reach(cells.keys(), met, within if met else [])
        closed -= opened


def why_unsolvable(maze: Maze, reach: Reach) -> str | None:
    if not (lost := [dot for dot in maze.dots if dot not in reach.cells]):
        return None
    unwalled = maze.steps_from([maze.start])
    walled = [dot for dot in lost if dot not in unwalled]
    named = walled or lost
    cause = "walls are in the way" if walled else f"a ghost is in the way, with no capsule within {SAFE_MOVES} moves"
    places = "; ".join(map(maze.place_of, named[:_DOTS_NAMED]))
    if len(named) == 1:
        return f"the dot at {places} cannot be reached: {cause}"
    more = f" (and {len(named) - _DOTS_NAMED:,} more)" * (len(named) > _DOTS_NAMED)
    return f"the dots at {places}{more} cannot be reached: {cause}"
