"""Sequences of moves such as `R U2 F'`, with any groups `(A)3`, conjugates `[A: B]` and commutators `[A, B]`."""

import functools
import re
from collections.abc import Callable

from pdbgen.errors import InputError
from pdbgen.permutations.picture import Move, played

MAX_NESTING = 20
_APOSTROPHES = str.maketrans(dict.fromkeys("\u2019\u2018\u2032\u00b4`", "'"))
_WORD = re.compile(r"[\[(:,]|[\])]\d{0,6}'?|[^\s\[\]():,]+")


def power(move: Move, exponent: int) -> Move:
    result = tuple(range(len(move)))
    if exponent < 0:
        move, exponent = tuple(sorted(result, key=move.__getitem__)), -exponent
    while exponent:
        result, move, exponent = played(result, move) if exponent & 1 else result, played(move, move), exponent >> 1
    return result


def effect_of(text: str, cells: int, move_named: Callable[[str], Move]) -> Move:
    """The whole sequence as one move. `move_named` reads each word between the spaces and brackets."""
    words = _WORD.findall(text.translate(_APOSTROPHES))[::-1]
    if "[" not in words:
        words = [word for word in words if word != ","]

    def sequence(depth: int, *ends: str) -> tuple[Move, str]:
        if depth > MAX_NESTING:
            raise InputError(f"its brackets are over {MAX_NESTING} deep, the limit")
        effect = tuple(range(cells))
        while words and words[-1][0] not in "]):,":
            effect = played(effect, group(words.pop(), depth + 1))
        if (end := words.pop() if words else "")[:1] not in ends:
            raise InputError(f"{text!r:.80} has a stray bracket, colon or comma; write (A)3, [A: B] or [A, B]")
        return effect, end

    def group(word: str, depth: int) -> Move:
        if word not in ("(", "["):
            return move_named(word)
        first, end = sequence(depth, *(")" if word == "(" else ":,"))
        if word == "[":
            is_commutator, (second, end) = end == ",", sequence(depth, "]")
            first = functools.reduce(played, [first, second, power(first, -1), *[power(second, -1)] * is_commutator])
        return power(first, int(end[1:].rstrip("'") or 1) * (-1 if end.endswith("'") else 1))

    return sequence(0, "")[0]
