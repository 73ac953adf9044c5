"""Expands stacks of pancakes with the gap heuristic.

Most nodes have no moves to spare, so only a flip that closes a gap will do. There are at most two at each end, which
the other end locates at once; and if either end has none, the node is dead.
"""

from typing import NamedTuple

import numpy as np

from pdbgen.kernels.buffers import aligned_zeros
from pdbgen.kernels.compiling import helper, implements
from pdbgen.kernels.intrinsics import Pointer, on_stack, pointer_at, shifted, widened
from pdbgen.kernels.structs import struct_at
from pdbgen.permutations.gaps import belong_together, count_gaps, sticker_at
from pdbgen.permutations.mechanism import Mechanism
from solve.ida import steps
from solve.ida.nodes import DEPTH
from solve.ida.records import Terms
from solve.ida.rows import (
    ESTIMATE,
    Moves,
    RowSolver,
    copy_node,
    end_of,
    expand,
    first_bound,
    moves_of,
    transitions_from,
    write_child,
    write_root,
)
from solve.puzzles.automaton import learn_automaton


class _Space(NamedTuple):
    moves: int
    faces: int
    parent: int


def gap_solver(mechanism: Mechanism, terms: Terms) -> RowSolver:
    moves = moves_of(mechanism, learn_automaton(mechanism, terms.wants_all, 0))
    parent = aligned_zeros(np.uint8, moves.row_bytes)
    return RowSolver(_Space(moves.address, mechanism.orbits[0][1], parent.ctypes.data), moves, terms, parent)


@implements(steps.start_node, _Space)
def _start_node(space: _Space, state: Pointer, root: Pointer) -> int:
    moves = struct_at(Moves, space.moves)
    write_root(moves, state, root)
    return first_bound(moves, state, count_gaps(state, moves.points, space.faces))


@implements(expand, _Space)
def _expand(space: _Space, stack: Pointer, size: int, bound: int) -> tuple[int, int]:
    """A flip is given by the points that it reverses. A node's estimate is 0 until it has been worked out."""
    moves, faces, size = struct_at(Moves, space.moves), space.faces, size - 1
    node, parent, flips = shifted(stack, size * moves.row_bytes), pointer_at(space.parent, np.uint8), on_stack(6)
    gaps = widened(node[ESTIMATE]) or count_gaps(end_of(moves, node, 0), moves.points, faces)
    spare = bound - node[DEPTH] - gaps
    first = _closing_flips(moves, node, 0, faces, flips)
    second = _closing_flips(moves, node, 1, faces, shifted(flips, 3))
    if spare < 0 or (spare == 0 and not (first and second)):
        return size, 1
    copy_node(moves, parent, node)
    end = widened(spare == 0 and second < first)
    state, before = end_of(moves, parent, end), size
    # The best go on last, to be tried first.
    for change in range(min(spare - 1, 1), -1, -1):
        for flip in range(2, moves.points + 1, faces):
            below = sticker_at(state, flip, moves.points)
            if (
                belong_together(widened(state[flip - 1]), below, faces)
                - belong_together(widened(state[0]), below, faces)
                == change
            ):
                size = _push(moves, stack, size, parent, end, flip, faces, gaps + change)
    for number in range(second if end else first):
        size = _push(moves, stack, size, parent, end, flips[3 * end + number], faces, gaps - 1)
    return size, max(size - before, 1)


@helper
def _closing_flips(moves: Moves, node: Pointer, end: int, faces: int, flips: Pointer) -> int:
    state, places, count = end_of(moves, node, end), end_of(moves, node, 1 - end), 0
    top = widened(state[0])
    for below in (top - 1, top + 1):
        flip = flips[count] = sticker_at(places, max(below, 0), moves.points)
        is_gap = not belong_together(widened(state[max(flip, 1) - 1]), below, faces)
        count += (below >= 0) & (flip & faces - 1 == 0) & is_gap & belong_together(top, below, faces)
    return count


@helper
def _push(moves: Moves, stack: Pointer, size: int, parent: Pointer, end: int, flip: int, faces: int, gaps: int) -> int:
    move, child = (flip - 2) >> faces - 1, shifted(stack, size * moves.row_bytes)
    if not transitions_from(moves, parent, end)[move]:
        return size
    write_child(moves, child, parent, end, move)
    child[ESTIMATE] = gaps
    return size + 1
