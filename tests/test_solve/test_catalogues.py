import random
import statistics

import numpy as np
import pytest

import pdbgen
import solve
from running import records

LINES = ["1-5 | 6-10 | 11-15", "1,2,3,6,7 | 4,5,8,9,12 | 10,11,13,14,15", "1-5 | 6,7,10,11 | 8,9,12,13"]


def test_a_catalogue_is_the_greatest_of_its_partitions_and_solves_alike(tmp_path):
    (file := tmp_path / "mine.txt").write_text("My catalogue\r\n# with a shared table\r\n\r\n" + "\r\n".join(LINES))
    boards = np.array([each["board"] for each in records("generate", "15-puzzle", "--count", 40, "--seed", 6)])
    results = list(solve.batch("15-puzzle", boards, heuristic=str(file)))
    each_alone = [pdbgen.load("15-puzzle", patterns=line.split("|"))(boards) for line in LINES]
    assert (pdbgen.load("15-puzzle", str(file))(boards) == np.max(each_alone, axis=0)).all()
    single = list(solve.batch("15-puzzle", boards, heuristic="5-5-5"))
    assert [result.cost for result in results] == [result.cost for result in single]
    assert sum(result.nodes for result in results) < sum(result.nodes for result in single)


@pytest.mark.parametrize(
    ("text", "cause"), [("1-7 | 8-15\n1-8 | 8-15", "line 2: patterns overlap"), ("# none", "no partition")]
)
def test_a_mistake_in_a_catalogue_names_its_line(tmp_path, text, cause):
    (tmp_path / "mine.txt").write_text(text)
    with pytest.raises(pdbgen.InputError, match=cause):
        pdbgen.build("15-puzzle", str(tmp_path / "mine.txt"))


def test_a_selected_catalogue_fits_is_found_again_and_beats_random_partitions(own_store, tmp_path):
    puzzle, options = "tiles:4x3", {"goal": "snail", "store": own_store}
    built = solve.select(puzzle, memory="200K", **options)
    (file,) = own_store.glob("catalogues/*")
    assert sum(table.entries for table in built) / 8 <= 200 << 10
    assert {path.name for path in own_store.iterdir()} == {".locks", "catalogues", *(table.name for table in built)}
    assert pdbgen.load(puzzle, **options).name == str(file)

    boards = records("generate", puzzle, "--count", 60, "--seed", 7, "--goal", "snail")
    sizes = [pattern.count(",") + 1 for pattern in file.read_text().splitlines()[1].split("|")]

    def nodes(**heuristic):
        return sum(result.nodes for result in solve.batch(puzzle, boards, **heuristic, **options))

    shuffles = [iter(random.Random(seed).sample(range(1, 12), 11)) for seed in range(5)]
    others = [nodes(patterns=[[next(tiles) for _ in range(size)] for size in sizes]) for tiles in shuffles]
    assert 2 * nodes(heuristic=str(file)) < statistics.median(others)
