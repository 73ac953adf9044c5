"""Times pdbgen beside its peers, and prints the rows of docs/performance.md. Run it on an idle machine."""

import argparse
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import PDBGEN, Run, as_input, numbered_boards, report, run, side_by_side

SIX_TILES = "2,3,4,7,8,9"
KORF_FELNER = "1,5,6,10,11,12/2,3,4,7,8,9/13,14,18,19,23,24/15,16,17,20,21,22"


def fresh_build(options: argparse.Namespace, puzzle: str, pattern: str, *more: object) -> Run:
    shutil.rmtree(store := options.scratch / "fresh", ignore_errors=True)
    return run(PDBGEN, "build", puzzle, "--pattern", pattern, "--store", store, "--json", *more)


def solved(puzzle: str, text: str, heuristic: str, *more: object) -> Run:
    return run(PDBGEN, "solve", puzzle, "--heuristic", heuristic, "--json", *more, text=text)


def spike(options: argparse.Namespace, name: str, *arguments: object) -> str:
    return run(sys.executable, options.spikes / name, *arguments, NUMBA_CACHE_DIR=options.scratch / "spike").output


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
    def seconds(*more: object) -> Callable[[], float]:
        return lambda: fresh_build(options, "15-puzzle", "8-15", *more).total("seconds")

    on_ray = seconds("--workers", 2, "--cluster", "local")
    one, two, ray = side_by_side(4, seconds("--workers", 1), seconds("--workers", 2), on_ray)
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


def node_rate(options: argparse.Namespace) -> None:
    boards = numbered_boards(options.data / "korf-felner50.txt")
    for name in ("38", "40", "25"):

        def ours(board: str = boards[name]) -> float:
            result = solved("24-puzzle", board, "6-6-6-6", "--workers", 1)
            return result.total("seconds") / result.total("nodes")

        def prototype(board: str = boards[name]) -> float:
            output = spike(options, "batch_ida.py", options.scratch, KORF_FELNER, 2, board)
            iterations = re.findall(r"(\d+) nodes in ([\d.]+) s", output)
            return sum(float(each) for _, each in iterations) / sum(int(nodes) for nodes, _ in iterations)

        own, *others = (1e-6 / each for each in side_by_side(2, ours, *[prototype] * bool(options.spikes)))
        figure = f"{own:.0f} M nodes/s" + "".join(f"; the spike {other:.0f} M: {own / other:.2f}x" for other in others)
        report(f"24-puzzle board {name} with `6-6-6-6`, one worker", figure, "1x", all(own >= each for each in others))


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


BENCHMARKS = {each.__name__: each for each in (small_build, large_build, fifteen, many_boards, node_rate, start_up)}


def main() -> None:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS))
    parser.add_argument("--data", type=path, required=True, help="the folder of the published instance files")
    parser.add_argument("--spikes", type=path, help="the folder of block_bfs.py and batch_ida.py")
    parser.add_argument("--genpdb", type=path, help="clausecker/24puzzle's genpdb")
    parser.add_argument("--fifteen", type=path, help="hkociemba/FifteenPuzzle as a filter; see docs/performance.md")
    parser.add_argument("--seed", type=int, default=int.from_bytes(os.urandom(3)))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        solved("15-puzzle", "1 0 2 3 4 5 6 7 8 9 10 11 12 13 14 15", "7-8")  # builds, unpacks and compiles
        print("| Work | Measured | Target |\n|---|---|---|")
        for name in options.only:
            BENCHMARKS[name](options)


if __name__ == "__main__":
    main()
