"""A contingent problem as users write it."""

import difflib
import json
import random
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pdbgen.errors import InputError
from solve.belief.problem import Allowance, Model
from solve.json_records import as_list, required

KEYS = ("states", "initial", "goal", "actions", "percepts")
NOTHING = "nothing"
MAX_OUTCOMES = 1_000_000
"""Of one action in one state, and also the most actions."""


@dataclass(frozen=True)
class ContingentProblem:
    initial: list[str]
    goal: list[str]
    actions: dict[str, dict[str, list[str]]]
    """For each action, the outcomes in each state that allows it."""
    percepts: dict[str, str]
    limit: int | None
    place: str

    def model(self, allowance: Allowance) -> Model:
        from solve.contingent.world import model_of

        return model_of(self)


def parse(fields: Mapping[str, Any], limit: int | None, place: str) -> ContingentProblem:
    initial, goal = (_names(required(fields, key), f"'{key}'") for key in ("initial", "goal"))
    if not initial:
        raise InputError("'initial' lists no state")
    actions: dict[str, dict[str, list[str]]] = {}
    for action, table in _mapping(required(fields, "actions"), "'actions' maps each action to its states").items():
        outcomes = actions[action] = _mapping(table, f"the action {action!r:.80} maps each state to its outcomes")
        for state, listed in outcomes.items():
            outcomes[state] = _names(listed, "a list of outcomes")
            if not 0 < len(outcomes[state]) <= MAX_OUTCOMES:
                raise InputError(
                    f"the action {action!r:.80} has {len(outcomes[state])} outcomes in {state!r:.80}; it needs 1 to "
                    f"{MAX_OUTCOMES:,}, or no entry if the state does not allow it"
                )
    if len(actions) > MAX_OUTCOMES:
        raise InputError(f"it has {len(actions):,} actions; the limit is {MAX_OUTCOMES:,}")
    sensed = _mapping(fields.get("percepts", {}), "'percepts' maps each state to what is sensed in it")
    problem = ContingentProblem(
        initial, goal, actions, {state: _percept_name(each) for state, each in sensed.items()}, limit, place
    )
    _refuse_unknown_states(problem, _names(fields["states"], "'states'") if "states" in fields else None)
    return problem


def _percept_name(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=str) if isinstance(value, dict | list) else str(value)


def _mapping(value: Any, rule: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{rule}, and {value!r:.80} does not")
    return {str(key): item for key, item in value.items() if item is not None}


def _names(value: Any, what: str) -> list[str]:
    items = as_list(value)
    for item in items:
        if not isinstance(item, str | int):
            raise InputError(f"{what} holds names of states, not {item!r:.80}")
    return list(dict.fromkeys(map(str, items)))


def _refuse_unknown_states(problem: ContingentProblem, declared: list[str] | None) -> None:
    """Without a list of states, a name is unknown if nothing else bears it out."""
    sources = {state for table in problem.actions.values() for state in table}
    outcomes = {state for table in problem.actions.values() for listed in table.values() for state in listed}
    uses: dict[str, Collection[str]] = {"initial": problem.initial, "goal": problem.goal, "percepts": problem.percepts}
    if declared is not None:
        for key, states in {**uses, "actions": sources | outcomes}.items():
            for state in sorted(set(states).difference(declared))[:1]:
                raise InputError(f"'{key}' names the unknown state {state!r:.80}, which is not in 'states'")
        return
    acted_on, goal = sources | outcomes, set(problem.goal)
    for state in problem.initial:
        if state not in acted_on and state not in goal and state not in problem.percepts:
            raise InputError(f"'initial' names the unknown state {state!r:.80}, which appears nowhere else")
    known = acted_on.union(problem.initial)
    if problem.percepts and (known | goal).isdisjoint(problem.percepts):
        stray = min(problem.percepts)
        raise InputError(
            f"'percepts' names the unknown state {stray!r:.80}; it maps each state to what is sensed in it"
        )
    dead_ends, unsensed = outcomes - sources - goal, (known | goal) - problem.percepts.keys()
    suspects = (
        ("goal", goal - known, dead_ends),
        ("percepts", problem.percepts.keys() - known - goal, unsensed),
        ("actions", dead_ends - problem.percepts.keys(), (sources | goal) - outcomes - set(problem.initial)),
    )
    for key, strays, meanings in suspects:
        for state in sorted(strays)[:100]:
            if meant := _misspelling_of(state, meanings):
                raise InputError(
                    f"'{key}' names the unknown state {state!r:.80}; did you mean {meant!r:.80}? "
                    "If not, list all in 'states'"
                )


def _misspelling_of(state: str, others: Collection[str]) -> str | None:
    """Names that differ in their numbers differ on purpose."""
    if len(others) > 10_000:
        return None
    alike = {other.lower(): other for other in others if re.findall(r"\d+", other) == re.findall(r"\d+", state)}
    return next((alike[match] for match in difflib.get_close_matches(state.lower(), alike, 1, 0.8)), None)


def generate(seed: int, states: int = 12) -> Iterator[dict[str, Any]]:
    """Actions mostly lead to lower numbers, and state 0 is the goal, so that many have a plan."""
    generator, names = random.Random(seed), [f"s{number}" for number in range(states)]

    def outcomes(number: int) -> list[str]:
        steps = generator.choices(range(-4, 2), k=generator.choice((1, 1, 2)))
        return list(dict.fromkeys(names[min(max(number + step, 0), states - 1)] for step in steps))

    while True:
        yield {
            "states": names,
            "initial": generator.sample(names, generator.randint(1, min(states, 4))),
            "goal": names[:1],
            "percepts": {name: generator.choice("xyz") for name in names},
            "actions": {
                action: {name: outcomes(number) for number, name in enumerate(names) if generator.random() < 0.9}
                for action in "abcd"
            },
        }
