import gzip
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pdbgen
import solve
from solve.feed import Feed
from solve.kind import Options
from solve.kinds import open_kind
from solve.sources import sources_of

A, B = (1, 2, 0, 3, 4, 5, 6, 7, 8), (3, 1, 2, 4, 0, 5, 6, 7, 8)


def read(path, content=None, puzzle="8-puzzle"):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    feed = Feed.of_sources(open_kind(puzzle, Options()), sources_of([path]), lambda event: None)
    return [(each.id, each.error or tuple(each.problem)) for each in feed.waiting()]


@pytest.mark.parametrize(
    "text",
    [
        "1 2 0 3 4 5 6 7 8\n3 1 2 4 0 5 6 7 8",
        "\ufeff1,2,0,3,4,5,6,7,8\r\n,,,\r\n3;1;2;4;0;5;6;7;8\r\n",
        "My 2 boards\n\n# a comment\n(1, 2, _, 3, 4, 5, 6, 7, 8)\n[3\t1\t2\t4\tX\t5\t6\t7\t8] # easy\n",
        "1 2 -/3 4 5/6 7 8\n3 1 2/4 9 5/6 7 8\n",
        "Boards\n1 2 0 3 4 5 6 7 8\n3/1/2/4/0/5/6/7/8\n",
        "Boards\n\n1 2 0\n3 4 5\n6 7 8\n3 1 2\n4 0 5\n6 7 8\n",
        "120345678\n312/405/678\n",
        "1 2 0\n3 4 5\n6 7 8\n\n3 1 2\n4 0 5\n6 7 8\n",
        "1 2 0\n\n3 4 5\n\n6 7 8\n\n\n3 1 2\n\n4 0 5\n\n6 7 8\n",
        "3\n1 2 0\n3 4 5\n6 7 8\n3\n3 1 2\n4 0 5\n6 7 8\n",
        "[[1 2 0]\n [3 4 5]\n [6 7 8]]\n[[3 1 2]\n [4 0 5]\n [6 7 8]]\n",
        json.dumps([A, B]),
        json.dumps([A, B], indent=2),
        "[[1,2,0],[3,4,5],[6,7,8]]\n[[3,1,2],[4,0,5],[6,7,8]]\n",
        'Board,Cost\n"1,2,0,3,4,5,6,7,8",2\n3 1 2 4 0 5 6 7 8,2\n',
        "c0,c1,c2,c3,c4,c5,c6,c7,c8\n1,2,0,3,4,5,6,7,8\n3.0,1.0,2.0,4.0,0.0,5.0,6.0,7.0,8.0\n",
    ],
)
def test_forms_without_names(tmp_path, text):
    assert read(tmp_path / "boards.txt", text) == [("1", A), ("2", B)]


@pytest.mark.parametrize(
    "text",
    [
        "8 1 2 0 3 4 5 6 7 8\nb 3 1 2 4 0 5 6 7 8\n",
        "8\n1 2 0\n3 4 5\n6 7 8\n\nb\n3 1 2\n4 0 5\n6 7 8\n",
        'id,board\n8,"1 2 0\n3 4 5\n6 7 8"\nb,312405678\n',
        "8. 1 2 0 3 4 5 6 7 8\nb: 3 1 2/4 0 5/6 7 8\n",
        "Boards\nID;Board;Note\n8;1 2 0 3 4 5 6 7 8;easy\n;;\nb;3,1,2,4,0,5,6,7,8;\n",
        "id,board,cost\n8,1,2,0,3,4,5,6,7,8,2\nb,3,1,2,4,0,5,6,7,8,2\n",
        "id,t1,t2,t3,t4,t5,t6,t7,t8,t9,cost\n8,1,2,0,3,4,5,6,7,8,2\nb,3,1,2,4,0,5,6,7,8,2\n",
        ",0,1,2,3,4,5,6,7,8\n8,1,2,0,3,4,5,6,7,8\nb,3,1,2,4,0,5,6,7,8\n",
        json.dumps({"id": 8, "board": A}) + "\n" + json.dumps({"ID": "b", "Board": "3 1 2 4 0 5 6 7 8"}),
        json.dumps([{"id": 8, "board": A}, {"id": "b", "board": B}], indent=1),
    ],
)
def test_forms_with_names(tmp_path, text):
    assert read(tmp_path / "boards.txt", text) == [("8", A), ("b", B)]


def test_arrays_archives_and_folders(tmp_path):
    np.save(tmp_path / "a.npy", np.array([A, B]))
    np.save(tmp_path / "b.npy", np.reshape(A, (3, 3)))
    (tmp_path / "c.txt.gz").write_bytes(gzip.compress(b"3 1 2 4 0 5 6 7 8"))
    assert read(tmp_path) == [("1", A), ("2", B), ("b", A), ("c", B)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1 2 0 3 4 5 6 7", "9 cells, but this one has 8"),
        ("1 2 0", "9 cells, but this one has 3"),
        ("1 2/0 3 4 5/6 7 8", "3 rows of 3, but has rows of 2 4 3"),
        ("1 2 0 3 4 5 6 7 7", "tile 7 is repeated and tile 8 is missing"),
        ("1 2 0 3 4 5 6 7 12", "'12' is not a tile"),
        ("1 2 0 3 4 5 6 7 -8", "'-8' is not a tile"),
        ("1 2 0 3 4 5 6 7 8 22", "'22' follows"),
        ("2 1 0 3 4 5 6 7 8", "9 cells, but this one has 8"),  # the second of the numbered lines, less a tile
        ('{"bord": [1]}', "did you mean 'board'"),
        ('{"board": [1, 2', "not valid JSON"),
        ("caf\udce9 1 2 0 3 4 5 6 7 8", "not UTF-8"),
    ],
)
def test_a_malformed_board_names_its_line_and_the_rest_are_read(tmp_path, line, cause):
    text = f"1 1 2 0 3 4 5 6 7 8\n{line}\n3 3 1 2 4 0 5 6 7 8\n".encode(errors="surrogateescape")
    first, (_, error), last = read(tmp_path / "boards.txt", text)
    assert (first, last) == (("1", A), ("3", B))
    assert "boards.txt, line 2: " in error and cause in error


@pytest.mark.parametrize("short", ["1 2 0", "1 2 0\n3 4 5"])
def test_a_short_grid_does_not_swallow_the_next(tmp_path, short):
    (_, error), *others = read(tmp_path / "boards.txt", short + "\n\n3 1 2\n4 0 5\n6 7 8" * 2)
    assert "line 1" in error and others == [("2", B), ("3", B)]


@pytest.mark.parametrize("first", ["[1, 2, 0]", "null"])
def test_a_bad_first_item_does_not_lose_an_array(tmp_path, first):
    (_, error), *others = read(tmp_path / "boards.json", f"[{first}, {list(A)}, {list(B)}]")
    assert "item 1" in error and others == [("2", A), ("3", B)]


@given(
    st.lists(st.permutations(range(16)), min_size=2, max_size=20), st.sampled_from([" ", ",", ";", "\t"]), st.booleans()
)
def test_any_boards_survive_a_round_trip(tmp_path_factory, boards, separator, numbered):
    lines = [separator.join(map(str, [number] * numbered + board)) for number, board in enumerate(boards, 1)]
    found = read(tmp_path_factory.mktemp("trip") / "boards.txt", "\n".join(lines), "15-puzzle")
    assert found == [(str(number), tuple(board)) for number, board in enumerate(boards, 1)]


@given(st.text('0123456789 ,;/\n\n[]{}"#x-idboar', max_size=120))
def test_noise_gives_boards_or_messages_and_never_a_crash(tmp_path_factory, text):
    try:
        found = read(tmp_path_factory.mktemp("noise") / "noise.txt", text)
    except pdbgen.InputError as error:
        found = [("", str(error))]
    assert all("noise.txt" in each if isinstance(each, str) else sorted(each) == list(range(9)) for _, each in found)


@pytest.mark.parametrize(
    "text", ["8 1 3 4 9 2 7 6 5", "3\n8 1 3\n4 0 2\n7 6 5", "1 2 3 4 5 6 0 7 8\n1 2 3 4 0 6 7 5 8"]
)
def test_input_that_points_to_another_goal_needs_one_named(tmp_path, text):
    (tmp_path / "boards.txt").write_text(text)
    with pytest.raises(pdbgen.InputError, match="--goal blank-last"):
        list(solve.batch("8-puzzle", tmp_path / "boards.txt"))
    for goal in ("blank-first", "blank-last"):
        results = solve.batch("8-puzzle", tmp_path / "boards.txt", goal=goal)
        assert {(result.status, result.goal) for result in results} == {("solved", goal)}
