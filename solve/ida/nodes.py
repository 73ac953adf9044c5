"""Search nodes, held as columns of bytes so that one instruction works on 64 of them.

Every puzzle's nodes start with their state in the move automaton, their depth, their last move and the cost beyond
which they are pruned. The puzzle's own columns follow, and the path comes last, so that columns that no node has
filled yet need not be copied.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.buffers import aligned_zeros
from pdbgen.kernels.compiling import helper
from pdbgen.kernels.intrinsics import Pointer, count_bits, pointer, shifted
from pdbgen.kernels.vectors import LANES, Vector, lanes_in, load, permute, store

STATE, STATE_BYTES, DEPTH, MOVE, LIMIT, FIRST_PUZZLE_COLUMN = 0, 3, 3, 4, 5, 6
MAX_COST = 220
"""Depths and estimates are bytes, with room for one move to raise an estimate."""
MAX_MOVES = MAX_COST + 4
VECTORS = 4
"""Vectors of children in a batch: enough cache misses in flight to hide their latency."""
BATCH = VECTORS * LANES
CHILD_STRIDE = BATCH + LANES
STACK_BOTTOM = LANES
"""Where the stack starts in its columns, so that a vector that ends at the top is always inside them."""
STACK_STRIDE = STACK_BOTTOM + MAX_MOVES * BATCH + 2 * LANES
"""The stack is sorted by depth, and holds at most one batch at each depth."""


class Workspace(NamedTuple):
    """One worker's buffers."""

    automaton: NDArray[np.int32]
    """`[state, move]`: the next state `<< 8 |` the move, or 0 if the move is impossible or redundant."""
    first_path_column: int
    move_bits: int
    root: NDArray[np.uint8]
    stack: NDArray[np.uint8]
    children: NDArray[np.uint8]
    alive: NDArray[np.int64]
    """For each vector of children, a mask of those that exist and are not yet pruned."""
    parent_lanes: NDArray[np.uint8]
    transitions: NDArray[np.int32]
    solutions: NDArray[np.uint8]
    """`[solution, move]`, when all are wanted."""


def new_workspace(puzzle_columns: int, automaton: NDArray[np.int32]) -> Workspace:
    move_bits = next(bits for bits in (1, 2, 4, 8) if automaton.shape[1] <= 1 << bits)
    first_path_column = FIRST_PUZZLE_COLUMN + puzzle_columns
    columns = first_path_column + MAX_MOVES * move_bits // 8 + 1
    return Workspace(
        automaton,
        first_path_column,
        move_bits,
        root=np.zeros(columns, np.uint8),
        stack=aligned_zeros(np.uint8, columns, STACK_STRIDE),
        children=aligned_zeros(np.uint8, columns, CHILD_STRIDE),
        alive=np.zeros(VECTORS, np.int64),
        parent_lanes=np.zeros(LANES, np.uint8),
        transitions=np.zeros(LANES, np.int32),
        solutions=np.zeros((64 * BATCH, MAX_MOVES), np.uint8),
    )


@helper
def child_vector(work: Workspace, vector: int) -> Pointer:
    return shifted(pointer(work.children), vector * LANES)


@helper
def read(children: Pointer, column: int) -> Vector:
    return load(shifted(children, column * CHILD_STRIDE), LANES)


@helper
def write(children: Pointer, column: int, values: Vector) -> None:
    store(shifted(children, column * CHILD_STRIDE), values)


@helper
def copy_lanes(source: Pointer, source_stride: int, target: Pointer, stride: int, columns: int, lanes: Vector) -> None:
    for column in range(columns):
        store(shifted(target, column * stride), permute(shifted(source, column * source_stride), lanes))


@helper
def copy_alive(work: Workspace, columns: int, target: Pointer, stride: int) -> int:
    """Packs the living children at `target`, which may be `work.children` itself. Returns their number."""
    count = 0
    for vector in range(VECTORS):
        alive = work.alive[vector]
        if alive:
            copy_lanes(
                child_vector(work, vector), CHILD_STRIDE, shifted(target, count), stride, columns, lanes_in(alive)
            )
            count += count_bits(alive)
    return count


@helper
def close_ranks(work: Workspace, columns: int) -> None:
    """Packs the living children if they then fill fewer vectors."""
    count, vectors = 0, 0
    for vector in range(VECTORS):
        count += count_bits(work.alive[vector])
        vectors += work.alive[vector] != 0
    if count <= (vectors - 1) * LANES:
        copy_alive(work, columns, pointer(work.children), CHILD_STRIDE)
        for vector in range(VECTORS):
            rest = max(count - vector * LANES, 0)
            work.alive[vector] = -1 if rest >= LANES else (1 << rest) - 1
