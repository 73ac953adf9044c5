"""A vacuum world as users write it."""

import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pdbgen.errors import InputError, unknown_name
from solve.belief.problem import MAX_STATES, Allowance, Model
from solve.json_records import as_list, whole_number

MAX_SQUARES = 248
KEYS = ("rows", "columns", "start", "dirt", "erratic", "sensors")
SENSORS = ("position", "dirt")
_MOVES = {"left": "l", "right": "r", "up": "u", "down": "d"}


@dataclass(frozen=True)
class VacuumProblem:
    """Squares are numbered from 0, row by row from the top left."""

    rows: int
    columns: int
    start: tuple[int, ...]
    dirt: tuple[int, ...] | str
    erratic: str
    sensors: tuple[str, ...]
    limit: int | None
    place: str

    def model(self, allowance: Allowance) -> Model:
        from solve.vacuum.world import model_of

        if _state_count(self.rows * self.columns, self.start, self.dirt) > allowance.states:
            raise MemoryError
        return model_of(self)


def _state_count(squares: int, start: tuple[int, ...], dirt: tuple[int, ...] | str) -> int:
    return len(start) * (1 << squares if dirt == "unknown" else squares if dirt == "one" else 1)


def parse(fields: Mapping[str, Any], limit: int | None, place: str) -> VacuumProblem:
    rows, columns = (whole_number(fields, key, 1, MAX_SQUARES) for key in ("rows", "columns"))
    if (squares := rows * columns) > MAX_SQUARES:
        raise InputError(f"{rows}x{columns} is {squares} squares; the limit is {MAX_SQUARES}")
    start = _squares_or_word(fields.get("start", [0]), "start", squares, ("any",))
    start = tuple(range(squares)) if isinstance(start, str) else start
    if not start:
        raise InputError("'start' lists no square")
    dirt = _squares_or_word(fields.get("dirt", [squares - 1]), "dirt", squares, ("unknown", "one"))
    if (states := _state_count(squares, start, dirt)) > MAX_STATES:
        raise InputError(f"the agent could be in any of {states:.3g} states at the start; the limit is {MAX_STATES:,}")
    sensors = _words(fields.get("sensors", SENSORS))
    for sensor in sensors:
        if sensor not in SENSORS:
            raise unknown_name("sensor", sensor, SENSORS)
    erratic = "".join(_MOVES.get(word, word) for word in _words(fields.get("erratic", "rd")))
    if not set(erratic) <= set("lrud"):
        raise InputError(f"'erratic' holds any of the moves l, r, u and d, not {fields['erratic']!r:.80}")
    moves = "".join(move for move in "lrud" if move in erratic)
    senses = tuple(sensor for sensor in SENSORS if sensor in sensors)
    return VacuumProblem(rows, columns, start, dirt, moves, senses, limit, place)


def _words(value: Any) -> list[str]:
    text = " ".join(map(str, as_list(value))).lower()
    return [word for word in re.split(r"[\s,;+]+", text) if word not in ("", "none")]


def _squares_or_word(value: Any, key: str, squares: int, words: tuple[str, ...]) -> tuple[int, ...] | str:
    if isinstance(value, str) and not value.strip().isdecimal():
        if value.strip().lower() not in words:
            raise InputError(f"'{key}' is a list of squares or {' or '.join(map(repr, words))}, not {value!r:.80}")
        return value.strip().lower()
    name = f"a square in '{key}'"
    return tuple(sorted({whole_number({name: each}, name, 0, squares - 1) for each in as_list(value)}))


def generate(seed: int, rows: int | None = None, columns: int | None = None) -> Iterator[dict[str, Any]]:
    """Worlds of every sort, a few of them unsolvable."""
    generator = random.Random(seed)
    if (rows or 3) * (columns or 4) > MAX_SQUARES:
        raise InputError(f"a vacuum world has at most {MAX_SQUARES} squares")
    while True:
        height = rows or generator.randint(1, 3)
        width = columns or generator.randint(2, 3 if height == 3 else 4)
        squares = range(height * width)

        def some(most: int, squares: range = squares) -> list[int]:
            return sorted(generator.sample(squares, generator.randint(1, min(most, len(squares)))))

        erratic = generator.choice(["", "l", "r", "r", "r"]) + generator.choice(["", "u", "d", "d", "d"])
        yield {
            "rows": height,
            "columns": width,
            "start": generator.choice([some(1), some(1), some(3), "any"]),
            "dirt": generator.choice([some(2), some(len(squares)), "one", "unknown" if len(squares) <= 16 else "one"]),
            "erratic": "lrud" if generator.random() < 0.04 else erratic,
            "sensors": [sensor for sensor in SENSORS if generator.random() < 0.7],
        }
