"""One instance from its words, or from a JSON or Python value."""

from collections.abc import Mapping, Sequence
from typing import Any

from pdbgen.errors import InputError
from pdbgen.tiles.grid import Grid
from pdbgen.tiles.notation import board_of_words, words_of
from pdbgen.tiles.puzzle import TilePuzzle
from solve.json_records import instance_named_by, refuse_misspelt
from solve.kind import Instance
from solve.lines import invalid

BOARD_NAMES = ("board", "tiles", "state", "puzzle", "start", "position")


def instance_of_words(name: str, words: Sequence[str], grid: Grid, place: str) -> Instance:
    try:
        board = board_of_words(words, grid)
    except InputError as error:
        return invalid(name, place, error)
    blank = words[board.index(0)]
    if blank != "0" and blank[0].isdigit() and float(blank):
        return Instance(name, board, doubt=f"{place}: the blank is written as {grid.cells}")
    return Instance(name, board)


def instance_of_value(puzzle: TilePuzzle, value: Any, place: str) -> Instance:
    def read(fields: Mapping[str, Any] | None) -> Instance:
        words = words_of(value if fields is None else _board_field(fields, puzzle), puzzle.grid)
        return instance_of_words("", words, puzzle.grid, place)

    return instance_named_by(value, place, read)


def _board_field(fields: Mapping[str, Any], puzzle: TilePuzzle) -> Any:
    refuse_misspelt(fields, ("id", "board", "goal"))
    goal = fields.get("goal", "")
    if str(goal) not in ("", puzzle.goal_name) and (own := TilePuzzle.parse(puzzle.name, goal)) != puzzle:
        raise InputError(f"its goal is {own.goal_name}, but the batch's is {puzzle.goal_name}; give --goal")
    for key in BOARD_NAMES:
        if key in fields:
            return fields[key]
    raise InputError(f"there is no 'board' among its keys ({', '.join(fields)[:80]})")
