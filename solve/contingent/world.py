"""A contingent problem for the belief search. A state is its number, and an *arc* is an action that a state allows."""

from collections import deque
from itertools import accumulate, chain
from typing import TYPE_CHECKING

import numpy as np

from pdbgen.kernels.compiling import routine
from pdbgen.kernels.intrinsics import Pointer
from pdbgen.kernels.structs import Int64s, Struct, struct, struct_at
from solve.belief.problem import Model
from solve.belief.world import ACTIONS, BOUND, LOSES, NEVER, OUTCOMES, World
from solve.contingent.problem import NOTHING

if TYPE_CHECKING:
    from solve.contingent.problem import ContingentProblem


@struct
class Graph(Struct):
    bounds: Int64s
    percepts: Int64s
    first_arcs: Int64s
    """A state's arcs are sorted by action, and end where the next state's begin."""
    arc_actions: Int64s
    first_outcomes: Int64s
    outcomes: Int64s


@routine(BOUND)
def _bound(facts: int, state: Pointer) -> int:
    return int(struct_at(Graph, facts).bounds[state[0]])


@routine(ACTIONS)
def _actions(facts: int, state: Pointer, depth: int, out: Pointer) -> int:
    graph = struct_at(Graph, facts)
    first, end = graph.first_arcs[state[0]], graph.first_arcs[state[0] + 1]
    for arc in range(first, end):
        out[arc - first] = graph.arc_actions[arc]
    return int(end - first)


@routine(OUTCOMES)
def _outcomes(facts: int, state: Pointer, action: int, depth: int, out: Pointer) -> int:
    graph = struct_at(Graph, facts)
    arc, end = graph.first_arcs[state[0]], graph.first_arcs[state[0] + 1]
    if arc == end:
        return LOSES
    while end - arc > 1:
        middle = (arc + end) >> 1
        arc, end = (middle, end) if graph.arc_actions[middle] <= action else (arc, middle)
    if graph.arc_actions[arc] != action:
        return LOSES
    first, end = graph.first_outcomes[arc], graph.first_outcomes[arc + 1]
    for place in range(end - first):
        outcome = graph.outcomes[first + place]
        out[2 * place], out[2 * place + 1] = graph.percepts[outcome], outcome
    return int(end - first)


def model_of(problem: ContingentProblem) -> Model:
    tables = problem.actions.values()
    reached = dict.fromkeys(state for table in tables for listed in table.values() for state in listed)
    names = list(dict.fromkeys(chain(problem.initial, problem.goal, *tables, reached)))
    numbers = {name: number for number, name in enumerate(names)}
    arcs: list[list[tuple[int, list[int]]]] = [[] for _ in names]
    for action, table in enumerate(tables):
        for state, listed in table.items():
            arcs[numbers[state]].append((action, [numbers[outcome] for outcome in listed]))
    sensed = [problem.percepts.get(name, NOTHING) for name in names]
    percepts = {percept: number for number, percept in enumerate(dict.fromkeys(sensed))}
    outcomes = [listed for own in arcs for _, listed in own]
    columns = {
        "bounds": _depths_in_full_view(arcs, [numbers[name] for name in problem.goal]),
        "percepts": [percepts[percept] for percept in sensed],
        "first_arcs": [0, *accumulate(map(len, arcs))],
        "arc_actions": [action for own in arcs for action, _ in own],
        "first_outcomes": [0, *accumulate(map(len, outcomes))],
        "outcomes": list(chain.from_iterable(outcomes)),
    }
    graph = Graph.of(**{key: np.array(column, np.int64) for key, column in columns.items()})
    most_rows = max(1, len(problem.actions), *map(len, outcomes), 1)
    world = World.of(facts=graph, bound=_bound, actions=_actions, outcomes=_outcomes, width=1, most_rows=most_rows)
    codes = {action: code for code, action in enumerate(problem.actions)}
    initial = np.arange(len(problem.initial))[:, None]
    why = Model.why_unsolvable
    if problem.goal and reached.keys().isdisjoint(problem.goal):
        why += f": no action leads to the goal state {problem.goal[0]!r:.80}"
    return Model(
        world, initial, list(codes).__getitem__, codes.get, list(percepts).__getitem__, lambda row: names[row[0]], why
    )


def _depths_in_full_view(arcs: list[list[tuple[int, list[int]]]], goal: list[int]) -> list[int]:
    """Each state's worst-case depth for an agent that always knows its state, found backwards from the goal."""
    depths = [NEVER] * len(arcs)
    leading_to: list[list[list[int]]] = [[] for _ in arcs]
    for state, own in enumerate(arcs):
        for _, listed in own:
            arc = [state, len(listed)]  # with how many of its outcomes have no depth yet
            for outcome in listed:
                leading_to[outcome].append(arc)
    settled = deque(goal)
    for state in goal:
        depths[state] = 0
    while settled:
        outcome = settled.popleft()
        for arc in leading_to[outcome]:
            arc[1] -= 1
            if not arc[1] and depths[arc[0]] == NEVER:
                depths[arc[0]] = depths[outcome] + 1
                settled.append(arc[0])
    return depths
