import json
import signal
from pathlib import Path

import pytest

import solve
from mazes import least_cost
from running import pdbgen, records, start, wait_until
from solve.kind import UNCHECKED, Options
from solve.kinds import open_kind
from solve.results import Result

EXAMPLES = Path(__file__).parents[2] / "examples" / "mazes"
BERKELEY = Path(__file__).parents[3] / "shared" / "data" / "pacman"


def test_generate_solve_and_check_agree_with_brute_force(tmp_path):
    mazes, out, rules = tmp_path / "mazes.lay", tmp_path / "out.csv", ("--ghosts", "chase", "--costs", "s=2,w=3")
    design = "--width", 10, "--height", 7, "--dots", 3, "--ghost-count", 1, "--capsules", 1
    mazes.write_text(pdbgen("generate", "pacman", "--count", 12, "--seed", 1, *design).stdout)
    drawn = [text.splitlines() for text in mazes.read_text().strip().split("\n\n")]
    assert {(len(rows[0]), len(rows), *map("".join(rows).count, ".Go")) for rows in drawn} == {(10, 7, 3, 1, 1)}
    results = records("solve", "pacman", mazes, "--out", out, *rules)
    assert [result["cost"] for result in results] == [least_cost(rows, "chase", (1, 2, 1, 3)) for rows in drawn]
    assert " 0 faults" in pdbgen("check", "pacman", mazes, "--results", out, *rules).stdout
    assert "would not mix" in pdbgen("solve", "pacman", mazes, "--out", out, status=2).stderr


def test_a_route_is_shown_and_drawn_and_a_lost_dot_is_named(tmp_path):
    text, drawing = "P..\n\nP%.\n\nPG.\n", tmp_path / "route.dot"
    shown = pdbgen("solve", "pacman", "--show", "--dot", drawing, input=text).stdout
    assert "start  P..\n1. e    P.\n2. e     P" in shown
    assert "the dot at row 1, column 3 cannot be reached: walls" in shown
    assert "the dot at row 1, column 3 cannot be reached: a ghost" in shown
    assert '0 -> 1 [label="ee"]' in drawing.read_text()


def test_a_stopped_batch_keeps_its_answers_and_goes_on(tmp_path):
    mazes, out = tmp_path / "mazes.lay", tmp_path / "out.jsonl"
    hard = pdbgen("generate", "pacman", "--count", 1, "--seed", 1, "--width", 81, "--height", 61, "--loops", 50).stdout
    mazes.write_text(f"P..\n\n{hard}")
    process = start(*(arguments := ("solve", "pacman", mazes, "--out", out, "--workers", 1)))
    wait_until(lambda: out.exists() and out.read_text())
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    before = json.loads(out.read_text())
    first, second = records(*arguments, "--timeout", 0.01, status=1)
    assert first == before
    assert second["status"] == "timeout"
    assert second["lower_bound"] < second["cost"] == len(second["solution"])


@pytest.mark.parametrize(
    ("maze", "ghosts", "result", "fault"),
    [
        ("P..", "still", {"solution": "e"}, "the dot at row 1, column 3 is not eaten"),
        ("P..", "still", {"solution": "ne"}, "move 1 runs into the wall"),
        ("P..", "still", {"solution": "rr"}, "move 1 is 'r'"),
        ("P..", "still", {"solution": "eew"}, "after the last dot"),
        ("P..", "still", {"solution": "ee", "cost": 3}, "its cost is 3, but its moves cost 2"),
        ("PG.", "still", {"solution": "ee"}, "move 1 meets a ghost"),
        ("P .G", "chase", {"solution": "ee"}, "move 2 meets a ghost"),
        ("Po" + " " * 40 + "G.", "still", {"solution": "e" * 43}, "move 42 meets a ghost"),
        ("P..", "still", {"status": "unsolvable"}, "every dot can be reached"),
        ("P .G", "chase", {"status": "unsolvable"}, UNCHECKED),
    ],
)
def test_check_finds_a_wrong_result(maze, ghosts, result, fault):
    kind = open_kind("pacman", Options.of(ghosts=ghosts))
    assert fault in kind.fault_in(kind.instance_of(maze, ""), Result("", **{"status": "solved"} | result))


@pytest.mark.parametrize("ghosts", ["ignore", "still", "chase"])
def test_the_examples_are_solved(ghosts):
    corners, guarded, pantry = solve.batch("pacman", EXAMPLES, ghosts=ghosts, workers=1)
    for result in (corners, guarded):
        assert result.cost == least_cost((EXAMPLES / f"{result.id}.lay").read_text().splitlines(), ghosts)
    assert pantry.optimal


@pytest.mark.skipif(not BERKELEY.is_dir(), reason="it needs Berkeley's mazes")
@pytest.mark.parametrize(("ghosts", "changes"), [("ignore", {}), ("still", {"mediumScaryMaze": "92"})])
def test_berkeleys_mazes_have_their_known_costs(ghosts, changes):
    answers = dict(line.split() for line in (BERKELEY / "answers.tsv").read_text().splitlines()[1:]) | changes
    texts, kind = (
        [(BERKELEY / f"{name}.lay").read_text() for name in answers],
        open_kind("pacman", Options.of(ghosts=ghosts)),
    )
    results = list(solve.batch("pacman", texts, ghosts=ghosts, workers=1))
    assert [str(result.cost) for result in results if result.optimal] == list(answers.values())
    assert not any(kind.fault_in(kind.instance_of(text, ""), each) for text, each in zip(texts, results, strict=True))
    for name, cost in changes.items():
        assert least_cost((BERKELEY / f"{name}.lay").read_text().splitlines()) == int(cost)
