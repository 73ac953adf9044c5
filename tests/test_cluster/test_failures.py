"""Workers of a real Ray are killed while they work."""

import os
import random
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import cluster
import pdbgen
import running
import solve
from pdbgen.events import Notice, Progress
from workers.pool import PoolError


@pytest.fixture(scope="module")
def pool():
    with cluster.connect("local", workers=2) as connected:
        yield connected


class Killer:
    """A listener that kills one of the pool's workers at some of its calls."""

    def __init__(self, pool, calls):
        self.pool, self.calls, self.count, self.notices = pool, set(calls), 0, []

    def __call__(self, event):
        self.notices += [event.text] if isinstance(event, Notice) else []
        self.count += isinstance(event, Progress)
        if self.count in self.calls:
            self.calls.remove(self.count)
            pids = self.pool.on_each(lambda host: os.getpid())
            with suppress(ProcessLookupError):
                os.kill(random.Random(self.count).choice(list(pids.values())), signal.SIGKILL)


def test_a_build_goes_on_from_its_checkpoint_and_gives_the_same_bytes(pool, tmp_path, monkeypatch):
    monkeypatch.setenv("PDBGEN_CHECKPOINT_SECONDS", "0")
    pdbgen.build("15-puzzle", patterns=["1-5"], store=tmp_path / "calm", workers=1)
    killer = Killer(pool, [5, 12, 20])
    pdbgen.build("15-puzzle", patterns=["1-5"], store=tmp_path / "rough", pool=pool, listener=killer)
    assert running.stored_files(tmp_path / "rough") == running.stored_files(tmp_path / "calm")
    assert len(killer.notices) == 3 and not any(text.endswith("depth 0") for text in killer.notices)
    assert not list((tmp_path / "rough" / ".checkpoints").iterdir())


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_stopped_build_is_taken_up_by_other_shards(is_damaged, tmp_path, monkeypatch):
    monkeypatch.setenv("PDBGEN_CHECKPOINT_SECONDS", "0")
    options, events = {"patterns": ["1-5"], "store": tmp_path / "stopped"}, []

    def stop_halfway(event):
        if isinstance(event, Progress) and event.done > 200:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pdbgen.build("15-puzzle", workers=3, listener=stop_halfway, **options)
    if is_damaged:
        next(tmp_path.glob("stopped/.checkpoints/*/*/0")).write_bytes(b"spoilt")
    pdbgen.build("15-puzzle", workers=2, listener=events.append, **options)
    assert any(0 < event.done < 200 for event in events) == is_damaged
    pdbgen.build("15-puzzle", patterns=["1-5"], store=tmp_path / "calm")
    assert running.stored_files(tmp_path / "stopped") == running.stored_files(tmp_path / "calm")


def test_a_batch_gives_each_instance_one_result(pool):
    boards = running.records("generate", "15-puzzle", "--count", 40, "--seed", 11)
    calm = [(each.id, each.cost) for each in solve.batch("15-puzzle", boards, heuristic="6-6-3")]
    killer = Killer(pool, [4, 12, 25])
    rough = solve.batch("15-puzzle", boards, heuristic="manhattan", pool=pool, listener=killer)
    assert [(each.id, each.cost) for each in rough] == calm and not killer.calls


@pytest.mark.slow
def test_a_resident_search_moves_to_another_worker(pool):
    killer = Killer(pool, [3, 6])
    worlds = [{"rows": 2, "columns": 5}, {"rows": 5, "columns": 2}]
    results = solve.batch("vacuum", worlds, algorithm="dfs", max_depth=13, pool=pool, listener=killer)
    assert [result.status for result in results] == ["unsolvable"] * 2 and not killer.calls


def test_an_instance_that_kills_its_workers_fails_alone(pool):
    from solve.kind import Instance
    from solve.results import Result
    from solve.runner import Runner

    class Fragile:
        def start(self, instances, seconds):
            if any(name == "13" for name, _ in instances):
                os._exit(1)
            return [Result(name, "solved") for name, _ in instances]

    class Work:
        def settle(self, instance):
            return None

        def prepare(self):
            return Fragile

        def failure(self, instance, message):
            return Result(instance.id, "failed", message=message)

    finished = Runner(pool, Work()).run((number, Instance(str(number))) for number in range(100))
    statuses = sorted((position, result.status) for results in finished for position, result in results)
    assert statuses == [(number, "failed" if number == 13 else "solved") for number in range(100)]


def test_a_handle_works_in_a_ray_task(pool, tmp_path):
    import ray

    pdbgen.build("8-puzzle", "8", store=tmp_path)
    task = ray.remote(num_cpus=0)(lambda heuristic: heuristic([8, 6, 7, 2, 5, 4, 3, 0, 1]))
    assert ray.get(task.remote(pdbgen.load("8-puzzle", "8", store=tmp_path))) == 27


def test_workers_that_cannot_start_are_named(pool, monkeypatch):
    import ray

    class Broken:
        def __init__(self):
            raise ImportError("no such package")

        def run(self, *arguments):
            pass

    with monkeypatch.context() as patch:
        patch.setattr(pool, "_actor_class", ray.remote(Broken))
        with pytest.raises(PoolError, match=r"(?s)do not start.*no such package"):
            pool.on_each(lambda host: os._exit(1))


@pytest.mark.slow
def test_nodes_join_and_are_lost_during_a_batch(tmp_path):
    running.require_namespaces()
    isolated = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    script = Path(__file__).parents[1] / "support" / "changing_nodes.py"
    subprocess.run([*isolated, sys.executable, script], check=True, timeout=90, cwd=tmp_path)
