import json
import random
from fractions import Fraction

import pytest

import running
import solve
from games import SHARED_GAMES, BruteForce, random_game, shared_games
from solve.games.algorithms import ALGORITHMS
from solve.games.exact.graph import Graph
from solve.games.exact.orders import pivot_orders
from solve.games.files.json_games import instance_of_game
from solve.games.results import GameResult

SINKS = [{"kind": "sink", "value": 0}, {"kind": "sink", "value": 1}]


def assert_right(result, values):
    assert result.status == "solved", result.message
    assert result.error_bound <= 1e-9 * max(1, *values, 7)
    assert max(abs(Fraction(own) - true) for own, true in zip(result.values, values, strict=True)) <= result.error_bound
    assert (result.value, result.above_half) == (result.values[0], values[0] > Fraction(1, 2))


def with_truth(seed, count, **options):
    generator = random.Random(seed)
    return [(game := random_game(generator, **options), BruteForce(game["nodes"])) for _ in range(count)]


@pytest.fixture(scope="module")
def small_games():
    return with_truth(1, 1000)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_small_games_agree_with_brute_force(algorithm, small_games):
    if algorithm == "linear-program":
        small_games = [each for kind in ("max", "min") for each in with_truth(2, 500, kinds=(kind, "random"))]
    results = solve.batch("ssg", [game for game, _ in small_games], algorithm=algorithm, algorithm_seed=3)
    for (game, truth), result in zip(small_games, results, strict=True):
        assert_right(result, truth.values)
        assert truth.are_optimal(result.solution), game


@pytest.mark.parametrize("exact", [False, True])
def test_probabilities_of_very_different_sizes(exact):
    games = with_truth(4, 1000, scales=(1, 1, 10**3, 10**6, 10**13, 10**30))
    for (game, truth), result in zip(games, solve.batch("ssg", [game for game, _ in games], exact=exact), strict=True):
        assert_right(result, truth.values)
        assert truth.are_optimal(result.solution), game
        assert not exact or result.values == list(map(str, truth.values))


@pytest.mark.parametrize("exact", [False, True])
def test_published_games(exact):
    games = shared_games()
    for game, result in zip(games, solve.batch("ssg", games, exact=exact), strict=True):
        assert_right(result, list(map(Fraction, game["expected"])))
    for name, values in json.loads((SHARED_GAMES / "ssg-answers.json").read_text()).items():
        assert_right(*solve.batch("ssg", SHARED_GAMES / name, exact=exact), list(map(Fraction, values)))


def test_order_pivoting_makes_the_published_run():
    (game,) = (game for game in shared_games() if game["id"] == "published-trace")
    graph = Graph.of(instance_of_game(game, "test").problem)
    orders = pivot_orders(graph, lambda one, other: one[0] + other[0], lambda: None)
    assert ["".join(str(item[0] + 1) for item in order) for order, _ in orders] == ["123", "213", "231"]


@pytest.mark.parametrize(
    "shape",
    [
        {"nodes": 32},
        {"nodes": 100, "degree": 3, "weights": 9},
        {"nodes": 600, "exit_percent": 0},
        {"nodes": 600, "stopping": True, "shares": "1,1,3"},
        {"nodes": 2500, "random_nodes": 300, "exit_percent": 3},
    ],
)
def test_larger_games_lie_within_their_bounds(shape):
    options = {"random": 6000 // shape["nodes"] + 4, "seed": 5, **shape}
    for result, exact in zip(solve.batch("ssg", **options), solve.batch("ssg", exact=True, **options), strict=True):
        assert_right(result, list(map(Fraction, exact.values)))


def test_a_start_worth_exactly_half_in_a_large_game():
    """It is a coin between a game and its mirror image, whose values have long denominators."""
    (half,) = running.records("generate", "ssg", "--nodes", 400, "--weights", 7, "--stopping", "--seed", 6)
    turned = {"max": "min", "min": "max"}
    nodes = [{"kind": "random", "to": [1, 401]}]
    nodes += [node | {"to": [each + 1 for each in node["to"]]} for node in half["nodes"]]
    for node in half["nodes"]:
        nodes.append(node | {"kind": turned.get(node["kind"], node["kind"]), "to": [each + 401 for each in node["to"]]})
    nodes[-2:] = SINKS[::-1]
    nudged = [*nodes[:-1], {"kind": "sink", "value": "1e-40"}]
    assert [each.above_half for each in solve.batch("ssg", [{"nodes": nodes}, {"nodes": nudged}])] == [False, True]


def test_a_long_fair_walk_is_too_slow_for_floats_and_is_solved_in_fractions():
    walk = [{"kind": "random", "to": [number - 1, number + 1]} for number in range(1, 5000)]
    (result,) = solve.batch("ssg", [{"nodes": [SINKS[0], *walk, SINKS[1]]}], start=2500)
    assert (result.value, result.above_half, result.values[1]) == (0.5, False, 1 / 5000)


def test_a_slow_loop_and_rounded_decimals_in_a_large_game():
    (game,) = running.records("generate", "ssg", "--nodes", 30_000, "--seed", 10)
    game["nodes"].append({"kind": "random", "to": [30_000, 29_998, 29_999], "p": ["0.999999999", "7.5e-10", "2.5e-10"]})
    game["nodes"].append({"kind": "random", "to": [29_998, 29_998, 29_999], "p": [0.333333, 0.633333, 0.0333333]})
    (result,) = solve.batch("ssg", [game])
    assert result.values[-2:] == pytest.approx([0.25, 333_333 / 9_999_993], abs=1e-9)


def test_default_games_are_mostly_between_and_often_start_at_half():
    results = list(solve.batch("ssg", random=2000, seed=7))
    assert sum(sum(0 < value < 1 for value in each.values) > 16 for each in results) >= 1800
    assert sum(each.value == 0.5 and not each.above_half for each in results) > 40


def test_random_games_are_the_generated_ones_for_any_number_of_workers(tmp_path):
    shape = "--seed", 8, "--nodes", 20, "--degree", 3, "--weights", 4
    (file := tmp_path / "games.jsonl").write_text(running.pdbgen("generate", "ssg", "--count", 300, *shape).stdout)
    fields = "--fields", "id,values,solution,above_half"
    read = running.records("solve", "ssg", file, *fields)
    assert (
        running.records("solve", "ssg", "--random", 300, *shape, *fields, "--workers", 3, "--out", tmp_path / "out.csv")
        == read
    )
    assert running.pdbgen("generate", "ssg", "--id", 77, *shape).stdout == file.read_text().splitlines(True)[76]
    assert (
        "300 results correct"
        in running.pdbgen("check", "ssg", "--random", 300, *shape, "--results", tmp_path / "out.csv").stdout
    )


@pytest.mark.parametrize("exact", [False, True])
def test_check_accepts_exactly_the_right_results(exact, small_games, tmp_path):
    generator, games, records, are_right = random.Random(9), small_games[:600], [], []
    for (game, truth), result in zip(games, solve.batch("ssg", [game for game, _ in games], exact=exact), strict=True):
        record, node, change = dict(vars(result)), generator.randrange(1, len(result.values)), generator.randrange(4)
        if change == 0:
            wrong = truth.values[node] + Fraction(generator.choice((-1, 1)), 10**8)
            record["values"][node] = str(wrong) if exact else float(wrong)
        elif change == 1:
            record["above_half"] = not result.above_half
        else:
            record["solution"] = [
                None if old is None else generator.choice(own["to"])
                for old, own in zip(result.solution, game["nodes"], strict=True)
            ]
        records.append(record)
        are_right.append(change > 1 and truth.are_optimal(record["solution"]))
    for name, lines in (("games", [game for game, _ in games]), ("results", records)):
        (tmp_path / name).write_text("\n".join(map(json.dumps, lines)))
    verdicts = running.records("check", "ssg", tmp_path / "games", "--results", tmp_path / "results", status=1)
    assert [verdict["ok"] for verdict in verdicts] == are_right


def test_an_algorithm_that_cannot_finish_says_so():
    for algorithm, cause in (("gimbert-horn", "at most 9"), ("linear-program", "both players")):
        (result,) = solve.batch("ssg", random=1, nodes=100, algorithm=algorithm)
        assert result.status == "gave-up" and cause in result.message
    slow = {"nodes": [{"kind": "random", "to": [0, 1, 2], "p": ["0.999999999999", "5e-13", "5e-13"]}, *SINKS]}
    assert next(solve.batch("ssg", [slow], algorithm="value-iteration")).status == "gave-up"
    assert next(solve.batch("ssg", random=1, nodes=3000, algorithm="bland", timeout=0.05)).status == "timeout"


TRA = "4:2 5 8\n0:0 0 1 1 a\n0:0 1 2 0.25\n0:0 1 3 0.75\n1:1 0 2 1 x\n1:1 1 0 0.333333\n"
TRA += "1:1 1 2 0.333333\n1:1 1 3 0.333333\n2:0 0 3 1\n"
LAB = '0="init" 1="goal" 2="lost"\n0: 0\n2: 1\n3: 2\n'
DRN = "// x\n@type: MDP\n@nr_states\n3\n@model\nstate 0 [1] goal\n\taction 0\n\t\t0 : 1\nstate 1 init\n"
DRN += "\taction a [2]\n\t\t1 : 1\n\taction b\n\t\t0 : 0.1\n\t\t2 : 9/10\nstate 2\n"


@pytest.mark.parametrize(
    ("name", "text", "options", "values", "solution"),
    [
        ("a.tra", TRA, {}, "1/2 1/2 1 0", [0, 1, None, None]),
        ("a.tra", TRA, {"max_player": 1}, "1/4 1 1 0", [1, 0, None, None]),
        ("a.tra", TRA, {"goal_label": "lost", "minimize": True}, "1 1 1 1", None),
        ("a.tra", "4 3\n1 2 1\n0 1 .1\n0 3 0.9\n", {}, "1/10 1 1 0", [None] * 4),
        ("a.drn", DRN, {}, "1 1/10 0", [None, 1, None]),
        ("a.drn", DRN, {"minimize": True}, "1 0 0", [None, 0, None]),
        (
            "a.ssg",
            "A game\nNMAX: 1\n\n2 3 4 AVG\n1,3,2,max\n3 0 0 t0\n4 0 0 terminal1\n",
            {},
            "1/2 1/2 0 1",
            [2, None, None, None],
        ),
        (
            "a",
            '{"nodes": [{"Kind": "sink", "value": 0.10000000000000000000001}]}',
            {},
            f"{10**22 + 1}/{10**23}",
            [None],
        ),
    ],
)
def test_file_forms(name, text, options, values, solution, tmp_path):
    (tmp_path / name).write_text(text)
    if name.endswith(".tra"):
        (tmp_path / "a.lab").write_text(LAB)
    (result,) = solve.batch("ssg", tmp_path, exact=True, **options)
    assert (result.id, result.values) == ("a", values.split()), result.message
    assert solution in (None, result.solution)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a", {"kind": "random", "to": [0, 1], "p": [0.5, 0.49]}, "node 2: its probabilities add up to 99/100"),
        ("a", {"kind": "random", "to": [0, 1], "p": [1.5, -0.5]}, "node 2: the probability -0.5 is negative"),
        ("a", {"kind": "random", "to": [0, 1], "prob": [0.1, 0.9]}, "node 2: it has no 'p'"),
        ("a", {"kind": "random", "to": [0, 1], "p": {"0": 0.7, "1": 0.3}}, "node 2: 'p' is a list"),
        ("a", {"kind": "random", "to": [0, 1], "p": ["1e9999", 1]}, "node 2: its probabilities"),
        ("a", {"id": 3, "kind": "max", "to": [0]}, "node 2: its id is 3"),
        ("a.tra", TRA.replace("0.25", "0,25"), "not '0,25'"),
        ("a", {"kind": "max", "to": [3]}, "node 2: it has an arc to 3"),
        ("a", {"kind": "max", "to": [0.5]}, "node 2: an arc's target"),
        ("a", {"kind": "min", "to": []}, "node 2: it has no arc"),
        ("a", {"kind": "sink", "value": "-1/2"}, "node 2: the sink's value -1/2 is negative"),
        ("a", {"kind": "sink", "value": "1/0"}, "node 2"),
        ("a.ssg", "1 2 9 max\n2 0 0 t1\n", "node 1: it has an arc to 9"),
        ("a.ssg", "1 2 2 max\n2 0 t1\n", "line 2"),
        ("a.tra", TRA.replace("0.75", "0.7"), "state 0, action 1: its probabilities"),
        ("a.tra", TRA[:-10], "counts 8 transitions"),
        ("a.drn", DRN.replace("goal", "target"), "--goal-label"),
    ],
)
def test_an_invalid_game_names_the_cause(name, text, cause, tmp_path):
    (tmp_path / name).write_text(text if isinstance(text, str) else json.dumps({"nodes": [*SINKS, text]}))
    (tmp_path / "a.lab").write_text(LAB)
    (result,) = solve.batch("ssg", tmp_path / name)
    assert result.status == "invalid" and cause in result.message


def test_a_game_is_drawn_with_its_values_and_strategies(tmp_path):
    game = json.dumps({"nodes": [{"kind": "max", "to": [1, 2]}, *SINKS]})
    assert "moves to 2" in running.pdbgen("solve", "ssg", game, "--show", "--dot", tmp_path / "game.dot").stdout
    assert "0 -> 2 [penwidth=3]" in (tmp_path / "game.dot").read_text()


def test_bundles_of_random_games_are_resumed(tmp_path):
    out, journal = tmp_path / "out.jsonl", tmp_path / "out.jsonl.journal"
    command = "solve", "ssg", "--random", 2500, "--weights", 1000, "--out", out
    first = running.records(*command)
    assert [list(record) for record in first] == [list(GameResult.WRITTEN)] * 2500
    lines = journal.read_bytes().splitlines(True)
    journal.write_bytes(b"".join(line for line in lines if b" final 1 " not in line))
    second = running.records(*command)
    assert second == list(map(json.loads, out.read_text().splitlines()))
    assert second[:1024] == first[:1024] and second != first
    assert [record["values"] for record in second] == [record["values"] for record in first]
