"""Users' definitions, against plain searches and the built-in puzzles."""

import json
import math
import random

import numpy as np
import pytest

import pdbgen
import puzzles
import running
import solve
from pdbgen.permutations.puzzle import PermutationPuzzle
from pdbgen.puzzles import open_puzzle


def written(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return str(tmp_path / name)


@pytest.mark.parametrize("seed", range(25))
def test_random_rules_with_costs_one_way_moves_and_several_goals(seed, tmp_path):
    text, moves, goals = puzzles.random_rules(seed)
    file, expected = written(tmp_path, "rules.psvn", text), puzzles.distances(goals, puzzles.backwards(moves))
    states = random.Random(seed).sample(sorted(moves), min(len(moves), 25))
    for options in (
        {"heuristic": "zero"},
        {"patterns": ["vars:1,3", "vars:2-3+values:0"]},
        {"heuristic": "exact", "compress": 3},
    ):
        for state, result in zip(states, solve.batch(file, states, **options), strict=True):
            assert (result.status, result.cost) == (
                ("solved", expected[state]) if state in expected else ("unsolvable", None)
            )
            paid = 0
            for name in (result.solution or "").split():
                state, cost = next((after, cost) for label, after, cost in moves[state] if label == name)
                paid += cost
            assert result.cost is None or (state in goals and paid == result.cost)
    assert pdbgen.build(file, "exact")[0].entries == len(expected)
    assert pdbgen.load(file, "exact")(np.array(list(moves))).tolist() == [expected.get(state, 2**40) for state in moves]


@pytest.mark.parametrize("seed", range(10))
def test_walks_follow_the_rules_backwards(seed, tmp_path):
    text, moves, goals = puzzles.random_rules(seed)
    puzzle, sources = open_puzzle(written(tmp_path, "rules.psvn", text)), puzzles.backwards(moves)
    generator, one_back = random.Random(seed), {each for goal in goals for each, _ in sources(goal)}
    assert {tuple(puzzle.walk(generator, 1)) for _ in range(200)} <= {*one_back, *goals}
    assert {tuple(puzzle.random_state(generator)) for _ in range(50)} <= puzzles.distances(goals, sources).keys()


def test_a_walk_takes_every_way_but_straight_back(tmp_path):
    puzzle, generator = open_puzzle(written(tmp_path, "tiles.psvn", sliding_psvn(3, 3, 1))), random.Random(1)
    assert len({puzzle.walk(generator, 4) for _ in range(600)}) == pdbgen.build("8-puzzle", "exact")[0].histogram[4]


@pytest.mark.parametrize("seed", range(25))
def test_random_twisty_puzzles_with_like_pieces_and_hidden_twists(seed, tmp_path):
    text, neighbours, goal, as_pattern = puzzles.random_twisty(seed)
    file, expected = written(tmp_path, "twisty.json", text), puzzles.distances([goal], neighbours)
    states = random.Random(seed).choices(sorted(expected), k=25)
    for options in ({}, {"heuristic": "exact"}, {"patterns": ["1-3"]}):
        assert [each.cost for each in solve.batch(file, map(as_pattern, states), **options)] == [
            expected[state] for state in states
        ]
    assert pdbgen.build(file, "exact")[0].histogram == puzzles.histogram(expected)


def test_like_pieces_hide_no_impossible_state(tmp_path):
    """Forty like and unlike pieces that mix freely, beside a ring whose like pieces can only go round."""
    free = [1 + piece // 4 for piece in range(40)]
    moves = {"Round": [*range(2, 41), 1], "Swap": [2, 1, *range(3, 41)]}
    lines = ["Set A 40 1", "Set B 4 1", "Solved", "A", " ".join(map(str, free)), "B", "1 1 2 2", "End"]
    for name, order in moves.items():
        lines += [f"Move {name}", "A", " ".join(map(str, order)), "End"]
    file = written(tmp_path, "ring.tws", "\n".join([*lines, "Move Turn", "B", "2 3 4 1", "End"]))
    mixed = random.Random(1).sample([piece - 1 for piece in free], 40)
    states = [{"A": {"pieces": mixed}, "B": {"pieces": [0, 1, 0, 1]}}, {"B": {"pieces": [1, 0, 0, 1]}}]
    results = solve.batch(file, states, heuristic="zero", timeout=5)
    assert [(each.status, each.cost) for each in results] == [("unsolvable", None), ("solved", 1)]
    assert open_puzzle(file).order == 4 * math.factorial(40) // 24**10


@pytest.mark.parametrize(("size", "ways"), [(16, 3), (20, 3), (20, 2)])
def test_a_small_but_deep_puzzle_gets_its_exact_table_and_loses_nothing_of_it(size, ways, tmp_path, own_store):
    cells, goal = list(range(size)), (0,) * (size // 2) + (1,) * (size // 2)
    moves = dict(
        list({"swap": [1, 0, *cells[2:]], "left": [*cells[1:], 0], "right": [size - 1, *cells[:-1]]}.items())[:ways]
    )
    file, state = written(tmp_path, "ring.psvn", puzzles.shuffling_psvn(size, moves, [goal])), [0, 1] * (size // 2)
    for options in ({}, {"patterns": ["values:0"]}):
        *_, result = solve.batch(file, [[*goal[1:], 0], state], timeout=20, **options)
        assert result.cost == pdbgen.load(file, "exact")(state) > 40 and result.nodes < 100_000


def test_a_derived_move_does_not_replace_a_plain_one(tmp_path):
    definition = json.loads(puzzles.cube_kpuzzle()) | {"derivedMoves": {"R": "_", "U": "F"}}
    file = written(tmp_path, "cube.json", json.dumps(definition))
    assert next(solve.batch(file, ["R U F'"], heuristic="zero")).solution == "F U' R'"


def sliding_psvn(width, height, cost):
    cells, lines = range(width * height), []
    for blank in cells:
        for other in cells:
            if abs(blank % width - other % width) + abs(blank // width - other // width) == 1:
                sides = ({blank: "b", other: "X"}, {blank: "X", other: "b"})
                lines.append(
                    " => ".join(" ".join(side.get(cell, "-") for cell in cells) for side in sides) + f" COST {cost}"
                )
    tiles = " ".join(["b", *map(str, cells[1:])])
    return "\n".join(
        [f"DOMAIN tile {len(cells)} {tiles}", str(len(cells)), "tile " * len(cells), *lines, f"GOAL {tiles}"]
    )


def test_sliding_tiles_as_rules_agree_with_the_built_in_on_any_shards(tmp_path):
    file = written(tmp_path, "tiles.psvn", sliding_psvn(3, 3, 1))
    built = [pdbgen.build(file, "exact", store=tmp_path / str(workers), workers=workers)[0] for workers in (1, 3)]
    assert built[0].histogram == pdbgen.build("8-puzzle", "exact")[0].histogram
    assert running.stored_files(tmp_path / "1") == running.stored_files(tmp_path / "3")
    boards = ["8 6 7 2 5 4 3 b 1", "b 2 1 3 4 5 6 7 8", "1 b 2 3 4 5 6 7 8"]
    for options in ({"heuristic": "exact"}, {"patterns": ["b,1-6", "b,3-8", "b,1"]}):
        assert [each.cost for each in solve.batch(file, boards, cache=tmp_path, **options)] == [27, None, 1]
    assert sorted(each.stat().st_size // 1000 for each in tmp_path.glob("*.residues")) == [46, 46, 91]
    dear = written(tmp_path, "dear.psvn", sliding_psvn(3, 3, 100_000))
    results = solve.batch(
        dear, ["8 6 7 2 5 4 3 B 1", "b 2 1 3 4 5 6 7 8", "b 1 1 3 4 5 6 7 8"], patterns=["b,1-4", "b,5-8"]
    )
    assert [(each.status, each.cost) for each in results] == [
        ("solved", 2_700_000),
        ("unsolvable", None),
        ("unsolvable", None),
    ]


@pytest.mark.parametrize("name", ["pancake:7", "topspin:8,4"])
def test_a_permutation_puzzle_in_psvn_is_recognised(name, tmp_path):
    goals, moves = puzzles.MODELS[name]
    file = written(tmp_path, "shuffles.txt", puzzles.shuffling_psvn(len(goals[0]), moves(goals[0]), goals))
    assert isinstance(open_puzzle(file), PermutationPuzzle)
    states = running.records("generate", name, "--count", 30, "--seed", 2)
    costs = [each.cost for each in solve.batch(name, states)]
    for options in ({}, {"patterns": ["0-3"]}, {"patterns": ["vars:1-4"]}):
        assert [each.cost for each in solve.batch(file, states, **options)] == costs
    assert pdbgen.build(file, "exact")[0].histogram == pdbgen.build(name, "exact")[0].histogram


def test_moves_without_inverses_are_followed_backwards(tmp_path):
    moves = {"turn": (1, 2, 3, 4, 5, 0), "swap": (1, 0, 2, 3, 4, 5)}
    file = written(
        tmp_path, "left.psvn", puzzles.shuffling_psvn(6, moves, goals := [tuple(range(6)), (3, 1, 2, 0, 5, 4)])
    )
    expected = puzzles.distances(
        goals, lambda state: [((state[-1], *state[:-1]), 1), ((state[1], state[0], *state[2:]), 1)]
    )
    assert [each.cost for each in solve.batch(file, list(expected), patterns=["0-2"])] == list(expected.values())


def test_cubes_as_definitions_agree_with_the_built_in(tmp_path):
    scrambles = ["R U2 F' L D2 B' R2 U L' F2", "[R, U]2 F", "F B' U2"]
    cube = written(tmp_path, "cube.kpuzzle.json", puzzles.cube_kpuzzle())
    results = list(solve.batch(cube, scrambles, heuristic="small", all_solutions=True))
    plain = [scrambles[0], "R U R' U' " * 2 + "F", scrambles[2]]
    assert [each.solutions for each in results] == [
        each.solutions for each in solve.batch("rubik", plain, heuristic="small", all_solutions=True)
    ]
    corners = written(tmp_path, "corners.tws", puzzles.corners_tws())
    assert (
        pdbgen.build(corners, "exact", moves="U,R,F")[0].histogram == pdbgen.build("pocket-cube", "exact")[0].histogram
    )
    assert pdbgen.build(corners, "exact", moves="U,R", metric="quarter-turn")[0].entries == 29_160
    states = running.pdbgen("generate", corners, "--moves", "U,R", "--count", 5, "--seed", 1).stdout
    running.pdbgen(
        "solve", corners, "--moves", "U,R", written(tmp_path, "states.txt", states), "--out", tmp_path / "out.csv"
    )
    assert (
        "5 results correct"
        in running.pdbgen(
            "check", corners, "--moves", "U,R", tmp_path / "states.txt", "--results", tmp_path / "out.csv"
        ).stdout
    )
    assert next(solve.batch(corners, ["F"], moves="U,R")).status == "unsolvable"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.psvn", "2\n3 3\n0 - => 1 -\n0 3 => 1 -\nGOAL 1 1", "line 4: '3' is not a value of variable 2"),
        ("a.psvn", "2\n3 3\n0 => 1 -\nGOAL 1 1", "line 3: a rule's left side has 1 entries"),
        ("a.psvn", "2\n3 3\n0 - => 1\n1 - => 0 -\nGOAL 1 1", "line 3: a rule's right side has too few"),
        ("a.psvn", "2\n3 3\nA B => B C\nGOAL 1 1", "line 3: 'c' is neither"),
        ("a.psvn", "2\n3 colour\n", "line 2: 'colour' is no domain"),
        ("a.psvn", "2\n3 3\n0 - => 1 - COST x\nGOAL 1 1", "line 3: a cost is"),
        ("a.psvn", "2\n3 3\n0 - => 1 -\n", "line 3: the file ends without a GOAL"),
        ("a.tws", "Set A 3 1\nMove M\nA\n1 1 2\nEnd", "line 4: the pieces of A are 1 to 3, each once"),
        ("a.tws", "Set A 3 1\nMove M\nB\n1 3 2\nEnd", "line 3: unknown or repeated set 'B'"),
        ("a.tws", "Set A 2 1\nMove M\nA\n2 1\nEnd\nMoveSequence M M M", "line 6: this MoveSequence is malformed, or"),
        ("a.tws", "Set A 3 1\nMoev M\n", "line 2: unknown command 'Moev'"),
        (
            "a.json",
            '{"orbits": [{"orbitName": "A", "numPieces": 2, "numOrientations": 1}],\n"defaultPattern": {},\n'
            '"moves": {"M":\n{"A": {"permutation": [1, 1]}}}}',
            "line 4: moves.M.A",
        ),
        ("a.json", '{"orbits": [],\n}', "line 1: not valid JSON"),
        ("a.json", '{"orbits": []\n]', "line 2: not valid JSON"),
    ],
)
def test_a_mistake_is_reported_with_its_line(name, text, message, tmp_path):
    with pytest.raises(pdbgen.InputError) as error:
        pdbgen.build(written(tmp_path, name, text))
    assert message in str(error.value)
