"""Tables in users' own programs."""

import itertools
import json
import multiprocessing
import pickle
import random
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import pdbgen
import reference
import running

EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name, *arguments):
    command = [sys.executable, EXAMPLES / name, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


@pytest.fixture(scope="module")
def boards():
    return np.array(random.Random(1).sample(sorted(reference.distances(3, 3, tuple(range(9)))), 3000))


def loaded(name, **options):
    pdbgen.build("8-puzzle", name, **options)
    return pdbgen.load("8-puzzle", name, **options)


@pytest.mark.parametrize(
    ("name", "blank"), [("4-4", "region"), ("4-4", "ignore"), ("fringe", "region"), ("fringe-corner", "region")]
)
def test_a_handle_knows_whether_it_is_consistent(name, blank, boards):
    heuristic, jumps = loaded(name, blank=blank), set()
    for board in boards.tolist():
        if (cell := board.index(0)) % 3:
            moved = [*board[: cell - 1], 0, board[cell - 1], *board[cell + 1 :]]
            jumps.add(abs(heuristic(moved) - heuristic(board)))
    assert heuristic.consistent == (max(jumps) == 1)


def test_a_handle_travels_as_a_reference_and_serves_numba(boards):
    heuristic = loaded("8")
    assert len(pickle.dumps(heuristic)) < 5000 < heuristic.memory
    with multiprocessing.get_context("spawn").Pool(1) as processes:
        assert processes.map(heuristic, boards[:20].tolist()) == heuristic(boards[:20]).tolist()

    @numba.njit
    def each(address, rows):
        return [pdbgen.estimate(address, row) for row in rows]

    assert each(heuristic.address, boards.astype(np.uint8)) == heuristic(boards).tolist()
    assert each(heuristic.address, np.ones((1, 9), np.uint8)) == [-1]


@pytest.mark.parametrize("name", ["4-4", "fringe-corner"])
def test_the_a_star_example_is_optimal(name):
    assert len(example("a_star.py", "8-puzzle", name, "8 6 7 2 5 4 3 0 1")) == 27


def test_the_zarr_example_reads_the_documented_index():
    (table,) = pdbgen.build("8-puzzle", patterns=["1-3"])
    (shown,) = running.records("tables", "show", table.name)
    abstraction = shown["definition"]["abstraction"]
    truth = reference.pattern_distances(3, 3, tuple(abstraction["goal_cells"]), abstraction["blank_goal_region"][0])
    for cells, blank in (((7, 5, 3), 8), ((8, 3, 1), 4)):
        assert int(example("read_with_zarr.py", table.path, *cells, blank)) == truth[cells, blank]


@pytest.mark.parametrize("blank", ["region", "ignore"])
def test_an_exported_table_is_in_lexicographic_order(blank, tmp_path):
    options = "tiles:4x2", "--pattern", "2,5,7", "--goal", "blank-last", "--blank", blank
    running.pdbgen("build", *options)
    (written,) = running.records("tables", "export", *options, "--to", tmp_path)
    content, description = Path(written["path"]).read_bytes(), json.loads(Path(written["description"]).read_text())
    truth, lists = (
        reference.pattern_distances(4, 2, (1, 4, 6), 7),
        list(itertools.permutations(range(8), len(description["tiles"]))),
    )
    values = [min(truth.get((cells[:3], cell), 254) for cell in cells[3:] or range(8)) for cells in lists]
    assert list(content) == values
    for sample in description["samples"]:
        assert (lists[sample["index"]], content[sample["index"]]) == (tuple(sample["cells"]), sample["value"])


def test_a_folded_table_is_exported_whole_by_its_name(tmp_path):
    (table,) = pdbgen.build("8-puzzle", "fringe")
    (written,) = running.records("tables", "export", table.name, "--to", tmp_path)
    assert np.bincount(np.fromfile(written["path"], np.uint8)).tolist() == list(table.histogram)
