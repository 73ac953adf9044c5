"""Simple stochastic games as a kind of instance."""

import dataclasses
import functools
import inspect
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pdbgen.errors import InputError, unknown_name
from pdbgen.events import Listener
from solve.games.algorithms import ALGORITHMS, DEFAULT
from solve.games.drawing import game_dot, game_text
from solve.games.files.json_games import as_record, instance_of_game
from solve.games.files.models import Objective
from solve.games.files.reading import read_games
from solve.games.game import Game
from solve.games.results import GameResult
from solve.games.shapes import Shape
from solve.kind import Choice, Guide, Instance, Kind, Options, Setting, Solver, Unfinished
from solve.lines import invalid
from solve.resident import Standing
from solve.results import Result
from solve.sources import Source

if TYPE_CHECKING:
    from solve.games.answers import Arbiter
    from solve.games.generating import RandomGames

_ALL = ("solve", "check", "generate")
CHOICES = (
    Choice("exact", bool, "", "Give the values as fractions.", commands=("solve",)),
    Choice("start", int, "NODE", "The node that value and above_half speak of. Default: the file's, or the first."),
    Choice("algorithm_seed", int, "S", "For the randomised algorithms. Default: 0.", commands=("solve",)),
    Choice("goal_label", str, "LABEL", "In PRISM and DRN files, the label of the goal states. Default: goal."),
    Choice("max_player", int, "N", "In PRISM files, the player who seeks the goal. Default: 0."),
    Choice("minimize", bool, "", "In PRISM and DRN files, that player avoids the goal, and any others seek it."),
    Choice("random", int, "N", "Use N random games, made on the workers, in place of files."),
    Choice("seed", int, "S", "For --random. Default: 0."),
    Choice("id", int, "N", "Begin with the game of this id.", least=1, commands=("generate",)),
    Choice("nodes", int, "N", "In a random game, with its two sinks. Default: 32.", least=4, commands=_ALL),
    Choice("shares", str, "A,B,C", "Of MAX, MIN and random nodes. Default: 1,1,1.", commands=_ALL),
    Choice("random_nodes", int, "K", "A fixed number, in place of their share.", least=2, commands=_ALL),
    Choice("degree", int, "D", "Arcs from each node. Default: 2.", least=1, commands=_ALL),
    Choice("weights", int, "W", "Random arcs get weights from 1 to W. Default: 1.", least=1, commands=_ALL),
    Choice("exit_percent", int, "P", "Of the random nodes have an arc to a sink. Default: 10.", commands=_ALL),
    Choice("stopping", bool, "", "Make games in which every play ends.", commands=_ALL),
)
_SHAPE_CHOICES = tuple(inspect.signature(Shape.of).parameters)
MAX_GAMES = 10**15
_ARCS_IN_BUNDLE, _LEAST_BUNDLE = 1 << 16, 32
"""A bundled game takes floats under a millisecond, so its timeout is looked at only if it needs fractions."""


class GameKind(Kind):
    """A problem is a `Game`, or with `random` its number."""

    title = "ssg"
    result_type = GameResult

    def __init__(self, options: Options) -> None:
        self._choices = choices = {name: value for name, value in options.choices.items() if value is not False}
        self._algorithm = (options.algorithm or DEFAULT).lower()
        if self._algorithm not in ALGORITHMS:
            raise unknown_name("algorithm for ssg", self._algorithm, ALGORITHMS)
        self._shape = Shape.of(**{name: choices[name] for name in _SHAPE_CHOICES if name in choices})
        self._start, self._seed, self._count = choices.get("start"), choices.get("seed", 0), choices.get("random")
        self._objective = Objective(choices.get("goal_label"), choices.get("max_player", 0), "minimize" in choices)
        if max(self._count or 0, choices.get("id", 0)) > MAX_GAMES:
            raise InputError(f"random games are numbered up to {MAX_GAMES:,}")
        if self._count is not None and (self._start or 0) >= self._shape.nodes:
            raise InputError(f"the start is {self._start}, but the nodes are 0 to {self._shape.nodes - 1}")
        size = _ARCS_IN_BUNDLE // (self._shape.nodes * self._shape.degree)
        is_bundled = self._count and self._algorithm == DEFAULT and "exact" not in choices and size >= _LEAST_BUNDLE
        self.bundles = range(1, choices["random"] + 1, size) if is_bundled else None
        self.stamp = {"kind": "ssg", "algorithm": self._algorithm, "bundle": self.bundles and size, **choices}

    def own_instances(self) -> Sequence[Any] | None:
        if self._count is not None:
            return range(1, self._count + 1)
        for name in self._choices.keys() & {"seed", *_SHAPE_CHOICES}:
            raise InputError(f"--{name.replace('_', '-')} is for random games; give --random too")
        return None

    def read(self, source: Source, listener: Listener) -> Iterator[Instance]:
        return map(self._started, read_games(source, self._objective, listener), itertools.repeat(source.name))

    def instance_of(self, value: Any, place: str) -> Instance:
        return self._started(instance_of_game(value, place), place) if self._count is None else Instance("", value)

    def _started(self, instance: Instance, place: str) -> Instance:
        if self._start is None or instance.error is not None:
            return instance
        try:
            start = instance.problem.node_named(self._start, "the start")
        except InputError as error:
            return invalid(instance.id, place, error)
        return Instance(instance.id, dataclasses.replace(instance.problem, start=start))

    def prepare(self, sample: Sequence[Instance], count: int, setting: Setting) -> Callable[[], Solver]:
        from solve.games.solver import Terms, game_solver

        how = self._algorithm, self._choices.get("algorithm_seed", 0), "exact" in self._choices
        terms = Terms(*how, None if self._count is None else self._shape, self._seed, self._start or 0, self.bundles)
        return functools.partial(game_solver, terms, setting.timeout)

    def restore(self, instance: Instance, saved: Mapping[str, Any], setting: Setting) -> Unfinished:
        return Standing(instance.id, instance.problem)

    @functools.cached_property
    def _random_games(self) -> RandomGames:
        from solve.games.generating import RandomGames

        return RandomGames(self._shape, self._seed)

    @functools.cached_property
    def _arbiter(self) -> Arbiter:
        from solve.games.answers import Arbiter

        return Arbiter()

    def _game_of(self, instance: Instance) -> Game:
        if isinstance(instance.problem, Game):
            return instance.problem
        return dataclasses.replace(self._random_games.game(instance.problem), start=self._start or 0)

    def fault_in(self, instance: Instance, result: Result) -> str | None:
        from solve.games.certifying import certify

        if not isinstance(result, GameResult) or result.status != "solved":
            return "it has no values"
        try:
            certify(self._game_of(instance), result, self._arbiter)
        except InputError as error:
            return str(error)
        return None

    def generate(self, seed: int) -> Iterator[Mapping[str, Any]]:
        self._seed = seed
        for number in itertools.count(self._choices.get("id", 1)):
            yield {"id": str(number), **as_record(self._random_games.game(number))}

    def summary_of(self, solution: Any) -> str:
        return " ".join("-" if choice is None else str(choice) for choice in solution)

    def steps_of(self, instance: Instance, result: Result) -> str:
        assert isinstance(result, GameResult)
        return game_text(self._game_of(instance), result)

    def drawing_of(self, instance: Instance, result: Result) -> str:
        assert isinstance(result, GameResult)
        return game_dot(self._game_of(instance), result)


def guide_for(name: str) -> Guide:
    return Guide("games.jsonl", ALGORITHMS)


def open_kind(name: str, options: Options) -> Kind:
    return GameKind(options)
