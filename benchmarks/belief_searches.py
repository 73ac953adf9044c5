"""Vacuum worlds and Kriegspiel mates."""

import argparse
import json
import re
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor

import solve

from harness import PDBGEN, report, run, side_by_side

PUBLISHED_SECONDS = {
    "dfs": (502.3, None, None),
    "dbu": (174.6, None, None),
    "dfs-equal": (3.4, 46.1, None),
    "dbu-equal": (0.5, 6.2, 37.3),
    "dfs-subset": (0.8, 5.1, 46.4),
    "dbu-subset": (0.4, 2.4, 10.6),
}
"""Wolfe and Russell's, on the standard 2x4, 2x5 and 2x6 worlds. None did not finish."""


def vacuum_table(options: argparse.Namespace) -> None:
    for algorithm, published in PUBLISHED_SECONDS.items():
        for columns, theirs in zip((4, 5, 6), published, strict=True):
            worlds = [{"rows": 2, "columns": columns}] * (5 if "-" in algorithm else 1)
            results = solve.batch("vacuum", worlds, algorithm=algorithm, timeout=10, workers=1)
            best = min(results, key=lambda result: result.seconds)
            assert best.cost in (None, 3 * columns + 1)
            figure = f"{1000 * best.seconds:,.1f} ms, {best.nodes / 1000:,.0f} k nodes" if best.cost else "over 10 s"
            figure += "; published: " + (f"{theirs} s" if theirs else "unfinished")
            is_target = (algorithm, columns) == ("dbu-subset", 6)
            report(f"`{algorithm}` on 2x{columns}", figure, "10 ms" * is_target, not is_target or best.seconds <= 0.01)


def large_vacuum(options: argparse.Namespace) -> None:
    run(PDBGEN, "solve", "vacuum", '{"rows": 1, "columns": 2}')
    for columns, dirt, cost in ((12, None, 37), (7, "one", 34), (9, "unknown", 52)):
        done = run(PDBGEN, "solve", "vacuum", json.dumps({"rows": 2, "columns": columns, "dirt": dirt}), "--json")
        assert done.total("cost") == cost
        figure = (
            f"{done.seconds:.2f} s, of which search {done.total('seconds'):.3f} s; {done.peak_bytes / 2**20:.0f} MiB"
        )
        work = f"2x{columns}, " + (f"dirt `{dirt}`" if dirt else "standard") + ", whole command"
        report(work, figure, "10 s" + ", 2 GiB" * (dirt is None), done.seconds <= 10 and done.peak_bytes <= 2 << 30)


def kriegspiel_cases(options: argparse.Namespace) -> None:
    file = options.data.parent / "belief" / "kriegspiel.jsonl"

    def ours() -> float:
        return run(PDBGEN, "solve", "kriegspiel", file, "--json", "--workers", 1).total("seconds")

    def oracle() -> float:
        output = run(sys.executable, options.oracles / "kriegspiel.py", file).output
        return sum(map(float, re.findall(r"ok ([\d.]+)s", output)))

    own, *others = side_by_side(2, ours, *[oracle] * bool(options.oracles))
    figure = f"{1000 * own:.1f} ms" + "".join(f"; the oracle {other:.1f} s: {other / own:.0f}x" for other in others)
    report("The 41 reference cases, search time", figure, "300x", all(other >= 300 * own for other in others))


def _generated(seed: int, moves: int, small: int, large: int) -> str:
    parts = [("10-300", small // 2), ("10-300", small - small // 2), *[("301-1000", large // 2)] * 2]

    def part(number: int) -> str:
        choices = "--moves", moves, "--positions", parts[number][0], "--count", parts[number][1]
        return run(PDBGEN, "generate", "kriegspiel", *choices, "--seed", seed + number).output

    with ThreadPoolExecutor(2) as threads:
        return "".join(threads.map(part, range(len(parts))))


def _seconds_each(problems: str, *more: object) -> list[float]:
    """Sorted. A timeout counts as endless."""
    records = run(PDBGEN, "solve", "kriegspiel", "--json", *more, text=problems, statuses=(0, 1)).records
    for record, line in zip(records, problems.splitlines(), strict=True):
        assert record["status"] == "timeout" or record["cost"] == json.loads(line)["expected"]
    return sorted(float("inf") if record["status"] == "timeout" else record["seconds"] for record in records)


def _spread(seconds: list[float], timeout: int) -> str:
    late = seconds.count(float("inf"))
    tail = f"{late} over {timeout} s" if late else f"longest {seconds[-1]:.2f} s"
    most = "" if late > len(seconds) // 20 else f"95% within {seconds[-1 - len(seconds) // 20]:.2f} s; "
    return tail if 2 * late >= len(seconds) else f"median {statistics.median(seconds):.3f} s; {most}{tail}"


def kriegspiel_seven_ply(options: argparse.Namespace) -> None:
    problems = _generated(options.seed, 4, 132, 68)
    seconds = _seconds_each(problems, "--workers", 1, "--timeout", 10)
    is_met = statistics.median(seconds) <= 0.1 and seconds[189] <= 10
    report("200 generated 7-ply problems, one worker", _spread(seconds, 10), "median 0.1 s; 95% within 10 s", is_met)
    for algorithm in reversed(PUBLISHED_SECONDS):
        seconds = _seconds_each(problems, "--workers", 2, "--timeout", 2, "--algorithm", algorithm)
        report(f"The same by `{algorithm}`, two workers", _spread(seconds, 2))


def kriegspiel_nine_ply(options: argparse.Namespace) -> None:
    seconds = _seconds_each(_generated(options.seed, 5, 8, 0), "--workers", 1, "--timeout", 60)
    report("8 generated 9-ply problems of 10 to 300 positions, one worker", _spread(seconds, 60))
