"""Reads result files back, as solve wrote them or as a spreadsheet or pandas saved them."""

import csv
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from pdbgen.errors import InputError
from solve.lines import MAX_TITLE_LINES
from solve.results import Result
from solve.sources import MAX_LINE, Source

UNKNOWN = "unknown"
"""The status of a record that was written without one, and has no answer."""
Record = dict[str, Any]
_EMPTY = " \t\n,;"
_COUNTS = {"cost", "nodes", "steps", "lower_bound"}
_NUMBERS = {*_COUNTS, "value", "error_bound", "seconds"}
_TRUTHS, _TRUTH_OF = {"optimal", "above_half"}, {"true": True, "false": False}
_LISTS, _LIST = {"solution", "solutions", "values"}, re.compile(r'\[\s*(?:[]{"0-9]|null)')
_FIRST_LINE = re.compile(r"^\s*{|\bid\b", re.IGNORECASE)
_CHECKED_FIELDS = (
    "id",
    "status",
    "cost",
    "solution",
    "solutions",
    "goal",
    "value",
    "values",
    "error_bound",
    "above_half",
)


def read_results(source: Source) -> Iterator[Record]:
    """From JSON Lines or from CSV with a header. Each has an `id` and a `status`, as text."""
    lines = enumerate(source.lines(), 1)
    opening = itertools.islice(((number, line) for number, line in lines if line.strip(_EMPTY)), MAX_TITLE_LINES)
    number, first = next(opening, (0, ""))
    while first and not _FIRST_LINE.search(first):
        number, first = next(opening, (number, ""))
    if number and not first:
        raise InputError(f"{source.name} holds no results: it needs JSON Lines, or CSV with an id column")
    try:
        if first.lstrip().startswith("{"):
            for number, line in itertools.chain([(number, first)], lines):  # noqa: B007, B020
                if line[0] == "{" or line.strip(_EMPTY):
                    yield _completed(orjson.loads(line))
        elif first:
            csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
            delimiter, before = max(",;\t", key=first.count), number - 1
            texts = itertools.chain([first], (line for _, line in lines))
            rows = csv.reader(texts, delimiter=delimiter, skipinitialspace=True)
            names = [name.strip().lower() for name in next(rows)]
            for row in rows:
                number = before + rows.line_num
                if any(row):
                    yield _completed(_decoded(names, row, delimiter))
    except InputError:
        raise
    except (ValueError, csv.Error) as error:
        raise InputError(f"{source.name}, line {number}: not a result: {error}") from None


def _decoded(names: Sequence[str], row: Sequence[str], delimiter: str) -> Record:
    """Undoes `solve.formats.csv_lines`."""
    if any(row[len(names) :]):
        raise ValueError(f"it has {len(row)} cells, and the header {len(names)}")
    record: Record = {}
    for name, padded in zip(names, row, strict=False):
        if not (cell := padded.strip()):
            record[name] = "" if name == "solution" else None
        elif name in _NUMBERS and "/" not in cell:
            record[name] = _number_in(cell, name, delimiter)
        elif name in _TRUTHS:
            record[name] = _TRUTH_OF.get(cell.lower(), cell)
        elif name in _LISTS and _LIST.match(cell):
            record[name] = orjson.loads(cell)
        else:
            record[name] = cell.removeprefix("'")
    if record.get("solution") == "" and record.get("cost", 0 if record.get("status") else None) != 0:
        record["solution"] = None
    return record


def _number_in(cell: str, name: str, delimiter: str) -> float:
    """Spreadsheets that separate by semicolons write decimal commas, and points between thousands."""
    if delimiter == ";" and name in _COUNTS and re.fullmatch(r"\d{1,3}\.\d{3}", cell):
        raise ValueError(f"its {name} is {cell}, which may mean thousands; save it without those separators")
    try:
        number = float(cell.replace(",", ".") if delimiter == ";" else cell)
    except ValueError:
        raise ValueError(f"its {name} is {cell!r:.80}, and not a plain number") from None
    return int(number) if number.is_integer() else number


def _completed(record: Any) -> Record:
    if type(record) is not dict or record.get("id") is None:
        raise ValueError("it has no id")
    if type(record["id"]) is not str:
        record["id"] = str(record["id"])
    if (status := record.get("status")) == "solved":
        return record
    if not status:
        if "status" in record:
            raise ValueError("its status is empty")
        if record.keys().isdisjoint(("solution", *_NUMBERS)):
            raise ValueError("it has no status, solution, cost, nodes or seconds")
        answers = [record[key] for key in ("solution", "cost", "value") if key in record]
        status = UNKNOWN if answers.count(None) == len(answers) else "solved"
    record["status"] = str(status).strip().lower()
    return record


def result_of(record: Record, result_type: type[Result]) -> Result:
    """With only the fields that a replay needs."""
    if not isinstance(record.get("solutions"), list | None):
        raise InputError(f"the solutions of {record['id']!r:.80} are not a list")
    return result_type(**{key: record[key] for key in _CHECKED_FIELDS if key in record and key in result_type.WRITTEN})
