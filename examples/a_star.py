"""A* on a pdbgen handle: python a_star.py PUZZLE HEURISTIC BOARD"""

import heapq
import math
import sys
from collections.abc import Iterator

import pdbgen


def neighbours(board: bytes) -> Iterator[tuple[str, bytes]]:
    side, blank = math.isqrt(len(board)), board.index(0)
    row, column = divmod(blank, side)
    for move, down, right in (("l", 0, -1), ("r", 0, 1), ("u", -1, 0), ("d", 1, 0)):
        if 0 <= row + down < side and 0 <= column + right < side:
            tile = board[blank + down * side + right]
            yield move, board.translate(bytes.maketrans(bytes([0, tile]), bytes([tile, 0])))


def a_star(start: bytes, heuristic: pdbgen.Heuristic) -> str | None:
    """A board is queued again whenever a shorter way to it is found, so an inconsistent heuristic does no harm."""
    goal, costs, queue = bytes(range(len(start))), {start: 0}, [(heuristic(start), 0, start, "")]
    while queue:
        _, _, board, moves = heapq.heappop(queue)
        if board == goal:
            return moves
        if len(moves) == costs[board]:
            for move, following in neighbours(board):
                if (cost := len(moves) + 1) < costs.get(following, math.inf):
                    costs[following] = cost
                    heapq.heappush(queue, (cost + heuristic(following), -cost, following, moves + move))
    return None


if __name__ == "__main__":
    puzzle, name, tiles = sys.argv[1:]
    pdbgen.build(puzzle, name)
    print(a_star(bytes(map(int, tiles.split())), pdbgen.load(puzzle, name)))
