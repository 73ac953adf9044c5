"""The `.ssg` files of Rudich, Rudich and Rue: a line `id arc1 arc2 type` for each node, from 1, and fair coins."""

import re

import numpy as np

from pdbgen.errors import InputError, unknown_name
from solve.games.files.assembling import assemble
from solve.games.files.json_games import KINDS
from solve.games.files.tables import read_table
from solve.games.game import MAX, MIN, RANDOM, SINK, Game

FIRST_NODE = re.compile(r"^[ \t\"]*[0-9]+[ \t,;\"]+[0-9]+[ \t,;\"]+[0-9]+[ \t,;\"]+[A-Za-z]", re.MULTILINE)
_SINKS = {"terminal0": 0, "terminal1": 1, "t0": 0, "t1": 1}
_COUNTS = {"NMAX": MAX, "NMIN": MIN, "NAVG": RANDOM}
_FORM = "id arc1 arc2 type"


def read_ssg(text: str) -> Game:
    first = re.search(r"^[ \t\"]*[0-9]+[ \t,;\"]+[-+0-9]", text, re.MULTILINE)
    if first is None:
        raise InputError(f"it holds no game: it needs JSON, DRN, PRISM's .tra, or lines `{_FORM}`")
    header = text[: first.start()]
    table, words = read_table(text[first.start() :], header.count("\n") + 1, 3, _FORM)
    table, types = table[np.argsort(table[:, 0], kind="stable")], [word.lower() for word in words]
    first_name = int(table[0, 0] != 0)
    for place in np.flatnonzero(table[:, 0] != np.arange(len(table)) + first_name)[:1]:
        is_twice = place and table[place, 0] == table[place - 1, 0]
        raise InputError(
            f"node {table[place, 0]} is listed twice" if is_twice else f"node {place + first_name} is missing"
        )
    for code, name in enumerate(types):
        if name not in _SINKS and KINDS.get(name, SINK) == SINK:
            error = unknown_name("type", name[:80], ("max", "min", "avg", "t0", "t1"))
            raise InputError(f"node {table[table[:, 3] == code][0, 0]}: {error}")
    kinds = np.array([KINDS.get(name, SINK) for name in types], np.uint8)[table[:, 3]]
    for name, stated in re.findall(r"^[^\w\n]*(NMAX|NMIN|NAVG)\W+([0-9]{1,18})", header.upper(), re.MULTILINE):
        if (found := np.count_nonzero(kinds == _COUNTS[name])) != int(stated):
            raise InputError(f"{name} is {stated}, but {found} such nodes are listed")
    values = {node: _SINKS[types[table[node, 3]]] for node in np.flatnonzero(kinds == SINK).tolist()}
    moves = kinds != SINK

    def name_of(node: int) -> str:
        return f"node {node + first_name}"

    return assemble(
        kinds, 2 * moves, table[moves, 1:3].ravel() - first_name, None, values, name_of, first_name=first_name
    )
