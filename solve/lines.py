"""What the readers of a state a line share: lines that cannot be read, and a spare number at either end."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from solve.kind import Instance

MAX_STATE_LINE = 1 << 16
MAX_TITLE_LINES = 10
COMMENT_MARKS = ("#", "//", '"#', "```")
TOO_LONG = f"the line has over {MAX_STATE_LINE:,} characters, the limit"
NOT_UTF8 = "it is not UTF-8 text; save the file as UTF-8"
_MOST_HELD = 100


class Trailed(NamedTuple):
    """A line that reads as a whole state, and then a number."""

    place: str
    number: str
    numbered: Instance | None = None
    """If it also reads as an id, and then a whole state."""

    def refusal(self, key: str) -> Instance:
        advice = f"if it is a cost, name the columns in a header such as `id {key} cost`; write an id as `7:`"
        return Instance("", error=f"{self.place}: {self.number!r:.40} follows a whole {key}; {advice}")


def opening_of(lines: Iterator[str]) -> tuple[str, Iterator[str]]:
    """The first line that is neither empty nor a comment, stripped; and all the lines again."""
    head = [next(lines, "")]
    while head[-1].isspace() or head[-1].lstrip().startswith(COMMENT_MARKS):
        head.append(next(lines, ""))
    return head[-1].strip(), itertools.chain(filter(None, head), lines)


def is_next(name: str, last_name: str) -> bool:
    return last_name.isdecimal() and len(last_name) < 20 and name == str(int(last_name) + 1)


def resolved(readings: Iterator[Instance | Trailed], key: str) -> Iterator[Instance]:
    """A line that reads both ways waits for one that reads only one way. `key` names the state's column."""
    has_ids, held = None, list[Instance | Trailed]()
    for reading in readings:
        if isinstance(reading, Trailed):
            has_ids = False if has_ids is None and reading.numbered is None else has_ids
        elif has_ids is None and reading.id and reading.error is None:
            has_ids = True
        if not held and isinstance(reading, Instance):
            yield reading
            continue
        held.append(reading)
        if has_ids is not None or len(held) == _MOST_HELD:
            yield from _released(held, has_ids, key)
            held = []
    yield from _released(held, has_ids, key)


def _released(held: Sequence[Instance | Trailed], has_ids: bool | None, key: str) -> Iterator[Instance]:
    """If no line settles it, only numbers that count upwards are ids."""
    if has_ids is None:
        instances = (each.numbered if isinstance(each, Trailed) else each for each in held)
        names = [each.id for each in instances if each and each.id]
        has_ids = len(names) > 1 and all(map(is_next, names[1:], names))
    for each in held:
        yield each if isinstance(each, Instance) else (has_ids and each.numbered) or each.refusal(key)
