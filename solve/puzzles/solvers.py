"""Puts together a puzzle's search and a heuristic's tables, on a worker."""

import statistics
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from pdbgen.hanoi.puzzle import Hanoi
from pdbgen.permutations.puzzle import GAP, PermutationPuzzle
from pdbgen.puzzle import Recipe
from pdbgen.rules.puzzle import RulePuzzle
from solve.graphs.steps import Graph
from solve.ida.records import Terms, in_nanoseconds
from solve.ida.rows import RowSolver
from solve.ida.shared_search import SharedSearch
from solve.kind import Instance, Unfinished
from solve.puzzles.by_gaps import gap_solver
from solve.puzzles.by_tables import table_solver
from solve.puzzles.permutation_graph import PermutationGraph
from solve.puzzles.rule_graph import RuleGraph
from solve.puzzles.towers import TowerGraph
from solve.searches import Searches
from storage.cache import NodeCache


def _spell(names: Sequence[str], moves: bytes) -> str:
    return " ".join(map(names.__getitem__, moves))


class RecipeSearches(Searches[Recipe]):
    """Only permutation puzzles have an IDA* of their own."""

    @property
    def step(self) -> int:
        if isinstance(self.puzzle, RulePuzzle):
            return statistics.median_low([rule.cost for rule in self.puzzle.system.rules if rule.cost] or [1])
        return 1 + (isinstance(self.puzzle, PermutationPuzzle) and bool(self.puzzle.mechanism.odd_points))

    @property
    def states(self) -> float | None:
        return float(self.puzzle.order) if isinstance(self.puzzle, PermutationPuzzle) else None

    def graph(self, tables: Recipe, is_plain: bool = False) -> Graph:
        opening = self.puzzle, tables, self.capacity.store, NodeCache(self.cache)
        if isinstance(self.puzzle, Hanoi):
            return TowerGraph(*opening, is_plain)
        return RuleGraph(*opening) if isinstance(self.puzzle, RulePuzzle) else PermutationGraph(*opening)

    def _own_solver(self, tables: Recipe) -> RowSolver:
        if tables.name == GAP:
            return gap_solver(self.puzzle.mechanism, self._terms())
        return table_solver(self.puzzle.mechanism, tables, self.capacity.store, NodeCache(self.cache), self._terms())

    def _own_restored(self, instance: Instance, saved: Mapping[str, Any]) -> Unfinished:
        return SharedSearch.restored(instance.id, instance.problem, self._terms(), saved)

    def _terms(self) -> Terms:
        return Terms(
            None, partial(_spell, self.puzzle.move_names), self.step, in_nanoseconds(self.timeout), self.wants_all
        )
