"""White's mates in one. Most of a search's time goes on showing that there is none."""

from pdbgen.kernels.compiling import helper, subroutine
from pdbgen.kernels.intrinsics import Pointer, lowest_bit
from solve.kriegspiel.board import Board, diagonal_attacks, straight_attacks
from solve.kriegspiel.notation import BLACK, DIAGONAL, LEAPER, STRAIGHT, WHITE
from solve.kriegspiel.rules import MAX_MOVES, Position, checkers, kings, list_moves, man_on, occupied, play


@subroutine
def list_mates(board: Board, position: Position, out: Pointer, scratch: Pointer, enough: int) -> int:
    """A mate must cover each square that the king can now flee to, which rules out most checks without playing them."""
    checks, count = list_moves(board, position, WHITE, out, MAX_MOVES, True), 0
    if not checks:
        return 0
    king = kings(position) & ~position.movers
    blockers = occupied(position) ^ king
    flights, behind_sliders = board.king_steps[lowest_bit(king)] & (~blockers | position.movers), 0
    men = position.movers
    while men:
        square = lowest_bit(men)
        men &= men - 1
        attacks = _attacks(board, man_on(position, square), square, blockers)
        flights &= ~attacks
        behind_sliders |= 0 if position.leapers >> square & 1 else attacks
    for place in range(checks):
        move = out[place]
        origin, target = move & 63, move >> 6 & 63
        man = move >> 12 if move >> 12 else man_on(position, origin)
        uncovered = flights & ~_attacks(board, man, target, blockers ^ 1 << origin)
        if behind_sliders >> origin & 1:
            uncovered &= ~(board.straight_reach[origin] | board.diagonal_reach[origin])
        if not uncovered or position.rights:  # castling and en passant move a second man
            after = play(board, position, WHITE, move)
            if not list_moves(board, after, BLACK, scratch, 1, False) and checkers(board, after, BLACK):
                out[count] = move
                count += 1
                if count == enough:
                    break
    return count


@helper
def _attacks(board: Board, man: int, square: int, blockers: int) -> int:
    if man == LEAPER:
        return int(board.knight_leaps[square])
    if man & LEAPER:
        return int(board.king_steps[square] if man & STRAIGHT else board.pawn_captures[square])
    attacks = straight_attacks(board, square, blockers) if man & STRAIGHT else 0
    return attacks | (diagonal_attacks(board, square, blockers) if man & DIAGONAL else 0)
