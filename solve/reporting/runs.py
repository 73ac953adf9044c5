"""A result file as columns."""

import itertools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.errors import InputError
from pdbgen.events import Listener, Progress
from solve.origins import Origin
from solve.result_reading import UNKNOWN, Record, read_results
from solve.sources import Source
from storage.journal import MismatchError, journal_beside, read_header

MEASURES = ("cost", "value", "nodes", "steps", "seconds")
EFFORTS = MEASURES[2:]
MAX_STATUSES = 20
_GROUP = 512
"""Records at a time. So many stay in the processor's cache while each column is taken from them."""
_TEXT = np.dtypes.StringDType()

Numbers = NDArray[np.float64]


@dataclass
class Run:
    name: str
    ids: NDArray[Any]
    hashes: NDArray[np.int64]
    """Of the ids."""
    statuses: NDArray[np.uint8]
    status_names: Sequence[str]
    optimal: NDArray[np.bool_]
    """Unless a result says that it is not."""
    measures: Mapping[str, Numbers]
    """Those that it has, with NaN where a result lacks one."""
    kept: Mapping[str, Record]
    """In full, by id: the wanted results, or if none is wanted the first with a solution."""
    stamp: Mapping[str, Any]
    origin: Origin | None

    def has_status(self, *names: str) -> NDArray[np.bool_]:
        return np.array([name in names for name in self.status_names], bool)[self.statuses]

    @cached_property
    def solved(self) -> NDArray[np.bool_]:
        """If the file tells nothing of statuses or answers, all count."""
        return self.has_status(UNKNOWN if self.lacks_statuses else "solved")

    @property
    def lacks_statuses(self) -> bool:
        return list(self.status_names) == [UNKNOWN]

    def of_solved(self, measure: str) -> Numbers:
        values = self.measures[measure][self.solved] if measure in self.measures else np.empty(0)
        return values[~np.isnan(values)]


def read_run(source: Source, name: str, wanted: Collection[str], listener: Listener) -> Run:
    records, codes, kept = read_results(source), dict[str, int](), dict[str, Record]()
    groups = [_columns([], codes)]
    while group := list(itertools.islice(records, _GROUP)):
        try:
            groups.append(_columns(group, codes))
        except ValueError as error:
            raise InputError(f"{source.name}: {error}") from None
        for record in group if wanted else ():
            if record["id"] in wanted:
                kept.setdefault(record["id"], record)
        if not wanted and not kept:
            kept = {each["id"]: each for each in itertools.islice(filter(lambda each: each.get("solution"), group), 1)}
        listener(Progress("reading", round(1000 * source.fraction_read()), source.size and 1000))
    ids, hashes, statuses, optimal, *numbers = (np.concatenate(column) for column in zip(*groups, strict=True))
    measures = {key: each for key, each in zip(MEASURES, numbers, strict=True) if not np.isnan(each).all()}
    return Run(name, ids, hashes, statuses, list(codes), optimal, measures, kept, *_journal_facts(source))


def _column(records: Sequence[Record], key: str) -> list[Any]:
    return list(map(dict.get, records, itertools.repeat(key)))


def _columns(records: Sequence[Record], codes: dict[str, int]) -> list[NDArray[Any]]:
    ids, statuses = _column(records, "id"), _column(records, "status")
    for status in dict.fromkeys(statuses):
        codes.setdefault(status, len(codes))
    if len(codes) > MAX_STATUSES:
        raise ValueError(f"it has over {MAX_STATUSES} different statuses, so that column is not what solve wrote")
    return [
        np.array(ids, _TEXT),
        np.fromiter(map(hash, ids), np.int64, len(ids)),
        np.frombuffer(bytes(map(codes.__getitem__, statuses)), np.uint8),
        np.array([each is not False for each in _column(records, "optimal")], bool),
        *(_numbers(records, measure) for measure in MEASURES),
    ]


def _numbers(records: Sequence[Record], measure: str) -> Numbers:
    values = _column(records, measure)
    if values.count(None) == len(values):
        return np.broadcast_to(np.nan, len(values))
    try:
        numbers = np.array(values, float)
        if numbers.ndim == 1 and not (numbers < 0).any() and not (numbers > 1e100).any():
            return numbers
    except ValueError, TypeError:
        pass
    return np.array([_number(record, measure) for record in records])


def _number(record: Record, measure: str) -> float:
    """A game's exact value is a fraction, whose parts may be too long for Python's own integers to read."""
    from decimal import Context, Decimal

    if (value := record.get(measure)) is None:
        return np.nan
    try:
        above, _, below = str(value).partition("/")
        if 0 <= (number := float(Context().divide(Decimal(above), Decimal(below or 1)))) <= 1e100:
            return number
    except ArithmeticError, ValueError:
        pass
    raise ValueError(f"the {measure} of {record['id']!r:.80} is {value!r:.80}, and not a number from 0")


def _journal_facts(source: Source) -> tuple[Mapping[str, Any], Origin | None]:
    path = Path(source.name.removesuffix(".gz"))
    try:
        header = read_header(journal_beside(path))
    except OSError, MismatchError:
        return {}, None
    return header["stamp"], Origin(**header["origin"]).found_in(path.parent) if header.get("origin") else None
