"""What Ray and many shards cost, in time, memory and traffic."""

import argparse
import os
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil

import cluster
import pdbgen
import solve
from pdbgen.bfs.pacing import CheckpointPace
from storage.checkpoints import Checkpoints
from workers.pool import Courier

from harness import PDBGEN, report, run, side_by_side


def million_boards(options: argparse.Namespace) -> None:
    (file := options.scratch / "small.txt").write_text(
        run(PDBGEN, "generate", "8-puzzle", "--count", 10**6, "--seed", options.seed).output
    )
    (few := options.scratch / "few.txt").write_text("".join(file.read_text().splitlines(True)[:100]))
    peaks = []

    def seconds(*where: str) -> float:
        def solved(boards: Path) -> Any:
            (out := options.scratch / "small.jsonl").unlink(missing_ok=True)
            return run(PDBGEN, "solve", "8-puzzle", boards, "--heuristic", "8", "--out", out, *where)

        peaks.append((whole := solved(file)).peak_bytes)
        return whole.seconds - solved(few).seconds

    threads, ray = side_by_side(2, seconds, lambda: seconds("--cluster", "local"))
    figure = f"{ray:.1f} s; threads {threads:.1f} s: {ray / threads:.2f}x their time"
    report("1,000,000 8-puzzles to a file on Ray, start-up aside", figure, "within 1.3x", ray <= 1.3 * threads)
    report("The driver's peak memory", f"{peaks[-1] / 1e6:.0f} MB", "under 500 MB", peaks[-1] < 5e8)


def _mapped_tables(host: object) -> tuple[int, int]:
    """The bytes that this worker has resident, and its share of them."""
    maps = [each for each in psutil.Process().memory_maps() if each.path.endswith(".bits")]
    return sum(each.rss for each in maps), sum(each.pss for each in maps)


def shared_tables(options: argparse.Namespace) -> None:
    boards = run(PDBGEN, "generate", "15-puzzle", "--count", 20_000, "--seed", options.seed).output.splitlines()
    with cluster.connect("local", workers=4) as pool:
        for result in solve.batch("15-puzzle", boards, heuristic="7-8", pool=pool):
            if result.id == "10000":
                midway = pool.on_each(_mapped_tables).values()
    resident, shares = zip(*midway, strict=True)
    figure = f"each maps {min(resident) / 2**20:.0f} MiB, and together they hold {sum(shares) / 2**20:.0f} MiB"
    report("4 Ray workers with `7-8`", figure, "one copy", sum(shares) < 1.05 * min(resident))


def _private_bytes(pid: int) -> int:
    return 1024 * int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def _shared_bytes() -> int:
    """Ray's object store, where messages wait."""
    return psutil.virtual_memory().shared


def _bytes_received() -> int:
    sockets = re.split(r"\n(?=\S)", run("ss", "--tcp", "--info", "--processes").output)
    own = (text for text in sockets if f"pid={os.getpid()}," in text)
    return sum(int(count) for text in own for count in re.findall(r"bytes_received:(\d+)", text))


def sixteen_shards(options: argparse.Namespace) -> None:
    def built(pattern: str, *more: object) -> Any:
        shutil.rmtree(store, ignore_errors=True)
        return run(PDBGEN, "build", "15-puzzle", "--pattern", pattern, "--store", store, "--json", *more)

    store = options.scratch / "sharded"
    whole = built("8-15", "--workers", 1).peak_bytes - built("8-10", "--workers", 1).peak_bytes
    with cluster.connect("local", workers=16) as pool:
        pdbgen.build("15-puzzle", patterns=["8-12"], store=store, pool=pool)
        before = {pid: _private_bytes(pid) for pid in [os.getpid(), *pool.on_each(lambda host: os.getpid()).values()]}
        peaks, received, shared = dict(before), _bytes_received(), _shared_bytes()
        with ThreadPoolExecutor(1) as thread:
            building = thread.submit(pdbgen.build, "15-puzzle", patterns=["8-15"], store=store, pool=pool)
            while not wait([building], 0.01).done:
                peaks = {pid: max(peak, _private_bytes(pid)) for pid, peak in peaks.items()}
        (table,), received, shared = building.result(), _bytes_received() - received, _shared_bytes() - shared
    growth, *shards = (peaks[pid] - before[pid] for pid in before)
    worst = max(shards) + shared / len(shards)
    figure = f"at most {worst / 2**20:.0f} MiB, with {shared / 2**24:.0f} of messages: "
    figure += f"{16 * worst / whole:.2f}x a sixteenth of {whole / 2**20:.0f} MiB"
    report(
        f"Pattern 8-15 on {len(shards)} Ray shards, each beyond the runtime's", figure, "within 2x", 8 * worst <= whole
    )
    figure = f"{received / 1e6:.1f} MB, and grows by {growth / 2**20:.0f} MiB"
    report("Its driver receives", figure, "no table data", received < table.stored_bytes / 10)


class _CountingCourier(Courier):
    def __init__(self) -> None:
        self.sizes: list[int] = []

    def send(self, value: Any) -> Any:
        self.sizes.append(sum(part.nbytes for part in value))
        return value


def shard_traffic(options: argparse.Namespace) -> None:
    for shards in (16, 128):
        shutil.rmtree(store := options.scratch / "sharded", ignore_errors=True)
        with cluster.connect(workers=shards) as pool:
            pool.courier = courier = _CountingCourier()
            (table,) = pdbgen.build("24-puzzle", patterns=["2,3,4,7,8,9,14"], store=store, pool=pool, memory="1T")
        figure = f"{sum(courier.sizes) / table.entries:.1f} bytes an entry, in {len(table.histogram)} layers"
        report(f"Traffic of a 7-tile table of the 24-puzzle on {shards} shards", figure)


def _pause(seconds: float, event: Any) -> None:
    time.sleep(seconds * (event.done < 500))


def checkpoint_cost(options: argparse.Namespace) -> None:
    """A build on a real cluster waits for the network. A pause after each layer stands in for that."""
    costs, offer = [], CheckpointPace.offer

    def timed(*arguments: Any) -> None:
        began = time.perf_counter()
        offer(*arguments)
        costs.append(time.perf_counter() - began)

    for pattern, pause in (("7-15", 0), ("8-15", 2)):
        costs.clear()
        with (
            patch.object(CheckpointPace, "offer", timed),
            patch.object(Checkpoints, "commit", autospec=True, side_effect=Checkpoints.commit) as commit,
        ):
            (table,) = pdbgen.build(
                "15-puzzle",
                patterns=[pattern],
                store=options.scratch / "long",
                workers=1,
                listener=partial(_pause, pause),
            )
        figure = (
            f"{commit.call_count} in {table.seconds:.0f} s, taking {sum(costs):.1f} s: {sum(costs) / table.seconds:.1%}"
        )
        work = f"Checkpoints of 15-puzzle pattern {pattern}, one worker" + f", {pause} s more for each layer" * bool(
            pause
        )
        report(work, figure, "under 10%", sum(costs) < 0.1 * table.seconds)
