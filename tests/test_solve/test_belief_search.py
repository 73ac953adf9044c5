import json
import random

import pytest

import running
import solve
from beliefs import ALGORITHMS, least_depth, random_problem, shared_cases, vacuum_as_contingent, worst_case

DOOR = {
    "id": "door",
    "initial": ["open", "shut"],
    "goal": ["out"],
    "percepts": {"open": "draught"},
    "actions": {"feel": {"open": ["open"], "shut": ["shut"]}, "pull": {"shut": ["open"]}, "walk": {"open": ["out"]}},
}


def solved(kind, instance, **options):
    (result,) = solve.batch(kind, [instance], **options)
    return result


@pytest.fixture(scope="module")
def random_problems():
    generator = random.Random(1)
    return [(problem := random_problem(generator), least_depth(problem)) for _ in range(2000)]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_random_problems_agree_with_brute_force(algorithm, random_problems):
    results = solve.batch("contingent", [problem for problem, _ in random_problems], algorithm=algorithm)
    for (problem, depth), result in zip(random_problems, results, strict=True):
        assert (result.status, result.cost) == ("unsolvable" if depth is None else "solved", depth), problem
        assert depth is None or worst_case(problem, result.solution) == depth
    assert {None, 0, 1, 2, 3, 4, 5, 6} <= {depth for _, depth in random_problems}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_failure_below_a_cycle_is_not_remembered(algorithm):
    actions = {"a": {"R": ["X", "Z"], "X": ["Y"], "Y": ["X"], "Z": ["Y"]}, "b": {"X": ["goal"]}}
    problem = {"initial": ["R"], "goal": ["goal"], "percepts": {name: name for name in "RXYZ"}, "actions": actions}
    assert solved("contingent", problem, algorithm=algorithm, max_depth=4).cost == 4


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_an_action_that_loops_in_the_first_state_is_kept_for_the_second(algorithm):
    problem = {"initial": ["s", "t"], "goal": ["g"], "actions": {"a": {"s": ["s"], "t": ["s"]}, "b": {"s": ["g"]}}}
    assert [step["do"] for step in solved("contingent", problem, algorithm=algorithm, max_depth=2).solution] == [
        "a",
        "b",
    ]


@pytest.mark.parametrize("algorithm", ["guided", "dfs-subset", "dbu-equal", "dbu-subset"])
def test_generated_vacuum_worlds_agree_with_brute_force(algorithm):
    worlds = running.records("generate", "vacuum", "--count", 150, "--seed", 2)
    small = [world for world in worlds if world["rows"] * world["columns"] <= 4]
    for world, result in zip(small, solve.batch("vacuum", small, algorithm=algorithm), strict=True):
        problem = vacuum_as_contingent(**{key: value for key, value in world.items() if key != "id"})
        assert result.cost == least_depth(problem), world
        assert result.cost is None or worst_case(problem, result.solution) == result.cost
    assert len(small) > 50


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_published_vacuum_worlds(algorithm):
    deepest = 10 if algorithm in ("dfs", "dbu") else 16 if algorithm == "dfs-equal" else 99
    cases = [case for case in shared_cases("vacuum") if (case["expected"] or 0) <= deepest]
    costs = [result.cost for result in solve.batch("vacuum", cases, algorithm=algorithm)]
    assert costs == [case["expected"] for case in cases]


def test_the_standard_world_needs_three_steps_a_column_and_one():
    shapes = [(2, 1), (2, 7), (2, 12), (12, 2)]
    results = solve.batch("vacuum", [{"rows": rows, "columns": columns} for rows, columns in shapes])
    assert [result.cost for result in results] == [4, 22, 37, 37]


def test_a_world_wider_than_one_word():
    world = {"rows": 15, "columns": 16, "start": [130], "dirt": [0, 239], "erratic": ""}
    assert solved("vacuum", world).cost == (8 + 2) + (14 + 15) + 2


@pytest.mark.parametrize("algorithm", ["guided", "dfs-subset", "dbu-equal", "dbu-subset"])
def test_forgetting_under_a_memory_limit_costs_only_nodes(algorithm):
    world = {"rows": 2, "columns": 5 if algorithm == "guided" else 4, "dirt": "one"}
    roomy, cramped = (solved("vacuum", world, algorithm=algorithm, memory=size, workers=1) for size in ("1G", "1M"))
    assert cramped.cost == roomy.cost == 5 * world["columns"] - 1
    assert cramped.nodes > roomy.nodes


def test_a_belief_that_cannot_fit_gives_up_and_the_batch_goes_on():
    worlds = [{"rows": 2, "columns": 8, "dirt": "unknown"}, {"rows": 2, "columns": 2}]
    first, second = solve.batch("vacuum", worlds, memory="1M", workers=1)
    assert (first.status, second.cost) == ("gave-up", 7)
    assert "--memory" in first.message


def test_an_unsolvable_result_names_the_limit_that_it_rests_on():
    world = {"rows": 2, "columns": 2, "max_depth": 6}
    assert "max_depth 6" in solved("vacuum", world).message
    assert solved("vacuum", world, max_depth=7).cost == 7
    assert "any depth" in solved("vacuum", world | {"erratic": "lrud"}).message


def test_a_plan_thousands_of_steps_deep():
    chain = {"initial": [20_000], "goal": [0], "actions": {"on": {number + 1: [number] for number in range(20_000)}}}
    assert solved("contingent", chain).cost == 20_000


def test_a_timeout_gives_a_bound_that_a_rerun_starts_from(tmp_path):
    (file := tmp_path / "worlds.jsonl").write_text('{"rows": 2, "columns": 6}\n' + '{"rows": 1, "columns": 2}\n' * 300)
    command = "solve", "vacuum", file, "--algorithm", "dfs", "--out", tmp_path / "out.jsonl", "--timeout", 0.3
    first, second = (running.records(*command, status=1) for _ in range(2))
    assert [record["status"] for record in second] == ["timeout"] + ["solved"] * 300
    assert 5 < first[0]["lower_bound"] <= second[0]["lower_bound"] <= 19
    assert second[0]["nodes"] > first[0]["nodes"]


def test_plans_as_text_and_dot(tmp_path):
    problem = json.dumps(DOOR).replace("draught", 'a \\"draught\\" \\\\N')
    shown = running.pdbgen("solve", "contingent", problem, "--show", "--dot", tmp_path / "plan.dot").stdout
    assert shown.startswith("door: solved, cost 3\n1. feel\n     if ")
    assert "pull" in shown and "walk; done" in shown
    assert solve.plan_dot([{"do": 'a"b\\N', "else": None}]).count(r'[label="a\"b\\N"]') == 1
    assert (tmp_path / "plan.dot").read_text().startswith('digraph "door" {')


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({}, None),
        ({"cost": 2}, "worst case is 3"),
        ({"solution": [{"do": "walk", "else": None}]}, "not allowed or can lose in the state shut"),
        ({"solution": [{"do": "feel", "else": None}]}, "which is no goal"),
        ({"solution": [{"do": "feel", "else": 0}]}, "loops"),
        ({"solution": [{"do": "jump", "else": None}]}, "unknown action"),
        ({"solution": [{"do": "feel", "else": 7}]}, "not a step"),
        ({"solution": []}, "can end at the start"),
    ],
)
def test_check_runs_the_plan(change, fault, tmp_path):
    (tmp_path / "results.jsonl").write_text(json.dumps(vars(solved("contingent", DOOR)) | change))
    command = "check", "contingent", json.dumps(DOOR), "--results", tmp_path / "results.jsonl"
    (verdict,) = running.records(*command, status=int(fault is not None))
    assert verdict["message"] is None if fault is None else fault in verdict["message"]


@pytest.mark.parametrize(
    ("kind", "instance", "cause"),
    [
        ("vacuum", {"rows": 2}, "no 'columns'"),
        ("vacuum", {"rows": 2, "columns": 2.5}, "whole number"),
        ("vacuum", {"rows": 2, "columns": 2, "sensor": []}, "did you mean 'sensors'"),
        ("vacuum", {"rows": 2, "columns": 2, "dirt": [4]}, "from 0 to 3"),
        ("vacuum", {"rows": 9, "columns": 9, "dirt": "unknown"}, "the limit is"),
        ("contingent", DOOR | {"initial": ["ajar"]}, "unknown state 'ajar'"),
        ("contingent", DOOR | {"percepts": {"draught": ["open"]}}, "unknown state 'draught'"),
        ("vacuum", {"rows": 2, "columns": 2, "max_moves": 3}, "did you mean 'max_depth'"),
        ("vacuum", '{"rows": 2, "columns": 2, "rows": 3}', "'rows' stands twice"),
        ("contingent", DOOR | {"goal": ["Out"]}, "did you mean 'out'"),
        ("contingent", DOOR | {"percepts": {"opne": "x"}, "states": ["open", "shut", "out"]}, "unknown state 'opne'"),
        ("contingent", DOOR | {"actions": {"wait": {"open": []}}}, "0 outcomes"),
    ],
)
def test_an_invalid_instance_says_why(kind, instance, cause):
    result = solved(kind, instance)
    assert result.status == "invalid" and cause in result.message


def test_records_in_any_layout_and_a_broken_one_among_them(tmp_path):
    world = {"rows": 2, "columns": 2}
    layouts = {
        "lines": f"Some worlds\n\n# a comment\n{json.dumps(world)}\r\n{json.dumps(world).upper()},\n",
        "array": json.dumps([world, world], indent=1),
        "spread": json.dumps(world, indent=2) + "\n" + json.dumps(world, indent=2),
    }
    for name, text in layouts.items():
        (tmp_path / name).write_text(text)
        assert [result.cost for result in solve.batch("vacuum", tmp_path / name)] == [7, 7], name
    (tmp_path / "cut").write_text(f'{{"rows": 2, "col\n{json.dumps(world)}\n')
    broken, sound = solve.batch("vacuum", tmp_path / "cut")
    assert "line 1: not valid JSON" in broken.message and sound.cost == 7


def test_options_of_another_kind_are_refused():
    assert "--heuristic" in running.pdbgen("solve", "vacuum", "--heuristic", "7-8", status=2).stderr
    assert "--max-depth" in running.pdbgen("solve", "vacuum", "--help").stdout
    with pytest.raises(ValueError, match="max_depth"):
        solve.batch("8-puzzle", [], max_depth=3)
