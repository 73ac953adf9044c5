"""Simple stochastic games."""

import argparse
import json
import math
import statistics
import time
from pathlib import Path

import solve
from solve.games.files.models import Objective
from solve.games.files.reading import read_games
from solve.sources import sources_of

from harness import PDBGEN, report, run, side_by_side

_TRIVIAL = '{"nodes": [{"kind": "sink", "value": 1}]}'


def _game_file(options: argparse.Namespace, nodes: int) -> Path:
    file = options.scratch / f"{nodes}.jsonl"
    file.write_text(run(PDBGEN, "generate", "ssg", "--nodes", nodes, "--seed", options.seed).output)
    return file


def one_game(options: argparse.Namespace) -> None:
    run(PDBGEN, "solve", "ssg", _TRIVIAL)
    for power in (4, 5, 6):
        file, errors = _game_file(options, 10**power), []
        (answer,) = solve.batch("ssg", file, workers=1)

        def ours(file: Path = file) -> float:
            return run(PDBGEN, "solve", "ssg", file, "--workers", 1, "--json", "--fields", "seconds").total("seconds")

        def peer(file: Path = file, errors: list[float] = errors, truth: list[float] = answer.values) -> float:
            (record,) = run(options.paynt, Path(__file__).with_name("paynt_game.py"), file).records
            errors.append(max(abs(own - true) for own, true in zip(record["values"], truth, strict=True)))
            return record["seconds"]

        own, *others = side_by_side(3 if power < 6 else 1, ours, *[peer] * bool(options.paynt))
        figure = f"{own:.3f} s, error under {answer.error_bound:g}"
        figure += "".join(f"; PAYNT {other:.2f} s, off by {errors[0]:.0e}: {other / own:.1f}x" for other in others)
        report(f"One random game of 10^{power} nodes", figure, "10x", all(other >= 10 * own for other in others))
    done = run(
        PDBGEN, "solve", "ssg", "--random", 1, "--nodes", 10**6, "--seed", options.seed, "--workers", 1, "--json"
    )
    figure, is_met = (
        f"{done.seconds:.1f} s, {done.peak_bytes / 2**20:.0f} MiB",
        done.seconds <= 5 and done.peak_bytes <= 2**30,
    )
    report("The last with `--random`, whole command", figure, "5 s, 1 GiB", is_met)
    _reading(options, file, own)


def _reading(options: argparse.Namespace, file: Path, solving: float) -> None:
    nodes, rudich = json.loads(file.read_text())["nodes"], file.with_suffix(".ssg")
    types = ({"random": "avg", "sink": f"t{node.get('value')}"}.get(node["kind"], node["kind"]) for node in nodes)
    arcs = (" ".join(str(each + 1) for each in node["to"]) or "0 0" for node in nodes)
    rudich.write_text("".join(map("{} {} {}\n".format, range(1, len(nodes) + 1), arcs, types, strict=True)))
    del nodes
    for each in (rudich, file):
        began = time.perf_counter()
        (instance,) = read_games(sources_of([each])[0], Objective(None, 0, False), print)
        seconds = time.perf_counter() - began
        assert instance.error is None
        report(
            f"Reading it from `{each.suffix}`",
            f"{seconds:.2f} s",
            f"its solving time, {solving:.2f} s",
            seconds <= solving,
        )


def rudich_games(options: argparse.Namespace) -> None:
    if options.rudich:
        records = run(
            PDBGEN, "solve", "ssg", options.rudich, "--workers", 1, "--json", "--fields", "seconds,error_bound"
        ).records
        mean, worst = statistics.mean(each["seconds"] for each in records), max(each["error_bound"] for each in records)
        figure = f"{1000 * mean:.1f} ms each, errors under {worst:g}"
        report(f"Rudich's {len(records)} games of 4,096 nodes", figure, "5 ms", mean <= 0.005)


def many_games(options: argparse.Namespace) -> None:
    def seconds(count: int, workers: int, *more: object) -> float:
        for file in options.scratch.glob("games.jsonl*"):
            file.unlink()
        random, out = ("--random", count, "--seed", options.seed), options.scratch / "games.jsonl"
        return run(PDBGEN, "solve", "ssg", *random, "--workers", workers, "--out", out, *more).seconds

    seconds(1, 1)
    for where, more in (("threads", ()), ("Ray", ("--cluster", "local"))):
        one, two = seconds(10**6, 1, *more), seconds(10**6, 2, *more)
        work = f"1,000,000 games of 32 nodes to a file, whole command, one worker on {where}"
        report(work, f"{10**6 / one:,.0f} a second", "20,000", one <= 50)
        report("The same on two workers", f"{10**6 / two:,.0f} a second: {one / two:.2f}x", "1.8x", one >= 1.8 * two)
        if more:
            ratio = (one - seconds(1, 1, *more)) / (two - seconds(1, 2, *more))
            report("The same without starting and stopping Ray", f"{ratio:.2f}x", "1.8x", ratio >= 1.8)


def game_steps(options: argparse.Namespace) -> None:
    """It also draws docs/game-steps.svg."""
    import matplotlib

    matplotlib.use("svg")
    from matplotlib import pyplot

    def mean_steps(algorithm: str, size: int) -> float:
        games = {"random": 40, "seed": options.seed, "nodes": 3 * size + 2, "stopping": True, "weights": 4}
        return statistics.mean(result.steps for result in solve.batch("ssg", algorithm=algorithm, **games))

    sizes, few = (2, 4, 6, 8, 12, 16, 24, 32), (2, 3, 4, 5, 6, 7)
    panels = {
        "random nodes, k": {"gimbert-horn": few, "order-pivot": sizes, "order-improvement": sizes},
        "MAX nodes": dict.fromkeys(("bland", "random-subset", "hoffman-karp"), (4, 8, 16, 32, 64, 128)),
    }
    figure, all_axes = pyplot.subplots(1, 2, figsize=(10, 4), layout="constrained")
    for axes, (label, algorithms) in zip(all_axes, panels.items(), strict=True):
        for algorithm, counts in algorithms.items():
            steps = [mean_steps(algorithm, size) for size in counts]
            axes.plot(counts, steps, "o-", label=algorithm)
            report(f"`{algorithm}`, by {label}", "; ".join(map("{}: {:.1f}".format, counts, steps, strict=True)))
        axes.set(xlabel=label, ylabel="mean steps", yscale="log")
    all_axes[0].plot(few, list(map(math.factorial, few)), "k:", label="k!")
    all_axes[0].plot(sizes, [math.exp(math.sqrt(2) * size) for size in sizes], "k--", label="e^(√2 k)")
    all_axes[0].set_ylim(0.03, 1e5)
    all_axes[1].set_xscale("log")
    for axes in all_axes:
        axes.legend()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "steps"}):
        figure.savefig(Path(__file__).parents[1] / "docs" / "game-steps.svg", metadata={"Date": None, "Creator": None})
