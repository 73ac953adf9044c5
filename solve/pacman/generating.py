"""Random mazes: a spanning tree of corridors, with more walls knocked out to make loops."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from pdbgen.errors import InputError
from solve.pacman.maze import CAPSULE, DOT, FLOOR, GHOST, MAX_GHOSTS, PACMAN, WALL, Maze, require_size

LEAST_SIDE = 5


@dataclass(frozen=True)
class Design:
    width: int = 21
    height: int = 11
    dots: int | None = None
    """By default, one on every free cell."""
    ghosts: int = 0
    capsules: int = 0
    loops: int = 20
    """The percentage of the tree's inner walls that are knocked out."""


def random_mazes(seed: int, design: Design) -> Iterator[Maze]:
    """Every dot can be reached without passing a ghost that stands still."""
    require_size(design.width, design.height)
    if design.ghosts > MAX_GHOSTS:
        raise InputError(f"a maze has at most {MAX_GHOSTS} ghosts, not {design.ghosts:,}")
    if design.loops > 100:
        raise InputError(f"loops is a percentage, from 0 to 100, not {design.loops}")
    generator = random.Random(seed)
    while True:
        yield _furnished(_corridors(design, generator), design, generator)


def _corridors(design: Design, generator: random.Random) -> set[tuple[int, int]]:
    """Rooms stand on odd rows and columns. On an even side the last corridor is two cells wide."""
    rooms = {(row, column) for row in range(1, design.height - 1, 2) for column in range(1, design.width - 1, 2)}
    floor, path = {(1, 1)}, [(1, 1)]
    while path:
        row, column = path[-1]
        around = ((row - 2, column), (row + 2, column), (row, column + 2), (row, column - 2))
        if fresh := [room for room in around if room in rooms and room not in floor]:
            path.append(room := generator.choice(fresh))
            floor |= {room, ((row + room[0]) // 2, (column + room[1]) // 2)}
        else:
            path.pop()
    doors = {(row + 1, column) for row, column in rooms if (row + 2, column) in rooms}
    doors |= {(row, column + 1) for row, column in rooms if (row, column + 2) in rooms}
    shut = sorted(doors - floor)
    floor.update(generator.sample(shut, round(len(shut) * design.loops / 100)))
    floor |= {(row + 1, column) for row, column in floor if row == design.height - 3 and row % 2}
    return floor | {(row, column + 1) for row, column in floor if column == design.width - 3 and column % 2}


def _furnished(floor: set[tuple[int, int]], design: Design, generator: random.Random) -> Maze:
    free = generator.sample(sorted(floor), len(floor))
    wanted = 1 + design.ghosts + design.capsules + (1 if design.dots is None else design.dots)
    if wanted > len(free):
        raise InputError(f"a maze of this size has {len(free):,} open cells, and {wanted:,} are needed; make it larger")
    symbols = dict.fromkeys(floor, FLOOR) | {free.pop(): PACMAN}

    def drawn() -> Maze:
        columns = range(design.width)
        return Maze(tuple("".join(symbols.get((row, each), WALL) for each in columns) for row in range(design.height)))

    for _ in range(design.ghosts):
        free.remove(place := _harmless_place(drawn(), free))
        symbols[place] = GHOST
    symbols |= {free.pop(): CAPSULE for _ in range(design.capsules)}
    symbols |= dict.fromkeys(free[: design.dots], DOT)
    return drawn()


def _harmless_place(maze: Maze, free: list[tuple[int, int]]) -> tuple[int, int]:
    """The first free cell that is a leaf of a tree of shortest paths from Pacman, so a ghost there cuts nothing off."""
    order = {cell: number for number, cell in enumerate(maze.steps_from([maze.start], maze.cells_with(GHOST)))}
    parents = {
        min((cell + offset for offset in maze.offsets), key=lambda each: order.get(each, len(order)))
        for cell in order
        if cell != maze.start
    }
    return next((row, column) for row, column in free if (row + 1) * maze.stride + column + 1 not in parents)
