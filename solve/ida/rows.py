"""IDA* on nodes held as rows, for permutation puzzles: a move is then one instruction, however many there are.

A node has the state and its inverse, its two *ends*. Either can take the next move, since solving the inverse builds a
solution from its last move backwards. A path has a byte for each move, whose top bit tells the end where there are two.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.buffers import aligned_zeros
from pdbgen.kernels.compiling import helper, implements, kernel
from pdbgen.kernels.intrinsics import Pointer, address_of, pointer, pointer_at, shifted, widened
from pdbgen.kernels.structs import Int32s, Struct, UInt8s, struct, struct_at
from pdbgen.kernels.vectors import LANES, load, store
from pdbgen.permutations.groups import MAX_POINTS, conjugate, inverse
from pdbgen.permutations.mechanism import MAX_MOVES as MAX_CHOICES
from pdbgen.permutations.mechanism import Mechanism
from pdbgen.permutations.ranking import write_composed
from solve.ida.nodes import BATCH, DEPTH, MAX_COST, MAX_MOVES
from solve.ida.records import EXHAUSTED, PAUSED, SOLVED, TOO_DEEP, Terms
from solve.ida.search import NODES_PER_CLOCK_READ, advance, start_nodes
from solve.ida.solver import IdaSolver, as_rows

ESTIMATE, PATH, ENDS = 4, 32, 256
"""Places in a row. Bytes 8 to 15 are each end's state in the move automaton, and 16 to 31 are the search's own."""
END_BIT = 7
ROW_BATCH = 512
MOST_CHILDREN = ROW_BATCH + MAX_CHOICES
"""From one step."""


@struct
class Moves(Struct):
    count: int
    points: int
    vectors: int
    row_bytes: int
    elements: UInt8s
    """`[move, 0 or 1 for its inverse, point]`"""
    automaton: Int32s
    """`[state, move]`: the next state, or 0 if the move is redundant. Each end starts in 1."""
    goal_count: int
    goal_colours: UInt8s
    """`[goal, point]`"""
    last_moves: UInt8s
    """`[goal, move]`: what a move at the second end is in a solution that ends in that goal."""
    colours: UInt8s
    bound_step: int
    parity_points: UInt8s
    """Where bounds rise by two: 1 for the points that every move permutes oddly."""


def moves_of(mechanism: Mechanism, automaton: NDArray[np.int32], own_vectors: int = 0) -> Moves:
    """A row ends in `own_vectors`, which are the search's own."""

    def rows(elements: Sequence[bytes]) -> NDArray[np.uint8]:
        table = aligned_zeros(np.uint8, len(elements), MAX_POINTS)
        table[:] = as_rows(elements)
        return table

    vectors, odd = -(-mechanism.points // LANES), mechanism.odd_points
    return Moves.of(
        count=len(mechanism.moves),
        points=mechanism.points,
        vectors=vectors,
        row_bytes=ENDS + (2 * vectors + own_vectors) * LANES,
        elements=rows([element for move in mechanism.moves for element in (move, inverse(move))]),
        automaton=automaton,
        goal_count=len(mechanism.goals),
        goal_colours=rows([goal.translate(mechanism.colours) for goal in mechanism.goals]),
        last_moves=_last_moves(mechanism),
        colours=rows([mechanism.colours]),
        bound_step=1 + bool(odd),
        parity_points=np.isin(np.arange(MAX_POINTS), odd).astype(np.uint8),
    )


def _last_moves(mechanism: Mechanism) -> NDArray[np.uint8]:
    numbers = {move: number for number, move in enumerate(mechanism.moves)}
    goals = mechanism.goals if mechanism.has_inverse_lookups else ()
    return np.array(
        [[numbers[conjugate(inverse(move), inverse(goal))] for move in numbers] for goal in goals], np.uint8
    )


def expand(space: Any, stack: Pointer, size: int, bound: int) -> tuple[int, int]:
    """Replaces some nodes at the top by those of their children that may be on a solution, the deepest on top.

    Returns the new size, and the nodes generated. `space.moves` is the address of its `Moves`.
    """
    raise NotImplementedError


class RowWorkspace(NamedTuple):
    root: NDArray[np.uint8]
    stack: NDArray[np.uint8]
    solutions: NDArray[np.uint8]
    first_path_column: int = PATH
    move_bits: int = 8


@helper
def end_of(moves: Moves, node: Pointer, end: int) -> Pointer:
    return shifted(node, ENDS + end * moves.vectors * LANES)


@helper
def automaton_states(node: Pointer) -> Pointer:
    return pointer_at(address_of(node) + 8, np.int32)


@helper
def own_words(node: Pointer) -> Pointer:
    """Two, which are 0 at a root."""
    return pointer_at(address_of(node) + 16, np.int64)


@helper
def transitions_from(moves: Moves, node: Pointer, end: int) -> Pointer:
    return shifted(moves.automaton, automaton_states(node)[end] * moves.count)


@helper
def _copy_path(target: Pointer, node: Pointer) -> None:
    for first in range(0, PATH + node[DEPTH], LANES):
        store(shifted(target, first), load(shifted(node, first), LANES))


@helper
def copy_node(moves: Moves, target: Pointer, node: Pointer) -> None:
    _copy_path(target, node)
    for first in range(ENDS, moves.row_bytes, LANES):
        store(shifted(target, first), load(shifted(node, first), LANES))


@helper
def write_end(
    elements: Pointer, out: Pointer, parent: Pointer, moving_end: int, move: int, end: int, vectors: int
) -> None:
    """One end of a child. The other end's move acts on it from the other side."""
    own = address_of(parent) + ENDS + end * vectors * LANES
    other = address_of(elements) + (2 * move + (end ^ moving_end)) * MAX_POINTS
    swap = (own ^ other) * (end ^ moving_end)  # a branch here would be taken at random
    write_composed(out, pointer_at(own ^ swap, np.uint8), pointer_at(other ^ swap, np.uint8), vectors)


@helper
def write_child(moves: Moves, child: Pointer, parent: Pointer, end: int, move: int) -> None:
    _copy_path(child, parent)
    child[PATH + parent[DEPTH]], child[DEPTH] = end << END_BIT | move, parent[DEPTH] + 1
    automaton_states(child)[end] = transitions_from(moves, parent, end)[move]
    write_end(moves.elements, end_of(moves, child, end), parent, end, move, end, moves.vectors)
    write_end(moves.elements, end_of(moves, child, 1 - end), parent, end, move, 1 - end, moves.vectors)


@helper
def write_root(moves: Moves, state: Pointer, root: Pointer) -> None:
    for point in range(moves.vectors * LANES):
        end_of(moves, root, 0)[point], end_of(moves, root, 1)[state[point]] = state[point], point
    automaton_states(root)[0] = automaton_states(root)[1] = 1


@helper
def first_bound(moves: Moves, state: Pointer, estimate: int) -> int:
    inversions = 0
    for point in range(moves.points * (moves.bound_step - 1)):
        for earlier in range(point * moves.parity_points[point]):
            inversions += moves.parity_points[earlier] * (state[earlier] > state[point])
    return estimate + (estimate + inversions) % moves.bound_step


@helper
def goal_of(moves: Moves, state: Pointer) -> int:
    """Which it is, or -1."""
    for goal in range(moves.goal_count):
        point = 0
        while point < moves.points and moves.colours[state[point]] == moves.goal_colours[goal * MAX_POINTS + point]:
            point += 1
        if point == moves.points:
            return goal
    return -1


@helper
def _write_solution(moves: Moves, node: Pointer, goal: int, solution: Pointer) -> None:
    first, last = 0, node[DEPTH] - 1
    for depth in range(node[DEPTH]):
        move = node[PATH + depth] & (1 << END_BIT) - 1
        if node[PATH + depth] >> END_BIT:
            solution[last], last = moves.last_moves[goal * moves.count + move], last - 1
        else:
            solution[first], first = move, first + 1


@implements(advance, RowWorkspace)
def _advance(work: RowWorkspace, space: Any, search: Any) -> int:
    """No earlier bound had a solution, so a goal can be only at the bound's own depth."""
    moves = struct_at(Moves, space.moves)
    stack = pointer(work.stack)
    size = search.stack_size
    bound = search.bound
    generated = 0
    if size == 0:
        if bound > MAX_COST or goal_of(moves, end_of(moves, pointer(work.root), 0)) >= 0:
            search.status = TOO_DEEP if bound > MAX_COST else SOLVED
            return 0
        copy_node(moves, stack, pointer(work.root))
        size = min(bound, 1)
    while size and generated < NODES_PER_CLOCK_READ and search.solution_count + MOST_CHILDREN <= len(work.solutions):
        size, made = expand(space, stack, size, bound)
        generated += made
        while size and stack[(size - 1) * moves.row_bytes + DEPTH] == bound:
            size -= 1
            goal = goal_of(moves, end_of(moves, shifted(stack, size * moves.row_bytes), 0))
            if goal >= 0:
                path = pointer(work.solutions[search.solution_count]) if search.wants_all else pointer(search.moves)
                _write_solution(moves, shifted(stack, size * moves.row_bytes), goal, path)
                if not search.wants_all:
                    search.status = SOLVED
                    return generated
                search.solution_count += 1
    search.stack_size = size
    if not size:
        search.status = EXHAUSTED if search.is_piece or search.solution_count else PAUSED
        search.bound += moves.bound_step * (search.status == PAUSED)
    return generated


@kernel
def _follow(address: int, path: NDArray[np.uint8], nodes: NDArray[np.uint8]) -> bool:
    """From the first row, to the row `len(path) % 2`. False if the automaton forbids it."""
    moves = struct_at(Moves, address)
    for depth in range(len(path)):
        end, child = widened(path[depth] >> END_BIT), pointer(nodes[1 - depth % 2])
        write_child(moves, child, pointer(nodes[depth % 2]), end, path[depth] & (1 << END_BIT) - 1)
        if not automaton_states(child)[end]:
            return False
    return True


class RowSolver(IdaSolver):
    def __init__(self, space: Any, moves: Moves, terms: Terms, kept_alive: object) -> None:
        stack = aligned_zeros(np.uint8, MAX_MOVES * MOST_CHILDREN, moves.row_bytes)
        work = RowWorkspace(
            aligned_zeros(np.uint8, moves.row_bytes), stack, np.zeros((64 * BATCH, MAX_MOVES), np.uint8)
        )
        super().__init__(space, work, stack.T, slice(DEPTH, ESTIMATE + 1), terms, (moves, kept_alive))

    def _nodes_at(self, state: bytes, paths: Sequence[bytes]) -> NDArray[np.uint8]:
        root, nodes = np.zeros((1, len(self._work.root)), np.uint8), []
        start_nodes(self._space, as_rows([state]), root)
        for path in paths:
            if _follow(self._space.moves, np.frombuffer(path, np.uint8), pair := root.repeat(2, axis=0)):
                nodes.append(pair[len(path) % 2])
        return np.array(nodes, np.uint8).reshape(-1, root.shape[1]).T
