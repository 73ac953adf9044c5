"""IDA* on nodes held as columns, for puzzles with few moves.

Plain IDA* spends most of its time in the last iteration. But nodes are many far from the goal, where the
estimate falls short on an optimal path too, and few near it, where the estimate is exact. So an iteration lets
its deep nodes *overshoot* to the next bound. That costs little, and usually finds a solution of that cost, which
is then proved optimal as soon as the iteration ends without a better one.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import helper, implements
from pdbgen.kernels.intrinsics import Pointer, count_bits, lowest_bit, pointer, prefetch, shifted
from pdbgen.kernels.vectors import LANES, converted, filled, load, where
from solve.ida import steps
from solve.ida.nodes import (
    BATCH,
    CHILD_STRIDE,
    DEPTH,
    LIMIT,
    MAX_COST,
    MAX_MOVES,
    MOVE,
    STACK_BOTTOM,
    STACK_STRIDE,
    STATE,
    STATE_BYTES,
    VECTORS,
    Workspace,
    child_vector,
    copy_alive,
    copy_lanes,
    read,
    write,
)
from solve.ida.records import EXHAUSTED, PAUSED, SOLVED, TOO_DEEP, Terms
from solve.ida.search import NODES_PER_CLOCK_READ, advance, start_nodes
from solve.ida.solver import IdaSolver, as_rows

OVERSHOOT_FROM_PERCENT = 44
"""Nodes overshoot from this share of the bound on. Korf's 100 take 2.2 M nodes without, 1.8 M at 55 and 1.4 M here."""


@implements(advance, Workspace)
def _advance(work: Workspace, space: Any, search: Any) -> int:
    stack, size, bound, generated = shifted(pointer(work.stack), STACK_BOTTOM), search.stack_size, search.bound, 0
    if size == 0:
        if bound > MAX_COST or steps.is_solved(space, pointer(work.root), bound):
            search.status = TOO_DEEP if bound > MAX_COST else SOLVED
            return 0
        for column in range(work.first_path_column):
            stack[column * STACK_STRIDE] = work.root[column]
        size = 1
    while size and generated < NODES_PER_CLOCK_READ and search.solution_count + BATCH <= len(work.solutions):
        columns = _path_column(work, stack[DEPTH * STACK_STRIDE + size - 1]) + 1
        far_limit = bound if search.wants_all or search.incumbent_cost else steps.next_bound(space, bound)
        for vector in range(VECTORS - 1, -1, -1):  # the top of the stack goes last, to keep it sorted
            work.alive[vector] = 0
            if size:
                size -= _generate(space, work, shifted(stack, size - LANES), min(size, LANES), vector, columns)
                generated += count_bits(work.alive[vector])
                children = child_vector(work, vector)
                is_far = read(children, DEPTH) > bound * OVERSHOOT_FROM_PERCENT // 100
                write(children, LIMIT, where(is_far, filled(np.uint8, LANES, far_limit), bound))
        steps.prune(space, work, columns)
        _take_goals(space, work, search)
        if search.status == SOLVED:
            return generated
        survivors = copy_alive(work, columns, shifted(stack, size), STACK_STRIDE)
        for node in range(size, size + survivors):
            prefetch(shifted(pointer(work.automaton), _state_of(stack, node) * steps.move_count(space)))
        size += survivors
    search.stack_size = size
    if not size:
        if search.is_piece or search.solution_count:
            search.status = EXHAUSTED
        else:
            search.bound = steps.next_bound(space, bound)
            search.status = SOLVED if search.incumbent_cost else PAUSED
    return generated


@helper
def _take_goals(space: Any, work: Workspace, search: Any) -> None:
    for vector in range(VECTORS):
        found = work.alive[vector] & steps.goals(space, child_vector(work, vector))
        work.alive[vector] ^= found
        while found and search.status != SOLVED:
            child, moves = shifted(child_vector(work, vector), lowest_bit(found)), pointer(search.moves)
            found &= found - 1
            if search.wants_all:
                moves = shifted(pointer(work.solutions), search.solution_count * MAX_MOVES)
                search.solution_count += 1
            elif child[DEPTH * CHILD_STRIDE] == search.bound:
                search.status = SOLVED
            else:
                search.incumbent_cost = child[DEPTH * CHILD_STRIDE]
            _write_moves(work, child, moves)


@helper
def _state_of(stack: Pointer, node: int) -> int:
    state = 0
    for byte in range(STATE_BYTES):
        state |= stack[(STATE + byte) * STACK_STRIDE + node] << 8 * byte
    return state


@helper
def _generate(space: Any, work: Workspace, parents: Pointer, available: int, vector: int, columns: int) -> int:
    """Fills a vector of children, from its end, with those of the last parents of a vector. Returns how many."""
    moves, parent_lanes, transitions = steps.move_count(space), pointer(work.parent_lanes), pointer(work.transitions)
    free, lane = LANES, LANES
    while free >= moves and lane > LANES - available:
        lane -= 1
        state = _state_of(parents, lane)
        for move in range(moves):
            transition = pointer(work.automaton)[state * moves + move]
            parent_lanes[free - 1], transitions[free - 1] = lane, transition
            free -= transition != 0
    work.alive[vector] = -1 << free if free < LANES else 0

    children = child_vector(work, vector)
    copy_lanes(parents, STACK_STRIDE, children, CHILD_STRIDE, columns, load(parent_lanes, LANES))
    taken = load(transitions, LANES)
    for byte in range(STATE_BYTES):
        write(children, STATE + byte, converted(taken >> 8 * (byte + 1), np.uint8))
    write(children, MOVE, converted(taken, np.uint8))
    _extend_paths(work, children, parents[DEPTH * STACK_STRIDE + lane], parents[DEPTH * STACK_STRIDE + LANES - 1])
    steps.apply_moves(space, children)
    return LANES - lane


@helper
def _path_column(work: Workspace, depth: int) -> int:
    """The column for the move from this depth. A column's moves are shifted in from its low end."""
    return work.first_path_column + depth * work.move_bits // 8


@helper
def _extend_paths(work: Workspace, children: Pointer, least_depth: int, greatest_depth: int) -> None:
    depths, moves = read(children, DEPTH), read(children, MOVE)
    own_columns = (depths >> 3 - lowest_bit(work.move_bits)) + work.first_path_column
    for column in range(_path_column(work, least_depth), _path_column(work, greatest_depth) + 1):
        packed = read(children, column)
        write(children, column, where(own_columns == column, packed * (1 << work.move_bits) | moves, packed))
    write(children, DEPTH, depths + 1)


@helper
def _write_moves(work: Workspace, child: Pointer, moves: Pointer) -> None:
    """Unpacks a child's path, which this destroys."""
    for depth in range(child[DEPTH * CHILD_STRIDE] - 1, -1, -1):
        packed = _path_column(work, depth) * CHILD_STRIDE
        moves[depth] = child[packed] & ((1 << work.move_bits) - 1)
        child[packed] >>= work.move_bits


class ColumnSolver(IdaSolver):
    def __init__(
        self,
        space: Any,
        work: Workspace,
        cost_columns: slice,
        terms: Terms,
        play: Callable[[bytes, bytes], bytes],
        kept_alive: object,
    ) -> None:
        """`play` gives the state after some moves."""
        super().__init__(space, work, work.stack[:, STACK_BOTTOM:], cost_columns, terms, kept_alive)
        self._play = play

    def _nodes_at(self, state: bytes, paths: Sequence[bytes]) -> NDArray[np.uint8]:
        work = self._work
        nodes = np.zeros((1 + len(paths), len(work.root)), np.uint8)
        nodes[1:, DEPTH] = [len(path) for path in paths]
        start_nodes(self._space, as_rows([state, *(self._play(state, path) for path in paths)]), nodes)
        start, is_allowed = int.from_bytes(nodes[0, STATE : STATE + STATE_BYTES].tobytes(), "little"), [False]
        for node, path in zip(nodes[1:], paths, strict=True):
            automaton_state, packed = start, bytearray(len(work.root) - work.first_path_column)
            for depth, move in enumerate(path):
                automaton_state = work.automaton.item(automaton_state, move) >> 8
                column = depth * work.move_bits // 8
                packed[column] = (packed[column] << work.move_bits | move) & 255
            node[STATE : STATE + STATE_BYTES] = list(automaton_state.to_bytes(STATE_BYTES, "little"))
            node[work.first_path_column :] = list(packed)
            is_allowed.append(automaton_state != 0)
        return nodes[is_allowed].T
