import itertools
import time

import solve
from solve import planning, runner
from solve.kind import Instance
from solve.results import Result
from workers.pool import WorkerLostError
from workers.threads import ThreadPool


class Countdown:
    """A search that needs a set number of further turns."""

    is_resident = False

    def __init__(self, name, turns):
        self.name, self.turns, self.is_out = name, turns, False

    def take(self, parts, seat):
        was_out, self.is_out = self.is_out, True
        return None if was_out else self.turns

    def give_back(self, turns):
        self.turns, self.is_out = turns, False
        return None if turns else Result(self.name, "solved")


class CountingSolver:
    def start(self, instances, seconds):
        quick = list(itertools.takewhile(lambda instance: not instance[1], instances))
        return [Result(name, "solved") for name, _ in quick] + [
            Countdown(*each) for each in instances[len(quick) :][:1]
        ]

    def resume(self, turns, seconds):
        time.sleep(0.001)
        return turns - 1


class Counting:
    def settle(self, instance):
        return None

    def prepare(self):
        return CountingSolver

    def failure(self, instance, message):
        return Result(instance.id, "failed")


def run(turns, workers):
    instances = ((position, Instance(str(position), each)) for position, each in enumerate(turns))
    with ThreadPool(workers) as pool:
        batches = runner.Runner(pool, Counting()).run(instances)
        return [item for finished in batches for item in finished]


def test_each_instance_gets_exactly_one_result():
    finished = run([(number % 7 == 0) * (number % 5) for number in range(1000)], workers=3)
    assert sorted((position, result.id) for position, result in finished) == [(n, str(n)) for n in range(1000)]


def test_others_overtake_a_slow_instance_only_within_the_window(monkeypatch):
    monkeypatch.setattr(runner, "WINDOW", 100)
    order = [position for position, _ in run([500] + [0] * 1000, workers=2)]
    assert 0 < order.index(0) <= 100


def test_a_paused_search_is_not_starved_by_quick_instances():
    order = [position for position, _ in run([0] * 3000 + [2] + [0] * 60_000, workers=2)]
    assert order.index(3000) < 40_000


def test_an_instance_that_kills_is_singled_out_whatever_the_planned_order(monkeypatch):
    deaths = itertools.count()

    def start(self, instances, seconds):
        if any(name == "39" for name, _ in instances):
            assert next(deaths) < 20
            raise WorkerLostError("killed")
        return [Result(name, "solved") for name, _ in instances]

    def last_first(self, waiting, size):
        waiting.sort()
        group = [waiting.pop() for _ in range(size)]
        return group, [(instance.id, instance.problem) for _, instance in group]

    monkeypatch.setattr(CountingSolver, "start", start)
    monkeypatch.setattr(planning.Planner, "take", last_first)
    monkeypatch.setattr(runner, "FIRST_GROUP", 20)
    assert [position for position, result in run([0] * 40, workers=1) if result.status == "failed"] == [39]


def test_endless_input_is_read_lazily_and_answered_in_order():
    boards = itertools.cycle([[1, 0, 2, 3, 4, 5, 6, 7, 8], "no board", {"id": "x", "board": range(9)}])
    results = list(itertools.islice(solve.batch("8-puzzle", boards), 30_000))
    assert [(each.id, each.status, each.cost) for each in results[-3:]] == [
        ("29998", "solved", 1),
        ("29999", "invalid", None),
        ("x", "solved", 0),
    ]
