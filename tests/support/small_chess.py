"""Chess and Kriegspiel on a small square board, by brute force. A position is a string of men, from a1 on."""

from collections import defaultdict
from functools import cache
from math import isqrt

STRAIGHT, DIAGONAL = [(1, 0), (0, 1), (-1, 0), (0, -1)], [(1, 1), (1, -1), (-1, 1), (-1, -1)]
LEAPS = [(a * b, c * (3 - b)) for a in (1, -1) for b in (1, 2) for c in (1, -1)]
STEPS = {"r": STRAIGHT, "b": DIAGONAL, "q": STRAIGHT + DIAGONAL, "k": STRAIGHT + DIAGONAL, "n": LEAPS}


def position_of(fen):
    return "".join("." * int(c) if c.isdigit() else c for rank in fen.split()[0].split("/")[::-1] for c in rank)


def fen_of(position):
    side = isqrt(len(position))
    return "/".join(position[first : first + side] for first in range(0, len(position), side)[::-1]).replace(".", "1")


def reach(position, origin):
    side, man = isqrt(len(position)), position[origin]
    up = 1 if man.isupper() else -1
    for across, along in STEPS.get(man.lower(), [(-1, up), (0, up), (1, up)]):
        for distance in range(1, side if man in "rbqRBQ" else 2):
            file, rank = origin % side + across * distance, origin // side + along * distance
            if not (0 <= file < side and 0 <= rank < side):
                break
            there = position[rank * side + file]
            is_open = there == "." or there.isupper() != man.isupper()
            if is_open and (man not in "pP" or (there == ".") == (across == 0)):
                yield rank * side + file
            if there != ".":
                break


def men(position, is_white):
    return [square for square, man in enumerate(position) if man != "." and man.isupper() == is_white]


def checks(position, on_white):
    side, king, names = isqrt(len(position)), position.index("kK"[on_white]), []
    rank, file = divmod(king, side)
    for square in men(position, not on_white):
        if king in reach(position, square):
            across, along = square % side - file, square // side - rank
            lengths = side - abs(file - rank), side - abs(file + rank - side + 1)
            diagonal = "long" if lengths[across != along] > lengths[across == along] else "short"
            names.append(
                "rank" if not along else "file" if not across else diagonal if abs(across) == abs(along) else "knight"
            )
    return tuple(sorted(names))


@cache
def moves(position, is_white):
    side, found = isqrt(len(position)), {}
    for origin in men(position, is_white):
        for target in reach(position, origin):
            promotes = position[origin] in "pP" and target // side in (0, side - 1)
            for man in ("qrbn", "QRBN")[is_white] if promotes else position[origin]:
                after = list(position)
                after[origin], after[target] = ".", man
                if not checks(after := "".join(after), is_white):
                    capture = target if position[target] != "." else None
                    found[origin, target, man] = (capture, checks(after, not is_white)), after
    return found


@cache
def is_won(belief, count):
    """It tries every order of tries."""
    if not belief or not count:
        return not belief
    for move in {move for position in belief for move in moves(position, True)}:
        following, refusing, loses = defaultdict(set), set(), False
        for position in belief:
            if move not in moves(position, True):
                refusing.add(position)
                continue
            heard, after = moves(position, True)[move]
            loses |= not moves(after, False) and not heard[1]
            for also_heard, reply in moves(after, False).values():
                following[heard, also_heard].add(reply)
        holds = not loses and all(is_won(frozenset(each), count - 1) for each in following.values())
        if holds and is_won(frozenset(refusing), count):
            return True
    return False


def mate_in(fens, most):
    return next((count for count in range(1, most + 1) if is_won(frozenset(map(position_of, fens)), count)), None)
