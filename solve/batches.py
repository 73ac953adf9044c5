"""`solve.batch`: a stream of instances to a stream of results, in input order."""

import math
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

from pdbgen.errors import InputError
from pdbgen.events import Listener, Notice, Progress, ignore
from pdbgen.notation import Pattern
from pdbgen.tiles.puzzle import Goal
from solve.bundles import Packed
from solve.feed import SAMPLE_SIZE, Feed
from solve.kind import Instance, Kind, Options, Setting, Solver, Unfinished
from solve.kinds import open_kind
from solve.parts import Part
from solve.planning import Planner
from solve.result_log import ResultLog
from solve.results import Result
from solve.runner import Finished, Runner
from solve.sources import sources_of
from storage.files import Location
from workers.pool import Pool, PoolError
from workers.threads import given_or_threads

PIPE_LENGTH_GUESS = 10
"""A pipe that fills the sample is taken to hold this many samples."""


def batch(
    kind: str,
    instances: Iterable[Any] | Location | None = None,
    *,
    heuristic: str | None = None,
    patterns: Sequence[Pattern] | None = None,
    goal: Goal | None = None,
    blank: str = "region",
    mirror: bool = True,
    algorithm: str | None = None,
    all_solutions: bool = False,
    timeout: float | None = None,
    store: Location | None = None,
    cache: Location | None = None,
    pool: Pool | None = None,
    workers: int | None = None,
    memory: int | str | None = None,
    listener: Listener = ignore,
    **choices: Any,
) -> Iterator[Result]:
    """Solves instances optimally, and yields one result for each, in input order, as they become ready.

    Missing tables are built first. A malformed instance gives an `invalid` result, and the rest still run.
    The other arguments are those of `pdbgen.build` and `pdbgen.load`.

    Args:
        kind: A puzzle, `vacuum`, `kriegspiel`, `contingent`, `ssg` or `pacman`.
        instances: A path, or any iterable, which is read lazily. A board is a sequence or an array of tiles,
            text, or a mapping with `id` and `board`. Any other instance is a mapping, as in its files.
        heuristic: A preset, `best` or a catalogue file. By default, the best stored one, or a stronger one
            if building it repays itself.
        algorithm: The manual lists those of each kind. By default, the fastest.
        all_solutions: Also list every optimal solution, in `solutions`.
        timeout: Seconds of the workers' time for each instance, building aside.
        choices: The kind's own options, such as `max_depth`, `max_moves` or `exact`.

    Raises:
        InputError: For a bad name or option, at once; while iterating, for tables that do not fit.
    """
    opened = open_kind(kind, Options(heuristic, patterns, goal, blank, mirror, algorithm, all_solutions, choices))
    require_timeout(timeout)
    require_one_supply(opened, instances)
    feed = feed_of(opened, instances, listener)

    def results() -> Iterator[Result]:
        with given_or_threads(pool, workers) as running:
            setting = Setting.of(running, store, cache, memory, timeout, listener)
            for ready in solve_feed(opened, feed, setting):
                yield from ready

    return results()


def feed_of(kind: Kind, instances: Iterable[Any] | Location | None, listener: Listener) -> Feed:
    if instances is None or isinstance(instances, str | os.PathLike):
        return Feed.of_sources(kind, sources_of([] if instances is None else [instances]), listener)
    return Feed.of_values(kind, [instances] if isinstance(instances, Mapping) else instances)


def require_timeout(timeout: float | None) -> None:
    if timeout is not None and (math.isnan(timeout) or timeout <= 0):
        raise InputError(f"the timeout is a number of seconds above 0, not {timeout}")


def require_one_supply(kind: Kind, instances: object) -> None:
    if (kind.own_instances() is None) == (instances is None):
        raise InputError("give instances, or for games `random`, but not both")


def stamp_of(kind: Kind, digests: Sequence[str], part: Part | None) -> dict[str, Any]:
    """What a journal must agree on, to belong to this batch."""
    return {**kind.stamp, "input": list(digests)} | ({"part": str(part)} if part else {})


def solve_feed(
    kind: Kind, feed: Feed, setting: Setting, out: ResultLog | None = None, part: Part | None = None
) -> Generator[Sequence[Result]]:
    """Yields the results in input order, some at a time. With `out`, each is saved there as soon as it exists."""
    if kind.bundles:
        feed = Feed.of_values(kind, kind.bundles)
    if part is not None:
        feed.keep_only(part)
    sample = [instance for _, instance in feed.sample(lambda position: out is None or not out.has(position))]
    kept = 0 if out is None else out.kept
    if not kept:
        kind.screen(sample)

    def count() -> int:
        total = feed.expected()
        guess = len(sample) * (PIPE_LENGTH_GUESS if len(sample) == SAMPLE_SIZE else 1)
        return guess if total is None else max(total - kept, len(sample))

    planner = Planner()
    with closing(Runner(setting.pool, _Work(kind, setting, sample, count), out, planner).run(iter(feed))) as running:
        yield from in_order(running, feed, setting.listener, out, planner=planner)
    if (saving := planner.saving()) is not None:
        setting.listener(Notice(saving))


class _Work:
    """See `solve.runner.Work`."""

    def __init__(self, kind: Kind, setting: Setting, sample: Sequence[Instance], count: Callable[[], int]) -> None:
        self._kind, self._setting, self._sample, self._count = kind, setting, sample, count

    def settle(self, instance: Instance) -> Result | None:
        return self._kind.settle(instance)

    def prepare(self) -> Callable[[], Solver]:
        return self._kind.prepare(self._sample, self._count(), self._setting)

    def restore(self, instance: Instance, saved: Mapping[str, Any]) -> Unfinished:
        return self._kind.restore(instance, saved, self._setting)

    def failure(self, instance: Instance, message: str) -> Result:
        if self._kind.bundles:
            raise PoolError(f"a bundle of instances cannot be solved: {message}")
        return self._kind.result_type(instance.id, "failed", message=message)


def in_order(
    running: Iterator[Finished],
    feed: Feed,
    listener: Listener,
    out: ResultLog | None = None,
    *,
    task: str = "solving",
    planner: Planner | None = None,
) -> Iterator[Sequence[Result]]:
    held_back: dict[int, Result] = {}
    position, done = 0, 0 if out is None else out.kept
    for finished in running:
        if out is not None:
            out.save(finished)
        held_back.update(finished)
        done += len(finished)
        total = feed.expected()
        listener(Progress(task, done, total, planner.seconds_left(total - done) if planner and total else None))
        for ready in _runs_from(position, held_back, out):
            position += len(ready)
            results = ready[0].solution if isinstance(ready[0].solution, Packed) else ready  # a bundle runs alone
            if out is not None:
                out.write(results)
            yield results


def _runs_from(position: int, held_back: dict[int, Result], out: ResultLog | None) -> Iterator[list[Result]]:
    """The new and the saved results that follow on from a position without a gap."""
    ready = []
    while position in held_back or (out is not None and out.has(position)):
        ready.append(held_back.pop(position) if out is None or position in held_back else out.saved(position))
        position += 1
        if len(ready) == SAMPLE_SIZE or isinstance(ready[0].solution, Packed):
            yield ready
            ready = []
    if ready:
        yield ready
