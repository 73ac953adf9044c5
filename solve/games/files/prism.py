"""PRISM's explicit files: transitions in `.tra`, and labels in `.lab`."""

import re

import numpy as np

from pdbgen.errors import InputError
from solve.games.files.models import ACTION, OWNER, PROBABILITY, STATE, TARGET, Model
from solve.games.files.tables import read_table

_HEADER = re.compile(
    r"^[ \t]*([0-9]{1,18})(?::([0-9]{1,9}))?((?:[ \t,;]+[0-9]{1,18}){1,2})[ \t,;]*(?:#.*)?$", re.MULTILINE
)
_COLUMNS = {"state": STATE, "owner": OWNER, "choice": ACTION, "target": TARGET, "probability": PROBABILITY}


def has_prism_header(text: str) -> bool:
    first = re.search(r"^[ \t]*[0-9]", text, re.MULTILINE)
    return first is not None and _HEADER.match(text, first.start()) is not None


def read_prism(transitions: str, labels: str) -> Model:
    header = _HEADER.search(transitions)
    if header is None or not has_prism_header(transitions):
        raise InputError("its first line should count the states, any choices, and the transitions")
    counts = re.findall("[0-9]+", header[3])
    has_actions = len(counts) == 2
    form = f"state{':owner' * bool(header[2])}{' choice' * has_actions} target probability"
    columns = [_COLUMNS[name] for name in re.split("[: ]", form)]
    first_line = transitions.count("\n", 0, header.end()) + 1
    table, probabilities = read_table(transitions[header.end() :], first_line, len(columns) - 1, form, "," in header[3])
    if len(table) != int(counts[-1]):
        raise InputError(f"its first line counts {int(counts[-1]):,} transitions, but it has {len(table):,}")
    rows = np.zeros((len(table), len(_COLUMNS)), np.int64)
    rows[:, columns] = table
    return Model(int(header[1]), rows, probabilities, _read_labels(labels), has_actions, int(header[2] or 1))


def _read_labels(text: str) -> dict[str, list[int]]:
    names = dict(re.findall(r'([0-9]+)\s*=\s*"([^"]*)"', text))
    labelled: dict[str, list[int]] = {name: [] for name in names.values()}
    for number, line in enumerate(text.split("\n"), 1):
        if re.match(r"\s*[0-9]", line) and "=" not in line:
            state, *codes = line.partition("#")[0].replace(":", " ").replace(",", " ").split()
            if not state.isdecimal() or len(state) > 18 or not names.keys() >= set(codes):
                raise InputError(
                    f"line {number} of its .lab file should read `state: labels`, but is {line.strip()!r:.80}"
                )
            for code in codes:
                labelled[names[code]].append(int(state))
    return labelled
