"""What a kind of instance supplies to the batch runner and the command line."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import orjson

from pdbgen.building import BuiltTable
from pdbgen.capacity import Capacity
from pdbgen.errors import InputError
from pdbgen.events import Listener
from pdbgen.notation import Pattern
from pdbgen.tiles.puzzle import Goal
from solve.prediction.records import Subject
from solve.resident import Standing
from solve.results import Result
from solve.sources import Source
from storage.cache import cache_for_nodes
from storage.files import Location
from storage.tables import TableStore
from workers.pool import Pool

_SUMMARY_LENGTH = 200
UNCHECKED = "it has nothing to replay"
"""From `Kind.fault_in`, for an answer that only a search could confirm."""


@dataclass(frozen=True)
class Choice:
    """An option of one kind. The command line offers it as `--name`, and `solve.batch` as a keyword."""

    name: str
    type: type[int | str | bool]
    metavar: str
    help: str
    least: int = 0
    commands: Sequence[str] = ("solve", "check")

    def require(self, value: Any) -> None:
        if self.type is not int and not isinstance(value, self.type):
            raise InputError(f"{self.name} is {'True or False' if self.type is bool else 'text'}, not {value!r:.80}")
        if self.type is int and (isinstance(value, bool) or not isinstance(value, int) or value < self.least):
            raise InputError(f"{self.name} is a whole number from {self.least}, not {value!r:.80}")


@dataclass(frozen=True)
class Guide:
    """What the command line's help says of one kind."""

    file: str
    """A name for a file of its instances."""
    algorithms: Sequence[str]
    """The default first."""
    heuristics: str = ""
    patterns: str = ""
    unused: Sequence[str] = ()
    """The options that do not apply to it."""


@dataclass(frozen=True)
class Options:
    """What shapes answers. All but `algorithm` and `choices` are for puzzles."""

    heuristic: str | None = None
    patterns: Sequence[Pattern] | None = None
    goal: Goal | None = None
    blank: str = "region"
    mirror: bool = True
    algorithm: str | None = None
    all_solutions: bool = False
    choices: Mapping[str, Any] = field(default_factory=dict)
    """Values for the kind's own `Choice`s."""

    @classmethod
    def of(cls, **options: Any) -> Options:
        common = {name: options.pop(name) for name in cls.__dataclass_fields__ if name in options}
        return cls(**common, choices=options)


WALK = Choice("walk", int, "N", "Make each by N random moves from the goal.", commands=("generate",))
MAX_WALK = 10**6


def walk_in(options: Options) -> int | None:
    if (options.choices.get("walk") or 0) > MAX_WALK:
        raise InputError(f"a walk has at most {MAX_WALK:,} moves")
    return options.choices.get("walk")


@dataclass(frozen=True)
class Setting:
    """Where a batch runs, and within what limits."""

    pool: Pool
    capacity: Capacity
    cache: Location | None
    """None leaves each node to find its own."""
    timeout: float | None
    listener: Listener

    @classmethod
    def of(
        cls,
        pool: Pool,
        store: Location | None,
        cache: Location | None,
        memory: int | str | None,
        timeout: float | None,
        listener: Listener,
    ) -> Setting:
        return cls(pool, Capacity.of(TableStore(store), pool, memory), cache_for_nodes(cache), timeout, listener)


@dataclass(slots=True)
class Instance:
    id: str
    """Empty until the feed names it, if the input does not."""
    problem: Any = None
    error: str | None = None
    """Where and why it is invalid."""
    doubt: str | None = None
    """Where and why it looks meant for other options."""
    is_named_for_file: bool = False


class Unfinished(Protocol):
    """A search that outlasted a worker's turn. The driver keeps it, and deals it out in pieces."""

    @property
    def is_resident(self) -> bool:
        """Whether it lives on the workers that have had turns of it. They do nothing else until it ends."""

    def take(self, parts: int, seat: int = 0) -> Any | None:
        """About one of `parts` equal shares of the work left, or None if there is none for this worker.

        A resident search's workers have seats from 0, in the order in which they came. One more may ask for the next.
        """

    def give_back(self, outcome: Any) -> Result | None:
        """Takes in what a worker made of a piece. Returns the result once there is one."""

    def saved(self) -> Mapping[str, Any]:
        """As JSON, what `Kind.restore` needs to go on from here."""


class Solver(Protocol):
    """Lives on a worker. It keeps at most one resident search between calls, and each ends after about `seconds`."""

    def start(self, instances: Sequence[tuple[str, Any]], seconds: float) -> Sequence[Result | Unfinished]:
        """Outcomes for the first of these ids and problems, or none beside a resident. The last may be unfinished."""

    def resume(self, piece: Any, seconds: float) -> Any: ...


@runtime_checkable
class Keeper(Protocol):
    """A solver that cannot tell by itself when its resident search has ended."""

    def release(self) -> None: ...


class Kind(Protocol):
    """Subclass it for the defaults, which suit problems that are JSON and searches that stay on one worker."""

    title: str
    """What is being solved, for people."""
    stamp: Mapping[str, Any]
    """The kind and its options in one spelling. Results under different stamps are not mixed."""
    result_type: type[Result] = Result
    bundles: range | None = None
    """If its own instances are solved in `solve.bundles`, the value for the first of each."""

    def own_instances(self) -> Sequence[Any] | None:
        """Values for `instance_of`, if the options call for these in place of any input."""
        return None

    def read(self, source: Source, listener: Listener) -> Iterator[Instance]: ...

    def instance_of(self, value: Any, place: str) -> Instance:
        """From a Python value."""

    def screen(self, sample: Sequence[Instance]) -> None:
        """Raises InputError if the first instances show that the options are wrong for them."""
        return

    def settle(self, instance: Instance) -> Result | None:
        """The result, if it takes no search."""
        return None if instance.error is None else self.result_type(instance.id, "invalid", message=instance.error)

    def prepare(self, sample: Sequence[Instance], count: int, setting: Setting) -> Callable[[], Solver]:
        """Builds what about `count` instances like these need. What it returns is called on each worker."""

    def restore(self, instance: Instance, saved: Mapping[str, Any], setting: Setting) -> Unfinished:
        return Standing.restored(instance.id, instance.problem, saved)

    def fault_in(self, instance: Instance, result: Result) -> str | None:
        """What is wrong with an answer, found without the solver."""

    def generate(self, seed: int) -> Iterator[Any]:
        """Random problems, without end."""

    def as_text(self, problem: Any) -> str:
        return orjson.dumps(self.as_json(problem)).decode()

    def as_json(self, problem: Any) -> Mapping[str, Any]:
        return dict(problem)

    def summary_of(self, solution: Any) -> str:
        """For one line of a table."""
        text = str(solution)
        return text if len(text) <= _SUMMARY_LENGTH else text[:_SUMMARY_LENGTH].rsplit(" ", 1)[0] + " ..."

    def steps_of(self, instance: Instance, result: Result) -> str:
        """A solution in full, for people."""

    def drawing_of(self, instance: Instance, result: Result) -> str:
        """A solution in DOT."""


class TableKind(Kind, Protocol):
    """A kind that is solved with tables."""

    files: Mapping[str, Path]
    """The files that it was opened from, by the option that names each, or by `kind`."""

    def select(self, setting: Setting, seed: int) -> list[BuiltTable]:
        """Searches for the heuristic that solves fastest within the memory, and stores it."""

    def subject(self, setting: Setting, wants_states: bool) -> Subject:
        """What prediction needs. The random states take time to make."""

    def estimator(self, setting: Setting) -> Callable[[Sequence[Any]], Sequence[int | None]]:
        """A function from problems to their lower bounds, or to None where there is no path."""
