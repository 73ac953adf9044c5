"""A rule system for A*. A state's words are its bytes, padded with zeros."""

from typing import NamedTuple

import numpy as np

from pdbgen.kernels.compiling import helper, implements
from pdbgen.kernels.intrinsics import Pointer, address_of, lowest_bit, on_stack, pointer_at, shifted
from pdbgen.kernels.structs import struct_at
from pdbgen.puzzle import Recipe
from pdbgen.rules.lookup import Lookups, estimate_state, open_lookups
from pdbgen.rules.machine import Machine, apply, candidates, machine_of
from pdbgen.rules.puzzle import RulePuzzle
from pdbgen.rules.system import MAX_VARIABLES, Rule
from solve.astar import search
from solve.astar.search import COST, LINK, STATE
from solve.astar.solver import Query
from storage.cache import NodeCache
from storage.tables import TableStore


class _Space(NamedTuple):
    rules: int
    goals: int
    """A machine whose rules apply in the goals."""
    lookups: int


class RuleGraph:
    """See `solve.astar.solver.Graph`."""

    def __init__(self, puzzle: RulePuzzle, recipe: Recipe, store: TableStore, cache: NodeCache) -> None:
        self._names, system = puzzle.rule_names, puzzle.system
        goals = machine_of(system.sizes, [Rule(goal, goal, 0) for goal in system.goals])
        self._structs = machine_of(system.sizes, system.rules), goals, open_lookups(system, recipe, store, cache)

    def query(self, state: bytes) -> Query:
        start = np.frombuffer(state + bytes(-len(state) % 8), np.int64).tolist()
        return Query(_Space(*(each.address for each in self._structs)), start, len(self._names), self._answer)

    def _answer(self, moves: list[int], cost: int) -> tuple[str, int]:
        return " ".join(self._names[move] for move in moves), cost


@helper
def _values(state: Pointer) -> Pointer:
    return pointer_at(address_of(state), np.uint8)


@implements(search.list_successors, _Space)
def _list_successors(space: _Space, state: Pointer, found: Pointer) -> int:
    machine, count = struct_at(Machine, space.rules), 0
    words = STATE + (machine.variables + 7) // 8
    for word in range(machine.words):
        rules = candidates(machine, _values(state), word)
        while rules:
            rule, rules, node = 64 * word + lowest_bit(rules), rules & rules - 1, shifted(found, count * words)
            node[COST], node[LINK] = machine.costs[rule], rule
            count += apply(machine, rule, _values(state), _values(shifted(node, STATE)))
    return count


@implements(search.estimate, _Space)
def _estimate(space: _Space, state: Pointer) -> int:
    return estimate_state(struct_at(Lookups, space.lookups), _values(state))


@implements(search.is_goal, _Space)
def _is_goal(space: _Space, state: Pointer) -> bool:
    goals, scratch = struct_at(Machine, space.goals), on_stack(MAX_VARIABLES)
    for word in range(goals.words):
        fitting = candidates(goals, _values(state), word)
        while fitting:
            if apply(goals, 64 * word + lowest_bit(fitting), _values(state), scratch):
                return True
            fitting &= fitting - 1
    return False
