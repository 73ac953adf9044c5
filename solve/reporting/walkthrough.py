"""One solution step by step: its instance is found again, and the solution is replayed on it."""

import functools
import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pdbgen.errors import InputError
from pdbgen.events import ignore
from solve.belief.plan_graph import in_running_order, plan_text
from solve.feed import Feed
from solve.frames import Frame, Framed, Retracing
from solve.kind import Instance, Kind
from solve.origins import Origin
from solve.result_reading import Record, result_of
from solve.results import Result
from solve.sources import sources_of

MAX_STEPS, MAX_CELLS, MAX_CHARACTERS = 10_000, 2 * 10**7, 200_000
"""A longer solution is cut short. The cells are those of all its frames."""


@dataclass(frozen=True)
class Walkthrough:
    remark: str = ""
    text: str = ""
    """Where there are no frames."""
    style: str = ""
    first: Sequence[Sequence[str]] = ()
    steps: list[tuple[str, list[tuple[int, str]]]] = field(default_factory=list)
    """Each move, and the cells that it changes: their number, row by row, and what they hold then."""


class Finder:
    """Finds the instances of some ids. It reads their files once, and no further than it must."""

    def __init__(self, origin: Origin, ids: Collection[str]) -> None:
        self._origin, self._ids = origin, ids
        self._found: Iterator[Instance] | None = None

    @functools.cached_property
    def kind(self) -> Kind:
        return self._origin.open_kind()

    def instance_for(self, result: Result) -> Instance:
        """The replay shows that it is the one that was solved."""
        fault = None
        for instance in self._candidates(result):
            if (fault := instance.error or self.kind.fault_in(instance, result)) is None:
                return instance
        raise InputError(f"it does not solve the instance of that id: {fault}" if fault else "no instance has its id")

    def _candidates(self, result: Result) -> Iterable[Instance]:
        kind, files = self.kind, self._origin.instances
        if isinstance(kind, Retracing) and not files:
            return [kind.instance_behind(result)]
        if not files and kind.own_instances() is None:
            raise InputError("the file of its instances is not known; name it")
        if self._found is None:
            instances = Feed.of_sources(kind, sources_of(files), ignore).waiting()
            self._found = (instance for instance in instances if instance.id in self._ids)
        self._found, from_start = itertools.tee(self._found)
        return (instance for instance in from_start if instance.id == result.id)


def walk_through(record: Record, finder: Finder | None) -> Walkthrough:
    if (solution := record.get("solution")) is None:
        return Walkthrough(f"It has no solution to show. {record.get('message') or ''!s:.1000}")
    try:
        if finder is None:
            raise InputError("no journal lies beside its results; name its kind and its instances")
        kind = finder.kind
        result = result_of(record, kind.result_type)
        instance = finder.instance_for(result)
    except (InputError, OSError) as error:
        try:
            in_running_order(solution)
        except InputError:
            return _as_text(str(solution), f"Its states are not shown: {error}.")
        return _as_text(plan_text(solution))  # a plan reads well without its problem
    if isinstance(kind, Framed):
        return _as_changes(kind.frames_of(instance, result), kind.frame_style)
    return _as_text(kind.steps_of(instance, result))


def _as_text(text: str, remark: str = "") -> Walkthrough:
    return Walkthrough(remark + " It is cut short." * (len(text) > MAX_CHARACTERS), text[:MAX_CHARACTERS])


def _as_changes(frames: Iterator[Frame], style: str) -> Walkthrough:
    first, steps = next(frames), list[Any]()
    cells = list(itertools.chain(*first.rows))
    for frame in itertools.islice(frames, min(MAX_STEPS, MAX_CELLS // len(cells))):
        before, cells = cells, list(itertools.chain(*frame.rows))
        changes = [(place, new) for place, (old, new) in enumerate(zip(before, cells, strict=True)) if old != new]
        steps.append((frame.move, changes))
    remark = "" if next(frames, None) is None else f"Only its first {len(steps):,} moves are shown."
    return Walkthrough(remark, "", style, first.rows, steps)
