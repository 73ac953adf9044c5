"""The rules in plain Python, for checking and showing routes. It shares no code with the searches."""

from collections.abc import Iterator

from pdbgen.errors import InputError
from solve.pacman.maze import CAPSULE, CHASE, FLOOR, GHOST, IGNORE, MOVES, PACMAN, SAFE_MOVES, WALL, Maze, Rules


class Game:
    def __init__(self, maze: Maze, rules: Rules) -> None:
        self._maze, self._rules = maze, rules
        self.cell, self.moves, self.cost = maze.start, 0, 0
        self._dots, self._capsules = set(maze.dots), set(maze.cells_with(CAPSULE))
        self._ghosts = [] if rules.ghosts == IGNORE else maze.cells_with(GHOST)
        self._last_safe_move = 0

    def play(self, letter: str) -> None:
        """Raises InputError if the move is illegal."""
        self.moves += 1
        if letter not in MOVES:
            raise InputError(f"move {self.moves} is {letter!r}, and not one of n, s, e and w")
        if not self._dots:
            raise InputError(f"move {self.moves} comes after the last dot, which ends the game")
        self.cell += self._maze.offsets[MOVES.index(letter)]
        self.cost += self._rules.costs[MOVES.index(letter)]
        if self._maze.symbols[self.cell] == WALL:
            raise InputError(f"move {self.moves} runs into the wall at {self._maze.place_of(self.cell)}")
        self._dots.discard(self.cell)
        if self.cell in self._capsules:
            self._capsules.remove(self.cell)
            self._last_safe_move = self.moves + SAFE_MOVES
        self._meet_ghosts()
        if self._rules.ghosts == CHASE and self._dots and self._ghosts:
            self._move_ghosts()
            self._meet_ghosts()

    def require_won(self) -> None:
        if self._dots:
            raise InputError(f"the dot at {self._maze.place_of(min(self._dots))} is not eaten")

    def rows(self) -> list[str]:
        maze = self._maze
        symbols = [
            symbol if symbol == WALL or cell in self._dots or cell in self._capsules else FLOOR
            for cell, symbol in enumerate(maze.symbols)
        ]
        for ghost in self._ghosts:
            symbols[ghost] = GHOST
        symbols[self.cell] = PACMAN
        starts = range(maze.stride, len(symbols) - maze.stride, maze.stride)
        return ["".join(symbols[start + 1 : start + maze.stride - 1]) for start in starts]

    def _meet_ghosts(self) -> None:
        if self.cell in self._ghosts and self.moves > self._last_safe_move:
            raise InputError(f"move {self.moves} meets a ghost at {self._maze.place_of(self.cell)}")
        self._ghosts = [ghost for ghost in self._ghosts if ghost != self.cell]

    def _move_ghosts(self) -> None:
        steps = self._maze.steps_from([self.cell])
        for number, ghost in enumerate(self._ghosts):
            if ghost in steps:
                around = (ghost + offset for offset in self._maze.offsets)
                self._ghosts[number] = next(cell for cell in around if steps.get(cell) == steps[ghost] - 1)


def replayed_cost(maze: Maze, rules: Rules, route: str) -> int:
    """Raises InputError unless the route is legal and eats every dot."""
    game = Game(maze, rules)
    for letter in route:
        game.play(letter)
    game.require_won()
    return game.cost


def pictures_of(maze: Maze, rules: Rules, route: str) -> Iterator[list[str]]:
    """The rows at the start, and after each move and the ghosts' reply to it."""
    game = Game(maze, rules)
    yield game.rows()
    for letter in route:
        game.play(letter)
        yield game.rows()
