import gc
import threading

from solve.resident import ResidentSolver
from solve.results import Result


class Broken:
    def __init__(self):
        self.stopped = threading.Event()

    def solve(self, task):
        raise ZeroDivisionError

    def stop(self):
        self.stopped.set()


def failure_of(engine):
    try:
        ResidentSolver(engine, None).start([("a", None)], 30)
    except ZeroDivisionError as error:
        return type(error)


def test_an_engine_that_failed_is_let_go_with_its_solver():
    engine = Broken()
    assert failure_of(engine) is ZeroDivisionError
    for _ in range(100):
        gc.collect()
        if engine.stopped.wait(0.05):
            break
    assert engine.stopped.is_set()


class Gated:
    """A problem is an event that its task waits for."""

    def __init__(self):
        self.begun = []

    def solve(self, task):
        self.begun.append(task.name)
        task.progress = {"reached": task.name}
        task.problem.wait()
        return Result(task.name, "solved")

    def stop(self):
        pass


def test_a_turn_ends_at_its_first_long_task_and_begins_none_after_it():
    engine, opened, shut = Gated(), threading.Event(), threading.Event()
    opened.set()
    solver = ResidentSolver(engine, None)
    *quick, long = solver.start([("a", opened), ("b", opened), ("c", shut), ("d", opened)], 1)
    assert [each.id for each in quick] == ["a", "b"] and (long.name, long.result) == ("c", None)
    assert solver.start([("d", opened)], 1) == [] and solver.resume(long.take(1), 0).result is None
    shut.set()
    ended = solver.resume(long, 30)
    assert ended.result.id == ended.saved()["reached"] == "c" and engine.begun == ["a", "b", "c"]
    assert [each.id for each in solver.start([("d", opened)], 30)] == ["d"]
