import numpy as np
import pytest
import zarr

import pdbgen
import reference
from pdbgen.tiles.puzzle import TilePuzzle

GOAL = tuple(range(9))
PATTERNS = {"fringe": (2, 5, 6, 7, 8), "corner": (3, 4, 6, 7, 8)}


@pytest.mark.parametrize("name", ["fringe", "corner", "fringe-corner"])
def test_values_are_those_of_plain_search(name):
    pdbgen.build("8-puzzle", name, workers=3)
    boards = list(reference.distances(3, 3, GOAL))[::23]

    def value(board):
        shape = name if name in PATTERNS else ("fringe", "corner")[board.index(0) % 2]
        table = reference.pattern_distances(3, 3, PATTERNS[shape], 0, count_all=True)
        return max(table[tuple(map(board.index, PATTERNS[shape])), board.index(0)], reference.manhattan(3, board, GOAL))

    assert pdbgen.load("8-puzzle", name, mirror=False)(np.array(boards)).tolist() == list(map(value, boards))


@pytest.mark.parametrize("goal", ["blank-first", "blank-last", "4 7 0 2 1 8 3 5 6"])
@pytest.mark.parametrize("name", ["fringe", "corner", "fringe-corner"])
def test_reflections_add_strength_and_overestimate_no_board(name, goal):
    pdbgen.build("8-puzzle", name, goal=goal)
    truth = reference.distances(3, 3, tuple(TilePuzzle.parse("8-puzzle", goal).goal))
    plain, reflected = (
        pdbgen.load("8-puzzle", name, goal=goal, mirror=each)(np.array(list(truth))) for each in (False, True)
    )
    assert (plain <= reflected).all() and (reflected <= list(truth.values())).all()
    assert reflected.mean() > plain.mean() + 0.1


def test_symmetric_and_alternating_tables_keep_about_half():
    sizes = {
        name: [zarr.open_array(table.path, mode="r").size / 60_480 for table in pdbgen.build("8-puzzle", name)]
        for name in ("fringe", "corner", "fringe-corner")
    }
    assert sizes["corner"] == [1] and 0.5 < sizes["fringe"][0] < 0.53 and sum(sizes["fringe-corner"]) < 0.76


def test_the_example_of_the_paper():
    (fringe,), (corner,) = pdbgen.build("15-puzzle", "fringe"), pdbgen.build("15-puzzle", "corner")
    assert fringe.entries == corner.entries == 518_918_400
    board = [1, 2, 3, 7, 4, 0, 5, 6, *range(8, 16)]
    assert pdbgen.load("15-puzzle", "fringe", mirror=False)(board) == 6

    # The Manhattan distance hides the corner table's own value, so that is read from the array. The pattern is at
    # home, and the blank is diagonally next to its goal, in whichever corner the stored table has that.
    array = zarr.open_array(corner.path, mode="r")
    stored = array.attrs["definition"]["abstraction"]
    blank = {0: 5, 3: 6, 12: 9, 15: 10}[stored["blank_goal_region"][0]]
    row = reference.documented_rows(4, 4, 7, joined=False).index((tuple(stored["goal_cells"]), [blank]))
    assert array[row, 0] == 2
