import csv
import json
import re
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import reference
from running import pdbgen, records, start, wait_until
from solve.bundles import Tally
from solve.results import Result

EASY, HARD = "1 0 " + " ".join(map(str, range(2, 25))), "0 " + " ".join(map(str, range(24, 0, -1)))


def test_generate_solve_check_and_lookup_agree(tmp_path):
    boards, out = tmp_path / "boards.txt", tmp_path / "out.csv"
    boards.write_text(pdbgen("generate", "tiles:4x3", "--count", 50, "--seed", 1, "--goal", "snail").stdout)
    options = "--goal", "snail", "--pattern", "1-5", "6-11"
    assert "goal snail: 50 solved" in pdbgen("solve", "tiles:4x3", boards, "--out", out, *options).stdout
    assert "50 results correct, 0 faults" in pdbgen("check", "tiles:4x3", boards, "--results", out).stdout
    costs = [int(row["cost"]) for row in csv.DictReader(out.read_text().splitlines())]
    estimates = [record["estimate"] for record in records("lookup", "tiles:4x3", boards, *options)]
    assert all(cost / 2 < estimate <= cost for cost, estimate in zip(costs, estimates, strict=True))


def test_generated_boards_are_uniform_over_the_solvable_ones():
    counts = Counter(tuple(each["board"]) for each in records("generate", "tiles:3x2", "--count", 36_000, "--seed", 1))
    assert counts.keys() == reference.distances(3, 2, tuple(range(6))).keys()
    assert sum((count - 100) ** 2 / 100 for count in counts.values()) < 450  # chi-squared, 359 degrees of freedom


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"solution": "ld"}, "do not end at the goal"),
        ({"solution": "rr"}, "off the board"),
        ({"cost": 3}, "its cost is 3"),
        ({"status": "unsolvable"}, "is solvable"),
        ({"status": "timeout"}, "no answer"),
        ({"id": "other"}, "no result"),
    ],
)
def test_check_finds_a_wrong_result(change, fault):
    result = json.dumps({"id": "1", "status": "solved", "cost": 2, "solution": "ll"} | change)
    assert fault in pdbgen("check", "8-puzzle", "1 2 0 3 4 5 6 7 8", "--results", "-", input=result, status=1).stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_batch_does_only_the_rest(tmp_path, number):
    boards, out = tmp_path / "boards.txt", tmp_path / "out.jsonl"
    boards.write_text("\n".join([EASY, HARD, EASY, "1 2 3"]))
    arguments = "solve", "24-puzzle", boards, "--out", out, "--heuristic", "manhattan", "--workers", 2
    journal, process = Path(f"{out}.journal"), start(*arguments)
    wait_until(lambda: journal.exists() and journal.read_text().count(" final ") == 2 and out.read_text())
    process.send_signal(number)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == (-9 if number == signal.SIGKILL else 128 + number)

    saved = {record["id"]: record for record in map(json.loads, re.findall(r" final \d+ (.*)", journal.read_text()))}
    nodes = []
    for timeout in (0.001, 0.5):  # a timeout is tried again
        results = records(*arguments, "--timeout", timeout, status=1)
        assert results == [json.loads(line) for line in out.read_text().splitlines()]
        assert [results[0], results[2], results[3]["status"]] == [saved["1"], saved["3"], "invalid"]
        nodes.append(results[1]["nodes"])
    assert nodes[0] < nodes[1]


def test_results_of_other_input_or_options_are_never_mixed_or_overwritten(tmp_path):
    out = tmp_path / "out.jsonl"
    pdbgen("solve", "24-puzzle", "--out", out, input=EASY)
    before = out.read_text()
    assert "other input" in pdbgen("solve", "24-puzzle", "--out", out, input=HARD, status=2).stderr
    assert (
        "goal blank-first, not snail"
        in pdbgen("solve", "24-puzzle", "--out", out, "--goal", "snail", input=EASY, status=2).stderr
    )
    Path(f"{out}.journal").unlink()
    assert "has no journal" in pdbgen("solve", "24-puzzle", "--out", out, input=EASY, status=2).stderr
    assert out.read_text() == before


def test_results_go_out_while_the_input_is_still_open():
    with start("solve", "24-puzzle", "--json", stdin=subprocess.PIPE) as process:
        for name in ("a", "b"):
            print(name, EASY, file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["id"] == name
    assert process.returncode == 0


def test_ids_stay_text(tmp_path):
    boards = "\n".join(json.dumps({"id": name, "board": EASY}) for name in ("=1+1", "\x1b[2J"))
    (tmp_path / "boards.jsonl").write_text(boards)
    assert "\x1b" not in pdbgen("solve", "24-puzzle", input=boards).stdout
    pdbgen("solve", "24-puzzle", "--out", tmp_path / "out.csv", input=boards)
    assert "\n'=1+1,solved" in (tmp_path / "out.csv").read_text()
    pdbgen("check", "24-puzzle", tmp_path / "boards.jsonl", "--results", tmp_path / "out.csv")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("solve 15-puzle", "did you mean 15-puzzle"),
        ("solve tiles:6x5", "at most 25 cells"),
        ("solve 15-puzzle absent.txt", "no file absent.txt"),
        ("solve 15-puzzle --heuristic 7-7", "choose from manhattan"),
        ("solve 15-puzzle --timeout 0", "above 0"),
        ("solve 15-puzzle --fields cots", "did you mean cost"),
        ("solve 15-puzzle --out results.txt", ".jsonl or .csv"),
        ("solve 15-puzzle --goal 1,2,3", "the goal is not a board"),
        ("build 15-puzzle --memory lots", "not a size"),
        ("build 24-puzzle --pattern 1-12", "of memory"),
        ("build 8-puzzle --cluster somewhere", "not a cluster's address"),
        ("tables show absent", "has no table absent"),
    ],
)
def test_a_mistake_gets_its_cause_and_status_two(arguments, cause):
    assert cause in pdbgen(*arguments.split(), input="", status=2).stderr


def test_tables_are_listed_and_shown(own_store):
    (built,) = records("build", "8-puzzle")
    assert built.keys() >= {"name", "path", "entries", "histogram", "stored_bytes", "seconds"}
    assert [table["histogram"] for table in records("tables", "list")] == [built["histogram"]]
    assert re.search(r"\n +31 +2\n", pdbgen("tables", "show", built["name"]).stdout)


def test_help_imports_nothing_heavy():
    script = "import sys; from cluster.cli.main import main; main(['solve', '--help']); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "--heuristic" in output and not {"numpy", "numba", "ray", "zarr", "rich"} & set(output.split())


def test_a_cost_that_comes_with_a_timeout_is_left_out_of_the_mean():
    tally = Tally()
    tally.add([Result("a", "timeout", cost=90), Result("b", "solved", cost=10)])
    assert tally.cost == 10
