"""Runs a plan from every initial state through every outcome. It shares only the domain's rules with the search.

A *run* is a row: a percept, the cost so far, and a state. The runs that reach a step are pooled before it is taken.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.errors import InputError
from pdbgen.kernels.compiling import kernel
from pdbgen.kernels.intrinsics import pointer
from pdbgen.kernels.structs import struct_at
from solve.belief.plan_graph import ILLEGAL_NAME, Step, in_running_order
from solve.belief.problem import Model
from solve.belief.rows import distinct
from solve.belief.world import ILLEGAL, LOSES, NEVER, REFUSED, World

_PERCEPT, _COST, _STATE = range(3)
_GAME_WON = -3
"""The percept of a run whose action had no outcome."""
_RUNS_AT_ONCE = 1 << 16


def worst_case_depth(plan: Any, model: Model) -> int:
    """Raises InputError, naming a step and a state, if the plan can fail."""
    order, depth = in_running_order(plan), 0
    arriving: defaultdict[int, list[NDArray[np.int64]]] = defaultdict(list)
    start = np.hstack([np.zeros((len(model.initial), _STATE), np.int64), model.initial])
    if not plan:
        return _depth_at_end(start, model, "at the start")
    arriving[0].append(start)
    buffer = np.empty((_RUNS_AT_ONCE + model.world.most_rows, start.shape[1]), np.int64)
    for place in order:
        if place in arriving:
            runs = distinct(np.concatenate(arriving.pop(place)))
            for percept, group in _take_step(plan[place], place, runs, model, buffer):
                if percept == _GAME_WON:
                    depth = max(depth, int(group[:, _COST].max()))
                elif (target := _target(plan[place], place, percept, group, model)) is None:
                    depth = max(depth, _depth_at_end(group, model, f"after step {place}"))
                else:
                    group[:, _PERCEPT] = 0
                    arriving[target].append(group)
    return depth


def _take_step(
    step: Step, place: int, runs: NDArray[np.int64], model: Model, buffer: NDArray[np.int64]
) -> Iterator[tuple[int, NDArray[np.int64]]]:
    action = model.action_code(step["do"])
    if action is None:
        raise InputError(f"step {place} has the unknown action {step['do']!r:.80}")
    scratch = np.empty(model.world.most_rows * (model.world.width + 1), np.int64)
    while len(runs):
        taken, written, loses = _advance(model.world.address, runs, action, scratch, buffer)
        if loses:
            state = model.state_name(runs[taken, _STATE:])
            raise InputError(f"step {place}, {step['do']}, is not allowed or can lose in the state {state}")
        runs, following = runs[taken:], buffer[:written][np.argsort(buffer[:written, _PERCEPT], kind="stable")]
        for group in np.split(following, np.flatnonzero(np.diff(following[:, _PERCEPT])) + 1):
            yield int(group[0, _PERCEPT]), group


def _target(step: Step, place: int, percept: int, runs: NDArray[np.int64], model: Model) -> int | None:
    branches = step.get("if", {})
    if percept == ILLEGAL and ILLEGAL_NAME not in branches:
        state = model.state_name(runs[0, _STATE:])
        raise InputError(f"step {place}, {step['do']}, is illegal in the state {state}, and has no branch for that")
    target: int | None = branches.get(
        ILLEGAL_NAME if percept == ILLEGAL else model.percept_name(percept), step.get("else")
    )
    return target


def _depth_at_end(runs: NDArray[np.int64], model: Model, where: str) -> int:
    if (short := _first_short_of_goal(model.world.address, runs)) >= 0:
        raise InputError(
            f"the plan can end {where} in the state {model.state_name(runs[short, _STATE:])}, which is no goal"
        )
    return int(runs[:, _COST].max())


@kernel
def _advance(
    address: int, runs: NDArray[np.int64], action: int, scratch: NDArray[np.int64], out: NDArray[np.int64]
) -> tuple[int, int, bool]:
    """How many runs it took, how many it wrote, and whether it stopped at one that loses."""
    world, written = struct_at(World, address), 0
    for taken in range(len(runs)):
        if written >= _RUNS_AT_ONCE:
            return taken, written, False
        count = world.outcomes(world.facts, pointer(runs[taken, _STATE:]), action, NEVER, pointer(scratch))
        if count == LOSES:
            return taken, written, True
        for outcome in range(max(count, 1)):
            first = outcome * (world.width + 1)
            out[written, _PERCEPT] = ILLEGAL if count == REFUSED else scratch[first] if count else _GAME_WON
            out[written, _COST] = runs[taken, _COST] + (count != REFUSED)
            for word in range(world.width):
                out[written, _STATE + word] = scratch[first + 1 + word] if count > 0 else runs[taken, _STATE + word]
            written += 1
    return len(runs), written, False


@kernel
def _first_short_of_goal(address: int, runs: NDArray[np.int64]) -> int:
    world = struct_at(World, address)
    for number in range(len(runs)):
        if world.bound(world.facts, pointer(runs[number, _STATE:])):
            return number
    return -1
