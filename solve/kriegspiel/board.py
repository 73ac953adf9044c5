"""A board's lines and leaps as sets of squares. A square is bit `8 * rank + file`, whatever the board's size."""

import functools
import itertools

import numpy as np

from pdbgen.kernels.compiling import helper
from pdbgen.kernels.intrinsics import highest_bit
from pdbgen.kernels.structs import Int64s, Struct, struct
from solve.kriegspiel.notation import CHECKS

_RANK, _FILE, _RISING, _FALLING = range(4)
_LINE_STEPS = ((1, 0), (0, 1), (1, 1), (-1, 1))
_KNIGHT_STEPS = [(across, up) for across in (-2, -1, 1, 2) for up in (-2, -1, 1, 2) if abs(across) != abs(up)]
_KING_STEPS = [(across, up) for across in (-1, 0, 1) for up in (-1, 0, 1) if across or up]


@struct
class Board(Struct):
    halves: Int64s
    """`[square, line, half]`: the squares of a rank, file, rising or falling diagonal that lie below and above."""
    straight_reach: Int64s
    diagonal_reach: Int64s
    """On the empty board."""
    knight_leaps: Int64s
    king_steps: Int64s
    pawn_captures: Int64s
    """`[side, square]`."""
    between: Int64s
    """`[square, square]`."""
    check_codes: Int64s
    """`[king, attacker]`: what that check adds to an announcement."""
    last_ranks: int
    is_full_size: int


@functools.cache
def board_of(files: int, ranks: int) -> Board:
    def ray(square: int, across: int, up: int, length: int = 8) -> list[int]:
        places = ((square % 8 + step * across, square // 8 + step * up) for step in range(1, length + 1))
        return [8 * rank + file for file, rank in places if 0 <= file < files and 0 <= rank < ranks]

    def mask(squares: list[int]) -> int:
        return sum(1 << square for square in squares)

    def leaps(steps: list[tuple[int, int]]) -> list[int]:
        return [sum(mask(ray(square, *step, 1)) for step in steps) for square in range(64)]

    halves, between = np.zeros((64, 4, 2), np.uint64), np.zeros((64, 64), np.uint64)
    check_codes = np.full((64, 64), 1 << CHECKS.index("knight"))
    for square in range(64):
        lines = [(ray(square, -across, -up), ray(square, across, up)) for across, up in _LINE_STEPS]
        rising, falling = (sum(map(len, lines[line])) for line in (_RISING, _FALLING))
        names = "rank", "file", "long" if rising > falling else "short", "long" if falling > rising else "short"
        for line, half in itertools.product(range(4), range(2)):
            halves[square, line, half] = mask(squares := lines[line][half])
            for distance, other in enumerate(squares):
                between[square, other], check_codes[square, other] = (
                    mask(squares[:distance]),
                    1 << CHECKS.index(names[line]),
                )
    return Board.of(
        halves=halves,
        straight_reach=halves[:, :_RISING].sum(axis=(1, 2)),
        diagonal_reach=halves[:, _RISING:].sum(axis=(1, 2)),
        knight_leaps=np.array(leaps(_KNIGHT_STEPS), np.uint64),
        king_steps=np.array(leaps(_KING_STEPS), np.uint64),
        pawn_captures=np.array([leaps([(-1, up), (1, up)]) for up in (1, -1)], np.uint64),
        between=between,
        check_codes=check_codes,
        last_ranks=255 | 255 << 8 * (ranks - 1),
        is_full_size=files == ranks == 8,
    )


@helper
def _along(board: Board, line: int, occupied: int) -> int:
    """From the nearest man below to the nearest above: the difference of their bits sets all between."""
    below, above = board.halves[line], board.halves[line + 1]
    blockers = above & occupied
    return int((below | above) & (2 * (blockers & -blockers) - (1 << highest_bit(below & occupied | 1))))


@helper
def straight_attacks(board: Board, square: int, occupied: int) -> int:
    return _along(board, 8 * square + 2 * _RANK, occupied) | _along(board, 8 * square + 2 * _FILE, occupied)


@helper
def diagonal_attacks(board: Board, square: int, occupied: int) -> int:
    return _along(board, 8 * square + 2 * _RISING, occupied) | _along(board, 8 * square + 2 * _FALLING, occupied)
