import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pdbgen.errors import InputError
from solve.pacman.maze import Maze, Rules
from solve.pacman.reading import instance_of_value, read_mazes
from solve.sources import Source

ROWS = ("%%%%%%", "%P .o%", "%.%G %", "%%%%%%")
TEXT = "".join(f"{row}\n" for row in ROWS)


def read(text):
    """Each maze's rows or error, and the notices."""
    notices, data = [], text if isinstance(text, bytes) else text.encode()
    instances = list(read_mazes(Source("file", stream=io.BytesIO(data)), notices.append))
    return [each.error or tuple(each.problem.rows) for each in instances], [str(each) for each in notices]


@st.composite
def mazes(draw, is_walled):
    width, height = draw(st.integers(1, 6)), draw(st.integers(1, 5))
    cells = draw(st.lists(st.sampled_from("  %.oG"), min_size=width * height, max_size=width * height))
    cells[draw(st.integers(0, len(cells) - 1))] = "P"
    rows = ["".join(cells[start : start + width]) for start in range(0, len(cells), width)]
    return tuple(f"%{row}%" for row in ["%" * width, *rows, "%" * width]) if is_walled else tuple(rows)


@given(
    st.lists(mazes(is_walled=True), min_size=1, max_size=3),
    st.sampled_from(["\n", "\r\n", "\r", " \n"]),
    st.sampled_from(["", "  ", "Level two", "# P and a dot.\n", "-----", "\n\n", "```\n"]),
    st.sampled_from(["", "\ufeff", "My mazes\n", "#####\n# by me\n#####\n", "// P.\n", " \n"]),
)
def test_walled_mazes_are_read_alike_however_they_are_saved(drawn, ending, between, opening):
    text = opening + f"\n{between}\n".join("\n".join(rows) for rows in drawn)
    assert read(text.replace("\n", ending)) == (drawn, [])


@given(mazes(is_walled=False) | mazes(is_walled=True))
def test_every_form_keeps_each_cell_that_pacman_can_reach(rows):
    def reached(maze):
        return {maze.place_of(cell): maze.symbols[cell] for cell in maze.steps_from([maze.start])}

    text = "\n".join(rows)
    forms = [text, rows, [list(row) for row in rows], {"maze": text}, json.dumps({"Maze": rows})]
    for form in (*forms, read(text)[0][0], read(json.dumps([{"maze": rows}], indent=1))[0][0]):
        assert reached(instance_of_value(form, "").problem) == reached(Maze(rows))


@given(st.text('%.oPGp1# \t\n\r\0{}[]",:ab\u2028') | st.binary())
def test_any_input_gives_errors_or_rectangles_with_one_pacman(text):
    try:
        found, _ = read(text)
    except InputError:
        return
    for rows in found:
        assert isinstance(rows, str) or (len(set(map(len, rows))), "".join(rows).count("P")) == (1, 1)


@pytest.mark.parametrize(
    ("text", "rows", "notice"),
    [
        ("   \nP%.\n", ("   ", "P%."), None),
        ("P%.\n \n", ("P%.",), None),
        ("P%  \n.%% \n%   ", ("P%  ", ".%% ", "%   "), None),
        ("P1234.", ("PGGGG.",), None),
        ("p.g", ("P.G",), None),
        ("P5O.", ("P  .",), "line 1: '5' is taken as floor"),
        ("P..\n.", ("P..", ".  "), "line 2: the row has 1 cells"),
        ("%%%%\n%P.%", ("%%%%", "%P.%"), "cut short"),
        ("P.\n.abc.", ("P.",), "line 2: it is taken as a title"),
    ],
)
def test_doubtful_rows_are_read_as_documented_and_named(text, rows, notice):
    found, notices = read(text)
    assert found == [rows]
    assert [notice in each for each in notices] == [True] * bool(notice)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (TEXT.replace("P", " "), "line 1: the maze that starts here has no Pacman"),
        (TEXT * 2, "line 6: there is a second Pacman, after that of line 2"),
        (TEXT.replace("%", "#"), "line 2: walls are written %, not #"),
        (TEXT.replace(" ", "\t"), "line 2: a tab"),
        ("P\u2026", "line 1: an ellipsis"),
        (TEXT.encode("utf-16"), "not UTF-8"),
        ("P" + "." * 1000, "at most 1,000 cells on a side"),
        ("P\n" + ".\n" * 1000, "not 1 by 1,001"),
        ("P." + "G" * 101, "at most 100 ghosts"),
        ("Only some words\n", "there is no maze in it"),
        ('{"mazes": ["P."]}', "did you mean 'maze'"),
        ('{"maze": 3}', "text or a list of rows"),
        ('{"maze": "P.\\n\\nP."}', "a second maze starts at its line 3"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_maze_is_named_and_the_next_is_still_read(text, error):
    assert error in read(text)[0][0]
    if isinstance(text, str) and "line" in error and "{" not in text:
        assert read(f"{text}\n\n{TEXT}")[0][1:] == [ROWS]


@pytest.mark.parametrize("text", ["1,2,1,3", "(1, 2.0, 1, 3)", "w=3 s=2", '{"South": 2, "left": 3}'])
def test_costs_have_several_spellings(text):
    assert Rules.named("still", text).costs == (1, 2, 1, 3)


@pytest.mark.parametrize("text", ["", "1,2,3", "n=1,n=2", "x=1", "n=1,2", "0,1,1,1", "n=1.5", "n=-1", "n=1001"])
def test_other_costs_are_refused(text):
    with pytest.raises(InputError, match="cost"):
        Rules.named("still", text)
