"""Solves mazes on one worker: by one of the classic algorithms, or exactly by whichever methods suit each."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from pdbgen.sizes import format_size
from solve.graphs.solver import GraphSolver
from solve.graphs.steps import Query
from solve.graphs.strategies import Strategy
from solve.pacman.bounds import Legs
from solve.pacman.floor import Floor
from solve.pacman.frontier import unbeaten
from solve.pacman.ghostless import by_search, by_sweep, planning
from solve.pacman.graph import MAX_TREE_STOPS, Game
from solve.pacman.haunted import Haunting
from solve.pacman.maze import MOVES, Maze, Rules
from solve.pacman.reach import reach_of
from solve.pacman.tours import touring
from solve.pacman.turns import Best, walk_of
from solve.resident import ResidentSolver, Task
from solve.results import Result, Status
from workers.resources import usable_memory

_EASY = Maze(("P....", "....."))
_LEAST_MEMORY = 1 << 20


@dataclass(frozen=True)
class MazeGraph:
    """See `solve.graphs.steps.Graph`."""

    rules: Rules
    is_informed: bool
    memory: int

    def query(self, maze: Maze) -> Query:
        reach, dots = reach_of(maze, self.rules), maze.dots
        floor = Floor(maze, self.rules, reach.cells)
        has_legs = self.is_informed and len(dots) <= MAX_TREE_STOPS and Legs.bytes_for(len(dots)) <= self.memory // 2
        legs = Legs(floor, dots).measured() if has_legs else None
        return Game(floor, dots, reach.ghosts, reach.capsules, legs, self.memory).query


def classic_solver(strategy: Strategy, rules: Rules, memory: int, timeout: float | None) -> GraphSolver:
    memory = _own_share(memory)
    graph = MazeGraph(rules, strategy.is_informed, memory // 4)
    return GraphSolver(graph, strategy, memory * 3 // 4, timeout, _EASY)


def exact_solver(rules: Rules, memory: int, timeout: float | None) -> ResidentSolver:
    return ResidentSolver(Planner(rules, _own_share(memory)), timeout)


def _own_share(memory: int) -> int:
    return max(min(memory, usable_memory()), _LEAST_MEMORY)


class Planner:
    """See `solve.resident.Engine`."""

    def __init__(self, rules: Rules, memory: int) -> None:
        self._rules, self._memory, self._is_stopped = rules, memory, False
        _load_kernels()

    def stop(self) -> None:
        self._is_stopped = True

    def solve(self, task: Task) -> Result:
        maze, rules, saved = task.problem, self._rules, task.progress
        reach, best = reach_of(maze, rules), Best(maze, rules, maze.dots, nodes=saved.get("nodes", 0))
        if route := saved.get("route"):
            best.offer(walk_of(maze, map(MOVES.index, route)))
        best.raise_bound(saved.get("bound", 0))
        floor, is_late = Floor(maze, rules, reach.cells), False
        turns = (
            Haunting(floor, reach, best, self._memory).planning()
            if reach.ghosts
            else planning(floor, best, self._memory)
        )
        walk = best.walk
        for _ in turns:
            if best.walk is not walk:
                walk, route = best.walk, best.route
            task.progress = {"route": route, "bound": best.bound, "nodes": best.nodes}
            if is_late := self._is_stopped or time.monotonic_ns() > task.deadline:
                break
        return self._result(task, best, is_late)

    def _result(self, task: Task, best: Best, is_late: bool) -> Result:
        def result(status: Status, **fields: Any) -> Result:
            if best.walk:
                fields |= {"cost": best.cost, "optimal": best.is_proved, "solution": best.route}
            return Result(task.name, status, nodes=best.nodes, seconds=task.seconds, **fields)

        if best.is_proved:
            return result("solved") if best.walk else result("unsolvable", message="every route meets a ghost")
        lack = "no proof that this route is the cheapest" if best.walk else "no route"
        if is_late:
            return result("timeout", message=f"{lack} within {task.timeout} s", lower_bound=best.bound)
        why = f"its states fill a worker's {format_size(self._memory)}; raise --memory"
        return result("gave-up", message=f"{lack}: {why}", lower_bound=best.bound)


def _load_kernels() -> None:
    """So that no maze is charged for compiling them."""
    rules = Rules()
    reach = reach_of(_EASY, rules)
    floor, best = Floor(_EASY, rules, reach.cells), Best(_EASY, rules, _EASY.dots)
    legs = Legs(floor, _EASY.dots).measured()
    next(by_search(legs, best, _LEAST_MEMORY))
    Haunting(floor, reach, best, _LEAST_MEMORY).offer(floor.walk_through(_EASY.dots))
    for method in (
        by_sweep(floor, best, _LEAST_MEMORY),
        unbeaten(np.zeros((1, 2), np.int64)),
        legs.pricing(best),
        touring(legs, range(legs.count), best),
    ):
        next(method, None)
