"""The ways that input arrives, and the files that could be misread."""

import gzip
import io
import json

import numpy as np
import pytest

import solve
from pdbgen.errors import InputError
from pdbgen.puzzles import open_puzzle
from reading import kind_named, read
from solve.checking import check_results
from solve.feed import Feed
from solve.results import Result
from solve.sources import sources_of

BOARD = "1 0 2 3 4 5 6 7 8"


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("8-puzzle", f"1 {BOARD} 22", "'22' follows a whole board"),
        ("8-puzzle", f"id,board,gaol\na,{BOARD},snail", "did you mean 'goal'"),
        ("rubik", "R U F 3", "'3' follows a whole state"),
        ("rubik", "(R U", "stray bracket"),
        ("rubik", "(" * 21 + "R" + ")" * 21, "over 20 deep"),
        ("rubik", "id scramble cost\n1 R U F", "its cost is missing"),
        ("pancake:3", "c3,c2,c1\n1,3,2", "not in order"),
        ("hanoi:3,3", "state,goal\n0 0 0,1 1 1", "its goal is '1 1 1'"),
        ("vacuum", '{"id": "\\ud800", "rows": 1, "columns": 1}', "no character"),
        ("8-puzzle", f'{{"board": "{BOARD}", "board": "1 2 0 3 4 5 6 7 8"}}', "'board' stands twice"),
        ("8-puzzle", f'[{{"id": "a:b", "id": 1, "board": "{BOARD}"}}]', "'id' stands twice"),
        ("rubik", '{"scramble": "R", "scramble": "U"}', "'scramble' stands twice"),
        ("ssg", '{"nodes": [{"kind": "sink", "value": 1, "value": 0}]}', "'value' stands twice"),
        ("8-puzzle", f'{{"board": "{BOARD}", "Board": "1 2 0 3 4 5 6 7 8"}}', "'board' stands twice"),
        ("ssg", "2 2\n0 1 1\n1 1 1", "NAME.lab beside it"),
    ],
)
def test_what_could_be_misread_gets_its_cause(kind, text, cause):
    ((_, error),) = read(kind, text)
    assert cause in error


@pytest.mark.parametrize(("kind", "state"), [("8-puzzle", [1, 0, 2, 3, 4, 5, 6, 7, 8]), ("pancake:3", [2, 0, 1])])
def test_json_is_read_below_a_title_and_item_by_item(kind, state):
    for document in ({"id": "a", "state": state}, [state, state], [{"state": state}]):
        for indent in (None, 1):
            text = json.dumps(document, indent=indent)
            assert read(kind, f"My own states\n\n{text}") == read(kind, text)
    first, broken, last = read(kind, f'[{state}, {{"state": {state}, "note": [{{"a": 1, "a": 2}}]}}, {state}]')
    assert first[1] == last[1] and "item 2: the key 'a' stands twice" in broken[1]


def test_no_instance_or_goal_passes_for_a_title():
    assert read("8-puzzle", "easy: 102345678\n7 102345678") == read("8-puzzle", f"easy: {BOARD}\n7: {BOARD}")
    assert len(read("pocket-cube", "Scramble one R U F\nR U")) == 2
    assert read("8-puzzle", f"goal: blank-first\n{BOARD}") == read("8-puzzle", BOARD)
    for text in (f"Goal: blank-last\n{BOARD}", f"goal = 1 2 3 4 5 6 7 8 0\n{BOARD}"):
        assert read("8-puzzle", text) == [
            (None, "input names the goal blank-last, but the batch's is blank-first; give --goal")
        ]
    assert read("8-puzzle", f"id,board,board\na,{BOARD},{BOARD}") == [
        (None, "input, line 1: two columns are named 'board'")
    ]


def test_an_empty_first_cell_keeps_its_column():
    assert read("rubik", "id\tscramble\tsolution\n\tR\tR'") == read("rubik", "R")


def test_lines_that_read_two_ways_follow_the_others():
    assert read("hanoi:3,2", "2 0 1\n0 1 1\n7 0 0") == [("2", b"\0\1"), ("0", b"\1\1"), ("7", b"\0\0")]
    assert read("hanoi:3,2", "2: 0 1") == read("hanoi:3,2", "2. 0 1") == [("2", b"\0\1")]


@pytest.mark.parametrize("kind", ["8-puzzle", "pancake:5", "rubik", "vacuum", "ssg"])
def test_long_and_deep_input_is_refused(kind):
    for text in ("[\n" * 10**6, "]" * 60_000 + "1", "-" * 60_000 + "q", 'id,board\na,"1\n' + f"{BOARD}\n" * 2000):
        assert all(isinstance(error, str) for _, error in read(kind, text)[:1])


@pytest.mark.parametrize(("kind", "text"), [("8-puzzle", "1 * 2/3 4 5/6 7 8"), ("rubik", "[R,U]"), ("rubik", "RU2")])
def test_one_instance_may_be_typed(kind, text):
    ((_, state),) = read(kind, *sources_of([text]))
    assert isinstance(state, bytes)


def test_an_array_comes_through_a_pipe():
    np.save(buffer := io.BytesIO(), np.array([BOARD.split()] * 2, int))
    assert read("8-puzzle", buffer.getvalue()) == read("8-puzzle", BOARD) * 2


def test_a_definition_may_be_gzipped(tmp_path):
    moves = {"M": {"A": {"permutation": [1, 0]}}}
    orbits = [{"orbitName": "A", "numPieces": 2, "numOrientations": 1}]
    packed = gzip.compress(json.dumps({"orbits": orbits, "defaultPattern": {}, "moves": moves}).encode())
    (file := tmp_path / "swap.json.gz").write_bytes(packed)
    assert open_puzzle(file).order == 2
    file.write_bytes(packed[:-12])
    with pytest.raises(InputError, match="cut short"):
        open_puzzle(file)


def test_results_from_a_pipe_are_checked_against_files(tmp_path):
    kind = kind_named("8-puzzle")

    def verdicts(sources, *ids):
        results = (Result(each, "solved", 1, True, "l") for each in ids)
        return [each.ok for each in check_results(kind, Feed.of_sources(kind, sources, print).waiting(), results)]

    for name in "ab":
        (tmp_path / name).write_text(BOARD)
    assert verdicts(sources_of([tmp_path / "a"]), "1") == [True]
    assert verdicts(sources_of([tmp_path]), "1", "2") == [True, True]
    assert verdicts(sources_of([tmp_path / "a"]), "b") == [False, False]


@pytest.mark.parametrize(("levels", "status"), [(900, "solved"), (1100, "invalid"), (300_000, "invalid")])
def test_nesting_has_its_stated_limit_whatever_the_stack_allows(levels, status, tmp_path):
    (file := tmp_path / "worlds.jsonl").write_text(
        f'{{"rows": 1, "columns": 2, "note": {"[" * levels}{"]" * levels}}}\n'
    )
    (result,) = solve.batch("vacuum", file)
    assert result.status == status and (status == "solved" or "nested too deeply" in result.message)
