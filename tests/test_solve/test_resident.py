import gc
import threading

from solve.resident import ResidentSolver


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
