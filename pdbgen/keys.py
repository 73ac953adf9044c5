"""Slips in the keys of a JSON object, or in the names of columns."""

import difflib
import functools
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from pdbgen.errors import InputError

_SYNONYMS = (
    ("max_depth", "max_moves", "limit"),
    ("percepts", "sensors", "sense", "senses", "observations"),
    ("record", "moves", "history", "tries"),
    ("initial", "start", "init"),
    ("goal", "goal_state", "goal_board", "target"),
    ("dirt", "dirty"),
    ("rows", "height"),
    ("columns", "cols", "width"),
)
"""Keys that users take for one another."""


def refuse_slips(keys: Collection[str], known: Sequence[str], harmless: Collection[str] = ()) -> None:
    """Other keys are the user's own, unless one is close to a known key that is missing."""
    for key in keys:
        is_other = key not in known and key not in harmless
        if is_other and (meant := _nearest(key[:80], tuple(name for name in known if name not in keys))):
            raise InputError(f"unknown key {key!r:.80}; did you mean {meant[0]!r}?")


@functools.lru_cache(1024)
def _nearest(key: str, known: Sequence[str]) -> list[str]:
    """Two letters that are swapped in a short key leave too little for difflib."""
    alike = [name for names in _SYNONYMS if key in names for name in names if name in known]
    swapped = [name for name in known if sorted(name) == sorted(key)]
    return alike or swapped or difflib.get_close_matches(key, known, 1, 0.75)


def without_repeats(pairs: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook`. Where a key stands twice, JSON readers keep the last and lose the other."""
    if len(made := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {key!r:.80} stands twice in one object")
    return made
