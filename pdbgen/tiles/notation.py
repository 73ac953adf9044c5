"""One board, as text or as a Python value."""

import functools
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import Any

from pdbgen.errors import InputError
from pdbgen.notation import split_words
from pdbgen.tiles.grid import Grid

BLANK_MARKS = ("_", "x", "X", "-", "*")


def format_board(board: Iterable[int]) -> str:
    return " ".join(map(str, board))


@functools.cache
def tile_spellings(cells: int) -> dict[str, int]:
    """The tile that each word means. The number of cells is one more way to write the blank."""
    forms = ("{}", "{:02}", "{}.0", "{}.", "{:.18e}")  # the last three as spreadsheets and NumPy write them
    numbers = {form.format(number): number % cells for number in range(cells + 1) for form in forms}
    return numbers | dict.fromkeys(BLANK_MARKS, 0)


def words_of(value: Any, grid: Grid) -> list[str]:
    """The words of text, or the items of a flat or nested sequence."""
    if isinstance(value, str):
        words = split_words(value)
        if "/" in value or "]" in value or ")" in value:
            _require_row_lengths(value, grid)
        is_run_of_digits = len(words) in (1, grid.height) and len("".join(words)) == grid.cells <= 10
        return list("".join(words)) if is_run_of_digits else words
    items = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(items, Sequence):
        raise InputError(f"a board is a list of tiles or text, not {type(value).__name__}")
    if items and isinstance(items[0], Sequence) and not isinstance(items[0], str):
        if not all(isinstance(row, Sequence) and len(row) == grid.width for row in items):
            raise InputError(f"each row of a {grid} board needs {grid.width} tiles")
        items = [tile for row in items for tile in row]
    return list(map(str, items))


def _require_row_lengths(text: str, grid: Grid) -> None:
    """Rows that are marked off must have the board's width, or its width and height may have been swapped."""
    rows = [split_words(row) for row in re.split(r"/|[\])][^\w\[\]()]*[\[(]", text)]
    if all(len(row) == 1 for row in rows):
        lengths = [len(row[0]) for row in rows] if len(rows) < grid.cells == len("".join(chain(*rows))) else []
    else:
        lengths = [len(row) for row in rows]
    # Counted from the end, as a name may come first.
    row_ends = [end for end in accumulate(reversed(lengths)) if end < grid.cells]
    if sum(lengths) >= grid.cells and len(row_ends) < grid.cells - 1 and any(end % grid.width for end in row_ends):
        raise InputError(f"the board needs {grid.height} rows of {grid.width}, but has rows of {format_board(lengths)}")


def board_of_words(words: Sequence[str], grid: Grid) -> bytes:
    cells = grid.cells
    spellings = tile_spellings(cells)
    if len(words) != cells:
        raise InputError(f"a {grid} board has {cells} cells, but this one has {len(words)}")
    try:
        board = bytes(map(spellings.__getitem__, words))
    except KeyError as error:
        raise InputError(f"{error.args[0][:40]!r} is not a tile; use 1 to {cells - 1}, and 0 for the blank") from None
    if len(set(board)) != cells:
        repeated = next(tile for tile in board if board.count(tile) > 1)
        missing = next(tile for tile in range(cells) if tile not in board)
        raise InputError(f"{_describe(repeated)} is repeated and {_describe(missing)} is missing")
    return board


def board_from(value: Any, grid: Grid) -> bytes:
    return board_of_words(words_of(value, grid), grid)


def _describe(tile: int) -> str:
    return f"tile {tile}" if tile else "the blank"
