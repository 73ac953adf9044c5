import pytest

import running


@pytest.mark.parametrize("kind", ["8-puzzle", "ssg"])
def test_parts_merge_into_the_whole_batch(kind, tmp_path):
    (file := tmp_path / "boards.txt").write_text(
        running.pdbgen("generate", "8-puzzle", "--count", 50, "--seed", 1).stdout
    )
    (parts := tmp_path / "parts").mkdir()
    command = ("solve", kind, file, "--heuristic", "4-4") if kind == "8-puzzle" else ("solve", kind, "--random", 4000)
    done = {
        each["id"]: each
        for part in "01"
        for each in running.records(*command, "--part", f"{part}/3", "--out", parts / f"{part}.jsonl")
    }
    merged = running.records(*command, "--merge", parts, "--out", tmp_path / "all.csv")
    assert [each["id"] for each in merged] == [str(number + 1) for number in range(50 if kind == "8-puzzle" else 4000)]
    assert 0.6 < len(done) / len(merged) < 0.8 and all(done.get(each["id"], each) == each for each in merged)
    assert len((tmp_path / "all.csv").read_text().splitlines()) == 1 + len(merged)
    other = "solve", "ssg", "--random", 9, "--merge", parts, "--out", tmp_path / "other.csv"
    assert "holds results for" in running.pdbgen(*other, status=2).stderr
