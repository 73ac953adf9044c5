"""The classic algorithms on the puzzles: every answer replays, and `optimal` is never claimed falsely."""

import random

import pytest

import puzzles
import solve
from solve.graphs.strategies import STRATEGIES
from solve.kind import Options
from solve.kinds import open_kind

EXACT = ("astar", "uniform-cost", "branch-and-bound", "ida")


def check(name, states, truths, algorithm, is_exact, **options):
    kind = open_kind(name, Options())
    for state, truth, result in zip(
        states, truths, solve.batch(name, states, algorithm=algorithm, **options), strict=True
    ):
        if result.status == "gave-up":
            assert algorithm == "hill-climbing"
        elif truth is None:
            assert result.status == "unsolvable"
        else:
            assert result.status == "solved" and kind.fault_in(kind.instance_of(state, ""), result) is None
            assert (
                result.cost == truth if result.optimal else result.lower_bound <= truth <= result.cost and not is_exact
            )


@pytest.mark.parametrize("algorithm", STRATEGIES)
def test_tiles_and_pancakes(algorithm):
    is_exact, generator = algorithm in (*EXACT, "bfs"), random.Random(2)
    boards = [generator.sample(range(6), 6) for _ in range(20)]
    truths = [each.cost for each in solve.batch("tiles:3x2", boards, goal="blank-first", heuristic="exact")]
    check("tiles:3x2", boards, truths, algorithm, is_exact, goal="blank-first", patterns=["1-3"])
    stacks = dict(generator.sample(sorted(puzzles.solved_model("pancake:7").items()), 10))
    check("pancake:7", list(stacks), stacks.values(), algorithm, is_exact)


@pytest.mark.parametrize("algorithm", STRATEGIES)
def test_rules_with_costs_and_dead_ends(algorithm, tmp_path):
    for seed in range(6):
        text, moves, goals = puzzles.random_rules(seed)
        (file := tmp_path / f"{seed}.psvn").write_text(text)
        expected, states = (
            puzzles.distances(goals, puzzles.backwards(moves)),
            random.Random(seed).choices(sorted(moves), k=8),
        )
        check(str(file), states, map(expected.get, states), algorithm, algorithm in EXACT, patterns=["vars:1,3"])


def test_the_lower_bound_of_a_tower_is_for_both_halves():
    (result,) = solve.batch("hanoi:4,9", [[0] * 9], algorithm="uniform-cost", timeout=1e-9, memory="10K", workers=1)
    assert result.status != "solved" and 20 < result.lower_bound <= 41
