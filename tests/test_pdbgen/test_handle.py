import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pdbgen
import reference
from pdbgen.tiles.naming import Catalogues
from pdbgen.tiles.puzzle import TilePuzzle
from storage.errors import MissingTableError


@given(st.permutations(range(12)), st.permutations(range(12)), st.permutations(range(1, 12)))
def test_a_value_is_the_sum_of_the_tables_and_the_other_tiles_distances(goal, board, tiles):
    patterns = [tiles[:3], tiles[3:5]]
    pdbgen.build("tiles:4x3", patterns=patterns, goal=goal)
    heuristic = pdbgen.load("tiles:4x3", patterns=patterns, goal=goal)

    def total(board, goal):
        value = reference.manhattan(4, board, goal, tiles[5:])
        for pattern in patterns:
            table = reference.pattern_distances(4, 3, tuple(map(goal.index, pattern)), goal.index(0))
            value += table[tuple(map(board.index, pattern)), board.index(0)]
        return value

    images = [(board, goal)]
    if goal.index(0) // 4 == 1:  # a blank in the middle row allows the mirror from top to bottom
        flipped_goal, flipped = ([*each[8:], *each[4:8], *each[:4]] for each in (goal, board))
        images.append(([goal[flipped_goal.index(tile)] for tile in flipped], goal))
    assert heuristic(board) == max(total(*image) for image in images)


@pytest.mark.parametrize("goal", ["blank-first", "snail"])
@pytest.mark.parametrize(("name", "blank"), [("4-4", "region"), ("4-4", "ignore"), ("8", "region")])
def test_no_board_of_the_eight_puzzle_is_overestimated(name, blank, goal):
    pdbgen.build("8-puzzle", name, goal=goal, blank=blank)
    truth = reference.distances(3, 3, tuple(TilePuzzle.parse("8-puzzle", goal).goal))
    estimates = pdbgen.load("8-puzzle", name, goal=goal, blank=blank)(np.array(list(truth)))
    shortfall = np.array(list(truth.values())) - estimates
    assert shortfall.min() == 0
    assert shortfall.mean() == 0 if name == "8" else shortfall.mean() < 4


def test_a_board_may_be_a_list_rows_text_or_an_array():
    heuristic = pdbgen.load("8-puzzle", "manhattan")
    board = [1, 2, 0, 3, 4, 5, 6, 7, 8]
    forms = [board, bytes(board), np.array(board, np.uint8), np.reshape(board, (3, 3)), "1 2 _/3 4 5/6 7 8"]
    assert [heuristic(form) for form in forms] == [2] * 5
    assert heuristic([board, list(range(9))]).tolist() == [2, 0]


@pytest.mark.parametrize("boards", [[1] * 9, [1, 2, 3], [list(range(9)), [0] * 9], [[-1, *range(1, 9)]] * 2])
def test_what_is_not_a_board_is_refused(boards):
    with pytest.raises(pdbgen.InputError):
        pdbgen.load("8-puzzle", "manhattan")(boards)


def test_loading_never_builds(own_store):
    with pytest.raises(MissingTableError, match=r"pdbgen build 15-puzzle .* --heuristic 7-8"):
        pdbgen.load("15-puzzle", "7-8")
    assert not own_store.exists()


@pytest.mark.parametrize("goal", ["blank-first", "blank-last", "snail"])
def test_every_board_size_has_presets_that_cover_its_tiles(goal):
    for width in range(2, 13):
        for height in range(2, 25 // width + 1):
            manhattan, *others = Catalogues(TilePuzzle.parse(f"tiles:{width}x{height}", goal)).presets()
            assert others and not manhattan.tables
            for partition in (partition for catalogue in others for partition in catalogue.images):
                assert sorted(tile for pattern in partition for tile in pattern) == list(range(1, width * height))
