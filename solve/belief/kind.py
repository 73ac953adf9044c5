"""Belief problems as a kind of instance. A `Domain` supplies what differs between them."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from pdbgen.errors import InputError, unknown_name
from pdbgen.events import Listener
from solve.belief.plan_graph import plan_dot, plan_text
from solve.belief.problem import ALGORITHMS, DEFAULT_ALGORITHM, Allowance, Problem
from solve.json_records import instance_of_record, read_records, whole_number
from solve.kind import UNCHECKED, Choice, Guide, Instance, Kind, Options, Setting, Solver
from solve.results import Result
from solve.sources import Source

MAX_LIMIT = 10**9
LEAST_MEMORY = 1 << 18
GUIDE = Guide("problems.jsonl", ALGORITHMS)
MAX_DEPTH_CHOICE = Choice("max_depth", int, "N", "The deepest plan to look for. It overrides the file.", least=0)


@dataclass(frozen=True)
class Domain:
    name: str
    keys: Sequence[str]
    parse: Callable[[Mapping[str, Any], int | None, str], Problem]
    """From a record's fields, its limit and its place."""
    generate: Callable[..., Iterator[Mapping[str, Any]]]
    """From a seed and the kind's choices for generating."""
    example: Mapping[str, Any]
    """A trivial record that uses all of the domain's kernels."""
    limit_key: str = "max_depth"
    has_tries: bool = False


class BeliefKind(Kind):
    def __init__(self, domain: Domain, options: Options) -> None:
        self._domain, self._choices = domain, dict(options.choices)
        self._limit = self._choices.pop(domain.limit_key, None)
        self._algorithm = (options.algorithm or DEFAULT_ALGORITHM).lower()
        if self._algorithm not in ALGORITHMS:
            raise unknown_name(f"algorithm for {domain.name}", self._algorithm, ALGORITHMS)
        self.title = domain.name
        self.stamp = {"kind": domain.name, "algorithm": self._algorithm, domain.limit_key: self._limit}

    def read(self, source: Source, listener: Listener) -> Iterator[Instance]:
        return read_records(source, self.instance_of, listener, loads=json.loads)

    def instance_of(self, value: Any, place: str) -> Instance:
        domain = self._domain

        def parse(fields: Mapping[str, Any]) -> Problem:
            limit = self._limit
            if limit is None and domain.limit_key in fields:
                limit = whole_number(fields, domain.limit_key, 0, MAX_LIMIT)
            return domain.parse(fields, limit, place)

        return instance_of_record(value, (*domain.keys, domain.limit_key), parse, place, json.loads)

    def prepare(self, sample: Sequence[Instance], count: int, setting: Setting) -> Callable[[], Solver]:
        from solve.belief.solver import Terms, belief_solver

        domain, capacity = self._domain, setting.capacity
        memory = capacity.search_share(count)
        terms = Terms(self._algorithm, domain.has_tries, domain.limit_key, max(memory, LEAST_MEMORY))
        return partial(belief_solver, terms, domain.parse(domain.example, 0, "the example"), setting.timeout)

    def fault_in(self, instance: Instance, result: Result) -> str | None:
        from solve.belief.replay import worst_case_depth

        if result.status == "unsolvable":
            return UNCHECKED
        problem, plan = instance.problem, result.solution
        try:
            depth = worst_case_depth(plan, problem.model(Allowance()))
        except InputError as error:
            return str(error)
        if problem.limit is not None and depth > problem.limit:
            return f"its plan can take {depth} steps, but {self._domain.limit_key} is {problem.limit}"
        return (
            None if result.cost in (None, depth) else f"its cost is {result.cost}, but its plan's worst case is {depth}"
        )

    def generate(self, seed: int) -> Iterator[Mapping[str, Any]]:
        return self._domain.generate(seed, **self._choices)

    def summary_of(self, solution: Any) -> str:
        actions = [step["do"] for step in solution]
        is_line = len(solution) < 100 and not any("if" in step for step in solution)
        return " ".join(actions) if is_line else f"{actions[0]} ... ({len(actions):,} steps)"

    def steps_of(self, instance: Instance, result: Result) -> str:
        return plan_text(result.solution)

    def drawing_of(self, instance: Instance, result: Result) -> str:
        return plan_dot(result.solution, result.id)
