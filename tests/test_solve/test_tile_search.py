import os
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import reference
import solve
from pdbgen.tiles.puzzle import TilePuzzle
from running import records


def assert_optimal(width, height, goal, boards, costs, **options):
    results = list(solve.batch(f"tiles:{width}x{height}", boards, goal=goal, **options))
    assert [result.cost for result in results] == list(costs)
    for board, result in zip(boards, results, strict=True):
        assert (result.status, result.optimal, len(result.solution)) == ("solved", True, result.cost)
        assert reference.replay(width, height, board, result.solution) == tuple(goal)


def test_every_eight_puzzle_board_against_breadth_first_search():
    truth = reference.distances(3, 3, tuple(range(9)))
    assert len(truth) == 181_440
    assert_optimal(3, 3, range(9), list(truth), truth.values(), heuristic="4-4")


@pytest.mark.parametrize("heuristic", ["manhattan", "4-4", "8"])
@pytest.mark.parametrize("blank", ["region", "ignore"])
def test_the_snail_goal_with_its_eight_images(heuristic, blank):
    goal = (1, 2, 3, 8, 0, 4, 7, 6, 5)
    assert tuple(TilePuzzle.parse("8-puzzle", "snail").goal) == goal
    boards, costs = zip(*random.Random(1).sample(list(reference.distances(3, 3, goal).items()), 500), strict=True)
    assert_optimal(3, 3, goal, boards, costs, heuristic=heuristic, blank=blank)


@given(st.sampled_from([(2, 2), (3, 2), (2, 3), (4, 2), (2, 4)]), st.sampled_from(["region", "ignore"]), st.randoms())
def test_any_goal_and_any_partition_even_one_that_omits_tiles(size, blank, generator):
    cells = size[0] * size[1]
    goal, tiles = tuple(generator.sample(range(cells), cells)), generator.sample(range(1, cells), cells - 1)
    cut, end = sorted(generator.randint(1, cells - 1) for _ in range(2))
    truth = reference.distances(*size, goal)
    boards = [goal, *random.Random(cut).choices(list(truth), k=30)]
    patterns = [pattern for pattern in (tiles[:cut], tiles[cut:end]) if pattern]
    assert_optimal(*size, goal, boards, map(truth.get, boards), patterns=patterns, blank=blank)


@pytest.mark.parametrize(("width", "height"), [(5, 5), (6, 4), (2, 12), (7, 3)])
def test_tables_and_manhattan_distance_agree_on_large_boards(width, height):
    puzzle, goal = f"tiles:{width}x{height}", range(width * height)
    boards = [record["board"] for record in records("generate", puzzle, "--count", 20, "--walk", 36, "--seed", 2)]
    costs = [result.cost for result in solve.batch(puzzle, boards, heuristic="manhattan", goal=goal)]
    assert all(cost <= 36 and cost % 2 == 0 for cost in costs)
    assert_optimal(width, height, goal, boards, costs, patterns=["1-4", "5-7", "8", range(16, 20)])


@reference.needs_published
@pytest.mark.parametrize("name", ["korf100", "antipodes17"])
def test_published_fifteen_puzzles(name):
    boards, costs = reference.published_boards(name), reference.published_costs(name)
    assert_optimal(4, 4, range(16), list(boards.values()), map(costs.get, boards), heuristic="7-8")


@reference.needs_published
def test_published_twenty_four_puzzles():
    boards, costs = reference.published_boards("korf-felner50"), reference.published_costs("korf-felner50")
    assert_optimal(5, 5, range(25), [boards["38"], boards["40"]], [costs["38"], costs["40"]], heuristic="6-6-6-6")


def test_a_processor_without_wide_vectors_gives_the_same_results():
    boards = "\n".join(
        " ".join(map(str, each["board"])) for each in records("generate", "15-puzzle", "--count", 20, "--seed", 3)
    )
    plain = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    arguments = "solve", "15-puzzle", "--heuristic", "6-6-3", "--fields", "id,cost,solution,nodes", "--workers", 1
    assert records(*arguments, input=boards, env=plain) == records(*arguments, input=boards)


def test_wrong_parity_is_unsolvable_and_names_the_goal_that_fits(own_store):
    (result,) = solve.batch("15-puzzle", [[*range(1, 16), 0]], heuristic="7-8")
    assert (result.status, result.nodes, result.goal) == ("unsolvable", 0, "blank-first")
    assert "--goal blank-last" in result.message
    assert not own_store.exists()


def test_a_timeout_reports_the_bound_that_was_proved():
    hard = [0, *range(24, 0, -1)]
    slow, quick = solve.batch("24-puzzle", [hard, range(25)], heuristic="manhattan", timeout=0.3)
    assert (slow.status, slow.cost, quick.status, quick.solution) == ("timeout", None, "solved", "")
    assert slow.lower_bound > reference.manhattan(5, hard, list(range(25)))


def test_auto_builds_only_what_the_batch_repays(own_store):
    def choice(count, walk):
        events = []
        arguments = "generate", "15-puzzle", "--count", count, "--walk", walk, "--seed", 5
        list(solve.batch("15-puzzle", records(*arguments), listener=events.append, memory="200M"))
        return next(event.text for event in events if hasattr(event, "text"))

    assert "chose manhattan" in choice(1, 20)
    assert not own_store.exists()
    assert "chose 6-6-3: building it repays" in choice(200, 200)
    assert "chose 6-6-3" in choice(1, 20)
