"""Random solvable boards."""

import random

from pdbgen.tiles.grid import OFF_BOARD
from pdbgen.tiles.puzzle import TilePuzzle


def uniform_board(puzzle: TilePuzzle, generator: random.Random) -> bytes:
    """Swapping the first two tiles pairs the unsolvable boards with the solvable ones, so all stay equally likely."""
    board = bytearray(puzzle.goal)
    generator.shuffle(board)
    if not puzzle.is_solvable(bytes(board)):
        first, second = [cell for cell in range(3) if board[cell]][:2]
        board[first], board[second] = board[second], board[first]
    return bytes(board)


def walked_board(puzzle: TilePuzzle, generator: random.Random, moves: int) -> bytes:
    """A walk from the goal that never undoes its last move."""
    board, blank, previous = bytearray(puzzle.goal), puzzle.homes[0], OFF_BOARD
    for _ in range(moves):
        cell = generator.choice([cell for cell in puzzle.grid.neighbours[blank] if cell not in (OFF_BOARD, previous)])
        board[blank], board[cell], previous, blank = board[cell], 0, blank, cell
    return bytes(board)
