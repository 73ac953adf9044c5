"""A rule system for A*. A state's words are its bytes, padded with zeros."""

from collections import Counter
from typing import NamedTuple

from pdbgen.kernels.compiling import implements
from pdbgen.kernels.intrinsics import Pointer, lowest_bit, on_stack, shifted
from pdbgen.kernels.structs import struct_at
from pdbgen.puzzle import Recipe
from pdbgen.rules.lookup import Lookups, estimate_state, memo_of, open_lookups
from pdbgen.rules.machine import Machine, apply, candidates, machine_of
from pdbgen.rules.puzzle import RulePuzzle
from pdbgen.rules.system import MAX_VARIABLES, Rule, RuleSystem
from solve.graphs import steps
from solve.graphs.steps import COST, LINK, STATE, Query, bytes_at, words_of
from storage.cache import NodeCache
from storage.tables import TableStore

_ENOUGH_CLASSES = 1 << 12


class _Space(NamedTuple):
    rules: int
    goals: int
    """A machine whose rules apply in the goals."""
    lookups: int


class RuleGraph:
    """See `solve.graphs.steps.Graph`."""

    def __init__(self, puzzle: RulePuzzle, recipe: Recipe, store: TableStore, cache: NodeCache) -> None:
        self._names, system = puzzle.rule_names, puzzle.system
        goals = machine_of(system.sizes, [Rule(goal, goal, 0) for goal in system.goals])
        self._lookups = open_lookups(system, recipe, store, cache, for_search=True)
        self._structs = machine_of(system.sizes, system.rules), goals, self._lookups
        self._costs, self._slow_bits = [rule.cost for rule in system.rules], _slow_bits(system)

    def query(self, state: bytes) -> Query:
        space, memo = _Space(*(each.address for each in self._structs)), memo_of(self._lookups, state)
        has_equal_costs = len(set(self._costs)) < 2
        return Query(space, words_of(state), len(self._names), self._answer, memo, self._slow_bits, has_equal_costs)

    def _answer(self, moves: list[int]) -> tuple[str, int]:
        return " ".join(self._names[move] for move in moves), sum(self._costs[move] for move in moves)


def _slow_bits(system: RuleSystem) -> list[int]:
    """The variables that the fewest rules change: enough of them to tell many states apart."""
    changes = Counter(
        variable for rule in system.rules for variable, term in enumerate(rule.before) if term != rule.after[variable]
    )
    mask, classes = bytearray(len(system.sizes)), 1
    for variable, _ in reversed(changes.most_common()):
        mask[variable], classes = 255 * (classes < _ENOUGH_CLASSES), classes * system.sizes[variable]
    return words_of(bytes(mask))


@implements(steps.list_successors, _Space)
def _list_successors(space: _Space, state: Pointer, found: Pointer, node_words: int) -> int:
    machine, count = struct_at(Machine, space.rules), 0
    for word in range(machine.words):
        rules = candidates(machine, bytes_at(state), word)
        while rules:
            rule, rules, node = 64 * word + lowest_bit(rules), rules & rules - 1, shifted(found, count * node_words)
            node[COST], node[LINK] = machine.costs[rule], rule
            count += apply(machine, rule, bytes_at(state), bytes_at(shifted(node, STATE)))
    return count


@implements(steps.estimate, _Space)
def _estimate(space: _Space, state: Pointer, neighbour: Pointer, enough: int) -> int:
    lookups = struct_at(Lookups, space.lookups)
    words = (lookups.whole.variables + 7) // 8
    return estimate_state(lookups, bytes_at(state), shifted(neighbour, words), shifted(state, words))


@implements(steps.is_goal, _Space)
def _is_goal(space: _Space, state: Pointer) -> bool:
    goals, scratch = struct_at(Machine, space.goals), on_stack(MAX_VARIABLES)
    for word in range(goals.words):
        fitting = candidates(goals, bytes_at(state), word)
        while fitting:
            if apply(goals, 64 * word + lowest_bit(fitting), bytes_at(state), scratch):
                return True
            fitting &= fitting - 1
    return False
