"""Instances that are JSON objects: one on each line, in an array, or each spread over several lines."""

import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, cast

import orjson

from pdbgen.errors import InputError
from pdbgen.events import Listener
from pdbgen.keys import refuse_slips, without_repeats
from solve.json_text import TOO_DEEP, Loader, ProseError, json_values, parsed_json
from solve.kind import Instance
from solve.lines import Titles, invalid
from solve.sources import Source

ID_NAMES = ("id", "name", "number", "no", "no.", "#", "instance", "label", "index", "idx")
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
        for number, value in json_values(source, lines or source.lines(), loads):
            place = f"{source.name}, line {number}"
            if isinstance(value, ProseError) and titles.has_room:
                titles.add(place, invalid("", place, value))
            elif isinstance(value, list):
                yield from read_items(source, items_of(value), instance_of)
            else:
                yield _instance_unless_broken(value, place, instance_of)

    return titles.announced(instances())


def read_items(source: Source, items: Sequence[Any], instance_of: Reader) -> Iterator[Instance]:
    source.count = len(items)
    for number, item in enumerate(items, 1):
        yield _instance_unless_broken(item, f"{source.name}, item {number}", instance_of)


def read_record(line: str, place: str, instance_of: Reader) -> Instance:
    """For JSON among lines of other forms."""
    return _instance_unless_broken(parsed_json(line), place, instance_of)


def _instance_unless_broken(value: Any, place: str, instance_of: Reader) -> Instance:
    return invalid("", place, value) if isinstance(value, InputError) else instance_of(value, place)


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
    value = parsed_json(value, loads) if isinstance(value, str) else value

    def read(fields: Mapping[str, Any] | None) -> Instance:
        if fields is None:
            raise value if isinstance(value, InputError) else ProseError()
        refuse_misspelt(fields, ("id", *keys))
        return Instance("", parse(fields))

    return instance_named_by(value, place, read)


def fields_of(record: Mapping[Any, Any]) -> dict[str, Any]:
    """With keys in one spelling, and without nulls."""
    return without_repeats([(_spelling(str(key)), item) for key, item in record.items() if item is not None])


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
