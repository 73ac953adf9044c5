"""Kills actors, a node and the driver at random during jobs on two nodes, and compares with undisturbed runs.

Before a kill, all the workers are frozen and the store is looked at, so that it is known in what work the kill lands.
It needs the right to make namespaces.
"""

import argparse
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import psutil

import pdbgen
import solve
from cluster import jobs
from cluster.jobs.gateway import Gateway
from cluster.private_ray import private_ray

from harness import PDBGEN, report, run
from testbed import RAY, descendants, isolate, send, until

VICTIMS = ("actor", "node", "driver")
BUILD_PHASES = ("a layer", "a checkpoint's writing", "the chunks' writing")


def names_in(folder: Path) -> list[str]:
    try:
        return [path.name for path in folder.iterdir() if path.suffix != ".partial"]
    except FileNotFoundError:
        return []


class Trial:
    def __init__(self, options: argparse.Namespace, scratch: Path, address: str) -> None:
        self.kills: Counter[tuple[str, str]] = Counter()
        self.faults: Counter[str] = Counter()
        self.tables = self.results = 0
        self._options, self._scratch, self._random = options, scratch, random.Random(options.seed)
        self._address, self._url, self._store = address, Gateway(address).url, scratch / "store"
        self._victims: list[str] = []
        self._node = self._start_node()

    @property
    def kills_left(self) -> int:
        return self._options.kills - self.kills.total()

    def _start_node(self) -> subprocess.Popen[bytes]:
        command = RAY, "start", "--address", self._address, "--block", "--num-cpus=1", "--num-gpus=0"
        settings = {"HOME": str(self._scratch), "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1"}  # 0 forbids a second node
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        node = subprocess.Popen([*command, "--node-ip-address=127.0.0.1"], env=os.environ | settings, **quiet)
        until(lambda: descendants(node.pid, "raylet"))
        return node

    def _kill_during(self, job: jobs.Job, phase: str, is_under_way: Callable[[], object]) -> bool:
        """False if the job ends first."""
        while not job.status().has_ended:
            if not is_under_way():
                time.sleep(0.002)
                continue
            actors, drivers = descendants(os.getpid(), "ray::_Actor"), descendants(os.getpid(), f"drive {job.id}")
            send(signal.SIGSTOP, frozen := [*actors, *drivers])
            try:
                if is_under_way() and actors and drivers and (victim := self._kill(actors, drivers)):
                    break
            finally:
                send(signal.SIGCONT, frozen)
        else:
            return False
        self.kills[victim, phase] += 1
        print(f"killed {victim} during {phase}; {self.kills_left} to go", file=sys.stderr, flush=True)
        if victim == "node":
            self._node.wait()
            self._node = self._start_node()
        if victim == "driver":
            assert job.wait().state == "lost"
            job.resume()
        return True

    def _kill(self, actors: list[psutil.Process], drivers: list[psutil.Process]) -> str | None:
        self._victims = self._victims or self._random.sample(VICTIMS, len(VICTIMS))
        node = [psutil.Process(self._node.pid), *descendants(self._node.pid)]
        if self._victims[-1] == "node" and set(node).isdisjoint(actors):
            self._victims.insert(0, self._victims.pop())  # it has no work to lose
            if self._victims[-1] == "node":
                self._victims.append("actor")
        victim = self._victims.pop()
        send(signal.SIGKILL, {"actor": [self._random.choice(actors)], "node": node, "driver": drivers}[victim])
        return victim

    def _finish(self, job: jobs.Job) -> None:
        if (status := job.wait()).state != "finished":
            sys.exit(f"job {job.id} is {status.state}: {status.message}")

    def build(self) -> None:
        pattern, store = self._random.sample(range(1, 16), self._options.tiles), self._scratch / f"built-{self.tables}"
        (calm,) = pdbgen.build("15-puzzle", patterns=[pattern], store=self._scratch / "calm")
        job = jobs.submit_build("15-puzzle", patterns=[pattern], address=self._url, store=store)
        table, checkpoints = store / calm.name, store / ".checkpoints" / calm.name
        chunks = len(list(Path(calm.path).glob("c.*")))

        def depths() -> list[int]:
            return [int(name) for name in names_in(checkpoints) if name.isdigit()]

        depth = 0
        for phase in [*self._random.choices(BUILD_PHASES[:2], k=self._options.kills_in_build - 1), BUILD_PHASES[2]]:
            depth = max([depth, *depths()]) + self._random.randint(1, 4)

            def is_under_way(phase: str = phase, depth: int = depth) -> bool:
                if phase == BUILD_PHASES[2]:
                    return 0 < len(names_in(table)) < chunks
                now = depths()
                if not now or max(now) <= depth or table.exists():
                    return False
                return (
                    len(now) == 1 if phase == BUILD_PHASES[0] else len(names_in(checkpoints / str(max(now)))) < chunks
                )

            if not self.kills_left or not self._kill_during(job, phase, is_under_way):
                break
        self._finish(job)
        files = [{file.name: file.read_bytes() for file in folder.iterdir()} for folder in (table, Path(calm.path))]
        self.faults["tables that differ"] += files[0] != files[1]
        self.tables += 1

    def batch(self) -> None:
        """The weak heuristic makes some searches long enough to be shared and saved."""
        file, seed = self._scratch / "boards.txt", self._random.getrandbits(30)
        file.write_text(run(PDBGEN, "generate", "15-puzzle", "--count", self._options.boards, "--seed", seed).output)
        calm = [(each.id, each.cost) for each in solve.batch("15-puzzle", file, heuristic="6-6-3", store=self._store)]
        job = jobs.submit_batch("15-puzzle", file, heuristic="manhattan", address=self._url, store=self._store)
        seen = {}
        for _ in range(min(self._options.kills_in_batch, self.kills_left)):
            least = len(seen) + self._random.randint(1, 10)

            def is_under_way(least: int = least) -> bool:
                status = job.status()
                return status.state == "running" and status.task == "solving" and least <= status.done < len(calm) - 20

            if not self._kill_during(job, "a batch", is_under_way):
                break
            seen |= {result.id: result for result in job.results()}
        self._finish(job)
        results = list(job.results())
        by_id, out = {result.id: result for result in results}, self._scratch / f"{job.id}.jsonl"
        self.faults["results lost"] += len({name for name, _ in calm} - by_id.keys())
        self.faults["results lost"] += sum(by_id.get(name) != result for name, result in seen.items())
        self.faults["doubled"] += len(results) - len(by_id)
        run(PDBGEN, "jobs", "results", job.id, "--store", self._store, "--out", out, statuses=(0, 1))
        verdicts = run(PDBGEN, "check", "15-puzzle", file, "--results", out, "--json", statuses=(0, 1)).records
        self.faults["wrong"] += sum(not verdict["ok"] for verdict in verdicts)
        self.faults["wrong"] += sum(by_id[name].cost != cost for name, cost in calm if name in by_id)
        self.results += len(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {
        "kills": 100,
        "seed": 1,
        "tiles": 7,
        "boards": 600,
        "kills-in-build": 5,
        "kills-in-batch": 9,
    }.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    isolate()
    # Ray takes about a minute to give up on a node unless it is told to look more often.
    os.environ.update(
        PDBGEN_CHECKPOINT_SECONDS="0", RAY_health_check_period_ms="500", RAY_health_check_initial_delay_ms="500"
    )
    with tempfile.TemporaryDirectory() as scratch, private_ray(1, takes_jobs=True) as address:
        trial = Trial(options, Path(scratch), address)
        while trial.kills_left:
            trial.build()
            if trial.kills_left:
                trial.batch()
    for index in (0, 1):
        counts = sum((Counter({key[index]: count}) for key, count in trial.kills.items()), Counter())
        report(("Killed", "During")[index], ", ".join(f"{name} {count}" for name, count in sorted(counts.items())))
    figure = ", ".join(f"{count} {fault}" for fault, count in trial.faults.items())
    report(f"{trial.tables} tables and {trial.results:,} results", figure, "0 of each", not trial.faults.total())
    sys.exit(bool(trial.faults.total()))


if __name__ == "__main__":
    main()
