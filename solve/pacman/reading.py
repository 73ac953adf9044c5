"""Mazes from `.lay` text, from JSON and from Python values."""

import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from pdbgen.errors import InputError, LineError
from pdbgen.events import Listener, Notice
from solve.json_records import instance_of_record, read_records, required
from solve.kind import Instance
from solve.lines import NOT_UTF8, invalid
from solve.pacman.maze import DOT, FLOOR, GHOST, MAX_GHOSTS, PACMAN, WALL, Maze, require_size
from solve.sources import Source

Line = tuple[int, str]
"""Its number, from 1, and its text."""
Warn = Callable[[int, str], None]

_JSON = re.compile(r'\s*(\{|\[\s*([\[{"\]]|$))')
_COMMENT = re.compile(r"\s*(#|//|;|```)")
_HASH_WALLS = re.compile(r"\s*#[#.\sPGo1-4]*#\s*|[#.\sPGo1-4]*[.PGo][#.\sPGo1-4]*#[#.\sPGo1-4]*")
_OTHER_FLOOR = re.compile("[^%.oPG ]")
_WORD = re.compile(r"[^\W\d_]{3,}")
_RULE = re.compile(r"\s*(-{3,}|={3,})\s*")
_NO_MAZE = "there is no maze in it: a maze is rows of % for walls, . for dots and P for Pacman"


def read_mazes(source: Source, listener: Listener) -> Iterator[Instance]:
    lines, opening = source.lines(), []
    for line in lines:
        opening.append(line)
        if "\0" in line:
            return iter([invalid("", source.name, NOT_UTF8)])
        if _JSON.match(line):
            return read_records(source, instance_of_value, listener, itertools.chain(opening, lines), json.loads)
        if line.strip() and not _COMMENT.match(line) and not _is_prose(line):
            break
    if not any(map(str.strip, opening)):
        return iter([])
    return _instances_in(itertools.chain(opening, lines), source.name, listener)


def instance_of_value(value: Any, place: str) -> Instance:
    if isinstance(value, Mapping) or (isinstance(value, str) and value.lstrip().startswith("{")):
        return instance_of_record(
            value, ("maze",), lambda fields: _maze_of(required(fields, "maze")), place, json.loads
        )
    try:
        return Instance("", _maze_of(value))
    except InputError as error:
        return invalid("", place, error)


def _keep_quiet(number: int, message: str) -> None:
    pass


def _maze_of(value: Any) -> Maze:
    if isinstance(value, Maze):
        return value
    if isinstance(value, str):
        blocks = list(_blocks(value.splitlines(), _keep_quiet))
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
        return _parsed(blocks[0], _keep_quiet)
    except LineError as error:
        raise InputError(f"line {error.line} of the maze: {error}") from None


def _instances_in(lines: Iterator[str], name: str, listener: Listener) -> Iterator[Instance]:
    def warn(number: int, message: str) -> None:
        listener(Notice(f"{name}, line {number}: {message}"))

    has_maze = False
    for block in _blocks(lines, warn):
        has_maze = True
        try:
            yield Instance("", _parsed(block, warn))
        except LineError as error:
            yield invalid("", f"{name}, line {error.line}", error)
    if not has_maze:
        yield invalid("", name, _NO_MAZE)


def _is_prose(line: str) -> bool:
    """Any symbol may stand for floor, so this takes a word of several letters that mean nothing in a maze."""
    text = line.strip()
    if text.startswith(WALL) and WALL in text.lstrip(WALL):
        return False
    return any(len(set(word.lower()) - set("pgo")) > 1 for word in _WORD.findall(text))


def _is_wall(row: str) -> bool:
    return set(row.strip()) == {WALL}


def _blocks(lines: Iterable[str], warn: Warn) -> Iterator[list[Line]]:
    """The rows of each maze. An empty line or a title ends one, and a comment is passed over."""
    block: list[Line] = []
    for number, line in enumerate(itertools.chain(lines, [""]), 1):
        text = line.rstrip("\r\n")
        if _COMMENT.match(text) and not _HASH_WALLS.fullmatch(text):
            continue
        if (is_title := _is_prose(text)) and DOT in text.rstrip().removesuffix(DOT):
            warn(number, "it is taken as a title, and not as a row with dots")
        is_closed = not block or _is_wall(block[-1][1])
        is_gap = is_closed and text.isspace() and sum(_is_wall(row) for _, row in block) > 1
        if not text or is_title or is_gap or (is_closed and _RULE.fullmatch(text)):
            if rows := _trimmed(block):
                yield rows
            block = []
        else:
            block.append((number, text))


def _trimmed(block: Sequence[Line]) -> list[Line]:
    """Spaces alone are a first or last row only at the width of the others. A line of # alone frames a comment."""
    rows = [row for row in block if set(row[1].strip()) != {"#"}]
    drawn = [place for place, (_, text) in enumerate(rows) if text.strip()]
    if not drawn:
        return []
    inner = rows[drawn[0] : drawn[-1] + 1]
    width = max(len(text) for _, text in inner)
    return [row for place, row in enumerate(rows) if drawn[0] <= place <= drawn[-1] or len(row[1]) == width]


def _parsed(block: Sequence[Line], warn: Warn) -> Maze:
    first, rows = block[0][0], _without_margin([text for _, text in block])
    width = max(map(len, rows))
    try:
        require_size(width, len(rows))
    except InputError as error:
        raise LineError(first, str(error)) from None
    if not any(PACMAN in row for row in rows):
        rows = [row.replace("p", PACMAN).replace("g", GHOST) for row in rows]
    lines = [(number, re.sub("[1-4]", GHOST, row)) for (number, _), row in zip(block, rows, strict=True)]
    _require_plain(lines)
    _require_cast(lines)
    for doubt in _doubts_about(lines, width):
        warn(*doubt)
    return Maze(tuple(_OTHER_FLOOR.sub(FLOOR, row).ljust(width) for _, row in lines))


def _without_margin(rows: list[str]) -> list[str]:
    """Spaces at the ends of rows are floor only if they make a rectangle, and a wall does not shut them out."""
    bare = [row.rstrip() for row in rows]
    is_shut_out = len(set(map(len, bare))) == 1 and all(row.endswith(WALL) for row in bare)
    return bare if is_shut_out or len(set(map(len, rows))) > 1 else rows


def _require_plain(lines: Sequence[Line]) -> None:
    has_walls = any(WALL in row for _, row in lines)
    for number, row in lines:
        if "\ufffd" in row or "\0" in row:
            raise LineError(number, NOT_UTF8)
        if "\t" in row.strip() or (row.startswith("\t") and not all(other.startswith("\t") for _, other in lines)):
            raise LineError(number, "a tab may stand for any number of cells; write spaces")
        if "#" in row and not has_walls:
            raise LineError(number, "walls are written %, not #")
        if "\u2026" in row:
            raise LineError(number, "an ellipsis may stand for three dots; write those")


def _require_cast(lines: Sequence[Line]) -> None:
    starts = [number for number, row in lines for _ in range(row.count(PACMAN))]
    if not starts:
        raise LineError(lines[0][0], "the maze that starts here has no Pacman, P")
    if len(starts) > 1:
        raise LineError(
            starts[1], f"there is a second Pacman, after that of line {starts[0]}; an empty line ends a maze"
        )
    if (ghosts := sum(row.count(GHOST) for _, row in lines)) > MAX_GHOSTS:
        raise LineError(lines[0][0], f"a maze has at most {MAX_GHOSTS} ghosts, not {ghosts:,}")


def _doubts_about(lines: Sequence[Line], width: int) -> Iterator[Line]:
    """The first sign of each kind that the maze is not the one that was meant."""
    for number, row in lines:
        if found := _OTHER_FLOOR.search(row):
            yield number, f"{found[0]!r} is taken as floor"
            break
    for number, row in lines:
        if len(row) < width:
            yield number, f"the row has {len(row):,} cells and the longest has {width:,}; the rest is taken as floor"
            break
    if _is_wall(lines[0][1]) and not _is_wall(lines[-1][1]):
        yield lines[-1][0], "the maze ends here without a wall like that at its top; it may be cut short"
