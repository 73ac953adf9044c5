"""Calls the readers alone, which compile nothing."""

import dataclasses
import functools
import io
import re

from hypothesis import strategies as st

from pdbgen.errors import InputError
from solve.kind import Options
from solve.kinds import open_kind
from solve.sources import Source

_PIECES = [
    *"0129 ,;:|/\\\t\n\r\0#@\"'[](){}-+=*?._xeR\u00b2\u0663\u2019\u00a0\u2028\ufffd",
    *["-1", "0.5", "1/0", "1e999", "256", "9" * 20, "9" * 5000, "null", "true", "NaN", "[]", "{}", '""', "\\ud800"],
    *["=>", "//", "End", "GOAL", "id", "goal", "state", "[" * 1010 + "]" * 1010],
]
_pieces = st.sampled_from(_PIECES)


@functools.cache
def kind_named(name):
    return open_kind(name, Options())


def plain(problem):
    """In a form that compares by value."""
    if not dataclasses.is_dataclass(problem):
        return problem
    fields = {name: value for name, value in vars(problem).items() if name != "place"}
    return {name: value.tolist() if hasattr(value, "tolist") else value for name, value in fields.items()}


def source_of(text, name="input"):
    return Source(name, stream=io.BufferedReader(io.BytesIO(text if isinstance(text, bytes) else text.encode())))


def read(kind, text):
    """Each instance's id, with its problem or its error. An error that ends the reading comes last."""
    found, source = [], text if isinstance(text, Source) else source_of(text)
    try:
        for each in kind_named(kind).read(source, lambda event: None):
            found.append((each.id, each.error or plain(each.problem)))
    except InputError as error:
        found.append((None, str(error)))
    return found


@st.composite
def mutated(draw, text):
    """A few of its words and marks are replaced, dropped, doubled or exchanged, and it may be cut short."""
    words = re.findall(r'"\w+"|\w+|\W', text) or [""]
    generator = draw(st.randoms(use_true_random=True))
    for _ in range(generator.choice((1, 1, 2, 4))):
        place, piece = generator.randrange(len(words)), generator.choice(_PIECES)
        word = words[place]
        words[place] = generator.choice([piece, piece, word + piece, "", word * 2, generator.choice(words)])
    return "".join(words[: generator.choice([None] * 7 + [generator.randrange(len(words))])])


def damaged(*texts):
    """Mutants of these texts, or noise."""
    mutants = st.sampled_from(texts).flatmap(mutated)
    noise = st.lists(_pieces, max_size=30).map("".join) | st.text(max_size=40)
    return st.sampled_from([mutants] * 5 + [noise]).flatmap(lambda strategy: strategy)


@st.composite
def saved(draw, lines, comment="#"):
    """As some editor would: with any line ending, empty lines, comments, trailing spaces and a byte-order mark."""
    generator, ending = draw(st.randoms(use_true_random=True)), draw(st.sampled_from(["\n", "\r\n", "\r"]))
    extras = [[], [], [], [""], ["  "], [f"{comment} a note"]]
    laid = [each for line in lines for each in (*generator.choice(extras), line + generator.choice(["", "", " "]))]
    return generator.choice(["", "\ufeff"]) + ending.join(laid) + generator.choice(["", ending])
