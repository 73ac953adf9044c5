"""Puts together a puzzle's search and a heuristic's tables, on a worker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from pdbgen.hanoi.puzzle import Hanoi
from pdbgen.permutations.puzzle import GAP, PermutationPuzzle
from pdbgen.puzzle import Puzzle, Recipe
from pdbgen.rules.puzzle import RulePuzzle
from solve.graphs.solver import GraphSolver
from solve.graphs.steps import Graph
from solve.graphs.strategies import ASTAR, STRATEGIES
from solve.graphs.team import Team
from solve.ida.records import Terms, in_nanoseconds
from solve.ida.rows import RowSolver
from solve.ida.shared_search import SharedSearch
from solve.kind import Instance, Unfinished
from solve.puzzles.by_gaps import gap_solver
from solve.puzzles.by_tables import table_solver
from solve.puzzles.rule_graph import RuleGraph
from solve.puzzles.towers import TowerGraph
from storage.cache import NodeCache
from storage.files import Location
from storage.tables import TableStore
from workers.resources import usable_memory


def _spell(names: Sequence[str], moves: bytes) -> str:
    return " ".join(map(names.__getitem__, moves))


@dataclass(frozen=True)
class Searches:
    """How a batch is searched: by IDA* for a permutation puzzle, and otherwise by A*."""

    puzzle: Puzzle
    store: TableStore
    cache: Location | None
    memory: int
    """For all the workers."""
    workers: int
    timeout: float | None = None
    wants_all: bool = False

    def solver(self, recipe: Recipe) -> RowSolver | GraphSolver:
        puzzle, tables = self.puzzle, (recipe, self.store, NodeCache(self.cache))
        if isinstance(puzzle, PermutationPuzzle):
            terms = self._terms(puzzle)
            return (
                gap_solver(puzzle.mechanism, terms)
                if recipe.name == GAP
                else table_solver(puzzle.mechanism, *tables, terms)
            )
        assert isinstance(puzzle, Hanoi | RulePuzzle)
        graph: Graph = TowerGraph(puzzle, *tables) if isinstance(puzzle, Hanoi) else RuleGraph(puzzle, *tables)
        memory = max(self.memory - sum(table.search_bytes for table in recipe.tables), 0) // self.workers
        return GraphSolver(graph, STRATEGIES[ASTAR], min(memory, usable_memory()), self.timeout, puzzle.goal)

    def restored(self, instance: Instance, saved: Mapping[str, Any]) -> Unfinished:
        if isinstance(self.puzzle, PermutationPuzzle):
            return SharedSearch.restored(instance.id, instance.problem, self._terms(self.puzzle), saved)
        return Team(instance.id, instance.problem, STRATEGIES[ASTAR], self.timeout, saved["seconds"])

    def _terms(self, puzzle: PermutationPuzzle) -> Terms:
        spell = partial(_spell, puzzle.move_names)
        return Terms(None, spell, 1 + bool(puzzle.mechanism.odd_points), in_nanoseconds(self.timeout), self.wants_all)
