"""Tells the forms apart. A `.tra` file is known by its name, and the others by their first lines."""

import gc
import itertools
from collections.abc import Iterator

from pdbgen.errors import InputError
from pdbgen.events import Listener
from solve.games.files.drn import read_drn
from solve.games.files.json_games import instance_of_game, loads
from solve.games.files.models import Objective, game_of
from solve.games.files.prism import has_prism_header, read_prism
from solve.games.files.rudich import FIRST_NODE, read_ssg
from solve.games.game import Game
from solve.json_records import read_records
from solve.kind import Instance
from solve.lines import NOT_UTF8, invalid
from solve.sources import Source

_MOST_OPENING_LINES = 10_000


def read_games(source: Source, objective: Objective, listener: Listener) -> Iterator[Instance]:
    lines, head = source.lines(), []
    for line in itertools.islice(lines, _MOST_OPENING_LINES):
        head.append(line)
        if line.lstrip().startswith(("{", "[", "@")) or FIRST_NODE.match(line):
            break
    if not head:
        return
    if head[-1].lstrip().startswith(("{", "[")):
        records = read_records(source, instance_of_game, listener, itertools.chain(head, lines), loads)
        yield from iter(lambda: _without_collecting(records), None)
        return
    if (text := "".join([*head, *lines])).isspace():
        return
    try:
        game = _whole_file(text, head[-1], source, objective)
    except InputError as error:
        yield invalid("", source.name, error)
    else:
        yield Instance("", game)


def _without_collecting(records: Iterator[Instance]) -> Instance | None:
    """A large game is millions of objects in no cycle, and the collector's passes over them would treble the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return next(records, None)
    finally:
        if was_enabled:
            gc.enable()


def _whole_file(text: str, telling_line: str, source: Source, objective: Objective) -> Game:
    if "\0" in text:
        raise InputError(NOT_UTF8)
    if source.suffix == ".tra":
        if source.companion is None:
            raise InputError("its labels are missing: it needs a .lab file of the same name beside it")
        return game_of(read_prism(text, "".join(source.companion.lines())), objective)
    if telling_line.lstrip().startswith("@"):
        return game_of(read_drn(text), objective)
    if source.suffix != ".ssg" and has_prism_header(text):
        raise InputError("it looks like PRISM's transitions, which need a file NAME.tra with NAME.lab beside it")
    return read_ssg(text)
