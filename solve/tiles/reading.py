"""Files of boards, in the forms that docs/tiles.md lists."""

import itertools
import re
from collections.abc import Iterator, Sequence, Sized
from functools import partial
from typing import Any

import orjson

from pdbgen.errors import InputError
from pdbgen.events import Listener
from pdbgen.notation import split_words
from pdbgen.tiles.notation import BLANK_MARKS, tile_spellings, words_of
from pdbgen.tiles.puzzle import TilePuzzle
from solve.columns import Columns, Form
from solve.json_records import read_items, read_record, read_records
from solve.json_text import opens_document
from solve.kind import Instance
from solve.lines import (
    COMMENT_MARKS,
    MAX_STATE_LINE,
    NOT_UTF8,
    TOO_LONG,
    Titles,
    Trailed,
    invalid,
    is_next,
    opening_of,
    with_ids_settled,
)
from solve.sources import MAX_LINE, Source
from solve.tiles.grids import GridReader
from solve.tiles.records import BOARD_NAMES, instance_of_value, instance_of_words

_MARKED_ID = re.compile(r'\d+(?::|[.)]\s+\d+\b(?!\.)|[\s,;]*["\[(])|.*/')
_STATED_GOAL = re.compile(r"(?:goal|target)(?:[ _]state)?\s*[:=]\s*(.+)", re.IGNORECASE)


def read_boards(source: Source, puzzle: TilePuzzle, listener: Listener) -> Iterator[Instance]:
    form = Form(BOARD_NAMES, puzzle.grid.cells, partial(instance_of_value, puzzle), True)
    if source.is_array():
        yield from read_items(source, _items_of(source.array(), puzzle), form.instance_of)
        return
    reader, rest = _LineReader(source, puzzle, form, listener), source.lines()
    first, head = opening_of(rest, reader.may_be_title)
    is_json = opens_document(first)
    if not is_json and _may_open_array(first, source, puzzle):
        start = len(head) - 1
        head += _up_to_limit(rest, source)
        is_json = _is_one_array(head[start:], puzzle, has_heading=bool(start) and head[start - 1][0].isalpha())
    lines = itertools.chain(head, rest)
    if is_json:
        yield from read_records(source, form.instance_of, listener, lines, items_of=partial(_items_of, puzzle=puzzle))
    else:
        yield from reader.read(lines)


def _is_one_array(lines: Sequence[str], puzzle: TilePuzzle, *, has_heading: bool) -> bool:
    """And not JSON Lines, rows in brackets as NumPy prints them, or one grid below its name."""
    try:
        document = orjson.loads("".join(line for line in lines if not line.lstrip().startswith(COMMENT_MARKS)))
    except orjson.JSONDecodeError:
        return False
    return not has_heading or _items_of(document, puzzle) is document


def _may_open_array(line: str, source: Source, puzzle: TilePuzzle) -> bool:
    """Whether the source may be one JSON array, and not a board or a row on each line."""
    if len(split_words(line[:1000])) == puzzle.grid.cells and line.endswith("]"):
        return False
    is_array = re.match(r'\[\s*([\["]|null)', line) is not None
    return is_array or (source.suffix == ".json" and line.startswith("["))


def _up_to_limit(lines: Iterator[str], source: Source) -> Iterator[str]:
    size = 0
    for line in lines:
        if (size := size + len(line)) > MAX_LINE:
            raise InputError(f"{source.name} is over {MAX_LINE:,} characters, the limit for JSON; use JSON Lines")
        yield line


def _items_of(document: Any, puzzle: TilePuzzle) -> Sequence[Any]:
    """The boards of a JSON value or an array, which may itself be a single board."""
    if isinstance(document, dict | str) or not hasattr(document, "__len__"):
        return [document]

    def is_scalar(item: Any) -> bool:
        return item in BLANK_MARKS if isinstance(item, str) else not isinstance(item, Sized | InputError)

    def is_row(item: Any) -> bool:
        return (
            not is_scalar(item)
            and not isinstance(item, dict | str | InputError)
            and len(item) < puzzle.grid.cells
            and all(map(is_scalar, item))
        )

    is_one = len(document) > 0 and (all(map(is_scalar, document)) or all(map(is_row, document)))
    return [document] if is_one else document


def _require_goal(puzzle: TilePuzzle, stated: str, source: Source) -> None:
    try:
        own = TilePuzzle.parse(puzzle.name, stated)
    except InputError:
        return  # it is prose
    if own != puzzle:
        raise InputError(
            f"{source.name} names the goal {own.goal_name}, but the batch's is {puzzle.goal_name}; give --goal"
        )


class _LineReader:
    def __init__(self, source: Source, puzzle: TilePuzzle, form: Form, listener: Listener) -> None:
        self._source, self._form, self._puzzle, self._grid = source, form, puzzle, puzzle.grid
        self._spellings = tile_spellings(puzzle.grid.cells)
        self._tile_words = set(map(str, range(puzzle.grid.cells)))
        self._columns: Columns | None = None
        self._titles = Titles(listener)
        self._grids = GridReader(puzzle.grid)
        self._last_name = ""

    def read(self, lines: Iterator[str]) -> Iterator[Instance]:
        return with_ids_settled(self._titles.announced(self._records(lines)), "board")

    def may_be_title(self, line: str) -> bool:
        """One that names another goal is refused, as its boards would get plausible wrong costs."""
        if stated := _STATED_GOAL.fullmatch(line):
            _require_goal(self._puzzle, stated[1], self._source)
        return self._is_title(self._with_digits_apart(split_words(line)))

    def _with_digits_apart(self, words: list[str]) -> list[str]:
        """For a name, and then a board as one run of digits."""
        is_run = len(words) > 1 and len(words[-1]) == self._grid.cells and self._is_board(words[-1])
        return [*words[:-1], *words[-1]] if is_run else words

    def _add_title(self, place: str) -> None:
        self._titles.add(place, invalid("", place, "it holds no board"))

    def _records(self, lines: Iterator[str]) -> Iterator[Instance | Trailed]:
        numbered = enumerate(lines, 1)
        for number, line in numbered:
            if not self._titles.is_open and (instance := self._plain_board(line)):
                yield instance
                continue
            for _ in range(self._grid.cells if self._columns else 0):  # a cell of several lines
                if not line.count('"') % 2 or not re.fullmatch(r"[\d\s,_xX-]*", line.rpartition('"')[2]):
                    break
                line += next(numbered, (0, '"'))[1]
            text, place = line.strip(), f"{self._source.name}, line {number}"
            if self._titles.is_open and self._takes_header(line, place):
                continue
            if text.startswith(COMMENT_MARKS) and not (self._columns and self._columns.fits(text)):
                continue
            if not text.strip(',;\t "|+=[]') or (not text.strip("-+=|:\t ") and re.search("[-=]{3}", text)):
                yield from self._grids.add_gap()
            else:
                yield from self._read_line(text if self._columns is None else line, place)
        yield from self._end_grid()

    def _plain_board(self, line: str) -> Instance | None:
        """The usual line, with just the tiles and 0 for the blank, at a third of the cost of the general reading."""
        words = line.split(maxsplit=self._grid.cells)
        if len(words) != self._grid.cells or self._tile_words != set(words):
            return None
        if self._last_name or self._columns or self._grids.is_under_way:
            return None
        return Instance("", bytes(map(self._spellings.__getitem__, words)))

    def _end_grid(self) -> Iterator[Instance]:
        """A heading with no grid below it is a title if it comes before every record."""
        if self._titles.is_open and (place := self._grids.drop_heading()):
            self._add_title(place)
        yield from self._grids.end()

    def _takes_header(self, line: str, place: str) -> bool:
        if self._columns is not None or self._grids.has_rows:
            return False
        self._columns = Columns.of_header(line, self._form, place)
        return self._columns is not None

    def _read_line(self, line: str, place: str) -> Iterator[Instance | Trailed]:
        record: Instance | Trailed | None
        if len(line) > MAX_STATE_LINE:
            record = invalid("", place, TOO_LONG)
        elif "\0" in line or ("\ufffd" in line and not self._is_title(split_words(line))):
            record = invalid("", place, NOT_UTF8)
        elif line.startswith("{") and '"' in line:
            record = read_record(line, place, self._form.instance_of)
        elif self._columns is not None:
            record = self._columns.read(line, place)
        else:
            try:
                words = words_of(re.split(r"\s#", line)[0] if "#" in line else line, self._grid)
            except InputError as error:
                record = invalid("", place, error)
            else:
                words = self._with_digits_apart(words)
                if len(words) <= self._grid.width + 1 and self._grids.takes(words):
                    yield from self._grids.add(words, place)
                    return
                if self._titles.is_open and self._is_title(words):
                    self._add_title(place)
                    return
                record = self._read_board(line, words, place)
        if self._grids.is_under_way:
            if isinstance(record, Instance) and record.error is None:
                record.doubt = self._grids.drop_size_line() or record.doubt
            yield from self._end_grid()
        if record is not None:
            yield record

    def _is_title(self, words: Sequence[str]) -> bool:
        tiles = sum(word in self._spellings for word in words)
        is_early = self._titles.has_room and not self._grids.has_rows
        return is_early and tiles <= min(len(words), self._grid.cells) // 2 and any(map(str.isalpha, "".join(words)))

    def _read_board(self, line: str, words: list[str], place: str) -> Instance | Trailed:
        cells, instance = self._grid.cells, self._named_board(line, words, place)
        if len(words) == cells + 1 and self._is_board(words[:-1]):
            if instance.error is not None or not _MARKED_ID.match(line):
                return Trailed(place, words[-1], None if instance.error else instance)
        elif len(words) == cells + 2 and instance.error is not None and self._is_board(words[1:-1]):
            return Trailed(place, words[-1]).refusal("board")
        return instance

    def _named_board(self, line: str, words: list[str], place: str) -> Instance:
        grid, cells = self._grid, self._grid.cells
        name = ""
        if not words:
            return invalid("", place, "it holds no board")
        if len(words) == cells + 1 or (not words[0][0].isdigit() and words[0] not in self._spellings):
            count = max(len(words) - cells, 1)
            if count == 1 or not any(word in self._spellings for word in words[: count - 1]):
                name, words = _name_in(line, words[:count]), words[count:]
        elif len(words) == cells and is_next(words[0], self._last_name):
            name, words = words[0], words[1:]  # a numbered line that lacks a tile must not pass for a board
        self._last_name = name
        return instance_of_words(name, words, grid, place)

    def _is_board(self, words: Sequence[str]) -> bool:
        return {self._spellings.get(word) for word in words} == set(range(self._grid.cells))


def _name_in(line: str, words: Sequence[str]) -> str:
    """The name at the start of a line, as it was written, without the marks that set it off."""
    end = 0
    for word in words:
        end = line.index(word, end) + len(word)
    return line[line.index(words[0]) : end].removesuffix(".")
