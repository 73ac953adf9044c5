"""Files of states, in the forms that docs/puzzles.md lists."""

import itertools
import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from pdbgen.errors import InputError
from pdbgen.events import Listener
from pdbgen.puzzle import ImpossibleError, Puzzle
from solve.columns import Columns, Form
from solve.json_records import instance_named_by, read_items, read_record, read_records, refuse_misspelt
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
_NAMED = re.compile(r'"([^"]*)"[\s,;:|]+(.+)|([^:\[({]+):(.+)|[\s|]*(?P<bare>[^\s,;|\[({]+?)[.)]?[\s,;|]+(.+)')


def instance_of_value(puzzle: Puzzle, value: Any, place: str) -> Instance:
    """The problem is a state, or the ImpossibleError that says why there is none."""

    def read(fields: Mapping[str, Any] | None) -> Instance:
        if fields is not None:
            _refuse_other_goal(puzzle, fields)
        try:
            return Instance("", puzzle.parse(value if fields is None else _state_field(value, fields)))
        except ImpossibleError as error:
            return Instance("", error)

    return instance_named_by(value, place, read)


def _state_field(record: Mapping[str, Any], fields: Mapping[str, Any]) -> Any:
    """A number under a key such as `pegs` is the puzzle's size. With no such key, the record may be a bare pattern."""
    if keys := [key for key in (*STATE_NAMES, *_OTHER_NAMES) if key in fields]:
        return fields[min(keys, key=lambda key: isinstance(fields[key], int))]
    if pattern := {key: part for key, part in record.items() if isinstance(part, Mapping)}:
        return pattern
    refuse_misspelt(fields, ("id", *STATE_NAMES))
    raise InputError(f"there is no 'state' among its keys ({', '.join(fields):.80})")


def _refuse_other_goal(puzzle: Puzzle, fields: Mapping[str, Any]) -> None:
    refuse_misspelt(fields, ("goal",))
    if str(goal := fields.get("goal", "")):
        try:
            is_own = puzzle.is_goal(puzzle.parse(goal))
        except InputError:
            is_own = False
        if not is_own:
            raise InputError(f"its goal is {goal!r:.80}, but {puzzle.name} is solved only to its own; leave it out")


def read_states(source: Source, puzzle: Puzzle, listener: Listener) -> Iterator[Instance]:
    instance_of = partial(instance_of_value, puzzle)
    if source.is_array():
        rows = source.array()
        yield from read_items(source, [rows] if rows.ndim < 2 else rows, instance_of)
        return
    reader, rest = _LineReader(source, puzzle, listener), source.lines()
    first, head = opening_of(rest, reader.may_be_title)
    lines = itertools.chain(head, rest)
    if opens_document(first) or re.match(r'\[\s*("|\[[-\d"\s][^\]]*,)', first):
        yield from read_records(source, instance_of, listener, lines)
    else:
        yield from reader.read(lines)


class _LineReader:
    def __init__(self, source: Source, puzzle: Puzzle, listener: Listener) -> None:
        self._source, self._puzzle, self._titles = source, puzzle, Titles(listener)
        self._goal_words = len(puzzle.format(puzzle.goal).split())
        self._form = Form((*STATE_NAMES, *_OTHER_NAMES), self._goal_words, partial(instance_of_value, puzzle))
        self._columns: Columns | None = None
        self._last_name = ""

    def read(self, lines: Iterator[str]) -> Iterator[Instance]:
        return with_ids_settled(self._titles.announced(self._readings(lines)), "state")

    def may_be_title(self, line: str) -> bool:
        named = _NAMED.fullmatch(line)
        return (
            self._is_prose(line)
            and not self._is_state(line)
            and not (named and self._is_state(named[named.lastindex or 0]))
        )

    def _is_state(self, text: str) -> bool:
        return instance_of_value(self._puzzle, text, "").error is None

    def _readings(self, lines: Iterator[str]) -> Iterator[Instance | Trailed]:
        for number, line in enumerate(lines, 1):
            text, place = line.strip(), f"{self._source.name}, line {number}"
            if text.startswith(COMMENT_MARKS) and not (self._columns and self._columns.fits(text)):
                continue
            if (
                not text.strip(',;:\t "|+=-[]')
                or (reading := self._read_line(line, place, self._titles.is_open)) is None
            ):
                continue
            if self._titles.has_room and isinstance(reading, Instance) and reading.error and self._is_prose(text):
                self._titles.add(place, reading)
            else:
                yield reading

    def _is_prose(self, line: str) -> bool:
        """Most of it is words of several letters, in lower case after the first, as no state's are.

        One that ends in two moves may be a scramble with a long name.
        """
        words = re.findall(r"[^\W_]+", line)
        is_short = len(words) < self._goal_words - 1 or self._goal_words < 4 or not any(map(str.isdigit, words))
        return (
            not self._columns
            and "{" not in line
            and is_short
            and 3 * sum(len(word) > 2 and word[1:].islower() for word in words) >= len(words)
            and not (self._goal_words == 1 and self._is_state(" ".join(line.split()[-2:])))
        )

    def _read_line(self, line: str, place: str, may_be_header: bool) -> Instance | Trailed | None:
        text = line.strip()
        if len(line) > MAX_STATE_LINE or "\0" in line or ("\ufffd" in line and not may_be_header):
            return invalid("", place, TOO_LONG if len(line) > MAX_STATE_LINE else NOT_UTF8)
        if text.startswith("{") and '"' in text:
            return read_record(text, place, self._form.instance_of)
        if self._columns:
            return self._columns.read(line, place)
        reading = self._read_text(re.split(r"\s(?:#|//)", text)[0], place)
        # pandas starts a header with an empty cell.
        if may_be_header and (isinstance(reading, Trailed) or reading.error or reading.id or line[0] in ",;"):
            self._columns = Columns.of_header(line, self._form, place)
        return None if self._columns else reading

    def _read_text(self, line: str, place: str) -> Instance | Trailed:
        """A line that is not a state may be a name and a state."""
        whole, last_name = instance_of_value(self._puzzle, line, place), self._last_name
        match, self._last_name = _NAMED.fullmatch(line), ""
        name, rest = (each.strip() for each in match.groups() if each is not None) if match else ("", "")
        follows = is_next(name, last_name)
        if match is None or (whole.error is None and not follows):  # a numbered line that lacks a value must not pass
            return whole
        is_marked = match["bare"] is None or line[match.end("bare")] in ".)"
        if not (follows or match["bare"] is None or self._is_name(name, line)):
            return Trailed(place, number) if (number := self._last_column(line)) else whole
        named = instance_of_value(self._puzzle, rest, place)
        named.id = self._last_name = name
        if not is_marked and (number := self._last_column(line)):
            return Trailed(place, number, None if named.error else named)
        if named.error and (number := self._last_column(rest)):
            return Trailed(place, number).refusal("state")
        return whole if named.error and not follows and name.isdecimal() and self._goal_words > 1 else named

    def _last_column(self, line: str) -> str | None:
        """A number at the end, if what comes before it is a whole state."""
        *words, last = re.split(r"[\s,;|]+", line.strip(",;|"))
        is_column = words and re.fullmatch(r"[\d.]+", last)
        return last if is_column and self._is_state(" ".join(words)) else None

    def _is_name(self, word: str, line: str) -> bool:
        """Before a scramble it must not be a misspelt move."""
        if self._goal_words > 1:
            return any(map(str.isalnum, word))
        is_own_column = any(line.count(mark) == 1 and line.partition(mark)[0].strip() == word for mark in "\t,;")
        return is_own_column or word.isdecimal() or re.search(r"[a-z]{3}|\w[_-][0-9]", word) is not None
