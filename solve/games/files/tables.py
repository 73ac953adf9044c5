"""Lines of a few fields each, read by NumPy's parser."""

import io
import re
from collections import defaultdict
from collections.abc import Callable
from itertools import count

import numpy as np
from numpy.typing import NDArray

from pdbgen.errors import InputError

_SEPARATORS = ';:"|'


def read_table(
    text: str, first_line: int, numbers: int, form: str, has_commas: bool = True
) -> tuple[NDArray[np.int64], list[str]]:
    """Each line has whole numbers and then one word; the rest is ignored. A word is given as its place in the list."""
    text = text.translate(dict.fromkeys(map(ord, _SEPARATORS + "," * has_commas), " "))
    words = defaultdict[str, int](count().__next__)
    if not re.search(r"^[ \t]*[^#\s]", text, re.MULTILINE):
        return np.empty((0, numbers + 1), np.int64), []
    try:
        converters: dict[int | str, Callable[[str], int]] = {numbers: words.__getitem__}
        table = np.loadtxt(io.StringIO(text), np.int64, usecols=range(numbers + 1), converters=converters, ndmin=2)
    except ValueError:
        sound = re.compile(rf"\s*(?:(?:[-+]?[0-9]{{1,18}}\s+){{{numbers}}}[^#\s].*|#.*)?")
        lines = enumerate(text.split("\n"), first_line)
        number, line = next(((number, line) for number, line in lines if not sound.fullmatch(line)), (first_line, ""))
        raise InputError(f"line {number} should read `{form}`, but is {line.strip()!r:.80}") from None
    return table, list(words)
