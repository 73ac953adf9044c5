"""Sliding tiles as a kind of instance."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from pdbgen.building import ensure_table
from pdbgen.errors import InputError
from pdbgen.events import Listener, Notice
from pdbgen.tiles.catalogue import Catalogue
from pdbgen.tiles.notation import format_board
from pdbgen.tiles.puzzle import TilePuzzle
from solve.kind import Instance, Kind, Options, Setting, Solver
from solve.results import Result
from solve.sources import Source
from solve.tiles import goals
from solve.tiles.generating import uniform_board, walked_board
from solve.tiles.reading import read_boards
from solve.tiles.records import instance_of_value


class TileKind:
    """See `solve.kind.Kind`. A problem is a board."""

    def __init__(self, name: str, options: Options) -> None:
        self._puzzle = puzzle = TilePuzzle.parse(name, options.goal)
        self._blank = options.blank
        self._catalogue = Catalogue.named(puzzle, options.heuristic, options.patterns, options.blank)
        self._doubts_goal = options.goal is None and goals.has_rival_goal(puzzle)
        self._why_unsolvable = goals.why_unsolvable(puzzle)
        self.title = puzzle.title
        heuristic = "auto" if self._catalogue is None else self._catalogue.name
        self.stamp = {"kind": puzzle.name, "goal": puzzle.goal_name, "heuristic": heuristic, "blank": options.blank}

    def read(self, source: Source, listener: Listener) -> Iterator[Instance]:
        return read_boards(source, self._puzzle, listener)

    def instance_of(self, value: Any, place: str) -> Instance:
        return instance_of_value(value, self._puzzle, place)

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

    def prepare(self, sample: Sequence[Instance], count: int, setting: Setting) -> Callable[[], Solver]:
        if self._catalogue is not None:
            _build(self._catalogue, setting)
        # Imported only now, so that a table that cannot fit is refused without waiting for Numba.
        from solve.tiles.choosing import choose_catalogue
        from solve.tiles.solver import tile_solver

        catalogue = self._catalogue
        if catalogue is None:
            boards = [instance.problem for instance in sample if self.settle(instance) is None]
            catalogue = choose_catalogue(self._puzzle, self._blank, boards, count * len(boards) // len(sample), setting)
        return partial(tile_solver, catalogue, setting.capacity.store, setting.cache, setting.timeout)

    def estimator(self, setting: Setting) -> Callable[[Sequence[bytes]], list[int]]:
        import numpy as np

        from pdbgen.handle import Heuristic
        from solve.tiles.choosing import strongest_stored
        from storage.cache import NodeCache

        catalogue = self._catalogue
        if catalogue is None:
            ladder = Catalogue.ladder(self._puzzle, self._blank)
            catalogue = ladder[strongest_stored(ladder, setting)]
            setting.listener(Notice(f"heuristic auto chose {catalogue.name}: the strongest stored preset"))
        _build(catalogue, setting)
        heuristic = Heuristic(catalogue, setting.capacity.store, NodeCache(setting.cache), compact=True)
        cells = self._puzzle.grid.cells
        return lambda boards: heuristic(np.frombuffer(b"".join(boards), np.uint8).reshape(-1, cells)).tolist()

    def fault_in(self, instance: Instance, result: Result) -> str | None:
        puzzle = self._puzzle
        if result.goal and result.goal != puzzle.goal_name:
            return f"it is for the goal {result.goal}, not {puzzle.goal_name}"
        if result.status == "unsolvable":
            return "the board is solvable" if puzzle.is_solvable(instance.problem) else None
        if not isinstance(result.solution, str):
            return "it has no solution to replay"
        try:
            if puzzle.play(instance.problem, result.solution.lower()) != puzzle.goal:
                return f"the moves do not end at the goal {puzzle.goal_name}"
        except InputError as error:
            return str(error)
        if result.cost is not None and result.cost != len(result.solution):
            return f"its cost is {result.cost}, but it has {len(result.solution)} moves"
        return None

    def generate(self, seed: int, walk: int | None) -> Iterator[bytes]:
        generator = random.Random(seed)
        while True:
            yield (
                uniform_board(self._puzzle, generator) if walk is None else walked_board(self._puzzle, generator, walk)
            )

    def as_text(self, problem: bytes) -> str:
        return format_board(problem)

    def as_json(self, problem: bytes) -> Mapping[str, Any]:
        return {"board": list(problem), "goal": self._puzzle.goal_name}


def _build(catalogue: Catalogue, setting: Setting) -> None:
    setting.capacity.require_to_search(catalogue.tables)
    for table in catalogue.tables:
        ensure_table(table, setting.capacity.store, setting.pool, setting.listener)


def open_kind(name: str, options: Options) -> Kind:
    return TileKind(name, options)
