"""What the readers of instances share: titles, lines that cannot be read, and a spare number at either end."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pdbgen.events import Listener, Notice
from solve.kind import Instance

MAX_STATE_LINE = 1 << 16
MAX_TITLE_LINES = 10
COMMENT_MARKS = ("#", "//", '"#', "```")
TOO_LONG = f"the line has over {MAX_STATE_LINE:,} characters, the limit"
NOT_UTF8 = "it is not UTF-8 text; save the file as UTF-8"
_MOST_HELD = 100


def invalid(name: str, place: str, cause: object) -> Instance:
    return Instance(name, error=f"{place}: {cause}")


class Trailed(NamedTuple):
    """A line that reads as a whole state, and then a number."""

    place: str
    number: str
    numbered: Instance | None = None
    """If it also reads as an id, and then a whole state."""

    def refusal(self, key: str) -> Instance:
        advice = f"if it is a cost, name the columns in a header such as `id {key} cost`; write an id as `7:`"
        return invalid("", self.place, f"{self.number!r:.40} follows a whole {key}; {advice}")


class Titles:
    """Lines of prose before a file's first record. If no record follows, they are mistakes."""

    def __init__(self, listener: Listener) -> None:
        self._listener, self._held = listener, list[tuple[str, Instance]]()
        self.is_open = True
        """Until there has been a record."""

    @property
    def has_room(self) -> bool:
        return self.is_open and len(self._held) < MAX_TITLE_LINES

    def add(self, place: str, as_mistake: Instance) -> None:
        self._held.append((place, as_mistake))

    def announced[Record](self, records: Iterator[Record]) -> Iterator[Record | Instance]:
        """Passes on the records of the reader that adds the titles."""
        for record in records:
            self.is_open = False
            for place, _ in self._held:
                self._listener(Notice(f"{place} is taken as a title"))
            yield record
            yield from records
        yield from (mistake for _, mistake in self._held if self.is_open)


def opening_of(lines: Iterator[str], may_be_title: Callable[[str], bool]) -> tuple[str, list[str]]:
    """The first line that is not empty, a comment or a title, stripped; and all the lines that it has read."""
    head, titles = [], 0
    for line in lines:
        head.append(line)
        if (text := line.strip()) and not text.startswith(COMMENT_MARKS):
            is_json = text.startswith(("{", "["))
            if is_json or titles == MAX_TITLE_LINES or len(text) > MAX_STATE_LINE or not may_be_title(text):
                return text, head
            titles += 1
    return "", head


def is_next(name: str, last_name: str) -> bool:
    return last_name.isdecimal() and len(last_name) < 20 and name == str(int(last_name) + 1)


def with_ids_settled(readings: Iterator[Instance | Trailed], key: str) -> Iterator[Instance]:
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
        has_ids = len(names) > 1 and all(map(is_next, names[1:], names, strict=False))
    for each in held:
        yield each if isinstance(each, Instance) else (has_ids and each.numbered) or each.refusal(key)
