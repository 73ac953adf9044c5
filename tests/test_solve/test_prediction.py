"""Search sizes against published counts and a plain recursive count, and what a batch makes of them."""

import functools
import heapq
import random
import statistics
from types import SimpleNamespace

import numpy as np
import pytest

import pdbgen
import puzzles
import running
import solve
from pdbgen.errors import InputError
from solve import planning, portfolio
from solve.kind import Instance
from solve.prediction import tree
from solve.results import Result
from solve.strata import thinned
from solve.trials import Trial

BOARD = "1 5 0/6 2 4/3 8 7"
KORFS_FIRST = "14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3"


def figure(puzzle, state, **options):
    return next(solve.predict(puzzle, [state], workers=1, **options)).figure


@pytest.mark.parametrize(
    ("heuristic", "first", "counts"),
    [
        ("manhattan", 10, [22, 240, 2233, 19434, 163202, 1340980]),
        ("relaxed-adjacency", 10, [3, 159, 2258, 25321, 256379, 2449791]),
        ("out-of-place", 8, [3, 43, 497, 5075, 48410, 443029, 3943141]),
    ],
)
def test_the_published_counts(heuristic, first, counts):
    asked = {"heuristic": heuristic, "model": "exact", "pruning": False}
    assert [figure("8-puzzle", BOARD, bound=bound, **asked).nodes for bound in range(first, 21, 2)] == counts
    (result,) = solve.batch("8-puzzle", [BOARD], heuristic=heuristic)
    assert result.cost == 20 and pdbgen.load("8-puzzle", heuristic)(BOARD) in (first, first - 1)


def test_the_brute_force_sizes():
    asked = {"heuristic": "zero", "model": "exact", "pruning": False}
    assert [figure("8-puzzle", BOARD, bound=bound, **asked).leaves for bound in (2, 4, 6, 8, 10)] == [
        6 * 8**n for n in range(5)
    ]


def test_the_published_errors_and_branching_factors():
    arguments = "predict", "8-puzzle", BOARD, "--heuristic", "manhattan", "--bound", 20, "--no-pruning", "--compare"
    (record,) = running.records(*arguments)
    last = {each["model"]: each for each in record["comparison"]}
    errors = [100 * (last[model]["nodes"] / 1340980 - 1) for model in ("textbook", "korf", "hybrid")]
    assert errors == pytest.approx([-57.6, -2.6, 2.2], abs=0.05) and (record["id"], record["nodes"]) == ("1", 1340980)
    assert (
        last["hybrid"]["branching_reduction"]
        < 0
        == last["korf"]["branching_reduction"]
        == last["textbook"]["depth_reduction"]
    )
    assert "+2.2%" in running.pdbgen(*arguments).stdout
    for puzzle, state, factor in (("15-puzzle", KORFS_FIRST, 2.1304), ("rubik", "R U F", 13.3485)):
        assert figure(puzzle, state, bound=2, heuristic="zero", model="korf").branching_factor == pytest.approx(
            factor, 1e-4
        )


@pytest.mark.parametrize(
    "options", [{"heuristic": "4-4"}, {"patterns": ["1-3", "5,8"], "blank": "ignore"}, {"heuristic": "fringe"}]
)
def test_counts_are_those_of_the_textbook_search(options):
    (result,) = solve.batch("8-puzzle", ["8 6 7 2 5 4 3 0 1"], algorithm="textbook", **options)
    counts = [
        figure("8-puzzle", "8 6 7 2 5 4 3 0 1", bound=each["bound"], model="exact", **options).nodes
        for each in result.iterations
    ]
    assert [counts[0] + 1, *counts[1:]] == [each["nodes"] for each in result.iterations]


@pytest.mark.parametrize(
    ("name", "options", "state", "moves", "beyond"),
    [
        ("pancake:7", {"patterns": ["0-3"]}, (3, 6, 0, 5, 1, 4, 2), puzzles.pancake_moves, 2),
        ("hanoi:4,9", {"heuristic": "8-1"}, (0, 1, 2, 0, 1, 2, 0, 3, 3), puzzles.hanoi_moves(4), 1),
        ("hanoi:4,3", {"heuristic": "2-1"}, (0, 0, 0), puzzles.hanoi_moves(4), 2),
    ],
)
def test_counts_are_those_of_a_plain_recursion(name, options, state, moves, beyond):
    pdbgen.build(name, **options)
    estimate = functools.cache(pdbgen.load(name, **options))

    @functools.cache
    def below(state, parent, room):
        children = [child for child in moves(state).values() if child != parent]
        return sum(1 + below(child, state, room - 1) for child in children) if estimate(state) <= room else 0

    bound = estimate(state) + beyond
    assert figure(name, state, bound=bound, model="exact", whole=True, **options).nodes == below(state, None, bound)


def test_sampling_holds_the_truth_and_the_default_beats_the_other_models():
    generator, errors, inside = random.Random(1), {}, 0
    for seed in range(8):
        state = generator.sample(range(16), 16)
        for board in (state, [{1: 2, 2: 1}.get(tile, tile) for tile in state]):
            bound = pdbgen.load("15-puzzle", "manhattan")(board) + 10
            asked = {"heuristic": "manhattan", "budget": 300_000, "seed": seed, "compare": True}
            for each in next(solve.predict("15-puzzle", [board], bound=bound, **asked)).comparison or []:
                if each.bound == bound:
                    errors.setdefault(each.model, []).append(abs(each.nodes / each.true_nodes - 1))
                    inside += each.model == "sampling" and each.nodes_low <= each.true_nodes <= each.nodes_high
    medians = {model: statistics.median(each) for model, each in errors.items()}
    assert inside >= 6 and medians["auto"] < 0.02
    assert (
        medians["auto"] < medians["hybrid"] < medians["korf"] < medians["textbook"]
        and medians["auto"] < medians["sampling"]
    )


def test_kre_gives_the_mean_over_all_states():
    stacks = list(puzzles.solved_model("pancake:7"))[::7]
    asked = {"bound": 7, "heuristic": "gap", "whole": True}
    mean = statistics.mean(each.nodes for each in solve.predict("pancake:7", stacks, model="exact", **asked))
    assert figure("pancake:7", stacks[-1], model="kre", **asked).nodes == pytest.approx(mean, 0.15)


def test_thinning_leaves_sums_unbiased():
    generator = np.random.default_rng(0)
    strata, weights, values = generator.integers(0, 3, 40), generator.exponential(size=40), generator.random(40)
    samples = [thinned(strata, weights, 4, generator) for _ in range(2000)]
    assert max(len(kept) for kept, _ in samples) <= 12
    assert np.mean([own @ values[kept] for kept, own in samples]) == pytest.approx(weights @ values, 0.01)


def test_without_a_bound_it_gives_ranges():
    hard, bad, odd = solve.predict(
        "15-puzzle",
        [KORFS_FIRST, "1 2", "0 2 1 " + " ".join(map(str, range(3, 16)))],
        heuristic="manhattan",
        budget=10**6,
    )
    assert (
        hard.cost_range[0] <= 57 <= hard.cost_range[1] <= 69 and hard.cost_range[0] <= hard.bound <= hard.cost_range[1]
    )
    assert 0 < hard.seconds_range[0] < hard.seconds < hard.seconds_range[1]
    assert [(each.status, each.nodes) for each in (bad, odd)] == [("invalid", None), ("unsolvable", None)]
    assert next(solve.predict("hanoi:4,6", [[0] * 6], heuristic="3-3")).cost_range == (17, 17)
    with pytest.raises(InputError, match="hybrid"):
        solve.predict("8-puzzle", [BOARD], model="hybird")


def test_the_range_of_costs_holds_where_the_beam_is_poor():
    board = "14 5 9 2 18 8 23 19 12 17 15 0 10 20 4 6 11 21 1 7 24 3 16 22 13"  # Korf and Felner's first
    (prediction,) = solve.predict(
        "24-puzzle", [board], heuristic="manhattan", goal="blank-first", budget=4 * 10**6, model="korf", workers=1
    )
    assert prediction.cost_range[0] <= 95 <= prediction.cost_range[1] and abs(prediction.bound - 95) <= 12


def test_cost_and_time_are_given_where_the_nodes_are_beyond_measure():
    arguments = "predict", "hanoi:3,10", " ".join("0" * 10), "--heuristic", "zero", "--workers", 1
    (record,) = running.records(*arguments)
    assert (record["cost"], record["nodes"]) == (1023, None) and "status" not in record


def test_a_dead_end_that_the_trial_proves_gets_no_cost(tmp_path):
    (file := tmp_path / "rules.psvn").write_text("2\n3 3\n0 - => 1 -\n- 0 => - 1 COST 5\nGOAL 1 1\n")
    predictions = solve.predict(str(file), ["0 0", "2 0"], heuristic="zero", workers=1)
    assert [(each.status, each.bound) for each in predictions] == [(None, 6), ("unsolvable", None)]


@pytest.mark.parametrize("room", [1 << 20, 100])
def test_a_sample_of_rules_leaves_out_the_move_back(room, monkeypatch, tmp_path):
    def dirty(shape, dtype):
        return np.random.default_rng(0).integers(1 << 62, size=shape).astype(dtype)

    monkeypatch.setattr(tree, "np", SimpleNamespace(**vars(np) | {"empty": dirty}))
    monkeypatch.setattr(tree, "_MOST_ROOM", room)
    rules = "0 - - => 1 - -\n1 - - => 0 - -\n- 0 - => - 1 -\n- 1 - => - 0 -\n- - 0 => - - 1\n- - 1 => - - 0\n"
    (file := tmp_path / "rules.psvn").write_text(f"3\n2 2 2\n{rules}GOAL 1 1 1\n")
    assert figure(str(file), "0 0 0", heuristic="zero", bound=4, model="sampling").nodes == 3 * (2**5 - 1)


@pytest.mark.parametrize("asked", [{}, {"bound": 100, "model": "kre"}])
def test_the_timeout_holds_with_the_largest_budget(asked):
    board = [0, *range(24, 0, -1)]
    options = {"heuristic": "manhattan", "goal": "blank-first", "budget": 10**12, "timeout": 0.05, "workers": 1}
    assert next(solve.predict("24-puzzle", [board], **options, **asked)).status == "timeout"


def test_a_comparison_ends_where_the_tree_hardly_grows():
    (prediction,) = solve.predict("tiles:2x2", ["1 0 2 3"], compare=True, budget=1000, workers=1)
    assert len({each.bound for each in prediction.comparison}) <= 40


def planner_after(seconds):
    planner = planning.Planner()
    planner.finish([(-number, Result("", "solved", seconds=seconds)) for number in range(1, 1001)], 1)
    return planner


def test_the_longest_of_a_block_start_first_and_small_instances_get_no_trial():
    waiting = [(position, Instance(str(position), position * 37 % 100)) for position in range(100)]
    assert not planner_after(0.005).next_to_try(waiting, 99)
    planner, order = planner_after(1), []
    while waiting:
        while group := planner.next_to_try(waiting, 99):
            trials = [Trial(0, instance.problem, 1, 0.001, 0.001, 5, None) for _, instance in group]
            planner.take_trials(group, (trials, 0.001 * len(group)))
        order += planner.take(waiting, 1)[0]
        assert waiting[:1] == heapq.nsmallest(1, waiting)
    for block in (order[: planning.BLOCK], order[planning.BLOCK :]):
        assert [each.problem for _, each in block] == sorted((each.problem for _, each in block), reverse=True)
    assert max(position for position, _ in order[: planning.BLOCK]) == planning.BLOCK - 1


def test_the_time_left_follows_the_work_and_not_the_count():
    planner = planner_after(0.1)
    group = [(position, Instance("", None)) for position in range(200)]
    while tried := planner.next_to_try(group, 1000):
        planner.take_trials(tried, ([Trial(0, 4 * (position % 2), 1, 1, 1, 5, None) for position, _ in tried], 0))
    seconds = [0.1, 3.0]
    planner.finish(
        [
            (position, Result("", "solved", seconds=10 * seconds[position % 2]))
            for position in (*range(0, 200, 2), *range(1, 40, 2))
        ],
        2,
    )
    assert planner.seconds_left(80) == pytest.approx(80 * 30 / 2, 0.1)


def test_an_instance_that_overtakes_its_trial_leaves_no_work_behind():
    planner, group = planner_after(1), [(position, Instance("", None)) for position in range(9)]
    for is_late in (False, True):
        tried = planner.next_to_try(group, 8)
        planner.finish([(position, Result("", "solved", seconds=1)) for position, _ in tried * is_late], 1)
        planner.take_trials(tried, ([Trial(0, 4, 1, 1, 1, 5, None)] * len(tried), 0))
    planner.finish([(position, Result("", "solved", seconds=1)) for position in range(4)], 1)
    assert planner.seconds_left(1) == pytest.approx(1, 0.1)


def test_instances_may_get_a_rival_heuristic_and_stay_optimal(monkeypatch, tmp_path):
    for name, value in {"LEAST_MEAN_SECONDS": 0, "LEAST_TOTAL_SECONDS": 1e-9, "MOST_SHARE": 1e9}.items():
        monkeypatch.setattr(planning, name, value)
    monkeypatch.setattr(portfolio, "LEAST_GAIN", 0)
    monkeypatch.setattr(portfolio.Portfolio, "_opening", lambda *_: 0)
    monkeypatch.setattr(Trial, "reach", property(lambda trial: -trial.first_bound))  # the weaker heuristic leads
    monkeypatch.setattr("solve.runner.TURN_SECONDS", 0.001)
    for heuristic in ("5-5-5", "6-6-3"):
        pdbgen.build("15-puzzle", heuristic, store=tmp_path)
    boards, events = running.pdbgen("generate", "15-puzzle", "--count", 20, "--seed", 1).stdout.splitlines(), []
    costs = [
        each.cost
        for each in solve.batch("15-puzzle", boards, store=tmp_path, workers=2, memory="100M", listener=events.append)
    ]
    assert "switched to 5-5-5" in events[-1].text
    assert costs == [each.cost for each in solve.batch("15-puzzle", boards, store=tmp_path, heuristic="6-6-3")]
