"""`solve.predict`: how large searches will be. The batch runner deals out the instances, as it does for solving."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from pdbgen.events import Listener, ignore
from solve.batches import feed_of, in_order, require_timeout
from solve.feed import Feed
from solve.kind import Instance, Options, Setting, Solver, TableKind, Unfinished
from solve.kinds import open_puzzle
from solve.prediction.records import USUAL_BUDGET, Prediction, Question
from solve.resident import Standing
from solve.results import Result
from solve.runner import Runner
from storage.files import Location
from workers.pool import Pool
from workers.threads import given_or_threads


def predict(
    puzzle: str,
    instances: Iterable[Any] | Location,
    *,
    bound: int | None = None,
    model: str = "auto",
    pruning: bool = True,
    whole: bool = False,
    compare: bool = False,
    ahead: int = 1,
    budget: int = USUAL_BUDGET,
    seed: int = 0,
    timeout: float | None = None,
    store: Location | None = None,
    cache: Location | None = None,
    pool: Pool | None = None,
    workers: int | None = None,
    memory: int | str | None = None,
    listener: Listener = ignore,
    **options: Any,
) -> Iterator[Prediction]:
    """Yields for each instance the nodes that an iteration of textbook IDA* generates, in input order.

    The other arguments, such as `heuristic`, are those of `solve.batch`.

    Args:
        bound: The iteration's. Without it, the solution's cost and the time to solve are estimated too.
        model: `auto`, `exact`, `textbook`, `korf`, `hybrid`, `damped`, `kre` or `sampling`.
        pruning: If false, even a move's undoing is generated, the root counts, and the iteration runs to its end.
        whole: Count on to the iteration's end after meeting the goal.
        compare: Also set every model beside the true counts.
        ahead: How many iterations the fitted models look ahead, at least.
        budget: About the most nodes that a model other than `exact` generates.

    Raises:
        InputError: For a bad name or option.
    """
    opened, question = (
        open_puzzle(puzzle, Options.of(**options)),
        Question(bound, model, pruning, whole, compare, ahead, budget, seed),
    )
    require_timeout(timeout)
    feed = feed_of(opened, instances, listener)

    def predictions() -> Iterator[Prediction]:
        with given_or_threads(pool, workers) as running:
            for ready in predict_feed(
                opened, feed, question, Setting.of(running, store, cache, memory, timeout, listener)
            ):
                yield from ready

    return predictions()


def predict_feed(puzzle: TableKind, feed: Feed, question: Question, setting: Setting) -> Iterator[Sequence[Prediction]]:
    puzzle.screen([instance for _, instance in feed.sample()])
    with closing(Runner(setting.pool, _Work(puzzle, question, setting)).run(iter(feed))) as running:
        for ready in in_order(running, feed, setting.listener, task="predicting"):
            yield [each.solution or Prediction(each.id, status=each.status, message=each.message) for each in ready]


class _Work:
    """See `solve.runner.Work`."""

    def __init__(self, puzzle: TableKind, question: Question, setting: Setting) -> None:
        self._puzzle, self._question, self._setting = puzzle, question, setting

    def settle(self, instance: Instance) -> Result | None:
        result = self._puzzle.settle(instance)
        return result if result and result.status != "solved" else None

    def prepare(self) -> Callable[[], Solver]:
        subject = self._puzzle.subject(self._setting, self._question.compare or self._question.model == "kre")
        from solve.prediction.predictor import predicting_solver

        return partial(predicting_solver, subject, self._question, self._setting.timeout)

    def restore(self, instance: Instance, saved: Mapping[str, Any]) -> Unfinished:
        return Standing.restored(instance.id, instance.problem, saved)

    def failure(self, instance: Instance, message: str) -> Result:
        return Result(instance.id, "failed", message=message)
