"""Searches that are paused, cut into pieces, saved and restored give what uninterrupted ones do."""

import json
import random

import pytest

import reference
import solve
from pdbgen.puzzles import open_puzzle
from running import records
from solve import runner
from solve.kind import Instance, Options, Setting
from solve.kinds import open_kind
from solve.results import Result
from workers.threads import ThreadPool

BOARDS = [each["board"] for each in records("generate", "15-puzzle", "--count", 6, "--walk", 70, "--seed", 8)]


@pytest.fixture(scope="module")
def whole():
    return list(solve.batch("15-puzzle", BOARDS, heuristic="6-6-3", all_solutions=True, workers=1))


def test_all_lists_what_brute_force_does():
    goal = tuple(range(9))
    truth = reference.distances(3, 3, goal)
    boards = [goal, *random.Random(3).sample(list(truth), 100), *(board for board in truth if truth[board] == 31)]
    for heuristic in ("manhattan", "fringe-corner"):
        results = solve.batch("8-puzzle", boards, heuristic=heuristic, all_solutions=True)
        for board, result in zip(boards, results, strict=True):
            assert result.solutions == sorted(reference.optimal_solutions(3, 3, goal, board))


@pytest.mark.parametrize("workers", [1, 2, 5])
@pytest.mark.parametrize("all_solutions", [False, True])
def test_cutting_a_search_loses_no_subtree_and_repeats_none(whole, monkeypatch, workers, all_solutions):
    monkeypatch.setattr(runner, "TURN_SECONDS", 0)
    options = {"heuristic": "manhattan", "workers": workers, "all_solutions": all_solutions}
    results = list(solve.batch("15-puzzle", BOARDS, **options))
    assert all(result.solution in expected.solutions for result, expected in zip(results, whole, strict=True))
    if all_solutions:
        monkeypatch.setattr(runner, "TURN_SECONDS", 100)
        uncut = solve.batch("15-puzzle", BOARDS, **options)
        assert [(each.nodes, each.solutions) for each in results] == [(each.nodes, each.solutions) for each in uncut]
        assert max(each.nodes for each in results) > 200_000


def saved_now_and_then(kind, solver, state, setting, every):
    """The result, and how often the search was saved and restored."""
    (search,), turn, saves = solver.start([("a", state)], 0), 0, 0
    while not isinstance(search, Result):
        if (turn := turn + 1) % every == 3:
            search = kind.restore(Instance("a", state), json.loads(json.dumps(search.saved())), setting)
            saves += 1
        search = search.give_back(solver.resume(search.take(3), 0)) or search
    return search, saves


@pytest.mark.parametrize("options", [{}, {"all_solutions": True}, {"algorithm": "textbook"}])
def test_a_search_that_is_saved_after_every_few_turns_ends_the_same(whole, options):
    kind = open_kind("15-puzzle", Options("manhattan", **options))
    uncut = solve.batch("15-puzzle", BOARDS, heuristic="manhattan", workers=1, **options)
    setting, saves = Setting.of(ThreadPool(1), None, None, None, None, print), 0
    solver = kind.prepare([], 1, setting)()
    for board, expected, listed in zip(BOARDS, uncut, whole, strict=True):
        search, own_saves = saved_now_and_then(kind, solver, bytes(board), setting, 40)
        saves += own_saves
        assert search.solution in listed.solutions
        if options:
            assert (search.nodes, search.solutions, search.iterations) == (
                expected.nodes,
                expected.solutions,
                expected.iterations,
            )
    assert saves


def test_restored_subtrees_find_their_values_in_relative_tables_again(tmp_path):
    name, stack = "pancake:12", [5, 11, 2, 8, 0, 6, 9, 3, 10, 1, 7, 4]
    options = {"patterns": ("0-4", "7-11"), "mirror": False, "all_solutions": True}
    (uncut,) = solve.batch(name, [stack], workers=1, cache=tmp_path, **options)
    assert len(list(tmp_path.glob("*.residues"))) == 2
    kind, setting = open_kind(name, Options(**options)), Setting.of(ThreadPool(1), None, None, None, None, print)
    result, saves = saved_now_and_then(kind, kind.prepare([], 1, setting)(), open_puzzle(name).parse(stack), setting, 4)
    assert saves > 3 and (result.nodes, result.solutions) == (uncut.nodes, uncut.solutions)
    assert result.solutions == next(solve.batch(name, [stack], heuristic="gap", all_solutions=True)).solutions


@pytest.mark.parametrize("algorithm", ["ida", "textbook"])
def test_a_search_saved_under_a_weaker_heuristic_ends_right(algorithm):
    """As when `auto` finds more tables in the store on a rerun."""
    board, setting = bytes([8, 0, 6, 5, 4, 7, 2, 3, 1]), Setting.of(ThreadPool(1), None, None, None, None, print)
    kind = open_kind("8-puzzle", Options("8", algorithm=algorithm))
    saved = {"bound": 23, "nodes": 0, "nanoseconds": 0, "incumbent": None, "solutions": [], "subtrees": [""]}
    if algorithm == "textbook":
        saved = {"heuristic": "manhattan", "bounds": [31], "counts": [9], "path": [1, 3, 3, 2, 0, 0, 1]}
    solver, search = kind.prepare([], 1, setting)(), kind.restore(Instance("a", board), saved, setting)
    while not isinstance(search, Result):
        search = search.give_back(solver.resume(search.take(1), 0)) or search
    assert search.cost == 31 and reference.replay(3, 3, tuple(board), search.solution) == tuple(range(9))


def test_a_rerun_goes_on_from_a_timeout(tmp_path):
    hard = "0 " + " ".join(map(str, range(24, 0, -1)))
    arguments = "solve", "24-puzzle", hard, "--heuristic", "manhattan", "--out", tmp_path / "out.jsonl", "--timeout"
    (first,), (second,) = records(*arguments, 0.5, status=1), records(*arguments, 0.001, status=1)
    assert second["nodes"] > first["nodes"] and second["lower_bound"] >= first["lower_bound"]
