"""A whole kind of instance: measure some water with two jugs, as in {"sizes": [3, 5], "want": 4}."""

import functools
import itertools
import random
import time
from collections import deque

from solve.dot import digraph, quoted
from solve.json_records import as_list, instance_of_record, read_records, required, whole_number
from solve.kind import UNCHECKED, Guide, Kind
from solve.resident import ResidentSolver
from solve.results import Result

CHOICES = ()
MAX_SIZE = 100_000


def parse(fields):
    sizes = dict(enumerate(as_list(required(fields, "sizes"))))
    a, b = (whole_number({"a size": sizes.get(jug)}, "a size", 1, MAX_SIZE) for jug in range(2))
    return {"sizes": [a, b], "want": whole_number(fields, "want", 0, MAX_SIZE)}


def moves_from(state, sizes):
    (a, b), (size_a, size_b) = state, sizes
    to_b, to_a = min(a, size_b - b), min(b, size_a - a)
    taps = {"fill-a": (size_a, b), "fill-b": (a, size_b), "empty-a": (0, b), "empty-b": (a, 0)}
    return taps | {"pour-a": (a - to_b, b + to_b), "pour-b": (a + to_a, b - to_a)}


class BreadthFirst:
    is_stopped = False

    def solve(self, task):
        arrivals, queue = {(0, 0): None}, deque([(0, 0)])
        while queue and task.problem["want"] not in queue[0]:
            if self.is_stopped or time.monotonic_ns() > task.deadline:
                return Result(task.name, "timeout", nodes=len(arrivals), seconds=task.seconds)
            for move, following in moves_from(state := queue.popleft(), task.problem["sizes"]).items():
                if following not in arrivals:
                    arrivals[following] = move, state
                    queue.append(following)
        if not queue:
            return Result(task.name, "unsolvable", nodes=len(arrivals), seconds=task.seconds, message="all was tried")
        moves, state = [], queue[0]
        while arrivals[state] is not None:
            move, state = arrivals[state]
            moves.append(move)
        return Result(task.name, "solved", len(moves), True, " ".join(moves[::-1]), len(arrivals), task.seconds)

    def stop(self):
        self.is_stopped = True


def new_solver(timeout):
    return ResidentSolver(BreadthFirst(), timeout)


class Jugs(Kind):
    def __init__(self):
        self.title, self.stamp = "jugs", {"kind": "jugs"}

    def read(self, source, listener):
        return read_records(source, self.instance_of, listener)

    def instance_of(self, value, place):
        return instance_of_record(value, ("sizes", "want"), parse, place)

    def prepare(self, sample, count, setting):
        return functools.partial(new_solver, setting.timeout)

    def fault_in(self, instance, result):
        if result.status == "unsolvable":
            return UNCHECKED
        state, moves = (0, 0), str(result.solution).split()
        for move in moves:
            if (state := moves_from(state, instance.problem["sizes"]).get(move)) is None:
                return f"there is no move {move}"
        return None if instance.problem["want"] in state and result.cost == len(moves) else "it misses the goal"

    def generate(self, seed):
        generator = random.Random(seed)
        while True:
            yield {"sizes": generator.sample(range(5, 30), 2), "want": generator.randrange(1, 5)}

    def steps_of(self, instance, result):
        return result.solution.replace(" ", "\n")

    def drawing_of(self, instance, result):
        moves = zip(itertools.count(), result.solution.split())
        return digraph(result.id, [f"{number} -> {number + 1} [label={quoted(move)}]" for number, move in moves])


def guide_for(name):
    return Guide("jugs.jsonl", ["bfs"])


def open_kind(name, options):
    return Jugs()
