"""A cube's facelets in URFDLB order, worked out from its geometry, and Singmaster's notation."""

import functools
import re
from collections.abc import Sequence

from pdbgen.errors import InputError
from pdbgen.permutations.picture import Move, played
from pdbgen.permutations.scrambles import effect_of

FACES = "URFDLB"
Point = tuple[int, ...]
_AXES: dict[str, Point] = {
    "U": (0, 1, 0),
    "R": (1, 0, 0),
    "F": (0, 0, 1),
    "D": (0, -1, 0),
    "L": (-1, 0, 0),
    "B": (0, 0, -1),
}
_RIGHT_AND_DOWN = {"U": "RF", "R": "BD", "F": "RD", "D": "RB", "L": "FD", "B": "LD"}
_TURNS = {
    **{face: (face, (1,)) for face in FACES},
    **{name: (face, (0, 1)) for face in FACES for name in (face.lower(), f"{face}w")},
    **{name: (face, (0,)) for name, face in zip("MES", "LDF", strict=True)},
    **{name: (face, (-1, 0, 1)) for name, face in zip("xyzXYZ", "RUFRUF", strict=True)},
}
"""The face that each turns like, and its layers."""
_MOVE = re.compile(r"([URFDLB]w?|[urfdlbMESxyzXYZ])([123]?)(['i-]?)(2?)\.*")


def _dot(first: Point, second: Point) -> int:
    return sum(a * b for a, b in zip(first, second, strict=True))


def _cross(a: Point, b: Point) -> Point:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@functools.cache
def facelets(size: int) -> list[tuple[Point, str]]:
    """Each one's piece and face."""
    steps = (-1, 0, 1) if size == 3 else (-1, 1)
    return [
        (
            tuple(
                n + column * r + row * d
                for n, r, d in zip(*map(_AXES.__getitem__, face + _RIGHT_AND_DOWN[face]), strict=True)
            ),
            face,
        )
        for face in FACES
        for row in steps
        for column in steps
    ]


@functools.cache
def turn(size: int, name: str, quarters: int) -> Move:
    """Clockwise."""
    face, layers = _TURNS[name]
    axis = _AXES[face]

    def before(point: Point) -> Point:
        for _ in range(quarters % 4):
            point = tuple(a * _dot(axis, point) + c for a, c in zip(axis, _cross(axis, point), strict=True))
        return point

    places = [(piece, _AXES[own]) for piece, own in facelets(size)]
    return tuple(
        places.index((before(piece), before(normal)) if _dot(piece, axis) in layers else (piece, normal))
        for piece, normal in places
    )


def pieces(size: int) -> list[list[int]]:
    """The facelets of each: corners, edges and then centres. They run clockwise from the U or D one, or else F or B."""
    by_piece: dict[Point, list[int]] = {}
    for number, (piece, _) in sorted(enumerate(facelets(size)), key=lambda item: "UDFBRL".index(item[1][1])):
        by_piece.setdefault(piece, []).append(number)
    for own in by_piece.values():
        normals = [_AXES[facelets(size)[number][1]] for number in own]
        if len(own) == 3 and _dot(_cross(normals[0], normals[1]), normals[2]) > 0:
            own[1:] = own[:0:-1]
    return sorted(by_piece.values(), key=lambda own: -len(own))


def scrambled(size: int, text: str, colours: Sequence[int]) -> Sequence[int]:
    # Typed without capitals, these are face turns and not wide ones.
    return played(colours, effect_of(text, len(colours), functools.partial(_turns_in, size, text.islower())))


@functools.lru_cache(1 << 10)
def _turns_in(size: int, lacks_capitals: bool, word: str) -> Move:
    """Turns may run together, as in `RUR'`, and full stops may part them."""
    text, place, effect = word.lstrip("."), 0, tuple(range(6 * size * size))
    if lacks_capitals:
        text = text.translate(str.maketrans(FACES.lower() + "mes", FACES + "MES"))
    while place < len(text):
        if (match := _MOVE.match(text, place)) is None or (match[2] and match[4]) or (size == 2 and match[1] in "MES"):
            raise InputError(f"{word!r:.40} is not a move; write moves such as R U' F2, or {len(effect)} facelets")
        effect = played(effect, turn(size, match[1], int(match[2] or match[4] or 1) * (-1 if match[3] else 1)))
        place = match.end()
    return effect
