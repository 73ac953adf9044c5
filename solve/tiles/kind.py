"""Sliding tiles as a kind of instance."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from pdbgen.building import BuiltTable
from pdbgen.errors import InputError
from pdbgen.events import Listener
from pdbgen.tiles.catalogue import Catalogue
from pdbgen.tiles.naming import Catalogues
from pdbgen.tiles.notation import format_board
from pdbgen.tiles.presets import presets
from pdbgen.tiles.puzzle import TilePuzzle
from solve.choosing import Costs
from solve.frames import Frame, frames_dot, frames_text
from solve.graphs.strategies import STRATEGIES
from solve.kind import WALK, Guide, Instance, Options, Setting, TableKind
from solve.puzzle_kind import IDA, PuzzleKind
from solve.results import Result
from solve.sources import Source
from solve.tiles import goals
from solve.tiles.generating import uniform_board, walked_board
from solve.tiles.reading import read_boards
from solve.tiles.records import instance_of_value

if TYPE_CHECKING:
    from solve.tiles.solver import TileSearches

CHOICES = (WALK,)
TEXTBOOK = "textbook"
_TILE_NAMES = ("_", *map(str, range(1, 256)))


class TileKind(PuzzleKind[Catalogue]):
    """A problem is a board."""

    frame_style = "board"

    def __init__(self, name: str, options: Options) -> None:
        self._puzzle = puzzle = TilePuzzle.parse(name, options.goal)
        self._catalogues = Catalogues(puzzle, options.blank, options.mirror)
        super().__init__(puzzle.name, self._catalogues, options, (IDA, TEXTBOOK))
        if isinstance(wanted := self._wanted, Catalogue) and wanted.is_weak and self._algorithm == IDA:
            if self._wants_all:
                raise InputError(f"listing all solutions needs manhattan or tables, and not {wanted.name}")
            self._algorithm = TEXTBOOK  # the batched kernel builds on the Manhattan distance
        self._doubts_goal = options.goal is None and goals.has_rival_goal(puzzle)
        self._why_unsolvable = goals.why_unsolvable(puzzle)
        self.title = puzzle.title
        self.files = {"heuristic": file} if (file := self._catalogues.file_of(options.heuristic)) else {}
        self.stamp = {
            "kind": puzzle.name,
            "goal": puzzle.goal_name,
            "heuristic": wanted if isinstance(wanted, str) else wanted.identity,
            "blank": options.blank,
            "mirror": options.mirror,
            "algorithm": self._algorithm,
            "all": self._wants_all,
        }

    def read(self, source: Source, listener: Listener) -> Iterator[Instance]:
        return read_boards(source, self._puzzle, listener)

    def instance_of(self, value: Any, place: str) -> Instance:
        return instance_of_value(self._puzzle, value, place)

    def screen(self, sample: Sequence[Instance]) -> None:
        if self._doubts_goal:
            goals.refuse_other_goal(self._puzzle, sample)

    def settle(self, instance: Instance) -> Result | None:
        goal = self._puzzle.goal_name
        if instance.error is not None:
            return Result(instance.id, "invalid", goal=goal, message=instance.error)
        if instance.doubt is not None and self._doubts_goal:
            return Result(instance.id, "invalid", goal=goal, message=f"{instance.doubt}. {goals.ADVICE}")
        if not self._puzzle.is_solvable(instance.problem):
            return Result(instance.id, "unsolvable", goal=goal, message=self._why_unsolvable)
        return None

    def _searches(self, setting: Setting) -> TileSearches:
        from solve.tiles.solver import TextbookSearches, TileSearches

        searches = TextbookSearches if self._algorithm == TEXTBOOK else TileSearches
        return searches(self._puzzle, setting.capacity, setting.cache, setting.timeout, self._wants_all, self._strategy)

    def _costs(self) -> Costs:
        return Costs(build=2e7, entry=0.4) if self._strategy is None else Costs(1e6, 0.02, most_in_trial=5e6)

    def select(self, setting: Setting, seed: int) -> list[BuiltTable]:
        from solve.tiles.selecting import select_catalogue

        return select_catalogue(self._catalogues, setting, seed)

    def estimator(self, setting: Setting) -> Callable[[Sequence[bytes]], list[int]]:
        catalogue = self._stored(setting)
        from pdbgen.tiles.lookup import compact_estimator

        return compact_estimator(catalogue, setting.capacity.store, setting.cache)

    def fault_in(self, instance: Instance, result: Result) -> str | None:
        puzzle = self._puzzle
        if result.goal and result.goal != puzzle.goal_name:
            return f"it is for the goal {result.goal}, not {puzzle.goal_name}"
        if result.status == "unsolvable":
            return "the board is solvable" if puzzle.is_solvable(instance.problem) else None
        return next(
            filter(
                None,
                (
                    self._fault_in(instance.problem, moves, result.cost)
                    for moves in (result.solution, *(result.solutions or ()))
                ),
            ),
            None,
        )

    def _fault_in(self, board: bytes, moves: Any, cost: int | None) -> str | None:
        if not isinstance(moves, str):
            return "it has no solution to replay"
        try:
            if self._puzzle.play(board, moves.lower()) != self._puzzle.goal:
                return f"the moves do not end at the goal {self._puzzle.goal_name}"
        except InputError as error:
            return str(error)
        return None if cost in (None, len(moves)) else f"its cost is {cost}, but it has {len(moves)} moves"

    def generate(self, seed: int) -> Iterator[bytes]:
        generator, walk = random.Random(seed), self._walk
        while True:
            yield (
                uniform_board(self._puzzle, generator) if walk is None else walked_board(self._puzzle, generator, walk)
            )

    def as_text(self, problem: bytes) -> str:
        return format_board(problem)

    def as_json(self, problem: bytes) -> Mapping[str, Any]:
        return {"board": list(problem), "goal": self._puzzle.goal_name}

    def frames_of(self, instance: Instance, result: Result) -> Iterator[Frame]:
        width, moves = self._puzzle.grid.width, result.solution.lower()
        for move, board in zip(
            ["", *moves], accumulate(moves, self._puzzle.play, initial=instance.problem), strict=True
        ):
            cells = itemgetter(*board)(_TILE_NAMES)
            yield Frame(move, [cells[first : first + width] for first in range(0, len(cells), width)])

    def instance_behind(self, result: Result) -> Instance:
        undoing = str(result.solution).lower()[::-1].translate(str.maketrans("lrud", "rldu"))
        return Instance(result.id, self._puzzle.play(self._puzzle.goal, undoing))

    def steps_of(self, instance: Instance, result: Result) -> str:
        return frames_text(self.frames_of(instance, result), 2, " ")

    def drawing_of(self, instance: Instance, result: Result) -> str:
        return frames_dot(result.id, self.frames_of(instance, result), 2, " ")


def guide_for(name: str) -> Guide:
    named = ", ".join(presets(TilePuzzle.parse(name)))
    heuristics = f"auto, best, exact, {named}, a catalogue file, or one of the manual's classics."
    return Guide("boards.txt", list(dict.fromkeys([IDA, TEXTBOOK, *STRATEGIES])), heuristics)


def open_kind(name: str, options: Options) -> TableKind:
    return TileKind(name, options)
