"""Files of states, in the forms that docs/puzzles.md lists."""

import csv
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import orjson

from pdbgen.errors import InputError
from pdbgen.events import Listener, Notice
from pdbgen.puzzle import ImpossibleError, Puzzle
from solve.formats import MAX_TITLE_LINES
from solve.json_records import ID_NAMES, fields_of, name_in, read_records, refuse_misspelt
from solve.kind import Instance
from solve.sources import Source

STATE_NAMES = (
    "state",
    "scramble",
    "facelets",
    "cube",
    "stack",
    "tokens",
    "pancakes",
    "ring",
    "pegs",
    "discs",
    "pattern",
)
_OTHER_NAMES = ("board", "start", "position", "permutation", "alg", "moves")
_MAX_LINE = 1 << 16
_NAMED = re.compile(r'"([^"]*)"[\s,;:|]+(.+)|([^:\[({]+):(.+)|[\s|]*(?P<bare>[^\s,;|\[({]+?)[.)]?[\s,;|]+(.+)')
_FIGURES = ("cost", "length", "depth", "distance", "optimal")


def instance_of_value(puzzle: Puzzle, value: Any, place: str, name: str = "") -> Instance:
    """The problem is a state, or the ImpossibleError that says why there is none."""
    try:
        if isinstance(value, Mapping):
            name = name_in(fields := fields_of(value))
            key = next((key for key in (*STATE_NAMES, *_OTHER_NAMES) if key in fields), None)
            if key is not None:
                value = fields[key]
            elif not (
                value := {key: part for key, part in value.items() if isinstance(part, Mapping)}
            ):  # a bare pattern
                refuse_misspelt(fields, ("id", *STATE_NAMES))
                raise InputError(f"there is no 'state' among its keys ({', '.join(fields):.80})")
        return Instance(name, puzzle.parse(value))
    except ImpossibleError as error:
        return Instance(name, error)
    except InputError as error:
        return Instance(name, error=f"{place}: {error}")


def read_states(source: Source, puzzle: Puzzle, listener: Listener) -> Iterator[Instance]:
    instance_of = partial(instance_of_value, puzzle)
    if source.suffix == ".npy":
        rows = source.array()
        yield from (
            instance_of(row, f"{source.name}, item {n}") for n, row in enumerate([rows] if rows.ndim < 2 else rows, 1)
        )
        return
    lines = source.lines()
    head = [next(lines, "")]
    while head[-1].isspace() or head[-1].startswith(("#", "//")):
        head.append(next(lines, ""))
    lines = itertools.chain(head, lines)
    if re.match(r'\s*({\s*$|\[\s*($|[{"]|\[[-\d"\s][^\]]*,))', head[-1]) and head[-1]:
        yield from read_records(source, instance_of, listener, lines)
    else:
        yield from _LineReader(source, puzzle, listener).read(lines)


class _LineReader:
    def __init__(self, source: Source, puzzle: Puzzle, listener: Listener) -> None:
        self._source, self._puzzle, self._listener = source, puzzle, listener
        self._goal_words = len(puzzle.format(puzzle.goal).split())
        self._header: list[str] = []
        self._cell_columns: list[int] = []
        self._delimiter, self._last_name, self._has_last_column = ",", "", False

    def read(self, lines: Iterator[str]) -> Iterator[Instance]:
        titles: list[Instance] | None = []
        for number, line in enumerate(lines, 1):
            line, place = line.strip(), f"{self._source.name}, line {number}"
            is_comment = line.startswith(("#", "//", '"#', "```")) and not (self._header and re.match(r"#\S", line))
            if is_comment or not line.strip(',;\t "|+=-[]'):
                continue
            if (instance := self._read_line(line, place, titles is not None)) is None:
                continue
            if titles is not None and instance.error and len(titles) < MAX_TITLE_LINES and self._is_prose(line):
                titles.append(instance)
                continue
            for title in titles or []:
                self._listener(Notice(f"{str(title.error).partition(': ')[0]} is taken as a title"))
            titles = None
            yield instance
        yield from titles or []

    def _is_prose(self, line: str) -> bool:
        """Most of it is words of several letters, in lower case after the first, as no state's are."""
        words = re.findall(r"[^\W_]+", line)
        is_short = len(words) < self._goal_words - 1 or self._goal_words < 4 or not any(map(str.isdigit, words))
        return (
            not self._header
            and "{" not in line
            and is_short
            and 3 * sum(len(word) > 2 and word[1:].islower() for word in words) >= len(words)
        )

    def _read_line(self, line: str, place: str, may_be_header: bool) -> Instance | None:
        if len(line) > _MAX_LINE or "\0" in line or ("\ufffd" in line and not may_be_header):
            cause = (
                f"the line has over {_MAX_LINE:,} characters, the limit"
                if len(line) > _MAX_LINE
                else "it is not UTF-8 text; save the file as UTF-8"
            )
            return Instance("", error=f"{place}: {cause}")
        if line.startswith("{") and '"' in line:
            try:
                return instance_of_value(self._puzzle, orjson.loads(line.removesuffix(",")), place)
            except orjson.JSONDecodeError as error:
                return Instance("", error=f"{place}: not valid JSON: {error.msg}")
        if self._header:
            return self._read_row(self._cells(line), place)
        instance = self._read_text(re.split(r"\s(?:#|//)", line)[0], place)
        is_doubtful = instance.error or instance.id or line.startswith(",")  # pandas starts a header with a comma
        return None if may_be_header and is_doubtful and self._takes_header(line) else instance

    def _read_text(self, line: str, place: str) -> Instance:
        """A line that is not a state may be a name and a state."""
        whole, last_name = instance_of_value(self._puzzle, line, place), self._last_name
        match, self._last_name = _NAMED.fullmatch(line), ""
        name, rest = (each.strip() for each in match.groups() if each is not None) if match else ("", "")
        is_next = last_name.isdecimal() and name == str(int(last_name) + 1)
        if match is None or (whole.error is None and not is_next):  # a numbered line that lacks a value must not pass
            return whole
        named, is_marked = instance_of_value(self._puzzle, rest, place, name), match["bare"] is None
        if not (is_next or is_marked or self._is_name(name, line)):
            return whole
        column = None if is_next or is_marked else self._last_column(line)
        self._has_last_column |= column is not None and named.error is not None
        if column is not None and (self._has_last_column or name not in ("0", "1")):
            advice = "if it is a cost, put a header such as `state,cost` above; write an id as `7:`"
            return Instance("", error=f"{place}: {column!r:.20} follows a whole state; {advice}")
        self._last_name = name
        return whole if named.error and not is_next and name.isdecimal() and self._goal_words > 1 else named

    def _last_column(self, line: str) -> str | None:
        """A number at the end, if what comes before it is a whole state."""
        *words, last = re.split(r"[\s,;|]+", line.strip(",;|"))
        is_column = self._goal_words > 1 and re.fullmatch(r"[\d.]+", last)
        return last if is_column and instance_of_value(self._puzzle, " ".join(words), "").error is None else None

    def _is_name(self, word: str, line: str) -> bool:
        """Before a scramble it must not be a misspelt move."""
        if self._goal_words > 1:
            return any(map(str.isalnum, word))
        is_own_column = any(line.count(mark) == 1 and line.partition(mark)[0].strip() == word for mark in "\t,;")
        return is_own_column or word.isdecimal() or re.search(r"[a-z]{3}|\w[_-][0-9]", word) is not None

    def _cells(self, line: str) -> list[str]:
        cells = [
            cell.strip()
            for cell in next(csv.reader([line.strip("|")], delimiter=self._delimiter, skipinitialspace=True))
        ]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def _takes_header(self, line: str) -> bool:
        self._delimiter = max(",;\t|", key=line.count) if re.search(r"[,;\t|]", line) else " "
        names = [name.lower() or "index" for name in self._cells(line)]
        others = [name for name in names if name not in (*ID_NAMES, *_FIGURES)]
        has_state = any(name in (*STATE_NAMES, *_OTHER_NAMES) for name in names) and (
            self._delimiter != " " or len(others) == 1
        )
        is_numbered = len(names) > len(others) and others == [
            str(int(others[0] == "1") + n) for n in range(len(others))
        ]
        self._cell_columns = [
            n for n, name in enumerate(names) if name in others and (is_numbered or re.match(r"[^\W\d].*\d", name))
        ]
        self._header = names if has_state or len(self._cell_columns) == self._goal_words > 1 else []
        return bool(self._header)

    def _read_row(self, row: Sequence[str], place: str) -> Instance | None:
        """A state may fill a column for each value, or spill out of its one column."""
        names = self._header
        if [cell.lower() or "index" for cell in row] == names:
            return None
        first = next((names.index(name) for name in (*STATE_NAMES, *_OTHER_NAMES) if name in names), None)
        if first is None:
            values = [cell for n, cell in enumerate(row) if n in self._cell_columns or n >= len(names)]
        else:
            stop = first + 1 + max(len(row) - len(names), 0)
            values, row = list(row[first:stop]), [*row[: first + 1], *row[stop:]]
        name = name_in(dict(zip(names, row, strict=False)))
        if not any(values):
            return Instance(name, error=f"{place}: its state is empty")
        return instance_of_value(self._puzzle, " ".join(values), place, name)
