"""The rules of chess, on the positions and moves of `notation`. `side` is the colour of the side to move."""

from typing import NamedTuple

from pdbgen.kernels.compiling import helper, subroutine
from pdbgen.kernels.intrinsics import Pointer, lowest_bit
from solve.kriegspiel.board import Board, diagonal_attacks, straight_attacks
from solve.kriegspiel.notation import CHECK_SHIFT

WIDTH = 5
MAX_MOVES = 1088
"""More than any placing of men allows: 16 to each square, and each promotion three times more."""
_MIDDLE_RANKS = (1 << 56) - (1 << 8)
_QUEEN, _KNIGHT = 3, 4


class Position(NamedTuple):
    movers: int
    straight: int
    diagonal: int
    leapers: int
    rights: int


@helper
def load(words: Pointer) -> Position:
    return Position(words[0], words[1], words[2], words[3], words[4])


@helper
def store(words: Pointer, position: Position) -> None:
    words[0], words[1], words[2], words[3], words[4] = position


@helper
def occupied(position: Position) -> int:
    return position.straight | position.diagonal | position.leapers


@helper
def kings(position: Position) -> int:
    return position.straight & position.leapers


@helper
def _pawns(position: Position) -> int:
    return position.diagonal & position.leapers


@helper
def man_on(position: Position, square: int) -> int:
    return (
        position.straight >> square & 1 | (position.diagonal >> square & 1) << 1 | (position.leapers >> square & 1) << 2
    )


@helper
def attackers(board: Board, position: Position, side: int, square: int, enemies: int, blockers: int) -> int:
    """Those of the enemies that would attack a man of this side on a square."""
    leaping = board.knight_leaps[square] & ~(position.straight | position.diagonal)
    leaping |= (
        board.king_steps[square] & position.straight | board.pawn_captures[64 * side + square] & position.diagonal
    )
    sliding = straight_attacks(board, square, blockers) & position.straight
    sliding |= diagonal_attacks(board, square, blockers) & position.diagonal
    return int(enemies & (leaping & position.leapers | sliding & ~position.leapers))


@subroutine
def checkers(board: Board, position: Position, side: int) -> int:
    king, men = lowest_bit(kings(position) & position.movers), occupied(position)
    return attackers(board, position, side, king, men ^ position.movers, men)


@helper
def captured(position: Position, side: int, move: int) -> int:
    """The square of the man that a move takes, as a set."""
    origin, target = 1 << (move & 63), move >> 6 & 63
    if _pawns(position) & origin and position.rights & _MIDDLE_RANKS & 1 << target:
        return 1 << target + 16 * side - 8
    return occupied(position) & 1 << target


@subroutine
def _is_safe(board: Board, position: Position, side: int, move: int) -> bool:
    """Whether a move leaves its king out of check."""
    origin, target, taken = 1 << (move & 63), 1 << (move >> 6 & 63), captured(position, side, move)
    king, men = kings(position) & position.movers, occupied(position) & ~taken
    square = lowest_bit(target if king == origin else king)
    return not attackers(board, position, side, square, men & ~position.movers, men ^ origin | target)


@subroutine
def _castling_targets(board: Board, position: Position, side: int) -> int:
    king, targets, rooks = 4 + 56 * side, 0, position.rights & 255 << 56 * side
    while rooks:
        rook = lowest_bit(rooks)
        rooks &= rooks - 1
        step = 1 if rook > king else -1
        is_clear = not board.between[64 * king + rook] & occupied(position) and not checkers(board, position, side)
        if is_clear and _is_safe(board, position, side, king | king + step << 6):
            targets |= 1 << king + 2 * step
    return targets


@helper
def _targets(board: Board, position: Position, side: int, origin: int) -> int:
    """Where a man may go, if that leaves its king safe."""
    man, men, targets = 1 << origin, occupied(position), 0
    if not position.leapers & man:
        if position.straight & man:
            targets = straight_attacks(board, origin, men)
        if position.diagonal & man:
            targets |= diagonal_attacks(board, origin, men)
    elif position.diagonal & man:
        forward = 8 - 16 * side
        targets = 1 << origin + forward & ~men
        if targets and board.is_full_size and origin >> 3 == 1 + 5 * side:
            targets |= 1 << origin + 2 * forward & ~men
        targets |= board.pawn_captures[64 * side + origin] & (men | position.rights & _MIDDLE_RANKS)
    elif position.straight & man:
        targets = board.king_steps[origin] | (_castling_targets(board, position, side) if position.rights else 0)
    else:
        targets = board.knight_leaps[origin]
    return targets & ~position.movers


@subroutine
def is_legal(board: Board, position: Position, side: int, move: int) -> bool:
    origin, target = move & 63, 1 << (move >> 6 & 63)
    if not position.movers >> origin & 1 or not _targets(board, position, side, origin) & target:
        return False
    promotes = _pawns(position) >> origin & 1 != 0 and board.last_ranks & target != 0
    return promotes == (move >> 12 != 0) and _is_safe(board, position, side, move)


@subroutine
def _shields(board: Board, position: Position, king: int, enemies: int) -> int:
    """The men of either side that alone stand between a king and an enemy slider."""
    aligned = board.straight_reach[king] & position.straight | board.diagonal_reach[king] & position.diagonal
    snipers, shields = aligned & enemies & ~position.leapers, 0
    while snipers:
        blockers = board.between[64 * king + lowest_bit(snipers)] & occupied(position)
        snipers &= snipers - 1
        shields |= 0 if blockers & blockers - 1 else blockers
    return shields


@subroutine
def list_moves(board: Board, position: Position, side: int, out: Pointer, enough: int, wants_checks: bool) -> int:
    """Writes legal moves, the king's first, until there are enough. `wants_checks` skips most that give no check."""
    men, king_man, count = occupied(position), kings(position) & position.movers, 0
    king, enemy_king = lowest_bit(king_man), lowest_bit(kings(position) ^ king_man)
    unmaskers = _shields(board, position, enemy_king, position.movers) if wants_checks else -1
    targets = _targets(board, position, side, king) if unmaskers & king_man or position.rights else 0
    while targets:
        target = lowest_bit(targets)
        targets &= targets - 1
        if not attackers(board, position, side, target, men ^ position.movers, men ^ king_man):
            out[count] = king | target << 6
            count += 1
            if count >= enough:
                return count
    others, passed = position.movers ^ king_man, position.rights & _MIDDLE_RANKS
    if not others:
        return count
    checking, useful = checkers(board, position, side), -1
    if checking:
        useful = 0 if checking & checking - 1 else checking | board.between[64 * king + lowest_bit(checking)]
    pinned = _shields(board, position, king, men ^ position.movers)
    while others:
        origin = lowest_bit(others)
        man, others = others & -others, others & others - 1
        is_pawn = _pawns(position) & man != 0
        en_passant = passed if is_pawn else 0
        targets = _targets(board, position, side, origin) & (useful | en_passant)
        if not unmaskers & man:
            targets &= _checking_squares(board, position, side, man, enemy_king) | en_passant
        while targets:
            target = lowest_bit(targets)
            targets &= targets - 1
            move = origin | target << 6
            if not (pinned & man or en_passant >> target & 1) or _is_safe(board, position, side, move):
                promotes = is_pawn and board.last_ranks >> target & 1 != 0
                for promotion in range(4 if promotes else 1):  # queen, knight, rook, bishop
                    out[count] = move | (((promotion + _QUEEN - 1) % _KNIGHT + 1) << 12 if promotes else 0)
                    count += 1
                if count >= enough:
                    return count
    return count


@helper
def _checking_squares(board: Board, position: Position, side: int, man: int, enemy_king: int) -> int:
    if _pawns(position) & man:
        return int(board.pawn_captures[64 * (1 - side) + enemy_king] | board.last_ranks)
    if position.leapers & man:
        return int(board.knight_leaps[enemy_king])
    squares = straight_attacks(board, enemy_king, occupied(position)) if position.straight & man else 0
    return squares | (diagonal_attacks(board, enemy_king, occupied(position)) if position.diagonal & man else 0)


@subroutine
def play(board: Board, position: Position, side: int, move: int) -> Position:
    origin, target, taken = move & 63, move >> 6 & 63, captured(position, side, move)
    man = man_on(position, origin)
    kept, arriving = ~(1 << origin | taken), move >> 12 if move >> 12 else man
    straight, rights = position.straight & kept | (arriving & 1) << target, position.rights & ~_MIDDLE_RANKS & kept
    if rights and kings(position) >> origin & 1:
        rights &= ~(255 << 56 * side)
    if kings(position) >> origin & 1 and abs(target - origin) == 2:
        straight ^= 1 << (origin + target >> 1) | 1 << (origin + 3 if target > origin else origin - 4)
    after = Position(
        (occupied(position) ^ position.movers) & kept,
        straight,
        position.diagonal & kept | (arriving >> 1 & 1) << target,
        position.leapers & kept | (arriving >> 2) << target,
        rights,
    )
    if _pawns(position) >> origin & 1 and abs(target - origin) == 16:
        return with_passed_square(board, after, 1 - side, origin + target >> 1)
    return after


@subroutine
def with_passed_square(board: Board, position: Position, side: int, square: int) -> Position:
    """En passant is part of a position only if a pawn can really take, so that equal positions are equal words."""
    movers, straight, diagonal, leapers, rights = position
    offered = Position(movers, straight, diagonal, leapers, rights | 1 << square)
    takers = board.pawn_captures[64 * (1 - side) + square] & _pawns(position) & movers
    while takers:
        if _is_safe(board, offered, side, lowest_bit(takers) | square << 6):
            return offered
        takers &= takers - 1
    return Position(movers, straight, diagonal, leapers, rights & ~(1 << square))


@subroutine
def announcement(board: Board, before: Position, side: int, move: int, after: Position) -> int:
    taken, checking = captured(before, side, move), checkers(board, after, 1 - side)
    heard: int = lowest_bit(taken) + 1 if taken else 0
    while checking:
        heard += board.check_codes[64 * lowest_bit(kings(after) & after.movers) + lowest_bit(checking)] << CHECK_SHIFT
        checking &= checking - 1
    return heard
