"""A model checker's states and actions as a game. The states are nodes, and then each action is a random one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pdbgen.errors import InputError, unknown_name
from solve.games.files.assembling import assemble
from solve.games.game import MAX, MAX_ARCS, MIN, RANDOM, SINK, Game

STATE, OWNER, ACTION, TARGET, PROBABILITY = range(5)


@dataclass(frozen=True)
class Objective:
    """What the files do not say."""

    goal_label: str | None
    max_player: int
    minimizes: bool


@dataclass(frozen=True)
class Model:
    states: int
    transitions: NDArray[np.int64]
    """A row for each. Its probability is a place in `probabilities`."""
    probabilities: Sequence[str]
    labels: Mapping[str, Collection[int]]
    has_actions: bool
    players: int = 1


def game_of(model: Model, objective: Objective) -> Game:
    """A goal state pays 1, and its actions are cut. A state without actions pays 0."""
    states, goals = model.states, _goals(model, objective)
    if not 0 < states <= MAX_ARCS // 4:
        raise InputError(f"a model has from 1 to {MAX_ARCS // 4:,} states, not {states:,}")
    if objective.max_player >= model.players:
        raise InputError(f"there is no player {objective.max_player}; they are numbered from 0 to {model.players - 1}")
    rows = model.transitions
    for row in rows[((rows[:, [STATE, TARGET]] < 0) | (rows[:, [STATE, TARGET]] >= states)).any(axis=1)][:1]:
        raise InputError(f"state {row[STATE]}: it has an arc to {row[TARGET]}, but the states are 0 to {states - 1}")
    for state in (state for listed in (goals, model.labels.get("init", ())) for state in listed if state >= states):
        raise InputError(f"state {state} has a label, but the states are 0 to {states - 1}")
    is_goal = np.zeros(states, bool)
    is_goal[goals] = True
    rows = rows[~is_goal[rows[:, STATE]]]
    rows = rows[np.lexsort((rows[:, ACTION], rows[:, STATE]))]
    bounds = np.flatnonzero(np.diff(rows[:, [STATE, ACTION]], axis=0, prepend=-1, append=-1).any(axis=1))
    actions, texts = rows[bounds[:-1]], np.array(model.probabilities, object)[rows[:, PROBABILITY]].tolist()
    probabilities = [tuple(texts[first:end]) for first, end in pairwise(bounds.tolist())]
    counts, kinds = np.bincount(actions[:, STATE], minlength=states), np.full(states, SINK, np.uint8)
    values = {state: int(is_goal[state]) for state in np.flatnonzero(counts == 0).tolist()}

    def name_of(node: int) -> str:
        return (
            f"state {node}" if node < states else "state {}, action {}".format(*actions[node - states, [STATE, ACTION]])
        )

    start = min(model.labels.get("init") or [0])
    if not model.has_actions:
        kinds[counts > 0], degrees = RANDOM, np.bincount(rows[:, STATE], minlength=states)
        return assemble(kinds, degrees, rows[:, TARGET], probabilities, values, name_of, start=start)
    _require_numbering(actions, rows, counts)
    kinds[actions[:, STATE]] = np.where((actions[:, OWNER] == objective.max_player) != objective.minimizes, MAX, MIN)
    kinds, degrees = np.append(kinds, np.full(len(actions), RANDOM, np.uint8)), np.append(counts, np.diff(bounds))
    targets = np.append(states + np.arange(len(actions)), rows[:, TARGET])
    return assemble(kinds, degrees, targets, probabilities, values, name_of, start=start, states=states)


def _goals(model: Model, objective: Objective) -> list[int]:
    label = objective.goal_label or "goal"
    matches = [label] if label in model.labels else [name for name in model.labels if name.lower() == label.lower()]
    if len(matches) != 1:
        raise InputError(f"{unknown_name('label', label, model.labels)}, with --goal-label")
    return list(model.labels[matches[0]])


def _require_numbering(actions: NDArray[np.int64], rows: NDArray[np.int64], counts: NDArray[np.int64]) -> None:
    expected = np.arange(len(actions)) - (np.cumsum(counts) - counts)[actions[:, STATE]]
    for place in np.flatnonzero(actions[:, ACTION] != expected)[:1]:
        raise InputError(f"state {actions[place, STATE]}: its action {expected[place]} is missing")
    for place in np.flatnonzero((np.diff(rows[:, STATE]) == 0) & (np.diff(rows[:, OWNER]) != 0))[:1]:
        raise InputError(f"state {rows[place, STATE]}: it has two owners")
