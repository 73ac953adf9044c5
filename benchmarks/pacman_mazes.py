"""Pacman: Berkeley's mazes, the classic algorithms side by side, and batches of generated mazes."""

import argparse
import time
from pathlib import Path

import cluster
import solve
from solve.graphs.strategies import STRATEGIES

from harness import PDBGEN, report, run

_CORNERS = Path(__file__).parents[1] / "examples" / "mazes" / "corners.lay"
_WITHOUT_TARGET = ("auto", "branch-and-bound", "ida")


def _random(seed: int, count: int, *more: object) -> list[str]:
    return run(PDBGEN, "generate", "pacman", "--count", count, "--seed", seed, *more).output.strip().split("\n\n")


def berkeley_mazes(options: argparse.Namespace) -> None:
    folder, out = options.data.parent / "pacman", options.scratch / "routes.jsonl"
    answers = dict(line.split() for line in (folder / "answers.tsv").read_text().splitlines()[1:])
    files = [folder / f"{name}.lay" for name in answers]
    run(PDBGEN, "solve", "pacman", _CORNERS)  # compiles
    for ghosts, target in (("ignore", 5), ("still", 10)):
        result = run(PDBGEN, "solve", "pacman", *files, "--ghosts", ghosts, "--json")
        assert all(record["optimal"] for record in result.records)
        assert ghosts != "ignore" or {record["id"]: str(record["cost"]) for record in result.records} == answers
        out.write_text(result.output)
        run(PDBGEN, "check", "pacman", *files, "--ghosts", ghosts, "--results", out)
        report(
            f"Berkeley's {len(files)} mazes with `--ghosts {ghosts}`, whole command",
            f"{result.seconds:.2f} s, of which search {result.total('seconds'):.2f} s",
            f"{target} s",
            result.seconds <= target,
        )


def classic_algorithms(options: argparse.Namespace) -> None:
    """The estimate is exact for four dots, so a maze with twenty tells the informed algorithms apart."""
    for name, maze, has_target in (
        ("`mediumCorners`", (options.data.parent / "pacman" / "mediumCorners.lay").read_text(), True),
        ("`corners.lay`", _CORNERS.read_text(), False),
        ("20 random dots", _random(1, 1, "--dots", 20)[0], False),
    ):
        for algorithm in ("auto", *STRATEGIES):
            repeats = [maze] * (5 if has_target else 1)
            results = solve.batch("pacman", repeats, algorithm=algorithm, workers=1, timeout=5)
            result = min(results, key=lambda each: each.seconds)
            outcome = f"cost {result.cost}{', optimal' * bool(result.optimal)}" if result.cost else result.status
            figure = f"{1000 * result.seconds:,.1f} ms, {result.nodes:,} nodes, {outcome}"
            target = ("10 ms", result.seconds < 0.01) if has_target and algorithm not in _WITHOUT_TARGET else ()
            report(f"{name} by `{algorithm}`", figure, *target)


def large_mazes(options: argparse.Namespace) -> None:
    for design in (
        "--width 41 --height 21",
        "--width 61 --height 31",
        "--width 101 --height 101 --dots 60",
        "--width 61 --height 31 --loops 60",
        "--ghost-count 2 --capsules 2",
    ):
        results = list(solve.batch("pacman", _random(options.seed, 5, *design.split()), workers=1, timeout=2))
        times = [result.seconds for result in results if result.optimal]
        gaps = [result.cost / result.lower_bound - 1 for result in results if not result.optimal and result.cost]
        figure = f"{len(times)} proved" + (f", the slowest in {max(times):.2f} s" if times else "")
        figure += f"; {len(gaps)} within {max(gaps):.1%} of the bound" if gaps else ""
        report(f"5 mazes of `{design}`, 2 s each", figure)


def maze_pools(options: argparse.Namespace) -> None:
    """Through the API on a pool that is running, and as a whole command."""
    mazes, seconds = _random(options.seed, 300, "--width", 31, "--height", 15), []
    for address, workers in ((None, 1), (None, 2), ("local", 2)):
        with cluster.connect(address, workers=workers) as pool:
            list(solve.batch("pacman", mazes[:20], pool=pool))
            began = time.perf_counter()
            assert all(result.optimal for result in solve.batch("pacman", mazes, pool=pool))
            seconds.append(time.perf_counter() - began)
    seconds += [
        run(PDBGEN, "solve", "pacman", "--json", "--workers", 2, *more, text="\n\n".join(mazes)).seconds
        for more in ((), ("--cluster", "local"))
    ]
    labels = "one thread", "two threads", "two actors", "whole command on threads", "on Ray"
    figure = "; ".join(f"{label} {each:.1f} s" for label, each in zip(labels, seconds, strict=True))
    report(f"{len(mazes)} mazes of 31 by 15, with a dot on every cell", figure)
