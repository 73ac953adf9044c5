"""Results that are so cheap and many that the driver could not keep up with them one at a time.

A worker writes some hundreds as JSON Lines. They then pass through the runner and the journal as one, and are read
back only if the output needs another form.
"""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import orjson

from solve.results import RETRIED, Result


@dataclass
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    cost: int = 0
    """Of the solved ones. A timeout may have a cost too."""
    effort: int = 0
    seconds: float = 0.0

    def add(self, results: Sequence[Result]) -> None:
        if isinstance(results, Packed) and results.tally is not None:
            self.statuses.update(results.tally.statuses)
            self.cost, self.effort = self.cost + results.tally.cost, self.effort + results.tally.effort
            self.seconds += results.tally.seconds
        elif results:
            self.statuses.update(result.status for result in results)
            self.cost += sum(result.cost or 0 for result in results if result.status == "solved")
            self.effort += sum(map(attrgetter(results[0].EFFORT), results))
            self.seconds += sum(result.seconds for result in results)


@dataclass
class Packed(Sequence[Result]):
    lines: bytes
    result_type: type[Result]
    tally: Tally | None = None

    @functools.cached_property
    def _results(self) -> list[Result]:
        return [self.result_type(**orjson.loads(line)) for line in self.lines.splitlines()]

    def __len__(self) -> int:
        return self.lines.count(b"\n") if self.tally is None else self.tally.statuses.total()

    def __getitem__(self, index: Any) -> Any:
        return self._results[index]

    def __iter__(self) -> Iterator[Result]:
        return iter(self._results)

    def as_bundle(self) -> Result:
        """One result that carries them all. If any is to be tried again, all are."""
        is_retried = self.tally is not None and not self.tally.statuses.keys().isdisjoint(RETRIED)
        return Result("", "timeout" if is_retried else "solved", solution=self)


def journal_text(result: Result) -> bytes:
    """A bundle's results each end in a tab, which JSON never holds bare."""
    return result.solution.lines.replace(b"\n", b"\t") if isinstance(result.solution, Packed) else orjson.dumps(result)


def result_in_journal(text: bytes, result_type: type[Result]) -> Result:
    if text.endswith(b"\t\n"):
        return Packed(text[:-1].replace(b"\t", b"\n"), result_type).as_bundle()
    return result_type(**orjson.loads(text))
