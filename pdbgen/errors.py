"""Mistakes in what was asked for."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """A name, pattern, board or option is not acceptable. The message says what would be."""


class CapacityError(InputError):
    """The job does not fit in memory or on disk. The message says what it would need."""


def nearest_match(name: str, known: Iterable[str]) -> str:
    """To follow the name in a message. It is empty if none is near."""
    nearest = difflib.get_close_matches(name, list(known), n=1)
    return f" (did you mean {nearest[0]}?)" if nearest else ""


def unknown_name(what: str, name: str, known: Iterable[str]) -> InputError:
    names = list(known)
    return InputError(f"unknown {what} {name!r}{nearest_match(name, names)}; choose from {', '.join(names)}")


class LineError(InputError):
    """A mistake in a file. The caller knows which file."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line
