"""Slow and obvious belief solvers, and a plan runner, that share nothing with the product."""

import json
from collections import defaultdict

import pytest

from reference import PUBLISHED

ALGORITHMS = ("guided", "dfs", "dbu", "dfs-equal", "dbu-equal", "dfs-subset", "dbu-subset")


def shared_cases(name):
    file = PUBLISHED.parent / "belief" / f"{name}.jsonl"
    if not file.exists():
        pytest.skip("the published instances are not here")
    return [json.loads(line) for line in file.read_text().splitlines()]


def least_depth(problem):
    """Of a contingent problem, by relaxing every reachable belief until nothing changes. None if it has no plan."""
    root, goal, options, todo = frozenset(problem["initial"]), set(problem["goal"]), {}, []
    todo.append(root)
    while todo:
        if (belief := todo.pop()) not in options:
            options[belief] = []
            for table in problem["actions"].values():
                if belief <= table.keys():
                    parts = defaultdict(set)
                    for outcome in (each for state in belief for each in table[state]):
                        parts[problem["percepts"].get(outcome)].add(outcome)
                    options[belief].append(list(map(frozenset, parts.values())))
                    todo += options[belief][-1]
    won = {belief for belief in options if belief <= goal}
    for depth in range(len(options) + 1):
        if root in won:
            return depth
        more = {belief for belief, lists in options.items() if any(won.issuperset(each) for each in lists)}
        if more <= won:
            return None
        won |= more


def worst_case(problem, plan):
    """Of a plan for a contingent problem. It asserts that the plan is strong."""
    runs, depth = {(0 if plan else None, state) for state in problem["initial"]}, 0
    while True:
        assert all(state in problem["goal"] for place, state in runs if place is None)
        runs = {
            (plan[place].get("if", {}).get(problem["percepts"].get(outcome, "nothing"), plan[place]["else"]), outcome)
            for place, state in runs
            if place is not None
            for outcome in problem["actions"][plan[place]["do"]][state]
        }
        if not runs:
            return depth
        depth += 1


def random_problem(generator):
    states = [f"s{number}" for number in range(generator.randint(2, 7))]

    def some(most):
        return generator.sample(states, generator.randint(1, min(most, len(states))))

    def table():
        return {state: some(generator.choice((1, 1, 1, 2))) for state in states if generator.random() < 0.9}

    percepts = {state: generator.choice("xyz") for state in states if generator.random() < 0.6}
    actions = {action: table() for action in "abc"[: generator.randint(2, 3)]}
    return {"states": states, "initial": some(4), "goal": some(2), "percepts": percepts, "actions": actions}


def vacuum_as_contingent(rows, columns, start, dirt, erratic, sensors):
    squares = range(rows * columns)
    states = {f"{at}:{mask}": (at, mask) for at in squares for mask in range(1 << len(squares))}

    def outcomes(at, mask, action):
        if action == "suck":
            return [f"{at}:{mask & ~(1 << at)}"]
        row, column = (
            at // columns + (action == "d") - (action == "u"),
            at % columns + (action == "r") - (action == "l"),
        )
        if not (0 <= row < rows and 0 <= column < columns):
            return [f"{at}:{mask}"]
        return [f"{row * columns + column}:{each}" for each in {mask, mask | (action in erratic) << at}]

    def percept(at, mask):
        sensed = {"position": f"at {at}", "dirt": ("clean", "dirty")[mask >> at & 1]}
        return " ".join(sensed[sensor] for sensor in sensors) or "nothing"

    named = {"unknown": range(1 << len(squares)), "one": [1 << square for square in squares]}
    masks = named[dirt] if isinstance(dirt, str) else [sum(1 << square for square in dirt)]
    return {
        "initial": [f"{at}:{mask}" for at in (squares if start == "any" else start) for mask in masks],
        "goal": [f"{at}:0" for at in squares],
        "percepts": {name: percept(*state) for name, state in states.items()},
        "actions": {
            action: {name: outcomes(*state, action) for name, state in states.items()}
            for action in ("l", "r", "u", "d", "suck")
        },
    }
