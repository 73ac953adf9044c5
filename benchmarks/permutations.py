"""Cubes, pancakes, TopSpin, Hanoi, and the same as definition files."""

import argparse
import shutil
import time

import cluster
import solve
from pdbgen.puzzles import open_puzzle

from harness import PDBGEN, Run, as_input, numbered_boards, report, run, side_by_side, solved


def _built(options: argparse.Namespace, puzzle: object, *more: object) -> Run:
    shutil.rmtree(store := options.scratch / "fresh", ignore_errors=True)
    return run(PDBGEN, "build", puzzle, "--store", store, "--workers", 1, "--json", *more)


def puzzle_builds(options: argparse.Namespace) -> None:
    """`--hog2` is run with `pancake` or `hanoi`, builds the same table on one thread, and prints its seconds last."""
    for name, puzzle, tables in (
        ("pancake", "pancake:16", ("--pattern", "9-15")),
        ("hanoi", "hanoi:4,13", ("--heuristic", "exact")),
    ):
        runs = [_built(options, puzzle, *tables) for _ in range(3)]
        own, entries = min(each.total("seconds") for each in runs), runs[0].total("entries")
        others = [float(run(options.hog2, name).output.split()[-1])] if options.hog2 else []
        figure = f"{own:.2f} s, {entries / own / 1e6:.0f} M entries/s" + "".join(
            f"; hog2 {each:.1f} s: {each / own:.0f}x" for each in others
        )
        report(
            f"Build and store `{puzzle} {' '.join(tables)}`", figure, "10x", all(each >= 10 * own for each in others)
        )
    runs = [_built(options, "rubik", "--heuristic", "corners") for _ in range(3)]
    own, whole = min(each.total("seconds") for each in runs), min(each.seconds for each in runs)
    report("Build and store the cube's corners", f"{own:.2f} s ({whole:.2f} s with start-up)", "1.5 s", own <= 1.5)


def _cubes(options: argparse.Namespace, count: int) -> tuple[dict[str, str], list[int]]:
    folder = options.data.parent / "permutations"
    costs = [int(line.split()[1]) for line in (folder / "korf-cubes10.answers.tsv").read_text().splitlines()[1:]]
    return dict(list(numbered_boards(folder / "korf-cubes10.txt").items())[:count]), costs[:count]


def four_cubes(options: argparse.Namespace) -> None:
    cubes, costs = _cubes(options, 4)
    solved("rubik", "R U", "large")
    result = solved("rubik", as_input(cubes), "large", "--workers", 1)
    assert [record["cost"] for record in result.records] == costs
    text = "".join(f"{cube}\n" for cube in cubes.values())
    others = (
        [run(options.vcube, "--coord=108", "--workers=1", text=text, cwd=options.vcube.parent).seconds]
        if options.vcube
        else []
    )
    figure = f"{result.seconds:.1f} s" + "".join(
        f"; vcube {each:.1f} s: {each / result.seconds:.2f}x" for each in others
    )
    report(
        "Korf's cubes 1-4 with 325 MB of tables, whole command",
        figure,
        "over 1x; the aim is 2x",
        all(each > result.seconds for each in others),
    )


def ten_cubes(options: argparse.Namespace) -> None:
    (cubes, costs) = _cubes(options, 10)
    folders = ("--store", options.scratch / "cubes", "--cache", options.scratch / "unpacked")
    result = solved("rubik", as_input(cubes), "auto", "--workers", 2, "--memory", "12G", *folders)
    assert [record["cost"] for record in result.records] == costs
    search = result.total("seconds") / 2
    figure = f"{result.seconds:.0f} s, of which search {search:.0f} s; {result.peak_bytes / 2**30:.1f} GiB"
    report(
        "All ten from an empty store, two workers",
        figure,
        "1,200 s, 12 GiB",
        result.seconds <= 1200 and result.peak_bytes <= 12 << 30,
    )


def _random(puzzle: object, seed: int, count: int = 100, *more: object) -> str:
    return run(PDBGEN, "generate", puzzle, "--count", count, "--seed", seed, *more).output


def token_batches(options: argparse.Namespace) -> None:
    run(PDBGEN, "build", "topspin:16,4")
    for puzzle, target in (("pancake:60", 10), ("topspin:16,4", 1.5)):
        solved(puzzle, _random(puzzle, 0, 1), "auto")
        times = [solved(puzzle, _random(puzzle, options.seed + n), "auto", "--workers", 1).seconds for n in range(3)]
        figure = ", ".join(f"{each:.2f}" for each in times) + " s"
        report(f"100 random `{puzzle}`, whole command, three seeds", figure, f"{target} s", max(times) <= target)


def towers(options: argparse.Namespace) -> None:
    result = solved("hanoi:4,18", "0 " * 18, "auto", "--workers", 1)
    assert result.total("cost") == 225
    report("A tower of 18 discs on four pegs", f"{result.seconds:.0f} s, {result.peak_bytes / 2**30:.1f} GiB")


def puzzle_pools(options: argparse.Namespace) -> None:
    """Each through the API on a pool that is running, and as a whole command. Hanoi's one instance is a hard one."""
    for puzzle, heuristic, count, walk in (
        ("rubik", "large", 20, ("--walk", 17)),
        ("pancake:60", "gap", 60, ()),
        ("topspin:16,4", "large", 500, ()),
        ("hanoi:4,15", "12-3", 1, None),
    ):
        text = _random(puzzle, 1, 1) if walk is None else _random(puzzle, options.seed, count, *walk)
        solved(puzzle, run(PDBGEN, "generate", puzzle, "--walk", 3).output, heuristic)
        seconds = []
        for address, workers in ((None, 1), (None, 2), ("local", 2)):
            with cluster.connect(address, workers=workers) as pool:
                list(solve.batch(puzzle, text.splitlines()[:2], heuristic=heuristic, pool=pool, timeout=0.01))
                began = time.perf_counter()
                list(solve.batch(puzzle, text.splitlines(), heuristic=heuristic, pool=pool))
                seconds.append(time.perf_counter() - began)
        seconds += [
            solved(puzzle, text, heuristic, "--workers", 2, *more).seconds for more in ((), ("--cluster", "local"))
        ]
        report(f"{count} of `{puzzle}` with `{heuristic}`", " | ".join(f"{each:.1f} s" for each in seconds))


def definitions(options: argparse.Namespace) -> None:
    """TopSpin is matched with no built-in puzzle, so all that is known of it is worked out from the file."""
    picture, file = open_puzzle("topspin:16,4").picture, options.scratch / "ring.psvn"
    rules = [
        " => ".join(" ".join(f"x{n}" for n in side) for side in (range(16), move)) for move in picture.moves.values()
    ]
    file.write_text(
        "\n".join(["16", "16 " * 16, *rules, *("GOAL " + " ".join(map(str, goal)) for goal in picture.goals)])
    )
    states, names = _random("topspin:16,4", options.seed, 300), (file, "topspin:16,4")
    for name in names:
        solved(str(name), states, "large")
    works = {
        "build": lambda name: _built(options, name, "--heuristic", "large").seconds,
        "solve 300": lambda name: solved(str(name), states, "large", "--workers", 1).seconds,
    }
    for verb, work in works.items():
        own, built_in = side_by_side(2, *(lambda name=name, work=work: work(name) for name in names))
        figure = f"{own:.2f} s; built in {built_in:.2f} s: {own / built_in:.2f}x its time"
        report(f"`topspin:16,4` as PSVN, to {verb}", figure, "within 2x", own <= 2 * built_in)
