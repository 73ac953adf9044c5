"""Mistakes in what was asked for."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """A name, pattern, board or option is not acceptable. The message says what would be."""


class CapacityError(InputError):
    """The job does not fit in memory or on disk. The message says what it would need."""


def unknown_name(what: str, name: str, known: Iterable[str]) -> InputError:
    names = list(known)
    nearest = difflib.get_close_matches(name, names, n=1)
    guess = f" (did you mean {nearest[0]}?)" if nearest else ""
    return InputError(f"unknown {what} {name!r}{guess}; choose from {', '.join(names)}")


class LineError(InputError):
    """A mistake in a file. The caller knows which file."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line
