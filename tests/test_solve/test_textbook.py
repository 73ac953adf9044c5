import random
from functools import partial

import pytest

import pdbgen
import reference
import solve

GOAL = tuple(range(9))


@pytest.mark.parametrize("heuristic", ["manhattan", "4-4", "corner", "fringe-corner"])
@pytest.mark.parametrize("mirror", [False, True])
def test_counts_are_those_of_recursive_search(heuristic, mirror):
    boards = [GOAL, *random.Random(4).sample(list(reference.distances(3, 3, GOAL)), 12)]
    results = list(solve.batch("8-puzzle", boards, heuristic=heuristic, mirror=mirror, algorithm="textbook"))
    estimate = pdbgen.load("8-puzzle", heuristic, mirror=mirror)
    estimate = partial(reference.manhattan, 3, goal=GOAL) if heuristic == "manhattan" else estimate
    for board, result in zip(boards, results, strict=True):
        counts = reference.textbook_counts(3, 3, GOAL, board, estimate)
        assert ([each["nodes"] for each in result.iterations], result.nodes) == (counts, sum(counts))
        assert reference.replay(3, 3, board, result.solution) == GOAL


@reference.needs_published
def test_korfs_published_counts():
    rows = [line.split() for line in (reference.PUBLISHED / "korf100.answers.tsv").read_text().splitlines()[1:]]
    counts = {name: int(nodes) for name, _, _, nodes in rows if int(nodes) < 20_000_000}
    boards = [{"id": name, "board": reference.published_boards("korf100")[name]} for name in counts]
    results = solve.batch("15-puzzle", boards, heuristic="manhattan", algorithm="textbook")
    assert {result.id: result.nodes for result in results} == counts
