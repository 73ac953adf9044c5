"""Follows the positions that agree with what White has heard."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pdbgen.errors import InputError
from pdbgen.kernels.compiling import kernel
from pdbgen.kernels.intrinsics import lowest_bit, pointer
from pdbgen.kernels.structs import struct_at
from solve.belief.problem import MAX_STATES, Allowance
from solve.belief.rows import distinct
from solve.kriegspiel import rules
from solve.kriegspiel.board import Board, board_of
from solve.kriegspiel.notation import BLACK, WHITE

ANY_MOVE = ANY_ANNOUNCEMENT = -1
Positions = NDArray[np.int64]
"""`[position, word]`."""

_MOVES_AT_ONCE = 1 << 15
_PARENT, _MOVE, _HEARD = range(3)
_CAN_MOVE, _CHECKS_ENEMY = 1, 2


class Referee:
    def __init__(self, files: int, ranks: int, allowance: Allowance) -> None:
        self._board, self._allowance = board_of(files, ranks), allowance
        self._moves = np.empty(rules.MAX_MOVES, np.int64)

    def moves_from(self, position: NDArray[np.int64], side: int) -> tuple[list[int], list[int], Positions]:
        """The legal moves, what each announces, and where each leads."""
        notes, following = next(self._successors(position[None], side, ANY_MOVE, ANY_ANNOUNCEMENT))
        return notes[:, _MOVE].tolist(), notes[:, _HEARD].tolist(), following

    def after_try(self, belief: Positions, move: int, heard: int | None) -> Positions:
        """`heard` is None if the try was illegal."""
        if heard is not None:
            return self._gathered(belief, WHITE, move, heard)
        is_refused = np.ones(len(belief), bool)
        for notes, _ in self._successors(belief, WHITE, move, ANY_ANNOUNCEMENT):
            is_refused[notes[:, _PARENT]] = False
        return belief[is_refused]

    def after_reply(self, belief: Positions, heard: int) -> Positions:
        """The game goes on, so White is neither mated nor stalemated."""
        belief = self._gathered(belief, BLACK, ANY_MOVE, heard)
        return belief[self._tidy(belief, WHITE) & _CAN_MOVE > 0]

    def first_impossible(self, positions: Positions, side: int) -> int | None:
        """The first in which the side to move could take the king. It drops en passant squares that are of no use."""
        return next(iter(np.flatnonzero(self._tidy(positions, side) & _CHECKS_ENEMY).tolist()), None)

    def _tidy(self, positions: Positions, side: int) -> NDArray[np.uint8]:
        flags = np.empty(len(positions), np.uint8)
        _inspect(self._board.address, positions, side, self._moves, flags)
        return flags

    def _gathered(self, belief: Positions, side: int, move: int, heard: int) -> Positions:
        parts, unsifted = [belief[:0]], 0
        for _, following in self._successors(belief, side, move, heard):
            parts.append(following)
            if (unsifted := unsifted + len(following)) > self._allowance.states // 2:
                parts, unsifted = [self._sifted(parts)], 0
        return self._sifted(parts)

    def _sifted(self, parts: list[Positions]) -> Positions:
        belief = distinct(np.concatenate(parts))
        if len(belief) > MAX_STATES:
            raise InputError(f"over {MAX_STATES:,} positions are possible, the limit; start from a later 'fen'")
        if len(belief) > self._allowance.states:
            raise MemoryError
        return belief

    def _successors(
        self, belief: Positions, side: int, move: int, heard: int
    ) -> Iterator[tuple[NDArray[np.int64], Positions]]:
        taken, room = 0, min(32 * len(belief), _MOVES_AT_ONCE) + rules.MAX_MOVES
        while taken < len(belief):
            if self._allowance.is_stopped():
                raise TimeoutError
            notes, following = np.empty((room, 3), np.int64), np.empty((room, rules.WIDTH), np.int64)
            taken, count = _play_all(
                self._board.address, belief, taken, side, move, heard, self._moves, notes, following
            )
            yield notes[:count], following[:count]


@kernel
def _play_all(
    address: int,
    belief: Positions,
    first: int,
    side: int,
    wanted_move: int,
    wanted_announcement: int,
    moves: NDArray[np.int64],
    notes: NDArray[np.int64],
    out: Positions,
) -> tuple[int, int]:
    """Until `out` may overflow. Returns the position to go on from, and how many it wrote."""
    board, written = struct_at(Board, address), 0
    for parent in range(first, len(belief)):
        if written + rules.MAX_MOVES > len(out):
            return parent, written
        position, moves[0] = rules.load(pointer(belief[parent])), wanted_move
        if wanted_move == ANY_MOVE:
            count = rules.list_moves(board, position, side, pointer(moves), rules.MAX_MOVES, False)
        else:
            count = int(rules.is_legal(board, position, side, wanted_move))
        for place in range(count):
            after = rules.play(board, position, side, moves[place])
            heard = rules.announcement(board, position, side, moves[place], after)
            if wanted_announcement == ANY_ANNOUNCEMENT or heard == wanted_announcement:
                notes[written, _PARENT], notes[written, _MOVE], notes[written, _HEARD] = parent, moves[place], heard
                rules.store(pointer(out[written]), after)
                written += 1
    return len(belief), written


@kernel
def _inspect(address: int, positions: Positions, side: int, moves: NDArray[np.int64], flags: NDArray[np.uint8]) -> None:
    board = struct_at(Board, address)
    for number in range(len(positions)):
        position = rules.load(pointer(positions[number]))
        if position.rights & ~board.last_ranks:
            position = rules.with_passed_square(board, position, side, lowest_bit(position.rights & ~board.last_ranks))
            rules.store(pointer(positions[number]), position)
        movers, straight, diagonal, leapers, rights = position
        turned = rules.Position(rules.occupied(position) ^ movers, straight, diagonal, leapers, rights)
        can_move = rules.list_moves(board, position, side, pointer(moves), 1, False) > 0
        flags[number] = _CAN_MOVE * can_move + _CHECKS_ENEMY * (rules.checkers(board, turned, 1 - side) != 0)
