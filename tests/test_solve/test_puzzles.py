"""The built-in puzzles, against plain searches and published figures."""

import functools
import pickle
import random
from pathlib import Path

import numba
import numpy as np
import pytest

import pdbgen
import puzzles
import running
import solve
from pdbgen import packing
from pdbgen.permutations import puzzle as permutation_puzzle
from pdbgen.permutations import table as permutation_table
from pdbgen.puzzles import open_puzzle
from storage.cache import DIGEST_BYTES

DATA = Path(__file__).parents[3] / "shared" / "data" / "permutations"
SOLVED = "".join(face * 9 for face in "URFDLB")
model = functools.cache(puzzles.solved_model)


def sample(name, count=60):
    return random.Random(1).sample(sorted(model(name)), count)


def replays(name, state, solution):
    goals, moves = puzzles.MODELS[name]
    return functools.reduce(lambda state, move: moves(state)[move], solution.split(), state) in goals


@pytest.mark.parametrize("name", puzzles.MODELS)
def test_exact_tables_hold_every_distance_whatever_the_shards(name, tmp_path):
    (built,) = pdbgen.build(name, "exact", store=tmp_path / "1", workers=1)
    turns = len(puzzles.MODELS[name][0])
    assert tuple(count * turns for count in built.histogram) == puzzles.histogram(model(name))
    assert built.diameter == max(model(name).values())
    heuristic = pickle.loads(pickle.dumps(pdbgen.load(name, "exact", store=tmp_path / "1")))
    assert heuristic.consistent and heuristic(np.array(list(model(name)))).tolist() == list(model(name).values())


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in puzzles.MODELS),
        ("pancake:7", {"patterns": ["0-2", "3-6"]}),
        ("pancake:7", {"patterns": ["1-3=,7"], "mirror": False}),
        ("pancake:7", {"heuristic": "exact", "compress": 7}),
        ("burnt-pancake:5", {"patterns": ["2-4"]}),
        ("topspin:8,4", {"patterns": ["0-4"]}),
        ("topspin:8,4", {"patterns": ["0=4,1=5,2"], "compress": 2}),
        ("hanoi:4,7", {"heuristic": "5-2"}),
        ("hanoi:4,7", {"patterns": ["1,3,5", "2,4,6,7"], "compress": 4}),
        ("hanoi:3,9", {"heuristic": "8-1", "compress": 9}),
        ("hanoi:5,6", {"heuristic": "4-2"}),
    ],
)
def test_answers_are_optimal_and_replay(name, options):
    states = sample(name)
    for state, result in zip(states, solve.batch(name, states, **options), strict=True):
        assert (result.status, result.cost) == ("solved", model(name)[state]) and replays(name, state, result.solution)
    if options:
        assert all(pdbgen.load(name, **options)(states) <= [model(name)[state] for state in states])


@pytest.mark.parametrize(
    ("name", "options"),
    [("pancake:7", {}), ("pancake:7", {"patterns": ["2-6"]}), ("burnt-pancake:5", {}), ("topspin:7,3", {})],
)
def test_all_optimal_solutions_are_listed(name, options):
    @functools.cache
    def count(state):
        nearer = [each for each in puzzles.MODELS[name][1](state).values() if model(name)[each] < model(name)[state]]
        return sum(map(count, nearer)) or 1

    states = sample(name, 12)
    for state, result in zip(states, solve.batch(name, states, all_solutions=True, **options), strict=True):
        assert len(set(result.solutions)) == count(state) and all(
            replays(name, state, each) for each in result.solutions
        )


@pytest.mark.parametrize(
    ("name", "patterns"),
    [("pancake:10", ["2-9"]), ("hanoi:4,10", ["1-10"]), ("topspin:12,4", ["0-6"]), ("rubik", ["corners=,fr=fl=br=bl"])],
)
def test_shards_checkpoints_and_repairs_give_the_same_bytes(name, patterns, tmp_path, monkeypatch):
    (built,) = pdbgen.build(name, patterns=patterns, store=tmp_path / "1", workers=1)
    monkeypatch.setenv("PDBGEN_CHECKPOINT_SECONDS", "0")
    events = []

    def stop_early(event):
        events.append(event)
        if len(events) == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pdbgen.build(name, patterns=patterns, store=tmp_path / "3", workers=2, listener=stop_early)
    monkeypatch.delenv("PDBGEN_CHECKPOINT_SECONDS")
    pdbgen.build(name, patterns=patterns, store=tmp_path / "3", workers=3)
    assert running.stored_files(tmp_path / "3") == running.stored_files(tmp_path / "1")
    (built.path / "c.0.0").unlink()
    running.pdbgen("tables", "verify", "--repair", "--store", tmp_path / "1")
    assert running.stored_files(tmp_path / "3") == running.stored_files(tmp_path / "1")


def test_the_cubes_have_their_published_counts():
    half_turns = 1, 9, 54, 321, 1847, 9992, 50136, 227536, 870072, 1887748, 623800, 2644
    assert pdbgen.build("pocket-cube", "exact")[0].histogram == half_turns
    assert pdbgen.build("pocket-cube", "exact", metric="quarter-turn")[0].histogram[-3:] == (782536, 90280, 276)
    # Kociemba's first phase, which is stored folded.
    first_phase = 1, 4, 50, 592, 7156, 87236, 1043817, 12070278, 124946368, 821605960, 1199128738, 58202444, 476
    assert pdbgen.build("rubik", "medium")[0].histogram == first_phase
    assert open_puzzle("rubik").order == 43_252_003_274_489_856_000


@pytest.mark.parametrize("metric", ["half-turn", "quarter-turn"])
def test_cube_searches_agree_with_and_without_their_tricks(metric):
    scrambles = running.records("generate", "rubik", "--walk", 9, "--count", 20, "--seed", 3, "--metric", metric)
    plain = solve.batch("rubik", scrambles, heuristic="small", mirror=False, metric=metric, all_solutions=True)
    quick = solve.batch("rubik", scrambles, heuristic="small", metric=metric, all_solutions=True)
    cube = open_puzzle("rubik", metric)
    for scramble, one, other in zip(scrambles, plain, quick, strict=True):
        assert one.cost <= 9 and (one.cost, one.solutions) == (other.cost, other.solutions)
        assert cube.is_goal(
            functools.reduce(
                lambda state, move: cube.move(state, move)[0], other.solution.split(), cube.parse(scramble["state"])
            )
        )


@pytest.mark.parametrize("name", ["pancake:7", "burnt-pancake:5", "topspin:8,4"])
@pytest.mark.parametrize("options", [{"heuristic": "exact"}, {"patterns": ["1-4", "2,3"], "mirror": False}])
def test_two_bits_an_entry_lose_nothing_without_inverse_lookups(name, options, monkeypatch, tmp_path):
    states = sample(name)
    plain = list(solve.batch(name, states, all_solutions=True, **options))
    monkeypatch.setattr(permutation_puzzle, "PACKED_FROM", 100)
    packed = list(solve.batch(name, states, all_solutions=True, cache=tmp_path, **options))
    assert [(each.solutions, each.nodes) for each in packed] == [(each.solutions, each.nodes) for each in plain]
    assert [each.cost for each in packed] == [model(name)[state] for state in states]
    assert next(tmp_path.glob("*.residues")).stat().st_size < len(model(name)) * 2.1 / 8


def test_two_bits_an_entry_serve_inverse_lookups(monkeypatch, tmp_path):
    monkeypatch.setattr(permutation_table, "_WINDOW_FROM", 0)
    monkeypatch.setattr(packing, "VAST_FROM", 0)
    states = sample("pancake:7")
    costs = [each.cost for each in solve.batch("pancake:7", states, patterns=["2-6"], cache=tmp_path)]
    assert costs == [model("pancake:7")[state] for state in states]
    assert next(tmp_path.glob("*.window")).stat().st_size < 2520 * 2.1 / 8


@pytest.mark.parametrize(
    ("options", "form"),
    [
        ({"heuristic": "exact"}, "residues"),
        ({"patterns": ["0-5"]}, "bytes"),
        ({"patterns": ["0-5"], "compress": 2}, "bytes"),
    ],
)
def test_the_memory_limit_counts_what_a_search_maps(options, form, monkeypatch, tmp_path):
    monkeypatch.setattr(permutation_table, "_WINDOW_FROM", 0)
    stack = [[3, 1, 4, 0, 5, 8, 2, 6, 7]]
    (result,) = solve.batch("pancake:9", stack, cache=tmp_path, **options)
    mapped = next(tmp_path.glob(f"*.{form}")).stat().st_size - DIGEST_BYTES
    assert next(solve.batch("pancake:9", stack, memory=mapped, **options)).cost == result.cost
    with pytest.raises(pdbgen.CapacityError, match="searching with these tables"):
        next(solve.batch("pancake:9", stack, memory=mapped - 1, **options))


def test_cubes_are_read_as_people_write_them():
    turned = "UUFUUFUUFRRRRRRRRRFFDFFDFFDDDBDDBDDBLLLLLLLLLUBBUBBUBB"
    forms = [
        "R",
        "R3 R2'",
        "r",
        "R-R\u2019R'",
        turned,
        turned.translate(str.maketrans("URFDLB", "wrgyob")),
        " ".join(turned),
        {"scramble": "(R)"},
    ]
    assert {(each.cost, each.solution) for each in solve.batch("rubik", forms)} == {(1, "R'")}
    assert [each.cost for each in solve.batch("rubik", ["", "x y", "M", SOLVED])] == [0, 0, 2, 0]
    assert [each.cost for each in solve.batch("pocket-cube", ["L", "R L'", "D B2", "UUUURRRRFFFFDDDDLLLLBBBB"])] == [
        1,
        0,
        2,
        0,
    ]


def swapped(text, *cycles):
    marks = list(text)
    for cycle in cycles:
        for place, source in zip(cycle, [*cycle[1:], cycle[0]], strict=True):
            marks[place] = text[source]
    return "".join(marks)


@pytest.mark.parametrize(
    ("name", "state", "status", "reason"),
    [
        ("rubik", swapped(SOLVED, (8, 9, 20)), "unsolvable", "twisted"),
        ("rubik", swapped(SOLVED, (7, 19)), "unsolvable", "flipped"),
        ("rubik", swapped(SOLVED, (10, 19)), "unsolvable", "swapped"),
        ("rubik", swapped(SOLVED, (9, 20)), "invalid", "no piece"),
        ("rubik", "R" + SOLVED[1:], "invalid", "10 of R"),
        ("rubik", SOLVED[1:], "invalid", "53 facelets"),
        ("rubik", "R U Q2", "invalid", "'Q2' is not a move"),
        ("pocket-cube", swapped("UUUURRRRFFFFDDDDLLLLBBBB", (3, 4, 9)), "unsolvable", "twisted"),
        ("topspin:9,4", "1 0 2 3 4 5 6 7 8", "unsolvable", "parity"),
        ("pancake:4", "1 2 2 3", "invalid", "2 stands 2 times"),
        ("hanoi:3,3", "0 1 3", "invalid", "no peg 3"),
    ],
)
def test_an_impossible_state_gets_its_reason(name, state, status, reason):
    (result,) = solve.batch(name, [state])
    assert result.status == status and reason in result.message


def test_towers_take_the_frame_stewart_numbers():
    least = [0]
    for discs in range(1, 15):
        least.append(min(2 * least[top] + 2 ** (discs - top) - 1 for top in range(discs)))
    towers = [[0] * discs + [3] * (14 - discs) for discs in range(15)]
    results = list(solve.batch("hanoi:4,14", towers, heuristic="small"))
    assert [each.cost for each in results] == least
    assert (
        functools.reduce(
            lambda state, move: puzzles.hanoi_moves(4)(state)[move], results[-1].solution.split(), (0,) * 14
        )
        == (3,) * 14
    )
    (other,) = solve.batch("hanoi:4,14", [start := (2,) * 13 + (3,)])
    assert other.cost == least[13]
    assert (
        functools.reduce(lambda state, move: puzzles.hanoi_moves(4)(state)[move], other.solution.split(), start)
        == (3,) * 14
    )
    (starved,) = solve.batch("hanoi:4,14", [[0, 1] * 7], heuristic="zero", memory="1M")
    assert starved.status == "gave-up" and starved.lower_bound > 0


@pytest.mark.parametrize(("name", "heuristic"), [("hanoi:4,9", "8-1"), ("hanoi:3,12", "11-1"), ("hanoi:5,8", "7-1")])
def test_disc_tables_take_two_bits_an_entry(name, heuristic, tmp_path):
    puzzle = open_puzzle(name)
    states = [list(puzzle.random_state(random.Random(seed))) for seed in range(8)]
    results = list(solve.batch(name, states, heuristic=heuristic, cache=tmp_path))
    pdbgen.build(name, "exact")
    assert [each.cost for each in results] == pdbgen.load(name, "exact")(np.array(states)).tolist()
    assert next(tmp_path.glob("*.residues")).stat().st_size <= puzzle.pegs ** (puzzle.discs - 1) / 4 + 9


def test_wide_stacks_are_solved():
    for name, moves, stack in (
        ("pancake:100", puzzles.pancake_moves, range(100)),
        ("burnt-pancake:40", puzzles.burnt_moves, range(1, 41)),
    ):
        generator, goal = random.Random(5), tuple(stack)
        state = functools.reduce(lambda state, _: generator.choice(list(moves(state).values())), range(12), goal)
        (result,) = solve.batch(name, [state])
        assert (
            8 < result.cost <= 12
            and functools.reduce(lambda state, move: moves(state)[move], result.solution.split(), state) == goal
        )


def test_a_long_search_is_shared_saved_and_checked(tmp_path):
    (file := tmp_path / "cube.txt").write_text("hard: R U2 F' L D2 B' R2 U L' F2 D' B2 U F L' D R' B\n")
    work = "solve", "rubik", file, "--heuristic", "small", "--out", tmp_path / "out.jsonl", "--workers", 3
    (stopped,) = running.records(*work, "--timeout", 0.15, "--no-mirror", status=1)
    assert (stopped["id"], stopped["status"]) == ("hard", "timeout") and stopped["lower_bound"] > 8
    assert b" progress " in (tmp_path / "out.jsonl.journal").read_bytes()
    (tmp_path / "out.jsonl").unlink()
    file.write_text("R U2 F' L D2 B' R2 U L' F2 D' B2 U F L'\n")
    (straight,) = running.records(*work[:5], "--workers", 1)
    running.records(*work, "--timeout", 0.15, status=1)
    (resumed,) = running.records(*work)
    assert resumed["cost"] == straight["cost"]
    assert "1 result correct" in running.pdbgen("check", "rubik", file, "--results", tmp_path / "out.jsonl").stdout


def test_a_handle_serves_numba_code():
    pdbgen.build("topspin:8,4", "exact")
    heuristic, state = pdbgen.load("topspin:8,4"), sample("topspin:8,4")[0]
    compiled = numba.njit(lambda address, cells: pdbgen.estimate(address, cells))
    assert (
        compiled(heuristic.address, heuristic.encode(state))
        == heuristic([each + 1 for each in state])
        == model("topspin:8,4")[state]
    )
    assert compiled(heuristic.address, np.zeros(8, np.int64)) == -1


@pytest.mark.parametrize(
    "text",
    [
        "a 2 1 0 3\nb 3 0 1 2\n",
        "Some stacks to sort\n\na: 3,2,1,4  # from one\nb: (4, 1, 2, 3)\n",
        'ID;Stack;Cost\na;2 1 0 3;1\n;;\n"b";"3 0 1 2";2\n',
        "id,p1,p2,p3,p4,cost\na,2,1,0,3,1\nb,3,0,1,2,2\n",
        "id state cost\na 2 1 0 3 1\nb 3 0 1 2 2\n",
        ",0,1,2,3\na,2,1,0,3\nb,3,0,1,2\n",
        "id,stack\na,2,1,0,3\nb,3,0,1,2\n",
        "id,p1,p2,p3,p4\na,2,1,0,3\nb,3.0,0.0,1.0,2.0\n",
        '{"id": "a", "state": [2, 1, 0, 3]}\n{"id": "b", "stack": "3 0 1 2"}\n',
        '[\n {"id": "a", "state": [2, 1, 0, 3]},\n {"id": "b", "state": [3, 0, 1, 2]}\n]',
    ],
)
def test_files_of_states_are_read(text, tmp_path):
    (file := tmp_path / "stacks.txt").write_text(text)
    assert [(each.id, each.cost) for each in solve.batch("pancake:4", file)] == [("a", 1), ("b", 2)]


def test_a_faulty_line_is_not_taken_for_another_state(tmp_path):
    (file := tmp_path / "states.txt").write_text("1 0 1 2\n2 0 1\n3 0 1 2 2\n")
    assert [each.status for each in solve.batch("hanoi:3,3", file)] == ["solved", "invalid", "invalid"]
    file.write_text("0 0 0 9\n0 1 2 2\n")
    assert all("if it is a cost" in each.message for each in solve.batch("hanoi:3,3", file))
    file.write_text("R4, U, F\nR2U2Q F\n(R U)3 (U' R')3\n")
    assert [each.cost for each in solve.batch("rubik", file)] == [None, None, 0]
    assert running.records("solve", "burnt-pancake:3", "-1 2 3")[0]["solution"] == "1"
    file.write_text("R U\nQ R U\n7 R U\n")
    assert [(each.id, each.status) for each in solve.batch("rubik", file)] == [
        ("1", "solved"),
        ("2", "invalid"),
        ("7", "solved"),
    ]


@pytest.mark.skipif(not DATA.exists(), reason="the published figures are not here")
def test_published_histograms():
    rows = [line.split() for line in (DATA / "histograms.txt").read_text().splitlines() if line[0] != "#"]
    families = {
        "pancake": "pancake:{}",
        "burnt_pancake": "burnt-pancake:{}",
        "topspin_ring_k4": "topspin:{},4",
        "hanoi4": "hanoi:4,{}",
        "sliding": "tiles:{}",
    }
    for label, total, _, _, *counts in rows:
        family, _, size = label.rpartition("_")
        if family in families and int(total) < 5e6:
            assert pdbgen.build(families[family].format(size), "exact")[0].histogram == tuple(map(int, counts)), label
