"""Results as JSON Lines and CSV."""

import csv
import io
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import orjson

from pdbgen.errors import InputError, unknown_name
from solve.bundles import Packed
from solve.results import Result
from solve.sources import MAX_LINE, Source

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
MAX_TITLE_LINES = 10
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


def parse_fields(text: str | None, known: tuple[str, ...]) -> Sequence[str]:
    if text is None:
        return known
    fields = list(dict.fromkeys(text.lower().replace(",", " ").split()))
    for field in fields or [text]:
        if field not in known:
            raise unknown_name("field", field, known)
    return fields


def json_lines(results: Sequence[Result], fields: Sequence[str]) -> bytes:
    if isinstance(results, Packed) and fields is results.result_type.WRITTEN:
        return results.lines
    is_whole = not results or fields is results[0].WRITTEN
    records = results if is_whole else ({field: getattr(each, field) for field in fields} for each in results)
    return b"".join([orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records])


def csv_rows(results: Sequence[Result], fields: Sequence[str]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(getattr(result, field)) for field in fields] for result in results)
    return text.getvalue().encode()


def _cell(value: Any) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str):
        return "'" + value if value.startswith(_FORMULA_STARTS) else value
    return "" if value is None else orjson.dumps(value).decode()


def read_results(source: Source, result_type: type[Result]) -> Iterator[Result]:
    """From JSON Lines or from CSV with a header. Only the fields that `check` needs are read."""
    numbered = ((number, line) for number, line in enumerate(source.lines(), 1) if line.strip(" \t\n,;"))
    number, first = next(numbered, (0, "{"))
    while number < MAX_TITLE_LINES and not _FIRST_LINE.search(first):
        number, first = next(numbered, (MAX_TITLE_LINES, ""))
    if not _FIRST_LINE.search(first):
        raise InputError(f"{source.name} holds no results: it needs JSON Lines, or CSV with an id column")
    try:
        if first.lstrip().startswith("{"):
            for number, line in itertools.chain([(number, first)] if number else [], numbered):  # noqa: B007, B020
                yield _result_of(orjson.loads(line), result_type)
        else:
            csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
            delimiter = max(",;\t", key=first.count)
            names = [
                name.strip().lower() for name in next(csv.reader([first], delimiter=delimiter, skipinitialspace=True))
            ]
            rows = csv.reader((line for _, line in numbered), delimiter=delimiter, skipinitialspace=True)
            for row in rows:
                number += 1
                cells = {name: cell.strip().removeprefix("'") for name, cell in zip(names, row, strict=False)}
                yield _result_of(cells, result_type)
    except (ValueError, csv.Error) as error:
        raise InputError(f"{source.name}, line {number}: not a result: {error}") from None


def _result_of(record: Any, result_type: type[Result]) -> Result:
    if not isinstance(record, Mapping) or "id" not in record or not {"status", "solution"} & record.keys():
        raise ValueError("it needs an id, and a status or a solution")
    fields = {field: record[field] for field in _CHECKED_FIELDS if field in record and field in result_type.WRITTEN}
    if isinstance(cost := fields.get("cost"), str):
        fields["cost"] = float(cost) if cost.strip() else None
    if isinstance(solutions := fields.get("solutions"), str):
        fields["solutions"] = orjson.loads(solutions or "null")
    if not isinstance(fields.get("solutions"), list | None):
        raise ValueError("its solutions are not a list")
    return result_type(**{**fields, "id": str(record["id"]), "status": str(record.get("status", "solved")).lower()})
