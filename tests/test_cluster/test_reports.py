import csv
import json
import random
import re
import statistics
from html.parser import HTMLParser

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import running
import solve
from pdbgen import InputError
from solve.formats import csv_rows, json_lines
from solve.result_reading import read_results
from solve.results import Result
from solve.sources import Source

AWKWARD = "</script><img src=x onerror=alert(1)>&\"' 50%_$\\input{x}"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values_of(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]

    def first_and_last_frame(self):
        first = self.values_of("data-cell")
        last = list(first)
        for _, changes in json.loads(self.values_of("data-steps")[0]):
            for place, text in changes:
                last[place] = text
        return " ".join(first), " ".join(last)


def write_run(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def random_run(seed, ids):
    generator = random.Random(seed)
    return [
        {"id": name, "status": "timeout", "cost": None, "nodes": 10**9, "seconds": 60.0}
        if generator.random() < 0.2
        else {"id": name, "status": "solved", "cost": generator.randrange(2), "nodes": generator.randrange(1, 10**6)}
        | {"seconds": generator.random()}
        for name in ids
    ]


def rows_of(table):
    return [dict(zip(table.header, row, strict=True)) for row in table.rows]


def test_the_figures_are_those_of_plain_statistics(tmp_path):
    old, new = random_run(1, map(str, range(3000))), random_run(2, map(str, range(3999, 999, -1)))
    tables = solve.report([write_run(tmp_path / "old.jsonl", old), write_run(tmp_path / "new.jsonl", new)])
    solved = {each["id"]: each for each in old if each["status"] == "solved"}
    nodes, summary = [each["nodes"] for each in solved.values()], rows_of(tables["summary"])[0]
    assert (summary["instances"], summary["solved"], summary["timeout"]) == (3000, len(solved), 3000 - len(solved))
    assert summary["total nodes"] == sum(each["nodes"] for each in old)
    spread = next(row for row in rows_of(tables["distributions"]) if row["measure"] == "nodes")
    expected = statistics.mean(nodes), statistics.stdev(nodes), statistics.median(nodes), max(nodes)
    assert (spread["mean"], spread["deviation"], spread["median"], spread["most"]) == pytest.approx(expected)
    assert tables["costs"].rows[1][:2] == (1, sum(each["cost"] for each in solved.values()))
    both = [(solved[each["id"]], each) for each in new if each["status"] == "solved" and each["id"] in solved]
    (compared,) = rows_of(tables["comparison"])
    assert (compared["shared"], compared["both solved"]) == (2000, len(both))
    assert compared["answers differ"] == sum(a["cost"] != b["cost"] for a, b in both)
    assert compared["run faster"] == sum(b["seconds"] < a["seconds"] for a, b in both)
    ratio = statistics.geometric_mean(b["nodes"] / a["nodes"] for a, b in both)
    assert compared["nodes, geometric mean ratio"] == pytest.approx(ratio)


def test_a_page_does_not_grow_with_its_results(tmp_path):
    runs = [write_run(tmp_path / f"{seed}.jsonl", random_run(seed, map(str, range(30_000)))) for seed in (1, 2)]
    solve.report(runs, page := tmp_path / "report.html")
    assert page.stat().st_size < 150_000


def test_a_repeated_id_is_set_beside_its_repeat(tmp_path):
    run = write_run(tmp_path / "run.jsonl", [{"id": 1, "cost": cost} for cost in range(50)])
    (compared,) = rows_of(solve.report([run, run])["comparison"])
    assert (compared["shared"], compared["answers differ"]) == (50, 0)


def test_ids_stay_text_and_the_page_loads_nothing(tmp_path):
    records = [{"id": name, "cost": 1, "seconds": 1, "solution": AWKWARD} for name in (AWKWARD, "=1+1")]
    runs = [write_run(tmp_path / name, records) for name in ("<b>.jsonl", "@b.jsonl")]
    solve.report(runs, [tmp_path / name for name in ("r.html", "r.csv", "r.tex")], table="hardest")
    page = Page(tmp_path / "r.html")
    names = [name for name, _ in page.tags]
    assert AWKWARD in page.text and names.count("script") == 1 and not {"img", "b"} & set(names)
    assert not page.values_of("src") and all(link.startswith("data:") for link in page.values_of("href"))
    rows = list(csv.reader((tmp_path / "r.csv").read_text().splitlines()))
    assert rows[1][:2] == ["<b>", AWKWARD] and rows[4][:2] == ["'@b", "'=1+1"]
    assert r"50\%\_\$\textbackslash{}input\{x\}" in (tmp_path / "r.tex").read_text()


def test_a_solution_is_stepped_through_from_its_board_to_the_goal(tmp_path):
    board, goal = "8 6 7 2 5 4 3 0 1", "1 2 3 4 5 6 7 8 _"
    (folder := tmp_path / "before").mkdir()
    (folder / "boards.txt").write_text(f"1 1 2 3 4 5 6 7 0 8\n2 {board}\n")
    for source, out in (("boards.txt", "file.csv"), ("-", "piped.jsonl")):
        options = "--goal", "blank-last", "--heuristic", "manhattan", "--out", out
        running.pdbgen("solve", "8-puzzle", source, *options, cwd=folder, input=f"2 {board}")
    folder = folder.rename(tmp_path / "moved")
    for results in ("file.csv", "piped.jsonl"):
        running.pdbgen("report", folder / results, "--show", 2, cwd=tmp_path)
        assert Page(tmp_path / "report.html").first_and_last_frame() == (board.replace("0", "_"), goal)
    (folder / "boards.txt").write_text("2 1 2 3 4 5 6 0 7 8\n")
    assert "does not solve" in running.pdbgen("report", folder / "file.csv", "--show", 2, cwd=tmp_path).stderr
    assert not Page(tmp_path / "report.html").values_of("data-steps")
    assert "holds results" in running.pdbgen("report", "file.csv", "--out", "file.csv", cwd=folder, status=2).stderr


def test_results_without_a_journal_are_shown_on_named_instances(tmp_path):
    (tmp_path / "cubes.txt").write_text("R U\n")
    write_run(tmp_path / "run.jsonl", [{"id": "cubes", "cost": 2, "solution": "U' R'"}])
    options = "--kind", "pocket-cube", "--metric", "quarter-turn", "--instances", "cubes.txt"
    running.pdbgen("report", "run.jsonl", *options, cwd=tmp_path)
    first, last = (re.sub(" ", "", each) for each in Page(tmp_path / "report.html").first_and_last_frame())
    assert first != last == "UUUU" + "LLFFRRBB" * 2 + "DDDD"
    (tmp_path / "hall.lay").write_text("%%%%%\n%P..%\n%%%%%\n")
    write_run(tmp_path / "run.jsonl", [{"id": "hall", "solution": "ee"}])
    solve.report(tmp_path / "run.jsonl", tmp_path / "maze.html", kind="pacman", instances=tmp_path / "hall.lay")
    assert "%     P %" in Page(tmp_path / "maze.html").first_and_last_frame()[1]
    plan = [{"do": "look", "if": {"dirt": 1}, "else": None}, {"do": "suck", "else": None}]
    solve.report(write_run(tmp_path / "plan.jsonl", [{"id": "a", "solution": plan}]), tmp_path / "plan.html")
    assert "if dirt then go to 2" in Page(tmp_path / "plan.html").text


def test_runs_of_other_instances_with_the_same_ids_are_not_compared(tmp_path):
    for name, board in (("a", "1 0 2 3 4 5 6 7 8"), ("b", "1 2 0 3 4 5 6 7 8")):
        options = "--goal", "blank-first", "--heuristic", "manhattan", "--out", tmp_path / f"{name}.jsonl"
        running.pdbgen("solve", "8-puzzle", board, *options)
    notices = []
    assert not solve.report(tmp_path, listener=notices.append)["comparison"].rows
    assert any("other input" in getattr(notice, "text", "") for notice in notices)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"id": "a", "cost": 1}\n\n{"id": "b", "cost', "line 3"),
        ('{"id": "a", "cost": "cheap"}', "cost of 'a'"),
        ('{"id": "a", "estimate": 3}', "no status"),
        ("id,cost\na,1\nb,2,3", "line 3"),
        ("1 2 3\n", "holds no results"),
    ],
)
def test_what_is_not_a_result_is_named(tmp_path, content, cause):
    (file := tmp_path / "run.jsonl").write_text(content)
    with pytest.raises(InputError, match=cause):
        solve.report(file, tmp_path / "report.html")
    assert not (tmp_path / "report.html").exists()


_IDS = st.text(st.characters(codec="utf-8", exclude_characters="\r\0"), min_size=1).filter(lambda s: s == s.strip())


@given(st.lists(st.builds(Result, _IDS, st.just("solved"), st.integers(1, 99), solution=st.just("lr")), min_size=1))
def test_written_results_read_back_and_load_into_pandas(tmp_path_factory, results):
    folder, fields = tmp_path_factory.mktemp("results"), Result.WRITTEN
    (folder / "r.jsonl").write_bytes(json_lines(results, fields))
    (folder / "r.csv").write_bytes(",".join(fields).encode() + b"\r\n" + csv_rows(results, fields))
    for file in folder.iterdir():
        assert [Result(**record) for record in read_results(Source(file.name, file))] == results
    for frame in (pd.read_json(folder / "r.jsonl", lines=True), pd.read_csv(folder / "r.csv")):
        assert tuple(frame.columns) == fields and frame["cost"].tolist() == [each.cost for each in results]


_VALUES = st.none() | st.integers(-1, 2**63) | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=3)
_FIELDS = dict.fromkeys(("status", "cost", "value", "nodes", "seconds", "solution"), _VALUES | st.lists(_VALUES))


@given(st.lists(st.fixed_dictionaries({"id": st.integers(0, 3)}, optional=_FIELDS), max_size=4), st.text('id,"\n1{'))
def test_any_file_gives_a_page_or_a_message(tmp_path_factory, records, text):
    folder = tmp_path_factory.mktemp("any")
    (folder / "text.csv").write_text(text)
    for run in (write_run(folder / "run.jsonl", records), folder / "text.csv"):
        try:
            solve.report([run, run], folder / "report.html")
        except InputError as error:
            assert run.name in str(error)
        else:
            assert "Summary" in Page(folder / "report.html").text


def test_only_its_own_tables_are_overwritten_and_a_folder_may_hold_them(tmp_path):
    runs = [write_run(tmp_path / f"{seed}.jsonl", random_run(seed, map(str, range(50)))) for seed in (1, 2)]
    for table in ("summary", "distributions", "costs", "comparison", "differences", "hardest", "summary"):
        assert len(solve.report(tmp_path, tmp_path / "table.csv", table=table)["summary"].rows) == 2
    for text in ("id,board\n", "cost,board\n3,1 2 0\n", "id,run,cost\n", "\nnotes"):
        (own := tmp_path / "own.csv").write_text(text)
        with pytest.raises(InputError, match="not a report's table"):
            solve.report(runs, own, table="costs")
        assert own.read_text() == text
    for order in (runs, runs[::-1], runs[:1]):
        solve.report(order, [tmp_path / "costs.csv", tmp_path / "costs.tex"], table="costs")
    (paper := tmp_path / "paper.tex").write_text("\\documentclass{article}")
    with pytest.raises(InputError, match="not a report's table"):
        solve.report(runs, paper)


def test_results_without_statuses_or_answers_get_a_notice(tmp_path):
    notices = []
    tables = solve.report(write_run(tmp_path / "run.jsonl", [{"id": "a", "nodes": 7}]), listener=notices.append)
    assert rows_of(tables["summary"])[0]["mean nodes"] == 7 and "timeouts count as solved" in notices[-1].text


def test_a_long_latex_table_is_cut_into_pages_and_loses_no_row(tmp_path):
    run = write_run(tmp_path / "run.jsonl", [{"id": cost, "cost": cost} for cost in range(80)])
    solve.report(run, tmp_path / "costs.tex", table="costs")
    floats = (tmp_path / "costs.tex").read_text().split(r"\begin{table}")[1:]
    assert [each.count(" & 1 ") for each in floats] == [35, 35, 10]
