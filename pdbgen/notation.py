"""What the notations of all puzzles share."""

from collections.abc import Iterable

Pattern = str | Iterable[int]
_SEPARATORS = str.maketrans(dict.fromkeys(",;:|/()[]{}\"'\u201c\u201d\u2018\u2019", " "))


def split_words(text: str) -> list[str]:
    return text.translate(_SEPARATORS).split()
