"""Plans as results hold them, as if-then text, and as DOT.

A plan is a list of steps, and starts at the first. A step is `{"do": action, "if": {percept: step}, "else": step}`,
where a step is named by its place in the list, and null ends the plan. `if` is left out where it would be empty.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, Any

from pdbgen.errors import InputError
from solve.belief.problem import Model
from solve.dot import digraph, quoted

if TYPE_CHECKING:
    from solve.belief.workspace import Workspace

ILLEGAL_NAME = "illegal"
Step = Mapping[str, Any]


def plan_of(root: int, workspace: Workspace, model: Model) -> list[Step]:
    """Each step's commonest branch becomes its `else`, and steps that are then alike are one."""
    from solve.belief.plans import DONE
    from solve.belief.world import ILLEGAL

    numbers: dict[int, int | None] = {DONE: None}
    distinct: dict[tuple[int, int | None, tuple[tuple[int, int | None], ...]], int] = {}
    pending = [root]
    while pending:
        if pending[-1] in numbers:
            pending.pop()
            continue
        action, branches = workspace.step_of(pending[-1])
        if unnumbered := [plan for _, plan in branches if plan not in numbers]:
            pending += unnumbered
            continue
        targets = [(percept, numbers[plan]) for percept, plan in sorted(branches)]
        heard = [target for percept, target in targets if percept != ILLEGAL]
        usual = max(heard, key=Counter(heard).__getitem__ if len(heard) > 2 else lambda target: 0, default=None)
        others = tuple(branch for branch in targets if branch[0] == ILLEGAL or branch[1] != usual)
        numbers[pending.pop()] = distinct.setdefault((action, usual, others), len(distinct))

    def place(number: int | None) -> int | None:
        return None if number is None else len(distinct) - 1 - number

    steps: list[Step] = []
    for action, usual, others in reversed(distinct):
        names = {
            ILLEGAL_NAME if percept == ILLEGAL else model.percept_name(percept): place(to) for percept, to in others
        }
        steps.append({"do": model.action_name(action), **({"if": names} if names else {}), "else": place(usual)})
    return steps


def in_running_order(plan: Any) -> list[int]:
    """Every step after all that lead to it. Raises InputError if this is not a plan."""
    if not isinstance(plan, list):
        raise InputError("it has no plan to run")
    for place, step in enumerate(plan):
        if (
            not isinstance(step, dict)
            or not isinstance(step.get("do"), str)
            or not isinstance(step.get("if", {}), dict)
        ):
            raise InputError(f"step {place} is not an object with 'do', and perhaps 'if' and 'else'")
        for target in _targets(step):
            if target is not None and (type(target) is not int or not 0 <= target < len(plan)):
                raise InputError(f"step {place} leads to {target!r:.40}, which is not a step")
    following = {place: set(_targets(step)) - {None} for place, step in enumerate(plan)}
    try:
        return list(TopologicalSorter(following).static_order())[::-1]
    except CycleError as error:
        raise InputError(f"the plan loops through step {error.args[1][0]}") from None


def _targets(step: Step) -> list[Any]:
    return [*step.get("if", {}).values(), step.get("else")]


def plan_text(plan: Sequence[Step]) -> str:
    """A numbered line for each run of steps without a fork. Unlike a tree, it is no longer than the plan."""
    arrivals = Counter(target for step in plan for target in _targets(step))
    forks = {target for step in plan if step.get("if") for target in _targets(step)}
    heads = [place for place in range(len(plan)) if place == 0 or place in forks or arrivals[place] > 1]
    labels = {place: number for number, place in enumerate(heads, 1)}

    def leaving_for(target: int | None) -> str:
        return "done" if target is None else f"go to {labels[target]}"

    lines = []
    for place in heads:
        run = [plan[place]]
        while (following := run[-1].get("else")) is not None and following not in labels:
            run.append(plan[following])
        line, branches = f"{labels[place]}. {', '.join(step['do'] for step in run)}", run[-1].get("if", {})
        if branches:
            lines += [line, *(f"     if {percept} then {leaving_for(target)}" for percept, target in branches.items())]
            lines.append(f"     else {leaving_for(following)}")
        else:
            lines.append(f"{line}; {leaving_for(following)}")
    return "\n".join(line.replace("\n", "\\n") for line in lines) or "done"


def plan_dot(plan: Sequence[Step], name: str = "plan") -> str:
    """For Graphviz."""
    statements = ["node [shape=box]", "done [shape=doublecircle]"]
    for place, step in enumerate(plan):
        statements.append(f"{place} [label={quoted(step['do'])}]")
        branches = [*step.get("if", {}).items(), ("else" if step.get("if") else "", step.get("else"))]
        for percept, target in branches:
            statements.append(f"{place} -> {'done' if target is None else target} [label={quoted(percept)}]")
    return digraph(name, statements)
