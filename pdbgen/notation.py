"""What the notations of all puzzles share."""

import re
from collections.abc import Iterable, Mapping, Sequence

from pdbgen.errors import InputError, unknown_name

Pattern = str | Iterable[int]
_SEPARATORS = str.maketrans(dict.fromkeys(",;:|/()[]{}\"'\u201c\u201d\u2018\u2019", " "))


def split_words(text: str) -> list[str]:
    return text.translate(_SEPARATORS).split()


def pattern_texts(patterns: Sequence[Pattern]) -> list[str]:
    try:
        return [
            each.strip() if isinstance(each, str) else ",".join(map(str, each))
            for each in ([patterns] if isinstance(patterns, str) else patterns)
        ]
    except TypeError:
        raise InputError(
            f"each pattern is text such as '1-7' or a list, so {patterns!r:.80} is not a list of them"
        ) from None


def members_of(text: str, names: Mapping[str, Sequence[int]], what: str) -> list[int]:
    """What a list of names and of ranges such as `1-7` stands for. The keys of `names` are in lower case."""
    members: list[int] = []
    for word in text.lower().replace(",", " ").split():
        span = re.fullmatch(r"(\d{1,4})[-\u2013](\d{1,4})", word) if word not in names else None
        if span and int(span[1]) > int(span[2]):
            raise InputError(f"the range {word} runs backwards")
        for name in map(str, range(int(span[1]), int(span[2]) + 1)) if span else [word]:
            if name not in names:
                known = list(names)
                raise unknown_name(what, name, known if len(known) < 40 else [*known[:20], "...", *known[-10:]])
            members += names[name]
    return members


def classes_of(text: str, names: Mapping[str, Sequence[int]], what: str) -> list[list[int]]:
    """As `members_of`. Members that are joined by `=` form one class, and any other is a class of its own."""
    classes: list[list[int]] = []
    for item in text.replace(",", " ").split():
        members = members_of(item.replace("=", ","), names, what)
        classes += [members] if members and "=" in item else [[member] for member in members]
    return classes
