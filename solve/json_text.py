"""Cuts a file's text into JSON values. An InputError stands in the place of one that is broken."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import orjson

from pdbgen.errors import InputError
from pdbgen.keys import without_repeats
from solve.lines import COMMENT_MARKS, NOT_UTF8
from solve.sources import MAX_LINE, Source

MAX_NESTING = 1024
"""orjson's limit. Python's own parser goes as deep as the stack allows."""
TOO_DEEP = "its JSON is nested too deeply; the limit is about 1,000 levels"
_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?')

Loader = Callable[[str], Any]
"""orjson is quickest, but turns integers of over 64 bits into floats, which `json.loads` does not."""


def opens_document(line: str) -> bool:
    """Whether a stripped line starts an array of records, or an object that it does not end."""
    return re.match(r"\[\s*($|{)|{\s*$", line) is not None or (
        re.match(r'{\s*"', line) is not None and line.count("{") > line.count("}")
    )


class ProseError(InputError):
    def __init__(self) -> None:
        super().__init__("it is not a JSON object")


def json_values(source: Source, lines: Iterator[str], loads: Loader) -> Iterator[tuple[int, Any]]:
    """Each with the number of its line."""
    gathered: list[str] = []
    first = depth = size = 0
    for number, line in enumerate(lines, 1):
        text = line.strip()
        if "\0" in text:
            raise InputError(f"{source.name}: {NOT_UTF8}")
        if gathered and line.startswith('{"') and gathered[0].startswith("{") and not _awaits_value(gathered):
            yield _parsed(gathered, first, loads)  # a line that was cut short
            gathered = []
        if not gathered:
            if not text.strip(",;") or text.startswith(COMMENT_MARKS):
                continue
            if not text.startswith(("{", "[")):
                yield number, InputError(str(ProseError())) if '":' in text else ProseError()
                continue
            if not isinstance((whole := _parsed([text], number, loads))[1], InputError):
                yield whole
                continue
            first, depth, size = number, 0, 0
        gathered.append("" if text.startswith(("#", "//")) else text)
        depth += sum(map((bare := _STRING.sub("", gathered[-1])).count, "{[")) - sum(map(bare.count, "}]"))
        if (size := size + len(text)) > MAX_LINE:
            raise InputError(f"{source.name}, line {first}: a JSON value is over {MAX_LINE:,} characters, the limit")
        if depth > MAX_NESTING:
            raise InputError(f"{source.name}, line {number}: {TOO_DEEP}")
        if depth <= 0:
            yield _parsed(gathered, first, loads)
            gathered = []
    if gathered:
        yield _parsed(gathered, first, loads)


def _with_repeats_refused(text: str, value: Any) -> Any:
    """A key that was lost leaves the value a colon short, and counting those is several times as quick as a hook.

    orjson does not write deep values, so those take the slow way too, which refuses the deepest.
    """
    with suppress(orjson.JSONEncodeError):
        if orjson.dumps(value).count(b":") == text.count(":"):
            return value
    whole = json.loads(text, object_pairs_hook=tuple)
    if isinstance(value, list):
        return [_fault_in(pairs) or item for pairs, item in zip(whole, value, strict=True)]
    return _fault_in(whole) or value


def _fault_in(value: Any) -> InputError | None:
    """A repeated key, or too many levels. Its objects are tuples of pairs."""
    level = [value]
    try:
        for _ in range(MAX_NESTING + 1):
            nests = (part for part in level if isinstance(part, tuple | list))
            level = [
                part for nest in nests for part in (nest if isinstance(nest, list) else without_repeats(nest).values())
            ]
            if not level:
                return None
    except InputError as error:
        return error
    return InputError(TOO_DEEP)


def _awaits_value(lines: Sequence[str]) -> bool:
    """Whether an object on the next line would continue these. One line alone is likelier to be cut short."""
    return lines[-1].endswith(("[", ":") if len(lines) == 1 else ("[", ":", ","))


def parsed_json(text: str, loads: Loader = orjson.loads) -> Any:
    return _parsed([text], 0, loads)[1]


def _parsed(lines: Sequence[str], first: int, loads: Loader) -> tuple[int, Any]:
    text = "\n".join(lines).removesuffix(",")
    if "\ufffd" in text:
        return first, InputError(NOT_UTF8)
    try:
        value = loads(text)
        if "\\ud" in text or "\\uD" in text:  # half of a surrogate pair could not be written in a result
            json.dumps(value, ensure_ascii=False).encode()
        return first, _with_repeats_refused(text, value)
    except json.JSONDecodeError as error:
        return first + error.lineno - 1, InputError(f"not valid JSON: {error.msg}")
    except UnicodeEncodeError:
        return first, InputError("it has a \\u escape that stands for no character")
    except RecursionError:
        return first, InputError(TOO_DEEP)
    except ValueError:
        return first, InputError("it has an integer of over 4,300 digits, the limit")
