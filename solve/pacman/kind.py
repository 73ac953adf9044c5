"""Pacman's mazes as a kind of instance."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any

from pdbgen.errors import InputError, unknown_name
from pdbgen.events import Listener
from solve.frames import Frame, frames_dot, frames_text
from solve.graphs.strategies import STRATEGIES
from solve.kind import UNCHECKED, Choice, Guide, Instance, Kind, Options, Setting, Solver, Unfinished
from solve.pacman.generating import LEAST_SIDE, Design, random_mazes
from solve.pacman.maze import STILL, Maze, Rules
from solve.pacman.reach import reach_of, why_unsolvable
from solve.pacman.reading import instance_of_value, read_mazes
from solve.pacman.replay import pictures_of, replayed_cost
from solve.results import Result
from solve.sources import Source

AUTO = "auto"
GUIDE = Guide("mazes.lay", (AUTO, *STRATEGIES))
_GENERATE = ("generate",)
CHOICES = (
    Choice("ghosts", str, "HOW", "still (the default), ignore, or chase: a step towards Pacman after each move."),
    Choice("costs", str, "COSTS", "Of the four moves: n=1,s=2,e=1,w=3, or 1,2,1,3. Default: 1 each."),
    Choice("width", int, "N", f"With the border. Default: {Design.width}.", LEAST_SIDE, _GENERATE),
    Choice("height", int, "N", f"With the border. Default: {Design.height}.", LEAST_SIDE, _GENERATE),
    Choice("dots", int, "N", "Default: one on every free cell.", 0, _GENERATE),
    Choice("ghost_count", int, "N", "Default: none.", 0, _GENERATE),
    Choice("capsules", int, "N", "Default: none.", 0, _GENERATE),
    Choice("loops", int, "PERCENT", f"Of the inner walls, to knock out. Default: {Design.loops}.", 0, _GENERATE),
)


class PacmanKind(Kind):
    frame_style = "maze"

    def __init__(self, options: Options) -> None:
        choices = dict(options.choices)
        self.rules = rules = Rules.named(choices.pop("ghosts", STILL), choices.pop("costs", Rules().spelt_costs))
        self._design = Design(ghosts=choices.pop("ghost_count", 0), **choices)
        self._algorithm = (options.algorithm or AUTO).lower()
        if self._algorithm not in GUIDE.algorithms:
            raise unknown_name("algorithm for pacman", self._algorithm, GUIDE.algorithms)
        self.title = "pacman" + f", ghosts {rules.ghosts}" * (rules.ghosts != STILL)
        self.title += f", costs {rules.spelt_costs}" * (rules.costs != Rules().costs)
        self.stamp = {
            "kind": "pacman",
            "algorithm": self._algorithm,
            "ghosts": rules.ghosts,
            "costs": rules.spelt_costs,
        }

    def read(self, source: Source, listener: Listener) -> Iterator[Instance]:
        return read_mazes(source, listener)

    def instance_of(self, value: Any, place: str) -> Instance:
        return instance_of_value(value, place)

    def settle(self, instance: Instance) -> Result | None:
        if instance.error is not None:
            return super().settle(instance)
        if (reason := why_unsolvable(instance.problem, reach_of(instance.problem, self.rules))) is not None:
            return Result(instance.id, "unsolvable", message=reason)
        return None if instance.problem.dots else Result(instance.id, "solved", 0, True, "")

    def prepare(self, sample: Sequence[Instance], count: int, setting: Setting) -> Callable[[], Solver]:
        from solve.pacman.solvers import classic_solver, exact_solver

        capacity = setting.capacity
        if self._algorithm == AUTO:
            return partial(exact_solver, self.rules, capacity.search_share(count), setting.timeout)
        memory = capacity.search_share(capacity.workers)  # idle workers may join a search
        return partial(classic_solver, STRATEGIES[self._algorithm], self.rules, memory, setting.timeout)

    def restore(self, instance: Instance, saved: Mapping[str, Any], setting: Setting) -> Unfinished:
        from solve.graphs.team import Team

        if self._algorithm == AUTO:
            return super().restore(instance, saved, setting)
        return Team(instance.id, instance.problem, STRATEGIES[self._algorithm], setting.timeout, saved["seconds"])

    def fault_in(self, instance: Instance, result: Result) -> str | None:
        maze = instance.problem
        if result.status == "unsolvable":
            reach = reach_of(maze, self.rules)
            return None if why_unsolvable(maze, reach) else UNCHECKED if reach.ghosts else "every dot can be reached"
        if not isinstance(route := result.solution or "", str):
            return "it has no solution to replay"
        try:
            cost = replayed_cost(maze, self.rules, route)
        except InputError as error:
            return str(error)
        return None if result.cost in (None, cost) else f"its cost is {result.cost}, but its moves cost {cost}"

    def generate(self, seed: int) -> Iterator[Maze]:
        return random_mazes(seed, self._design)

    def as_text(self, problem: Maze) -> str:
        return "".join(f"{row}\n" for row in problem.rows)

    def as_json(self, problem: Maze) -> Mapping[str, Any]:
        return {"maze": list(problem.rows)}

    def frames_of(self, instance: Instance, result: Result) -> Iterator[Frame]:
        return map(
            Frame, ["", *result.solution], pictures_of(instance.problem, self.rules, result.solution), strict=False
        )

    def steps_of(self, instance: Instance, result: Result) -> str:
        return frames_text(self.frames_of(instance, result))

    def drawing_of(self, instance: Instance, result: Result) -> str:
        """A node for the maze at each turning, and an arc for each straight run."""
        runs = (list(run) for _, run in groupby(self.frames_of(instance, result), attrgetter("move")))
        return frames_dot(result.id, (Frame(run[0].move * len(run), run[-1].rows) for run in runs))


def guide_for(name: str) -> Guide:
    return GUIDE


def open_kind(name: str, options: Options) -> Kind:
    return PacmanKind(options)
