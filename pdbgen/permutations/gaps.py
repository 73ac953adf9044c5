"""Helmert's gap heuristic. A flip parts one pair of neighbours, so it mends at most one pair that do not belong.

The stack's points run from the top, a burnt pancake's upper face first. The plate is one more sticker.
"""

from pdbgen.kernels.compiling import helper
from pdbgen.kernels.intrinsics import Pointer, widened


@helper
def belong_together(upper: int, lower: int, faces: int) -> bool:
    return abs(upper - lower) == 1 and (faces == 1 or bool(min(upper, lower) & 1))


@helper
def sticker_at(state: Pointer, point: int, points: int) -> int:
    return points if point == points else widened(state[point])


@helper
def count_gaps(state: Pointer, points: int, faces: int) -> int:
    gaps = 0
    for point in range(faces, points + 1, faces):
        gaps += not belong_together(sticker_at(state, point - 1, points), sticker_at(state, point, points), faces)
    return gaps
