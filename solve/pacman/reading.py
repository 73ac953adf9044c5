"""Mazes from `.lay` text, from JSON and from Python values."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pdbgen.errors import InputError, LineError
from pdbgen.events import Listener, Notice, ignore
from solve.json_records import instance_of_record, loads_without_repeats, read_records, required
from solve.kind import Instance
from solve.pacman.maze import FLOOR, GHOST, MAX_GHOSTS, MAX_SIDE, PACMAN, WALL, Maze, require_size
from solve.sources import Source

Line = tuple[int, str]
"""Its number, from 1, and its text."""

_JSON = re.compile(r'\s*(\{|\[\s*([\[{"\]]|$))')
_COMMENT = re.compile(r"\s*(#|//|;|```)")
_HASH_WALLS = re.compile(r"\s*#[#.\sPGo1-4]*#\s*|[#.\sPGo1-4]*[.PGo][#.\sPGo1-4]*#[#.\sPGo1-4]*")
_WORD = re.compile(r"[^\W\d_]{3,}")
_RULE = re.compile(r"\s*(-{3,}|={3,})\s*")
_NO_MAZE = "there is no maze in it: a maze is rows of % for walls, . for dots and P for Pacman"


def read_mazes(source: Source, listener: Listener) -> Iterator[Instance]:
    lines, opening = source.lines(), []
    for line in lines:
        opening.append(line)
        if "\0" in line:
            return iter([Instance("", error=f"{source.name} is not UTF-8 text; save it as UTF-8")])
        if _JSON.match(line):
            return read_records(
                source, instance_of_value, listener, itertools.chain(opening, lines), loads_without_repeats
            )
        if line.strip() and not _COMMENT.match(line) and not _is_prose(line):
            break
    return _instances_in(itertools.chain(opening, lines), source.name, listener)


def instance_of_value(value: Any, place: str) -> Instance:
    if isinstance(value, Mapping) or (isinstance(value, str) and value.lstrip().startswith("{")):
        return instance_of_record(
            value, ("maze",), lambda fields: _maze_of(required(fields, "maze")), place, loads_without_repeats
        )
    try:
        return Instance("", _maze_of(value))
    except InputError as error:
        return Instance("", error=f"{place}: {error}")


def _maze_of(value: Any) -> Maze:
    if isinstance(value, Maze):
        return value
    if isinstance(value, str):
        blocks = list(_blocks(value.splitlines()))
    else:
        try:
            blocks = [list(enumerate(("".join(row).rstrip("\r\n") for row in value), 1))]
        except TypeError:
            raise InputError(f"a maze is text or a list of rows, not {value!r:.80}") from None
    if len(blocks) > 1:
        raise InputError(f"a second maze starts at its line {blocks[1][0][0]}; give each as an instance of its own")
    if not blocks or not blocks[0]:
        raise InputError(_NO_MAZE)
    try:
        return _parsed(blocks[0], "", ignore)
    except LineError as error:
        raise InputError(f"line {error.line} of the maze: {error}") from None


def _instances_in(lines: Iterator[str], name: str, listener: Listener) -> Iterator[Instance]:
    text = itertools.dropwhile(lambda line: not line[1].strip("\r\n"), enumerate(lines, 1))
    if (first := next(text, None)) is None:
        return
    has_maze = False
    for block in _blocks(itertools.chain([first[1]], (line for _, line in text)), first[0]):
        has_maze = True
        try:
            yield Instance("", _parsed(block, name, listener))
        except LineError as error:
            yield Instance("", error=f"{name}, line {error.line}: {error}")
    if not has_maze:
        yield Instance("", error=f"{name}, line {first[0]}: {_NO_MAZE}")


def _is_prose(line: str) -> bool:
    """Any symbol may stand for floor, so this takes a word of several letters that mean nothing in a maze."""
    text = line.strip()
    if text.endswith(WALL) and text.startswith(WALL):
        return False
    if WALL in text.lstrip(WALL) and text.startswith(WALL):
        return False
    return any(len(set(word.lower()) - set("pgo")) > 1 for word in _WORD.findall(text))


def _blocks(lines: Iterable[str], first_number: int = 1) -> Iterator[list[Line]]:
    """The rows of each maze. An empty line or a title ends one, and a comment is passed over."""
    block: list[Line] = []
    for number, line in enumerate(itertools.chain(lines, [""]), first_number):
        text = line.rstrip("\r\n")
        if _COMMENT.match(text) and not _HASH_WALLS.fullmatch(text):
            continue
        is_closed = not block or set(block[-1][1].strip()) == {WALL}
        if (is_closed and (not text.strip() or _RULE.fullmatch(text))) or not text or _is_prose(text):
            # A line of nothing but # is the frame of a comment, or a wall that other rows will show up.
            if rows := [row for row in block if set(row[1].strip()) != {"#"}]:
                yield rows
            block = []
        elif len(block) <= MAX_SIDE:
            block.append((number, text))


def _parsed(block: Sequence[Line], name: str, listener: Listener) -> Maze:
    first, rows = block[0][0], [text for _, text in block]
    if len(set(map(len, rows))) > 1 or all(row.rstrip().endswith(WALL) for row in rows):
        rows = [row.rstrip() for row in rows]
    width = max(map(len, rows))
    if len(rows) > MAX_SIDE:
        raise LineError(first, f"a maze has at most {MAX_SIDE:,} rows")
    try:
        require_size(width, len(rows))
    except InputError as error:
        raise LineError(first, str(error)) from None
    if not any(PACMAN in row for row in rows):
        rows = [row.replace("p", PACMAN).replace("g", GHOST) for row in rows]
    lines = [(number, row) for (number, _), row in zip(block, rows, strict=True)]
    _require_plain(lines)
    starts = [number for number, row in lines for _ in range(row.count(PACMAN))]
    if not starts:
        raise LineError(first, "the maze that starts here has no Pacman, P")
    if len(starts) > 1:
        raise LineError(
            starts[1], f"there is a second Pacman, after that of line {starts[0]}; an empty line ends a maze"
        )
    if odd := next(((number, found[0]) for number, row in lines if (found := re.search("[pgO]", row))), None):
        listener(Notice(f"{name}, line {odd[0]}: {odd[1]!r} is taken as floor, and not as {odd[1].swapcase()!r}"))
    maze = Maze(tuple(re.sub(r"[^%.oPG]", FLOOR, re.sub("[1-4]", GHOST, row)).ljust(width) for row in rows))
    if (ghosts := maze.symbols.count(GHOST)) > MAX_GHOSTS:
        raise LineError(first, f"a maze has at most {MAX_GHOSTS} ghosts, not {ghosts:,}")
    return maze


def _require_plain(lines: Sequence[Line]) -> None:
    has_walls = any(WALL in row for _, row in lines)
    for number, row in lines:
        if "\ufffd" in row or "\0" in row:
            raise LineError(number, "it is not UTF-8 text; save the file as UTF-8")
        if "\t" in row.strip() or (row.startswith("\t") and not all(other.startswith("\t") for _, other in lines)):
            raise LineError(number, "a tab may stand for any number of cells; write spaces")
        if "#" in row and not has_walls:
            raise LineError(number, "walls are written %, not #")
