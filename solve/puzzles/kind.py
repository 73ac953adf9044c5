"""Any puzzle but the sliding tiles, as a kind of instance."""

import json
import random
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any, cast

from pdbgen.building import BuiltTable, build_missing, ensure_tables
from pdbgen.errors import InputError
from pdbgen.events import Listener, Notice
from pdbgen.permutations.puzzle import PermutationPuzzle
from pdbgen.puzzle import ImpossibleError, Recipe, Recipes
from pdbgen.puzzles import heuristics_of
from solve.choosing import Costs
from solve.frames import Frame, frames_dot, frames_text
from solve.graphs.strategies import ASTAR, STRATEGIES
from solve.kind import UNCHECKED, WALK, Choice, Guide, Instance, Options, Setting, TableKind
from solve.puzzle_kind import IDA, PuzzleKind
from solve.puzzles.reading import instance_of_value, read_states
from solve.results import Result
from solve.sources import Source
from storage.cache import NodeCache

if TYPE_CHECKING:
    from solve.puzzles.solvers import RecipeSearches

_EVERYWHERE = ("build", "solve", "generate", "check", "lookup", "predict")
CHOICES = (
    Choice(
        "metric",
        str,
        "NAME",
        "For cubes and their like: half-turn (the default) or quarter-turn.",
        commands=_EVERYWHERE,
    ),
    Choice(
        "moves", str, "NAMES", "For a KPuzzle or ksolve file: the moves to use, such as U,R,F.", commands=_EVERYWHERE
    ),
    Choice(
        "compress",
        int,
        "N",
        "Keep only the least of N neighbouring entries.",
        1,
        ("build", "solve", "lookup", "predict"),
    ),
    WALK,
)


class RecipeKind(PuzzleKind[Recipe]):
    def __init__(self, name: str, options: Options) -> None:
        own = {key: options.choices.get(key) for key in ("metric", "moves", "compress")}
        self._recipes = recipes = cast(
            Recipes,
            heuristics_of(name, options.patterns, goal=options.goal, blank=options.blank, mirror=options.mirror, **own),
        )
        self._puzzle = puzzle = recipes.puzzle
        super().__init__(puzzle.name, recipes, options, [IDA] * isinstance(puzzle, PermutationPuzzle))
        wanted, is_usual = self._wanted, self._algorithm == (IDA if isinstance(puzzle, PermutationPuzzle) else ASTAR)
        self.title, self.files = puzzle.title, {"kind": puzzle.file} if puzzle.file else {}
        self.frame_style = puzzle.frame_style
        self.stamp = {
            "kind": puzzle.title,
            "definition": puzzle.identity,
            "heuristic": wanted if isinstance(wanted, str) else wanted.name,
            "compress": recipes.compression,
            "mirror": options.mirror,
            "all": self._wants_all,
        } | ({} if is_usual else {"algorithm": self._algorithm})

    def read(self, source: Source, listener: Listener) -> Iterator[Instance]:
        return read_states(source, self._puzzle, listener)

    def instance_of(self, value: Any, place: str) -> Instance:
        return instance_of_value(self._puzzle, value, place)

    def settle(self, instance: Instance) -> Result | None:
        if instance.error is not None:
            return super().settle(instance)
        if (reason := self._why_unsolvable(instance.problem)) is not None:
            return Result(instance.id, "unsolvable", message=reason)
        if self._puzzle.is_goal(instance.problem):
            return Result(instance.id, "solved", 0, True, "", solutions=[""] if self._wants_all else None)
        return None

    def _why_unsolvable(self, problem: bytes | ImpossibleError) -> str | None:
        return str(problem) if isinstance(problem, ImpossibleError) else self._puzzle.why_unsolvable(problem)

    def _needing_heuristic(self, states: Sequence[bytes], setting: Setting) -> Sequence[bytes]:
        own_tables = {table: None for state in states for table in self._puzzle.own_tables(state) or ()}
        build_missing(list(own_tables), setting.capacity, setting.pool, setting.listener)
        return [state for state in states if self._puzzle.own_tables(state) is None]

    def _costs(self) -> Costs:
        puzzle = self._puzzle
        if self._strategy or not isinstance(puzzle, PermutationPuzzle):
            return Costs(2e6, 0.05 if puzzle.file is None else 1, most_in_trial=5e6)

        def usual_nodes(recipe: Any) -> float:
            """Korf's rule: about as many as there are states for each one that the tables tell apart."""
            return float(min(puzzle.order // max((table.states for table in recipe.tables), default=1), 1 << 80))

        return Costs(5e6, 0.2, 1e7, usual_nodes)

    def _searches(self, setting: Setting) -> RecipeSearches:
        from solve.puzzles.solvers import RecipeSearches

        return RecipeSearches(
            self._puzzle, setting.capacity, setting.cache, setting.timeout, self._wants_all, self._strategy
        )

    def select(self, setting: Setting, seed: int) -> list[BuiltTable]:
        recipe = setting.capacity.fitting(self._recipes.ladder(None))[-1]
        setting.listener(Notice(f"chose {recipe.name}, the strongest preset that fits"))
        return ensure_tables(recipe.tables, setting.capacity, setting.pool, setting.listener)

    def _built(self, setting: Setting) -> Recipe | None:
        for text in self._puzzle.notices:
            setting.listener(Notice(text))
        return super()._built(setting)

    def estimator(self, setting: Setting) -> Callable[[Sequence[Any]], Sequence[int | None]]:
        recipe = self._stored(setting)
        from pdbgen.entries import NO_PATH

        puzzle = self._puzzle
        estimator = puzzle.estimator(recipe, setting.capacity.store, NodeCache(setting.cache))

        def estimates_of(problems: Sequence[Any]) -> list[int | None]:
            values = iter(estimator([puzzle.cells_of(each) for each in problems if isinstance(each, bytes)]).tolist())
            return [
                value if isinstance(each, bytes) and (value := next(values)) < NO_PATH else None for each in problems
            ]

        return estimates_of

    def fault_in(self, instance: Instance, result: Result) -> str | None:
        reason = self._why_unsolvable(instance.problem)
        if result.status == "unsolvable":
            is_decided = self._puzzle.file is None or (
                isinstance(self._puzzle, PermutationPuzzle) and self._puzzle.is_solvable(instance.problem)
            )
            return None if reason else "the state is solvable" if is_decided else UNCHECKED
        faults = (
            self._fault_in(instance.problem, each, result.cost) for each in (result.solution, *(result.solutions or ()))
        )
        return f"it is unsolvable: {reason}" if reason else next(filter(None, faults), None)

    def _fault_in(self, state: bytes, solution: Any, cost: int | None) -> str | None:
        if not isinstance(solution, str):
            return "it has no solution to replay"
        total = 0
        for number, name in enumerate(solution.split(), 1):
            try:
                state, price = self._puzzle.move(state, name)
            except InputError as error:
                return f"move {number}: {error}"
            total += price
        if not self._puzzle.is_goal(state):
            return "the moves do not end at a goal"
        return None if cost in (None, total) else f"its cost is {cost}, but its moves cost {total}"

    def generate(self, seed: int) -> Iterator[bytes]:
        generator = random.Random(seed)
        while True:
            yield (
                self._puzzle.random_state(generator) if self._walk is None else self._puzzle.walk(generator, self._walk)
            )

    def as_text(self, problem: bytes) -> str:
        return self._puzzle.format(problem)

    def as_json(self, problem: bytes) -> Mapping[str, Any]:
        text = self._puzzle.format(problem)
        return {"state": json.loads(text) if re.fullmatch(r"\{.*\}", text) else text}

    def frames_of(self, instance: Instance, result: Result) -> Iterator[Frame]:
        moves = result.solution.split()
        states = accumulate(moves, lambda state, name: self._puzzle.move(state, name)[0], initial=instance.problem)
        return map(Frame, ["", *moves], map(self._puzzle.rows_of, states), strict=True)

    def steps_of(self, instance: Instance, result: Result) -> str:
        return frames_text(self.frames_of(instance, result), gap=" ")

    def drawing_of(self, instance: Instance, result: Result) -> str:
        return frames_dot(result.id, self.frames_of(instance, result), gap=" ")


def guide_for(name: str) -> Guide:
    family = name.partition(":")[0]
    algorithms, heuristics = list(dict.fromkeys([IDA, *STRATEGIES])), "auto, best, exact, zero, small, medium, large"
    unused = ["goal", "blank", "moves", "metric"]
    if family == "hanoi":
        heuristics += ", or sizes such as 12-4."
        return Guide(
            "states.txt", list(STRATEGIES), heuristics, "Disjoint discs: 1-4 5-12.", [*unused, "all_solutions"]
        )
    if family in ("rubik", "pocket-cube"):
        heuristics += ", huge, corners" + ", korf" * (family == "rubik") + "."
        return Guide("scrambles.txt", algorithms, heuristics, "For each table: corners ur,uf,ul,ub.", unused[:3])
    if family in ("pancake", "burnt-pancake", "topspin"):
        heuristics += ", huge" + ", gap" * (family != "topspin") + "."
        return Guide("states.txt", algorithms, heuristics, "The tokens of each table: 1-6 7-12.", unused)
    patterns = "What each table keeps: pieces, or for PSVN values:1-4 or vars:1-6."
    return Guide("states.txt", algorithms, heuristics + ".", patterns, unused[: 4 if name.endswith(".psvn") else 2])


def open_kind(name: str, options: Options) -> TableKind:
    return RecipeKind(name, options)
