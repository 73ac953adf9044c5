"""Building tables."""

import argparse
import shutil
from collections.abc import Callable

import cluster
import pdbgen
from workers.pool import Pool

from harness import PDBGEN, Run, report, run, side_by_side, spike

SIX_TILES = "2,3,4,7,8,9"


def fresh_build(options: argparse.Namespace, puzzle: str, pattern: str, *more: object) -> Run:
    shutil.rmtree(store := options.scratch / "fresh", ignore_errors=True)
    return run(PDBGEN, "build", puzzle, "--pattern", pattern, "--store", store, "--json", *more)


def small_build(options: argparse.Namespace) -> None:
    whole = []

    def ours() -> float:
        built = fresh_build(options, "24-puzzle", SIX_TILES, "--workers", 1)
        whole.append(built.seconds)
        return built.total("seconds")

    work = f"Build and store 24-puzzle pattern {SIX_TILES}, one worker"
    if options.spikes:
        own, other = side_by_side(5, ours, lambda: float(spike(options, "block_bfs.py", 5, 5, SIX_TILES).split()[-2]))
        figure = f"{own:.2f} s; the spike, which stores nothing, {other:.2f} s: {own / other:.2f}x its time"
        report(work, figure, "within 1.25x", own <= 1.25 * other)
    if options.genpdb:
        command = options.genpdb, "-q", "-j", 1, "-f", options.scratch / "peer.pdb", "-t", f"0,{SIX_TILES}"
        before, other, after = ours(), run(*command).seconds, ours()
        own = min(before, after)
        figure = f"{own:.2f} s ({min(whole):.2f} s with start-up); genpdb {other:.1f} s: {other / own:.0f}x"
        report(work, figure, "20x", other >= 20 * own)


def large_build(options: argparse.Namespace) -> None:
    def seconds(pool: Pool) -> Callable[[], float]:
        def build() -> float:
            shutil.rmtree(store := options.scratch / "fresh", ignore_errors=True)
            return pdbgen.build("15-puzzle", patterns=["8-15"], store=store, pool=pool)[0].seconds

        return build

    # The pools stay open, which leaves start-up aside.
    with (
        cluster.connect(workers=1) as single,
        cluster.connect(workers=2) as pair,
        cluster.connect("local", workers=2) as actors,
    ):
        one, two, ray = side_by_side(3, seconds(single), seconds(pair), seconds(actors))
    work = "Build and store 15-puzzle pattern 8-15"
    report(f"{work}, two workers", f"{two:.2f} s; one worker {one:.2f} s: {one / two:.2f}x", "1.7x", one >= 1.7 * two)
    report("The same on Ray", f"{ray:.2f} s: {ray / two:.2f}x the threads' time", "within 1.3x", ray <= 1.3 * two)
    runtime = fresh_build(options, "15-puzzle", "8-10", "--workers", 2).peak_bytes
    built = fresh_build(options, "15-puzzle", "8-15", "--workers", 2)
    memory, bits = (
        size / built.total("entries") for size in (built.peak_bytes - runtime, 8 * built.total("stored_bytes"))
    )
    report("Its peak memory, beyond the runtime's", f"{memory:.2f} bytes an entry", "under 1.6", memory < 1.6)
    report("Its stored size", f"{bits:.2f} bits an entry", "under 2.5", bits < 2.5)


def best_preset(options: argparse.Namespace) -> None:
    built = run(
        PDBGEN, "build", "24-puzzle", "--heuristic", "best", "--memory", "16G", "--store", options.scratch / "best"
    )
    figure = f"{built.seconds:.0f} s, in {built.peak_bytes / 2**30:.1f} GiB"
    report("Build the 24-puzzle's `best` from nothing", figure, "600 s, 16 GiB", built.seconds <= 600)
