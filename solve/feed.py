"""The instances of a batch, named and numbered, read no further ahead than they are needed."""

import itertools
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from pathlib import Path
from typing import Any

from pdbgen.errors import InputError
from pdbgen.events import Listener
from solve.kind import Instance, Kind
from solve.parts import Part
from solve.sources import Source, sources_of
from storage.files import Location

SAMPLE_SIZE = 4096
POLL_SECONDS = 0.005
SAMPLE_PATIENCE_SECONDS = 0.5

Numbered = tuple[int, Instance]


class Feed:
    """Iterating gives each position, from 0, with its instance; or None while a pipe has nothing to read."""

    def __init__(self, instances: Iterator[Instance | None], estimate: Callable[[int], int | None]) -> None:
        self._instances, self._estimate = instances, estimate
        self._read, self._has_ended, self._parts = 0, False, 1
        self._numbered = self._number()
        self._ahead: list[Numbered] = []

    @classmethod
    def of_values(cls, kind: Kind, values: Iterable[Any], count: int | None = None) -> Feed:
        instances = (kind.instance_of(value, f"instance {number}") for number, value in enumerate(values, 1))
        return cls(instances, lambda read: len(values) if isinstance(values, Sized) else count)

    @classmethod
    def of_sources(cls, kind: Kind, sources: Sequence[Source], listener: Listener) -> Feed:
        if (own := kind.own_instances()) is not None:
            return cls.of_values(kind, own)
        instances = itertools.chain.from_iterable(_named(kind.read(each, listener), each.stem) for each in sources)
        if any(source.size is None for source in sources):
            return cls(_without_blocking(instances), lambda read: None)

        def estimate(read: int) -> int | None:
            if all(source.count is not None for source in sources):
                return sum(source.count or 0 for source in sources)
            done = sum((source.size or 0) * source.fraction_read() for source in sources)
            return round(read * sum(source.size or 0 for source in sources) / done) if done else None

        return cls(instances, estimate)

    def expected(self) -> int | None:
        """About how many instances there are in all."""
        total = self._read if self._has_ended else self._estimate(self._read)
        return total and -(-total // self._parts)

    def keep_only(self, part: Part) -> None:
        """Its instances are numbered afresh, but keep their ids."""
        self._parts, numbered = part.count, self._numbered
        self._numbered = (
            item and (item[0] // part.count, item[1]) for item in numbered if item is None or part.holds(item[0])
        )

    def sample(self, is_wanted: Callable[[int], bool] = lambda position: True) -> list[Numbered]:
        """Drops the unwanted instances from now on, and looks at the first of the others. They stay in the feed."""
        self._numbered = (item for item in self._numbered if item is None or is_wanted(item[0]))
        deadline = math.inf
        for item in self._numbered:
            if item is None:
                time.sleep(POLL_SECONDS)
            else:
                self._ahead.append(item)
                deadline = min(deadline, time.monotonic() + SAMPLE_PATIENCE_SECONDS)
            if len(self._ahead) == SAMPLE_SIZE or time.monotonic() > deadline:
                break
        return self._ahead

    def read_ahead(self) -> list[Instance]:
        """All the instances, before the feed is otherwise used. They stay in it."""
        instances = list(self.waiting())
        self._numbered = iter(list(enumerate(instances)))
        return instances

    def __iter__(self) -> Iterator[Numbered | None]:
        return itertools.chain(self._ahead, self._numbered)

    def waiting(self) -> Iterator[Instance]:
        """The instances alone, for a caller with nothing else to do while a pipe is empty."""
        for item in self:
            if item is None:
                time.sleep(POLL_SECONDS)
            else:
                yield item[1]

    def _number(self) -> Iterator[Numbered | None]:
        for instance in self._instances:
            if instance is None:
                yield None
            else:
                self._read += 1
                instance.id = instance.id or str(self._read)
                yield self._read - 1, instance
        self._has_ended = True


def sources_for(kind: Kind, arguments: Sequence[Location], out: Path | None = None) -> list[Source]:
    """Standard input if there are no arguments, and nothing if the kind makes its own instances."""
    if kind.own_instances() is None:
        return sources_of(arguments or ["-"], out)
    if arguments:
        raise InputError("the options call for random instances, so give no others")
    return []


def _named(instances: Iterator[Instance], stem: str | None) -> Iterator[Instance]:
    if stem is not None:
        first = list(itertools.islice(instances, 2))
        if len(first) == 1 and not first[0].id:
            first[0].id, first[0].is_named_for_file = stem, True
        yield from first
    yield from instances


def _without_blocking(instances: Iterator[Instance]) -> Iterator[Instance | None]:
    """Reads in a thread, so that results go out while the input is waited for."""
    ready: deque[Instance] = deque()
    failures: list[Exception] = []

    def read() -> None:
        try:
            for instance in instances:
                ready.append(instance)
                while len(ready) > 2 * SAMPLE_SIZE:
                    time.sleep(POLL_SECONDS)
        except Exception as error:
            failures.append(error)

    reader = threading.Thread(target=read, name="reader", daemon=True)
    reader.start()
    while reader.is_alive() or ready:
        yield ready.popleft() if ready else None
    if failures:
        raise failures[0]
