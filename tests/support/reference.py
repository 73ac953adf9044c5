"""Slow and obvious twins of the product's algorithms. They share no code with it."""

import functools
import itertools
import math
from collections import deque
from pathlib import Path

import pytest

PUBLISHED = Path(__file__).parents[3] / "shared" / "data" / "tiles"
needs_published = pytest.mark.skipif(not PUBLISHED.is_dir(), reason="the published instances are not here")


def published_costs(name):
    rows = [line.split("\t") for line in (PUBLISHED / f"{name}.answers.tsv").read_text().splitlines()[1:]]
    return {row[0]: int(row[1]) for row in rows}


def published_boards(name):
    rows = [line.split() for line in (PUBLISHED / f"{name}.txt").read_text().splitlines() if line[0] != "#"]
    return {row[0]: tuple(map(int, row[1:])) for row in rows}


def steps(width, height, cell):
    row, column = divmod(cell, width)
    options = {"u": (row - 1, column), "l": (row, column - 1), "r": (row, column + 1), "d": (row + 1, column)}
    return {move: y * width + x for move, (y, x) in options.items() if 0 <= y < height and 0 <= x < width}


def swap(board, cell, other):
    tiles = list(board)
    tiles[cell], tiles[other] = tiles[other], tiles[cell]
    return tuple(tiles)


def replay(width, height, board, moves):
    for move in moves:
        blank = board.index(0)
        board = swap(board, blank, steps(width, height, blank)[move])
    return tuple(board)


@functools.cache
def distances(width, height, goal):
    """Breadth-first search of the whole puzzle."""
    found, queue = {goal: 0}, deque([goal])
    while queue:
        board = queue.popleft()
        blank = board.index(0)
        for cell in steps(width, height, blank).values():
            if (after := swap(board, blank, cell)) not in found:
                found[after] = found[board] + 1
                queue.append(after)
    return found


@functools.cache
def pattern_distances(width, height, goal_cells, blank, count_all=False):
    """From (each pattern tile's cell, the blank's cell) to the fewest moves of pattern tiles, or of any tiles."""
    found, queue = {}, deque([(goal_cells, blank, 0)])
    while queue:
        cells, blank, distance = queue.popleft()
        if (cells, blank) not in found:
            found[cells, blank] = distance
            for cell in steps(width, height, blank).values():
                if cell in cells or count_all:
                    queue.append((tuple(blank if each == cell else each for each in cells), cell, distance + 1))
                else:
                    queue.appendleft((cells, cell, distance))
    return found


def regions(width, height, occupied):
    free, found = set(range(width * height)) - set(occupied), []
    while free:
        region = [min(free)]
        for cell in region:
            region += [each for each in steps(width, height, cell).values() if each in free and each not in region]
        free -= set(region)
        found.append(region)
    return found


def documented_rows(width, height, tiles, joined=True):
    """The occupied cells and the region of each row, as docs/formats.md states them."""
    combinations = sorted(itertools.combinations(range(width * height), tiles), key=lambda cells: cells[::-1])
    if not joined:
        return [(cells, [cell]) for cells in combinations for cell in range(width * height) if cell not in cells]
    return [(cells, region) for cells in combinations for region in regions(width, height, cells)]


def documented_slot(cells):
    return sum(math.factorial(t) * sum(cells[lower] > cells[t] for lower in range(t)) for t in range(len(cells)))


def manhattan(width, board, goal, tiles=None):
    pairs = ((cell, goal.index(tile)) for cell, tile in enumerate(board) if tile and (tiles is None or tile in tiles))
    return sum(abs(a // width - b // width) + abs(a % width - b % width) for a, b in pairs)


def optimal_solutions(width, height, goal, board):
    truth, blank = distances(width, height, goal), board.index(0)
    if board == goal:
        return [""]
    following = {move: swap(board, blank, cell) for move, cell in steps(width, height, blank).items()}
    nearer = ((move, after) for move, after in following.items() if truth[after] < truth[board])
    return [move + rest for move, after in nearer for rest in optimal_solutions(width, height, goal, after)]


def textbook_counts(width, height, goal, board, heuristic):
    """Recursive IDA*. Returns the nodes generated in each iteration."""
    counts = []

    def search(board, previous, room):
        counts[-1] += 1
        if heuristic(board) > room:
            return False
        blank = board.index(0)
        cells = [cell for cell in steps(width, height, blank).values() if cell != previous]
        return board == goal or any(search(swap(board, blank, cell), blank, room - 1) for cell in cells)

    for bound in itertools.count(heuristic(board), 2):
        counts.append(-1 if counts else 0)  # the start is counted once
        if search(board, None, bound):
            return counts
