import pytest

import reference
from pdbgen.tiles.grid import Grid
from solve.tiles.automaton import learn_automaton


def levels(width, height, start, depth, automaton):
    """The boards at the end of every path that is allowed, by length, and without pruning."""
    board = tuple(0 if cell == start else cell + 1 for cell in range(width * height))
    allowed, seen, fewest = [(board, start + 1)], {board}, {board: 1}
    for _ in range(depth):
        allowed = [
            (reference.swap(board, board.index(0), cell), automaton[state, "ulrd".index(move)] >> 8)
            for board, state in allowed
            for move, cell in reference.steps(width, height, board.index(0)).items()
            if automaton[state, "ulrd".index(move)]
        ]
        ways = {}
        for board, count in fewest.items():
            for cell in reference.steps(width, height, board.index(0)).values():
                if (after := reference.swap(board, board.index(0), cell)) not in seen:
                    ways[after] = ways.get(after, 0) + count
        seen |= (fewest := ways).keys()
        yield [board for board, _ in allowed], ways


@pytest.mark.parametrize(
    ("width", "height", "start"), [(2, 2, 0), (3, 3, 4), (2, 7, 5), (4, 4, 1), (5, 5, 24), (6, 4, 9)]
)
@pytest.mark.parametrize("keeps_ties", [False, True])
def test_it_keeps_the_shortest_paths_that_unpruned_search_finds(width, height, start, keeps_ties):
    automaton = learn_automaton(Grid(width, height), 9, keeps_ties)
    for length, (boards, ways) in enumerate(levels(width, height, start, 12, automaton), 1):
        shortest = [board for board in boards if board in ways]
        assert set(shortest) == ways.keys()
        if keeps_ties:
            assert len(shortest) == sum(ways.values())
        if length <= 9:  # and within its length it keeps nothing else
            assert len(boards) == (sum(ways.values()) if keeps_ties else len(ways))
