"""Batches of 15-puzzles, and start-up."""

import argparse
import random
import statistics
import timeit
from functools import partial

import numpy as np

import pdbgen

from harness import PDBGEN, Run, as_input, numbered_boards, report, run, side_by_side, solved


def fifteen(options: argparse.Namespace) -> None:
    for name, work, repeats in (("korf100", "Korf's 100", 5), ("antipodes17", "The 17 antipodes", 2)):
        boards = numbered_boards(options.data / f"{name}.txt")

        def ours(boards: dict[str, str] = boards) -> float:
            return solved("15-puzzle", as_input(boards), "7-8", "--workers", 1).total("seconds")

        def peer(boards: dict[str, str] = boards) -> float:
            output = run(options.fifteen, text="\n".join(boards.values()), cwd=options.fifteen.parent).output
            return sum(float(line.split()[1]) for line in output.splitlines())

        own, *others = side_by_side(repeats, ours, *[peer] * bool(options.fifteen))
        figure = f"{own:.3f} s" + "".join(f"; FifteenPuzzle {other:.3f} s: {other / own:.1f}x" for other in others)
        report(f"{work} with `7-8`, search time, one worker", figure, "3x", all(other >= 3 * own for other in others))


def many_boards(options: argparse.Namespace) -> None:
    def batch(count: int, *more: object) -> Run:
        (file := options.scratch / "boards.txt").write_text(
            run(PDBGEN, "generate", "15-puzzle", "--count", count, "--seed", options.seed).output
        )
        return solved("15-puzzle", "", "7-8", file, *more)

    batch(10)
    one, two = batch(100_000, "--workers", 1), batch(100_000, "--workers", 2)
    ratio, outside = one.seconds / two.seconds, 1 - two.total("seconds") / (2 * two.seconds)
    figure = f"{two.seconds:.1f} s; one worker {one.seconds:.1f} s: {ratio:.2f}x"
    report("100,000 random boards with `7-8`, whole command, two workers", figure, "1.8x", ratio >= 1.8)
    report("Its time outside the kernel", f"{outside:.1%}", "under 10%", outside < 0.1)
    small = batch(10_000, "--workers", 2).peak_bytes
    figure = f"{two.peak_bytes / 2**20:.0f} MiB; with 10,000 boards {small / 2**20:.0f} MiB"
    report("Its peak memory", figure, "no growth", two.peak_bytes < 1.05 * small)
    ray = batch(100_000, "--workers", 2, "--cluster", "local").seconds
    report("The same on Ray, starting it included", f"{ray:.1f} s")


def start_up(options: argparse.Namespace) -> None:
    korf = as_input(numbered_boards(options.data / "korf100.txt"))
    helps, whole = side_by_side(
        5, lambda: run(PDBGEN, "--help").seconds, lambda: solved("15-puzzle", korf, "7-8").seconds
    )
    report("`--help`", f"{helps:.2f} s", "0.15 s", helps <= 0.15)
    report("Korf's 100, whole command, tables stored", f"{whole:.2f} s", "1.5 s", whole <= 1.5)
    cold = solved("15-puzzle", korf, "7-8", "--cache", options.scratch / "cold").seconds
    report("The same on a node that must first unpack the tables", f"{cold:.2f} s")
    nothing = {"PDBGEN_HOME": options.scratch / "first", "PDBGEN_STORE": "", "PDBGEN_CACHE": "", "NUMBA_CACHE_DIR": ""}
    first = run(PDBGEN, "solve", "15-puzzle", korf.splitlines()[0], **nothing).seconds
    report("The very first run, on Korf's first board, compiling included", f"{first:.1f} s", "20 s", first <= 20)


def classic_counts(options: argparse.Namespace) -> None:
    korf = as_input(numbered_boards(options.data / "korf100.txt"))
    published = {"manhattan": 36_302_808_031, "fringe": 105_067_478, "corner": 83_125_633, "fringe-corner": 34_987_894}
    for name, count in published.items():
        result = solved("15-puzzle", korf, name, "--algorithm", "textbook")
        nodes = round(result.total("nodes"))
        figure = f"{nodes:,} nodes in {result.total('seconds'):.0f} s: {nodes / count:.2f}x the published count"
        report(f"Korf's 100 by the textbook algorithm with `{name}`", figure, f"{count:,}")


def selection(options: argparse.Namespace) -> None:
    """On a board for which no preset was chosen."""
    puzzle, store = "tiles:5x3", ("--store", options.scratch / "selected")
    search = run(PDBGEN, "build", puzzle, "--heuristic", "auto", "--memory", "8M", *store)
    (file,) = store[1].glob("catalogues/*")
    sizes = [pattern.count(",") + 1 for pattern in file.read_text().splitlines()[1].split("|")]
    boards = run(PDBGEN, "generate", puzzle, "--count", 50, "--seed", options.seed).output
    own, others = solved(puzzle, boards, str(file), *store).total("seconds"), []
    for seed in range(7):
        tiles = map(str, random.Random(options.seed + seed).sample(range(1, 15), 14))
        patterns = [",".join(next(tiles) for _ in range(size)) for size in sizes]
        others.append(solved(puzzle, boards, "auto", *store, "--pattern", *patterns).total("seconds"))
    ratio = statistics.median(others) / own
    figure = f"{ratio:.0f}x the median of 7 random partitions; selecting took {search.seconds:.0f} s"
    report(f"Fresh boards of `{puzzle}` with what `--heuristic auto --memory 8M` selects", figure, "2x", ratio >= 2)


def handle(options: argparse.Namespace) -> None:
    boards = np.random.default_rng(options.seed).random((2_000_000, 16)).argsort(axis=1).astype(np.uint8)
    lists, opened = (
        boards[:200_000].tolist(),
        partial(pdbgen.load, "15-puzzle", "7-8", cache=options.scratch / "handle"),
    )
    heuristic = opened()
    works = opened, lambda: list(map(heuristic, lists)), lambda: heuristic(boards)
    opening, calls, array = side_by_side(3, *(partial(timeit.timeit, work, number=1) for work in works))
    report("Opening a `7-8` handle from a warm cache, checksum included", f"{opening:.2f} s", "0.2 s", opening <= 0.2)
    report("A call from Python", f"{1e6 * calls / len(lists):.2f} µs", "1.5 µs", calls / len(lists) <= 1.5e-6)
    report("An array of boards", f"{len(boards) / array / 1e6:.1f} M a second", "10 M", len(boards) / array >= 1e7)
