"""Boards in a table with a header, as a spreadsheet saves it."""

import csv
import re
from dataclasses import dataclass

from pdbgen.errors import InputError
from pdbgen.tiles.notation import split_words, tile_spellings
from pdbgen.tiles.puzzle import TilePuzzle
from solve.json_records import ID_NAMES
from solve.kind import Instance
from solve.tiles.records import BOARD_NAMES, instance_of_value, invalid


def _split(line: str, delimiter: str) -> list[str]:
    cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    while cells and not cells[-1]:
        cells.pop()
    return cells


@dataclass(frozen=True)
class Columns:
    """The board is one column, or a run of columns with a cell in each. Other columns are ignored."""

    puzzle: TilePuzzle
    delimiter: str
    names: tuple[str, ...]
    board: range

    @classmethod
    def of_header(cls, line: str, puzzle: TilePuzzle, place: str) -> "Columns | None":
        """None if the line is not a header."""
        if line.startswith(("{", "[", "# ", "//")) or "\0" in line:
            return None
        delimiter, cells = max(",;\t|", key=line.count), puzzle.grid.cells
        delimiter = delimiter if delimiter in line else " "
        names = tuple(name.lower() for name in _split(line, delimiter))
        if names[:1] == ("",):
            names = ("index", *names[1:])  # as pandas writes it
        is_named = [name in ID_NAMES for name in names]
        if sum(word in tile_spellings(cells) for word in split_words(line)) >= cells - 1 and not is_named[0]:
            return None
        for name in BOARD_NAMES:
            if name in names and (delimiter != " " or len(names) == 1 or (any(is_named) and len(names) <= 3)):
                return cls(puzzle, delimiter, names, range(names.index(name), names.index(name) + 1))

        # Cell columns are alike but for their numbers, or are all the columns besides the id.
        shapes = [re.sub(r"\d+", "0", name) for name in names]
        alike = [column for column, shape in enumerate(shapes) if "0" in shape and shapes.count(shape) == cells]
        unnamed = [column for column, named in enumerate(is_named) if not named]
        run = alike or (unnamed if delimiter != " " and not any(name.isdigit() for name in names) else [])
        if len(run) == cells and run[-1] - run[0] == cells - 1:
            numbers = [[int(number) for number in re.findall(r"\d{1,9}", names[column])] for column in run]
            if numbers == sorted(numbers):
                return cls(puzzle, delimiter, names, range(run[0], run[-1] + 1))
            if not names[run[0]].isdigit():
                raise InputError(f"{place}: the header's cell columns are not in order; put them in reading order")
        return None

    def fits(self, line: str) -> bool:
        """Whether a line that starts like a comment is a row whose id starts so."""
        return (instance := self.read(line, "")) is not None and instance.error is None and line[1:2] != " "

    def read(self, line: str, place: str) -> Instance | None:
        """None for a repeat of the header, which joined files have."""
        row, names, board = _split(line, self.delimiter), self.names, self.board
        if self.names[0] == "index" and [cell.lower() for cell in row[1:]] == list(names[1:]):
            return None
        if tuple(cell.lower() for cell in row) == names:
            return None
        # A board that was saved without quotes spills over into more columns.
        spill = (
            self.puzzle.grid.cells - 1 if len(board) == 1 and len(row) >= board.start + self.puzzle.grid.cells else 0
        )
        if spill and len(split_words(row[board.start])) > 1:
            spill = 0
        row[board.start : board.stop + spill] = [" ".join(row[board.start : board.stop + spill])]
        columns = [*names[: board.start], "board", *names[board.stop :]]
        fields = {name: cell for name, cell in zip(columns, row, strict=False) if name in (*ID_NAMES, "board", "goal")}
        instance = instance_of_value(fields, self.puzzle, place)
        if len(row) > len(columns):
            return invalid(instance.id, place, f"the row has {len(row) - len(columns)} more than the header's columns")
        return instance
