"""Kriegspiel for the belief search. A state has White to move, an action is a try, and an outcome is Black's reply."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from pdbgen.errors import InputError
from pdbgen.kernels.compiling import helper, routine, subroutine
from pdbgen.kernels.intrinsics import Pointer, count_bits, shifted
from pdbgen.kernels.structs import Int64s, Struct, struct, struct_at
from solve.belief.problem import Model
from solve.belief.world import ACTIONS, BOUND, LOSES, NEVER, OUTCOMES, REFUSED, World
from solve.kriegspiel import notation
from solve.kriegspiel.board import Board, board_of
from solve.kriegspiel.mates import list_mates
from solve.kriegspiel.notation import ANNOUNCEMENT_BITS, BLACK, CHECK_SHIFT, WHITE
from solve.kriegspiel.rules import (
    MAX_MOVES,
    WIDTH,
    Position,
    announcement,
    captured,
    checkers,
    is_legal,
    kings,
    list_moves,
    load,
    play,
    store,
)

_MOVE_BITS = 16
_MOVE_MASK = (1 << _MOVE_BITS) - 1


@struct
class Game(Struct):
    board: Board
    replies: Int64s
    checks: Int64s
    evasions: Int64s
    """Room for three lists of moves."""


@routine(BOUND)
def _bound(facts: int, state: Pointer) -> int:
    position = load(state)
    return 1 if position.movers & ~kings(position) else NEVER


@routine(ACTIONS)
def _actions(facts: int, state: Pointer, depth: int, out: Pointer) -> int:
    """The moves that leave Black the fewest replies come first. On the last move, only mates are listed."""
    game, position, count = struct_at(Game, facts), load(state), 0
    board = game.board
    if depth == 1:
        return list_mates(board, position, out, game.replies, MAX_MOVES)
    for place in range(list_moves(board, position, WHITE, out, MAX_MOVES, False)):
        move = out[place]
        after = play(board, position, WHITE, move)
        replies = list_moves(board, after, BLACK, game.replies, MAX_MOVES, False)
        if replies or checkers(board, after, BLACK):
            out[count] = replies << _MOVE_BITS | move
            count += 1
    _sort_moves(out, count)
    return count


@routine(OUTCOMES)
def _outcomes(facts: int, state: Pointer, action: int, depth: int, out: Pointer) -> int:
    game, position = struct_at(Game, facts), load(state)
    board, replies = game.board, game.replies
    if not is_legal(board, position, WHITE, action):
        return REFUSED
    after = play(board, position, WHITE, action)
    heard = announcement(board, position, WHITE, action, after)
    count = list_moves(board, after, BLACK, replies, 1 if depth == 1 else MAX_MOVES, False)
    if not count:
        return 0 if heard >> CHECK_SHIFT else LOSES
    if depth == 1 or (depth == 2 and _escapes_mate(game, after, count)):
        return LOSES
    for place in range(count):
        replies[place] |= _ease_for_white(game, after, replies[place]) << _MOVE_BITS
    _sort_moves(replies, count)
    for place in range(count):
        row, following = shifted(out, place * (WIDTH + 1)), play(board, after, BLACK, replies[place])
        row[0] = heard | announcement(board, after, BLACK, replies[place], following) << ANNOUNCEMENT_BITS
        store(shifted(row, 1), following)
    return count


@helper
def _escapes_mate(game: Game, position: Position, count: int) -> bool:
    """Whether the hardest of Black's replies leaves no mate in one. It spares the search a state to remember."""
    hardest = game.replies[0] | _ease_for_white(game, position, game.replies[0]) << _MOVE_BITS
    for place in range(1, count):
        hardest = min(hardest, game.replies[place] | _ease_for_white(game, position, game.replies[place]) << _MOVE_BITS)
    following = play(game.board, position, BLACK, hardest & _MOVE_MASK)
    return not list_mates(game.board, following, game.checks, game.evasions, 1)


@helper
def _ease_for_white(game: Game, position: Position, reply: int) -> int:
    """Captures are hardest to meet, and then a king that steps away from the edge."""
    if captured(position, BLACK, reply):
        return 0
    if kings(position) >> (reply & 63) & 1:
        return int(9 - count_bits(game.board.king_steps[reply >> 6 & 63]))
    return 9


@subroutine
def _sort_moves(moves: Pointer, count: int) -> None:
    """By the keys above them, which it then removes."""
    for place in range(1, count):
        move = moves[place]
        while place and moves[place - 1] > move:
            moves[place] = moves[place - 1]
            place -= 1
        moves[place] = move
    for place in range(count):
        moves[place] &= _MOVE_MASK


def model_of(positions: NDArray[np.int64], files: int, ranks: int) -> Model:
    replies, checks, evasions = np.empty((3, MAX_MOVES), np.int64)
    game = Game.of(board=board_of(files, ranks), replies=replies, checks=checks, evasions=evasions)
    routines = {"bound": _bound, "actions": _actions, "outcomes": _outcomes}
    world = World.of(facts=game, width=WIDTH, most_rows=MAX_MOVES, has_tries=True, **routines)

    def action_code(name: str) -> int | None:
        try:
            return notation.parse_move(name, files, ranks)
        except InputError:
            return None

    state_name = partial(notation.format_fen, files=files, ranks=ranks)
    why = "there is no guaranteed mate in any number of moves"
    return Model(world, positions, notation.move_name, action_code, notation.percept_name, state_name, why)
