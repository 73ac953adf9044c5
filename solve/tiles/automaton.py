"""Which moves the blank may make next, as the automaton that the search kernel follows."""

import numpy as np
from numpy.typing import NDArray

from pdbgen.tiles.grid import MOVES, OFF_BOARD, Grid


def move_automaton(grid: Grid) -> NDArray[np.int32]:
    """Forbids undoing a move. With the blank on cell c, the start state is c + 1."""
    table = np.zeros((1 + grid.cells * (1 + len(MOVES)), len(MOVES)), np.int32)
    for cell, neighbours in enumerate(grid.neighbours):
        for move, target in enumerate(neighbours):
            if target != OFF_BOARD:
                following = 1 + (1 + move) * grid.cells + target
                table[1 + cell :: grid.cells, move] = following << 8 | move
                table[1 + (1 + 3 - move) * grid.cells + cell, move] = 0
    return table
