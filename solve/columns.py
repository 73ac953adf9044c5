"""States in a table with a header, as a spreadsheet saves it."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pdbgen.errors import InputError
from pdbgen.keys import refuse_slips
from pdbgen.notation import split_words
from solve.json_records import ID_NAMES, Reader, name_in
from solve.kind import Instance
from solve.lines import MAX_STATE_LINE, invalid

_FIGURES = ("cost", "length", "depth", "distance", "optimal")


def _split(line: str, delimiter: str) -> list[str]:
    """A tab at the start of a line ends an empty cell, unless something else parts the cells."""
    line = line.replace("\n", " ").replace("\r", " ").strip(" " if delimiter == "\t" else None).strip("|")
    cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _as_names(cells: Sequence[str]) -> tuple[str, ...]:
    """pandas leaves the first column without a name."""
    return tuple(cell.lower() or ("" if column else "index") for column, cell in enumerate(cells))


@dataclass(frozen=True)
class Form:
    """How one puzzle's states are written."""

    keys: Sequence[str]
    """The names that a state's column may have, the usual one first."""
    values: int
    """How many a state has, or 1 if it is free text."""
    instance_of: Reader
    takes_any_names: bool = False
    """Whether a row of as many words as there are values is sure to be a header, and not a state."""


@dataclass(frozen=True)
class Columns:
    """The state is one column, or a run of columns with a value in each. Only an id and a goal count beside it."""

    form: Form
    delimiter: str
    names: tuple[str, ...]
    state: range

    @classmethod
    def of_header(cls, line: str, form: Form, place: str) -> Columns | None:
        """None if the line is not a header."""
        if line.lstrip().startswith(("{", "[", "# ", "//")) or "\0" in line or len(line) > MAX_STATE_LINE:
            return None
        delimiter = max(",;\t|", key=line.count)
        delimiter = delimiter if delimiter in line else " "
        names = _as_names(_split(line, delimiter))
        try:
            if not names or (state := _state_columns(names, form, delimiter)) is None:
                return None
            refuse_slips(names, ["goal"])
            for name in ("id", "goal", *[names[state.start]] * (len(state) == 1)):
                if names.count(name) > 1:
                    raise InputError(f"two columns are named {name!r}")
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        return cls(form, delimiter, names, state)

    def fits(self, line: str) -> bool:
        """Whether a line that starts like a comment is a row whose id starts so."""
        is_short = line[1:2] != " " and len(line) <= MAX_STATE_LINE and "\0" not in line
        return is_short and (instance := self.read(line, "")) is not None and instance.error is None

    def read(self, line: str, place: str) -> Instance | None:
        """None for a repeat of the header, which joined files have."""
        row, names, state, key = _split(line, self.delimiter), self.names, self.state, self.form.keys[0]
        if _as_names(row) == names:
            return None
        spanned = slice(state.start, state.stop + self._spill(row))
        row[spanned] = [text := " ".join(row[spanned])]
        columns = [*names[: state.start], key, *names[state.stop :]]
        cells = dict(zip(columns, row, strict=False))
        fields = {name: cell for name, cell in cells.items() if name in (*ID_NAMES, "goal")}
        # Where the columns are parted like a scramble's moves, its last move must not pass for a missing cost.
        may_run_on = self.form.values == 1 and (self.delimiter == " " or spanned.stop > state.stop)
        if len(row) > len(columns):
            cause = f"the row has {len(row) - len(columns)} more than the header's columns"
        elif may_run_on and (figures := [name for name in _FIGURES if cells.get(name, "")[:1].isalpha()]):
            cause = f"its {figures[0]} is missing; put its {key} in quotes"
        elif not text.strip():
            cause = f"its {key} is empty"
        else:
            return self.form.instance_of({**fields, key: text}, place)
        return invalid(name_in(fields), place, cause)

    def _spill(self, row: Sequence[str]) -> int:
        """A state that was saved without quotes runs on into this many more columns."""
        first, values = self.state.start, self.form.values
        if len(self.state) > 1 or len(row) < first + values or len(split_words(row[first])) > 1:
            return 0
        return values - 1 if values > 1 else max(len(row) - len(self.names), 0)


def _state_columns(names: Sequence[str], form: Form, delimiter: str) -> range | None:
    others = [column for column, name in enumerate(names) if name not in (*ID_NAMES, *_FIGURES)]
    has_id = any(name in ID_NAMES for name in names)
    if delimiter != " " or len(others) == 1 or (has_id and len(names) <= 3):
        for key in form.keys:
            if key in names:
                return range(names.index(key), names.index(key) + 1)
    numbers = sum(not re.search(r"[^-+.e\d]", word) for name in names for word in split_words(name))
    if form.values == 1 or (numbers >= form.values - 1 and names[0] not in ID_NAMES):
        return None
    shapes = [re.sub(r"\d+", "0", name) for name in names]
    run = [column for column in others if "0" in shapes[column]]
    if len(run) > form.values:
        run = [column for column in run if shapes[column] == shapes[run[len(run) // 2]]]
    if len(run) == form.values and len({shapes[column] for column in run}) == 1:
        order = [[int(number) for number in re.findall(r"\d{1,9}", names[column])] for column in run]
        if order != sorted(order):
            if names[run[0]].isdigit():
                return None
            raise InputError("the header's numbered columns are not in order; put them in reading order")
    elif delimiter == " " or not all(re.match(r"[^\W\d]", names[column]) for column in others):
        return None
    elif form.takes_any_names:
        run = others
    return range(run[0], run[-1] + 1) if len(run) == form.values and run[-1] - run[0] == len(run) - 1 else None
