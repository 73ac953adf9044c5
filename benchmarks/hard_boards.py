"""Korf and Felner's 24-puzzles."""

import argparse
import re
import shlex
import time
from collections.abc import Callable
from contextlib import ExitStack

import cluster
import solve

from harness import PDBGEN, Run, as_input, numbered_boards, report, run, side_by_side, solved, spike

KORF_FELNER = "1,5,6,10,11,12/2,3,4,7,8,9/13,14,18,19,23,24/15,16,17,20,21,22"


def by_difficulty(options: argparse.Namespace) -> tuple[dict[str, str], dict[str, int]]:
    """The boards, cheapest first by their published node counts, and their costs."""
    boards = numbered_boards(options.data / "korf-felner50.txt")
    rows = [line.split() for line in (options.data / "korf-felner50.answers.tsv").read_text().splitlines()[1:]]
    rows.sort(key=lambda row: int(row[2]))
    return {name: boards[name] for name, _, _ in rows}, {name: int(cost) for name, cost, _ in rows}


def cheapest(options: argparse.Namespace, count: int, *more: object) -> Run:
    boards, costs = by_difficulty(options)
    solved("24-puzzle", " ".join(map(str, range(25))), "best")  # builds and unpacks
    result = solved("24-puzzle", as_input(dict(list(boards.items())[:count])), "best", *more)
    assert [record["cost"] for record in result.records] == list(costs.values())[:count]
    return result


def spike_iterations(options: argparse.Namespace, partitions: str, loops: int, board: str) -> tuple[int, float]:
    output = spike(options, "batch_ida.py", options.scratch, partitions, loops, board)
    iterations = re.findall(r"(\d+) nodes in ([\d.]+) s", output)
    return sum(int(nodes) for nodes, _ in iterations), sum(float(seconds) for _, seconds in iterations)


def node_rate(options: argparse.Namespace) -> None:
    boards = numbered_boards(options.data / "korf-felner50.txt")
    for name in ("38", "40", "25"):

        def ours(board: str = boards[name]) -> float:
            result = solved("24-puzzle", board, "6-6-6-6", "--workers", 1)
            return result.total("seconds") / result.total("nodes")

        def prototype(board: str = boards[name]) -> float:
            nodes, seconds = spike_iterations(options, KORF_FELNER, 2, board)
            return seconds / nodes

        own, *others = (1e-6 / each for each in side_by_side(2, ours, *[prototype] * bool(options.spikes)))
        figure = f"{own:.0f} M nodes/s" + "".join(f"; the spike {other:.0f} M: {own / other:.2f}x" for other in others)
        report(f"24-puzzle board {name} with `6-6-6-6`, one worker", figure, "1x", all(own >= each for each in others))


def first_ten(options: argparse.Namespace) -> None:
    own, boards = cheapest(options, 10, "--workers", 1).seconds, list(by_difficulty(options)[0].values())[:10]
    work = "The 10 cheapest 24-puzzles with `best`, whole command, one worker"
    report(work, f"{own:.1f} s")
    if options.spikes:
        lines = (options.data / "partitions.txt").read_text().partition("small-compound")[2].splitlines()[1:]
        partitions = ";".join(lines[number].replace(" | ", "/") for number in (0, 5, 6))
        other = sum(spike_iterations(options, partitions, 14, board)[1] for board in boards)
        report("The spike's search time for them", f"{other:.0f} s: {other / own:.1f}x", "3x", other >= 3 * own)
    if options.pdbsearch:
        own = cheapest(options, options.peer_boards, "--workers", 1).seconds
        text = "".join(",".join(board.split()) + "\n" for board in boards[: options.peer_boards])
        other = run(*shlex.split(options.pdbsearch), text=text).seconds
        figure = f"{own:.1f} s; clausecker/24puzzle {other:.0f} s: {other / own:.1f}x"
        report(f"The {options.peer_boards} cheapest, whole commands, one worker", figure, "10x", other >= 10 * own)


def easiest_twenty(options: argparse.Namespace) -> None:
    seconds = cheapest(options, 20, "--workers", 2).seconds
    report("The 20 cheapest 24-puzzles with `best`, two workers", f"{seconds:.0f} s", "150 s", seconds <= 150)


def one_board(options: argparse.Namespace) -> None:
    """Each gets the same workers' time, since the cost of a node differs from one part of the tree to another."""
    board = by_difficulty(options)[0]["50"]

    def seconds_a_node(workers: int, address: str | None) -> Callable[[], float]:
        def measure() -> float:
            began = []  # the first report after the workers have opened their tables
            events = lambda event: began.append(time.perf_counter())  # noqa: E731
            (result,) = solve.batch("24-puzzle", [board], heuristic="best", timeout=40, pool=pool, listener=events)
            return (time.perf_counter() - began[2]) / result.nodes

        pool = pools.enter_context(cluster.connect(address, workers=workers))
        return measure

    with ExitStack() as pools:
        one, threads, ray = side_by_side(
            3, seconds_a_node(1, None), seconds_a_node(2, None), seconds_a_node(2, "local")
        )
    for where, two in (("threads", threads), ("Ray", ray)):
        figure = f"{1e-6 / two:.0f} M nodes/s; one worker {1e-6 / one:.0f} M: {one / two:.2f}x"
        report(f"24-puzzle board 50, two workers on {where}", figure, "1.85x", one >= 1.85 * two)


def fifty(options: argparse.Namespace) -> None:
    boards, costs = by_difficulty(options)
    command = "timeout", 60 * options.minutes, PDBGEN, "solve", "24-puzzle", "--heuristic", "best", "--json"
    result = run(*command, text=as_input(boards), statuses=(0, 124))
    assert all(record["cost"] == costs[record["id"]] for record in result.records)
    count = len(result.records)
    report("All fifty, cheapest first", f"{count} in {result.seconds / 60:.0f} minutes", "35 in an hour", count >= 35)
