"""Instances that are JSON objects: one on each line, in an array, or each spread over several lines."""

import functools
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any, cast

import orjson

from pdbgen.errors import InputError
from pdbgen.events import Listener
from pdbgen.keys import refuse_slips, without_repeats
from solve.kind import Instance
from solve.lines import NOT_UTF8, Titles, invalid
from solve.sources import MAX_LINE, Source

ID_NAMES = ("id", "name", "number", "no", "no.", "#", "instance", "label", "index", "idx")
MAX_NESTING = 1024
"""orjson's limit. Python's own, on recursion, comes a little sooner."""
TOO_DEEP = "its JSON is nested too deeply; the limit is about 1,000 levels"
_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?')

Loader = Callable[[str], Any]
Reader = Callable[[Any, str], Instance]


def read_records(
    source: Source,
    instance_of: Reader,
    listener: Listener,
    lines: Iterator[str] | None = None,
    loads: Loader = orjson.loads,
    items_of: Callable[[list[Any]], Sequence[Any]] = lambda items: items,
) -> Iterator[Instance]:
    """A broken record is one invalid instance, and the others are still read. `items_of` finds an array's records."""
    titles = Titles(listener)

    def instances() -> Iterator[Instance]:
        for number, value in _values(source, lines or source.lines(), loads):
            place = f"{source.name}, line {number}"
            if isinstance(value, _Prose) and titles.has_room:
                titles.add(place, invalid("", place, value))
            elif isinstance(value, InputError):
                yield invalid("", place, value)
            elif isinstance(value, list):
                source.count = len(items := items_of(value))
                yield from (instance_of(item, f"{source.name}, item {count}") for count, item in enumerate(items, 1))
            else:
                yield instance_of(value, place)

    return titles.before(instances())


def opens_document(line: str) -> bool:
    """Whether a stripped line starts an array of records, or an object that it does not end."""
    return re.match(r"\[\s*($|{)|{\s*$", line) is not None or (
        re.match(r'{\s*"', line) is not None and line.count("{") > line.count("}")
    )


def read_record(line: str, place: str, instance_of: Reader) -> Instance:
    """For JSON among lines of other forms."""
    value = _parsed([line], 0, orjson.loads)[1]
    return invalid("", place, value) if isinstance(value, InputError) else instance_of(value, place)


class _Prose(InputError):  # noqa: N818
    def __init__(self) -> None:
        super().__init__("it is not a JSON object")


def _values(source: Source, lines: Iterator[str], loads: Loader) -> Iterator[tuple[int, Any]]:
    """Each with the number of its line. An InputError stands for what is not JSON."""
    gathered: list[str] = []
    first = depth = size = 0
    for number, line in enumerate(lines, 1):
        text = line.strip()
        if "\0" in text:
            raise InputError(f"{source.name} is not UTF-8 text; save it as UTF-8")
        if gathered and line.startswith('{"') and gathered[0].startswith("{") and not _awaits_value(gathered):
            yield _parsed(gathered, first, loads)  # a line that was cut short
            gathered = []
        if not gathered:
            if not text.strip(",;") or text.startswith(("#", "//", "```")):
                continue
            if not text.startswith(("{", "[")):
                yield number, InputError(str(_Prose())) if '":' in text else _Prose()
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


def _refuse_repeated_keys(text: str, value: Any) -> None:
    """A key that was lost leaves the value a colon short, and counting those is several times as quick as a hook."""
    with suppress(orjson.JSONEncodeError):
        if orjson.dumps(value).count(b":") == text.count(":"):
            return
    json.loads(text, object_pairs_hook=without_repeats)


def _awaits_value(lines: Sequence[str]) -> bool:
    """Whether an object on the next line would continue these. One line alone is likelier to be cut short."""
    return lines[-1].endswith(("[", ":") if len(lines) == 1 else ("[", ":", ","))


def _parsed(lines: Sequence[str], first: int, loads: Loader) -> tuple[int, Any]:
    text = "\n".join(lines).removesuffix(",")
    if "\ufffd" in text:
        return first, InputError(NOT_UTF8)
    try:
        value = loads(text)
        _refuse_repeated_keys(text, value)
        if "\\ud" in text or "\\uD" in text:  # half of a surrogate pair could not be written in a result
            json.dumps(value, ensure_ascii=False).encode()
        return first, value
    except json.JSONDecodeError as error:
        return first + error.lineno - 1, InputError(f"not valid JSON: {error.msg}")
    except InputError as error:
        return first, error
    except UnicodeEncodeError:
        return first, InputError("it has a \\u escape that stands for no character")
    except RecursionError:
        return first, InputError(TOO_DEEP)
    except ValueError:
        return first, InputError("it has an integer of over 4,300 digits, the limit")


def instance_named_by(value: Any, place: str, read: Callable[[Mapping[str, Any] | None], Instance]) -> Instance:
    """`read` gets the value's fields if it is a record. Any InputError of its makes the instance invalid."""
    name = ""
    try:
        fields = fields_of(value) if isinstance(value, Mapping) else None
        name = name_in(fields) if fields else ""
        instance = read(fields)
    except InputError as error:
        return invalid(name, place, error)
    except RecursionError:
        return invalid(name, place, TOO_DEEP)
    instance.id = name
    return instance


def instance_of_record(
    value: Any, keys: Sequence[str], parse: Callable[[Mapping[str, Any]], Any], place: str, loads: Loader = orjson.loads
) -> Instance:
    value = _parsed([value], 0, loads)[1] if isinstance(value, str) else value

    def read(fields: Mapping[str, Any] | None) -> Instance:
        if fields is None:
            raise value if isinstance(value, InputError) else _Prose()
        refuse_misspelt(fields, ("id", *keys))
        return Instance("", parse(fields))

    return instance_named_by(value, place, read)


def fields_of(record: Mapping[Any, Any]) -> dict[str, Any]:
    """With keys in one spelling, and without nulls."""
    return {_spelling(str(key)): item for key, item in record.items() if item is not None}


@functools.lru_cache(1024)
def _spelling(key: str) -> str:
    return re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", key.strip()).lower()


def name_in(fields: Mapping[str, Any]) -> str:
    return str(next((fields[key] for key in ID_NAMES if key in fields), ""))


def refuse_misspelt(fields: Mapping[str, Any], known: Sequence[str]) -> None:
    refuse_slips(fields, known, ID_NAMES)


def required(fields: Mapping[str, Any], key: str) -> Any:
    if key not in fields:
        raise InputError(f"there is no {key!r} among its keys ({', '.join(fields):.80})")
    return fields[key]


def whole_number(fields: Mapping[str, Any], key: str, least: int, most: int) -> int:
    value = required(fields, key)
    number = float(value) if isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,18}(\.0*)?\s*", value) else value
    if (
        isinstance(number, bool)
        or not isinstance(number, Real)
        or not least <= cast(float, number) <= most
        or number % 1
    ):
        name = key if " " in key else repr(key)
        raise InputError(f"{name} is a whole number from {least} to {most:,}, not {value!r:.80}")
    return int(float(number))


def as_list(value: Any) -> list[Any]:
    """A lone item stands for a list of one."""
    return [value] if isinstance(value, str | Mapping) or not hasattr(value, "__iter__") else list(value)
