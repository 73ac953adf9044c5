"""Positions, moves and announcements, as text and as the numbers that kernels use.

A position is five sets of squares: the men of the side to move; three planes that together give each man's type; and
the rights, which are the rooks that may castle and the square where a pawn may be taken en passant.
A move is `origin | target << 6 | promotion << 12`. An announcement is `capture + 1 | checks << 7`.
"""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pdbgen.errors import InputError

WHITE, BLACK = 0, 1
STRAIGHT, DIAGONAL, LEAPER = 1, 2, 4
TYPES = {
    "r": STRAIGHT,
    "b": DIAGONAL,
    "q": STRAIGHT | DIAGONAL,
    "n": LEAPER,
    "k": LEAPER | STRAIGHT,
    "p": LEAPER | DIAGONAL,
}
CHECKS = ("rank", "file", "long", "knight", "short")
"""Each adds its own power of two. The last can count to two: where a king's diagonals are equal, both are short."""
CHECK_SHIFT, ANNOUNCEMENT_BITS = 7, 13
OPENING = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
SIDES = range(4, 9)
"""The lengths that a board's sides may have."""
_LETTERS = {code: letter for letter, code in TYPES.items()}
_CASTLING = {"K": (4, 7), "Q": (4, 0), "k": (60, 63), "q": (60, 56)}


@dataclass(frozen=True)
class Diagram:
    """What a FEN says."""

    files: int
    ranks: int
    side: int
    white: int
    planes: tuple[int, int, int]
    rights: int

    @property
    def words(self) -> tuple[int, ...]:
        occupied = self.planes[0] | self.planes[1] | self.planes[2]
        return occupied ^ self.white if self.side == BLACK else self.white, *self.planes, self.rights

    @property
    def white_view(self) -> tuple[int, ...]:
        return *(plane & self.white for plane in self.planes), self.rights & 255

    def man_on(self, square: int) -> str:
        letter = _LETTERS.get(sum((plane >> square & 1) << bit for bit, plane in enumerate(self.planes)), "")
        return letter.upper() if self.white >> square & 1 else letter


def parse_fen(text: object) -> Diagram:
    """The side to move, the rights and the counters may be left out."""
    if not isinstance(text, str) or not text.split():
        raise InputError(f"a position is a FEN, not {text!r:.80}")
    placement, *rest = text.split()
    side, castling, en_passant = (*rest, *("w", "-", "-")[len(rest) :])[:3]
    if side.lower() not in ("w", "b"):
        raise InputError(f"the side to move is w or b, not {side!r:.20}")
    rows = [_parse_rank(row) for row in placement.split("/", 9)[::-1]]
    files, packed = rows[0][0], sum(row << 8 * rank for rank, (_, row) in enumerate(rows))
    if len(rows) not in SIDES or files not in SIDES or any(width != files for width, _ in rows):
        widths = ", ".join(str(width) for width, _ in reversed(rows))
        raise InputError(f"a board has 4 to 8 ranks of the same 4 to 8 squares, but these have {widths}")
    white, straight, diagonal, leapers = (packed >> shift & (1 << 64) - 1 for shift in (0, 64, 128, 192))
    for name, own in (("White", white), ("Black", ~white)):
        if (kings := (straight & leapers & own).bit_count()) != 1:
            raise InputError(f"{name} has {kings} kings" if kings else f"{name}'s king is missing")
    if diagonal & leapers & (255 | 255 << 8 * (len(rows) - 1)):
        raise InputError("a pawn stands on the first or last rank")
    diagram = Diagram(files, len(rows), int(side.lower() == "b"), white, (straight, diagonal, leapers), 0)
    if castling == en_passant == "-":
        return diagram
    return Diagram(**{**vars(diagram), "rights": _parse_rights(diagram, castling, en_passant)})


@functools.lru_cache(1 << 14)
def _parse_rank(row: str) -> tuple[int, int]:
    """Its width, and the white men and the three planes, 64 bits apart."""
    width = packed = 0
    for letter in row[:16]:
        if letter in "12345678":
            width += int(letter)
        elif letter in "rnbqkpRNBQKP":
            bits = TYPES[letter.lower()] << 1 | letter.isupper()
            packed |= sum((bits >> plane & 1) << 64 * plane for plane in range(4)) << width
            width += 1
        else:
            raise InputError(f"{letter!r} is not a man or a number of empty squares")
    return width, packed


def _parse_rights(diagram: Diagram, castling: str, en_passant: str) -> int:
    if (diagram.files, diagram.ranks) != (8, 8):
        raise InputError("castling and en passant need the 8x8 board; write - for both")
    rights = 0
    for letter in castling.strip("-"):
        if letter not in _CASTLING:
            raise InputError(f"castling rights are any of KQkq or -, not {castling!r:.20}")
        if "".join(map(diagram.man_on, _CASTLING[letter])) != ("KR" if letter.isupper() else "kr"):
            raise InputError(f"the castling right {letter} needs the king and that rook on their first squares")
        rights |= 1 << _CASTLING[letter][1]
    if en_passant != "-":
        square, (rank, forward, pawn) = parse_square(en_passant, 8, 8), ((5, 8, "p"), (2, -8, "P"))[diagram.side]
        if square // 8 != rank or [diagram.man_on(square + step) for step in (-forward, 0, forward)] != [pawn, "", ""]:
            raise InputError(f"no pawn can just have passed {en_passant}")
        rights |= 1 << square
    return rights


def format_fen(words: Sequence[int], files: int, ranks: int, side: int = WHITE) -> str:
    movers, straight, diagonal, leapers, rights = (int(word) for word in words)
    diagram = Diagram(files, ranks, side, ~movers if side == BLACK else movers, (straight, diagonal, leapers), rights)
    rows = ("".join(diagram.man_on(8 * rank + file) or "1" for file in range(files)) for rank in reversed(range(ranks)))
    placement = re.sub("1+", lambda empty: str(len(empty[0])), "/".join(rows))
    castling = "".join(letter for letter, (_, rook) in _CASTLING.items() if rights >> rook & 1)
    passed = rights & (1 << 56) - (1 << 8)
    return f"{placement} {'wb'[side]} {castling or '-'} {square_name(passed.bit_length() - 1) if passed else '-'} 0 1"


def parse_square(text: object, files: int, ranks: int) -> int:
    name = str(text).strip().lower()
    if len(name) != 2 or name[0] not in "abcdefgh"[:files] or name[1] not in "12345678"[:ranks]:
        raise InputError(f"{text!r:.20} is not a square of the {files}x{ranks} board")
    return 8 * (int(name[1]) - 1) + ord(name[0]) - ord("a")


def square_name(square: int) -> str:
    return f"{'abcdefgh'[square % 8]}{square // 8 + 1}"


def parse_move(text: object, files: int, ranks: int) -> int:
    match = re.fullmatch(r"(\w\d)[-x ]?(\w\d)=?([qrbn]?)", str(text).strip().lower())
    if match is None:
        raise InputError(f"a try names two squares and any promotion, such as e2e4, e1g1 or a7a8q, not {text!r:.20}")
    return (
        parse_square(match[1], files, ranks) | parse_square(match[2], files, ranks) << 6 | TYPES.get(match[3], 0) << 12
    )


def move_name(move: int) -> str:
    return square_name(move & 63) + square_name(move >> 6 & 63) + _LETTERS.get(move >> 12, "")


def announcement_name(announcement: int) -> str:
    capture, checks = announcement % (1 << CHECK_SHIFT), announcement >> CHECK_SHIFT
    heard = [f"{name} check" for bit, name in enumerate((*CHECKS, "double short")) if checks >> bit & 1]
    return " and ".join([f"capture on {square_name(capture - 1)}"] * bool(capture) + heard) or "silence"


@functools.lru_cache(1 << 12)
def percept_name(percept: int) -> str:
    """What White hears of its own move, and then of Black's."""
    return f"{announcement_name(percept % (1 << ANNOUNCEMENT_BITS))}, {announcement_name(percept >> ANNOUNCEMENT_BITS)}"
