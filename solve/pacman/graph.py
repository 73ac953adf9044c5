"""The game as a graph for `solve.graphs`.

A state is a word with Pacman's cell and his safe moves left; a bit for each dot; a bit for each capsule; and the
ghosts' cells, sorted, in 16 bits each. The memo is the least tree of the dots.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from pdbgen.kernels.compiling import helper, implements, kernel, subroutine
from pdbgen.kernels.intrinsics import Pointer, address_of, lowest_bit, pointer, pointer_at, shifted, widened
from pdbgen.kernels.structs import Int32s, Int64s, Struct, struct, struct_at
from solve.graphs import steps
from solve.graphs.steps import COST, LINK, STATE, Query, words_of
from solve.pacman.bounds import FAR, SCALE, Legs, Tree, least_tree
from solve.pacman.floor import Floor, Paths, Walk, distances_from, step_towards
from solve.pacman.maze import CHASE, MOVES, SAFE_MOVES, spelt

MAX_TREE_STOPS = 1_000
"""With more, a tree takes so long that a weaker estimate gets further."""
_GONE = 0xFFFF
_TIMER_SHIFT = 16
_PLAIN, _WALL = -1, -2
_WORK_PER_TURN = 2_000_000


@struct
class Board(Struct):
    offsets: Int64s
    costs: Int64s
    bits: Int32s
    """By cell: the bit of the state for its dot or capsule, or _PLAIN or _WALL."""
    capsules_start: int
    """This and the next two count a state's words."""
    ghosts_start: int
    words: int
    ghost_count: int
    safe_moves: int
    chases: Paths
    """In steps. None if the ghosts stand still."""
    paths: Paths
    potentials: Int64s
    dots: Int64s
    """Their cells."""
    dot_count: int
    least_cost: int
    has_table: int
    table: Int32s
    tree: Tree
    """None if there is a table, or too little room."""


class _Space(NamedTuple):
    board: int


@helper
def _ghosts_in(board: Board, state: Pointer) -> Pointer:
    return pointer_at(address_of(shifted(state, board.ghosts_start)), np.uint16)


@helper
def _is_won(board: Board, state: Pointer) -> bool:
    for word in range(1, board.capsules_start):
        if state[word]:
            return False
    return True


@subroutine
def _enter(board: Board, state: Pointer, cell: int) -> bool:
    """Changes the state by a move to an open cell and the ghosts' reply. Returns whether Pacman lives."""
    timer, bit = state[0] >> _TIMER_SHIFT, board.bits[cell]
    if bit >= 0 and state[bit >> 6] >> (bit & 63) & 1:
        state[bit >> 6] ^= 1 << (bit & 63)
        timer = board.safe_moves + 1 if bit >> 6 >= board.capsules_start else timer
    ghosts, has_met, has_ghosts = _ghosts_in(board, state), False, False
    do_move = bool(board.chases) and not _is_won(board, state)
    for number in range(board.ghost_count):
        ghost = widened(ghosts[number])
        if do_move and ghost not in (_GONE, cell):
            ghost = step_towards(board.chases, distances_from(board.chases, cell), ghost)
        if ghost == cell:
            ghost, has_met = _GONE, True
        place, has_ghosts = number, has_ghosts or ghost != _GONE
        while place and ghosts[place - 1] > ghost:
            ghosts[place], place = ghosts[place - 1], place - 1
        ghosts[place] = ghost
    state[0] = cell | (max(timer - 1, 0) << _TIMER_SHIFT if has_ghosts else 0)
    if not has_ghosts:  # states that differ only in what no longer matters become one
        for word in range(board.capsules_start, board.ghosts_start):
            state[word] = 0
    return bool(timer > 0 or not has_met)


@subroutine
def _estimate_of(board: Board, state: Pointer, neighbour: Pointer) -> int:
    """The first leg, and then the table's entry, or the least tree, or the cheapest move for each other dot."""
    cell, tree, is_known = state[0] & _GONE, board.tree, neighbour[board.words] != FAR
    row, count, first = distances_from(board.paths, cell), 0, FAR
    for word in range(1, board.capsules_start):
        left, is_known = state[word], is_known and state[word] == neighbour[word]
        while left:
            dot, left = 64 * (word - 1) + lowest_bit(left), left & left - 1
            length = widened(row[board.dots[dot]])
            if board.has_table:
                first = min(first, SCALE * (length + board.table[state[1] * board.dot_count + dot]))
            elif tree:
                first, tree.members[count] = min(first, SCALE * length + tree.prices[dot]), dot
            else:
                first = min(first, SCALE * (length + board.potentials[board.dots[dot]]))
            count += 1
    if not count:
        return 0
    if tree:
        state[board.words] = neighbour[board.words] if is_known else least_tree(tree, count)
        first += state[board.words]
    cost = -((SCALE * board.potentials[cell] - first) // (2 * SCALE))
    return int(
        max(cost, count * board.least_cost) if tree or board.has_table else cost + (count - 1) * board.least_cost
    )


@implements(steps.list_successors, _Space)
def _list_successors(space: _Space, state: Pointer, found: Pointer, node_words: int) -> int:
    board, count = struct_at(Board, space.board), 0
    for move in range(4):
        cell, node = (state[0] & _GONE) + board.offsets[move], shifted(found, count * node_words)
        if board.bits[cell] != _WALL:
            node[COST], node[LINK] = board.costs[move], move
            for word in range(board.words):
                node[STATE + word] = state[word]
            count += _enter(board, shifted(node, STATE), cell)
    return count


@implements(steps.estimate, _Space)
def _estimate(space: _Space, state: Pointer, neighbour: Pointer, enough: int) -> int:
    return _estimate_of(struct_at(Board, space.board), state, neighbour)


@implements(steps.is_goal, _Space)
def _is_goal(space: _Space, state: Pointer) -> bool:
    return _is_won(struct_at(Board, space.board), state)


@kernel
def _danger_of(address: int, state: Any, walk: Any) -> int:
    board, deaths, lost_moves = struct_at(Board, address), 0, 0
    for number in range(1, len(walk)):
        if not _is_won(board, pointer(state)) and not _enter(board, pointer(state), walk[number]):
            deaths, lost_moves = deaths + 1, max(lost_moves, len(walk) - number)
    return deaths * len(walk) + lost_moves


class Game:
    """The stops, as dots, among some ghosts and capsules. Without `legs` its estimates are weak."""

    def __init__(
        self,
        floor: Floor,
        stops: Sequence[int],
        ghosts: Sequence[int],
        capsules: Sequence[int],
        legs: Legs | None,
        memory: int,
    ) -> None:
        self._floor, maze, costs = floor, floor.maze, floor.rules.costs
        parts = [[maze.start], _all_set(len(stops)), _all_set(len(capsules))]
        _, capsules_start, ghosts_start = accumulate(map(len, parts))
        parts.append(words_of(np.array(sorted(ghosts), np.uint16).tobytes()))
        self._start = np.array([word for part in parts for word in part], np.int64)
        bits = np.full(floor.area, _WALL, np.int32)
        bits[list(floor.cells)] = _PLAIN
        bits[list(stops)] = 64 + np.arange(len(stops))
        bits[list(capsules)] = 64 * capsules_start + np.arange(len(capsules))
        guides: dict[str, Any] = {}
        if legs and legs.has_table_within(memory // 2):
            guides = {"has_table": 1, "table": legs.table()}
        elif legs and legs.count <= MAX_TREE_STOPS:
            guides = {"tree": legs.tree(legs.prices, np.zeros(legs.count, np.int64))}
        self._board = Board.of(
            offsets=np.array(maze.offsets),
            costs=np.array(costs),
            bits=bits,
            capsules_start=capsules_start,
            ghosts_start=ghosts_start,
            words=len(self._start),
            ghost_count=len(ghosts),
            safe_moves=SAFE_MOVES,
            chases=floor.paths(1, 1, memory // 4) if ghosts and floor.rules.ghosts == CHASE else 0,
            paths=floor.paths(floor.upright, floor.level, memory // 4),
            potentials=floor.potentials,
            dots=np.array(stops, np.int64),
            dot_count=len(stops),
            least_cost=min(costs),
            **guides,
        )
        work_per_node = 100 + floor.area // 8 + len(stops) + ("tree" in guides) * len(stops) ** 2 // 4
        self.query = Query(
            _Space(self._board.address),
            self._start.tolist(),
            len(MOVES),
            self._answer,  # it also keeps the board alive
            memo=[FAR],
            slow_bits=[0, *[-1] * (len(self._start) - 1)],
            has_equal_costs=len(set(costs)) == 1,
            nodes_per_clock_read=max(_WORK_PER_TURN // work_per_node, 1),
        )

    def danger_of(self, walk: Walk) -> int:
        """0 if the walk is legal. It grows with the ghosts that would kill him, and with how soon the first would."""
        return _danger_of(self._board.address, self._start.copy(), np.array(walk, np.int64))

    def _answer(self, moves: list[int]) -> tuple[str, int]:
        return spelt(moves), self._floor.rules.cost_of(moves)


def _all_set(bits: int) -> list[int]:
    return words_of(((1 << bits) - 1).to_bytes(-(-bits // 8), "little"))
