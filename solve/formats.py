"""Results as JSON Lines and CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import orjson

from pdbgen.errors import unknown_name
from solve.bundles import Packed
from solve.results import Result

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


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
    return csv_lines([getattr(result, field) for field in fields] for result in results)


def csv_lines(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode(errors="replace")


def _cell(value: Any) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str):
        return "'" + value if value.startswith(_FORMULA_STARTS) else value
    return "" if value is None else orjson.dumps(value).decode()
