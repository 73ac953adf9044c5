"""Runs commands, times them, and prints figures beside their targets."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PDBGEN = Path(sys.executable).with_name("pdbgen")


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    output: str

    @property
    def records(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.output.splitlines()]

    def total(self, field: str) -> float:
        return sum(record[field] for record in self.records)


def run(
    *command: object, text: str = "", cwd: Path | None = None, statuses: Sequence[int] = (0,), **env: object
) -> Run:
    """GNU `time` reports the peak, which a child forked from this process would inherit from it."""
    with tempfile.NamedTemporaryFile("r") as peak:
        began = time.perf_counter()
        done = subprocess.run(
            ["/usr/bin/time", "-q", "-f", "%M", "-o", peak.name, *map(str, command)],
            input=text,
            capture_output=True,
            text=True,
            cwd=cwd,
            env=os.environ | {name: str(value) for name, value in env.items()},
        )
        seconds = time.perf_counter() - began
        if done.returncode not in statuses:
            sys.exit(f"{command} failed:\n{done.stderr}")
        return Run(seconds, 1024 * int(peak.read()), done.stdout)


def side_by_side(repeats: int, *measures: Callable[[], float]) -> list[float]:
    """The least figure of each. They take turns, so that a slow spell of the machine hits all alike."""
    rounds = [[measure() for measure in measures] for _ in range(repeats)]
    return [min(figures) for figures in zip(*rounds, strict=True)]


def report(work: str, figure: str, target: str = "", is_met: bool | None = None) -> None:
    print(f"| {work} | {figure} | {target}{'' if is_met in (None, True) else ' (missed)'} |", flush=True)


def numbered_boards(file: Path) -> dict[str, str]:
    lines = [line.split(maxsplit=1) for line in file.read_text().splitlines() if line and line[0] != "#"]
    return dict(lines)


def as_input(boards: dict[str, str]) -> str:
    return "".join(f"{name} {board}\n" for name, board in boards.items())


def solved(puzzle: str, text: str, heuristic: str, *more: object) -> Run:
    return run(PDBGEN, "solve", puzzle, "--heuristic", heuristic, "--json", *more, text=text)


def spike(options: argparse.Namespace, name: str, *arguments: object) -> str:
    return run(sys.executable, options.spikes / name, *arguments, NUMBA_CACHE_DIR=options.scratch / "spike").output
