"""Times every command and API call on every kind of instance: small, at the usual size, and at ten times that.

Each is a process of its own, so start-up, parsing and output count. Ray is running already, but its workers
are not. It ends with the worst gaps. Run it on an idle machine; it takes about 25 minutes.
"""

import argparse
import csv
import json
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cluster.jobs.gateway import Gateway
from cluster.private_ray import private_ray
from workers.resources import usable_cores

from harness import PDBGEN, Run, run

SIZES = ("small", "usual", "tenfold")
_DEFINITIONS = Path(__file__).parents[1] / "examples" / "definitions"
_LISTED_GAPS = 12


@dataclass(frozen=True)
class Workload:
    kind: str
    counts: tuple[int, int, int]
    generating: str = ""
    """Options, in which `{0}` is a dimension from `dimensions`."""
    heuristic: str | None = None
    dimensions: tuple[int, ...] = (0, 0, 0)


def _batch(kind: object, usual: int, generating: str = "", heuristic: str | None = None) -> Workload:
    return Workload(str(kind), (1, usual, 10 * usual), generating, heuristic)


WORKLOADS = {
    "8-puzzle": _batch("8-puzzle", 20_000, heuristic="8"),
    "15-puzzle": _batch("15-puzzle", 1000, heuristic="7-8"),
    "24-puzzle": _batch("24-puzzle", 200, "--walk 60", "6-6-6-6"),
    "rubik": _batch("rubik", 100, "--walk 12", "large"),
    "pocket-cube": _batch("pocket-cube", 2000, heuristic="exact"),
    "pancake": _batch("pancake:30", 1000, heuristic="gap"),
    "burnt-pancake": _batch("burnt-pancake:10", 1000, heuristic="gap"),
    "topspin": _batch("topspin:14,4", 1000, heuristic="large"),
    "hanoi": _batch("hanoi:4,12", 200, heuristic="exact"),
    "psvn": _batch(_DEFINITIONS / "uphill.psvn", 500, heuristic="exact"),
    "tws": _batch(_DEFINITIONS / "rings.tws", 1000, heuristic="large"),
    "vacuum": _batch("vacuum", 500),
    "kriegspiel": _batch("kriegspiel", 30),
    "contingent": _batch("contingent", 1000),
    "ssg": _batch("ssg", 2000),
    "pacman": _batch("pacman", 50),
    "one-contingent": Workload("contingent", (1, 1, 1), "--states {0}", dimensions=(12, 2000, 20_000)),
    "one-ssg": Workload("ssg", (1, 1, 1), "--nodes {0}", dimensions=(32, 30_000, 300_000)),
    "one-pacman": Workload("pacman", (1, 1, 1), "--height 15 --width {0}", dimensions=(7, 31, 311)),
}
_TABLES = {
    "tiles": [("15-puzzle", "1-3"), ("15-puzzle", "1-6"), ("15-puzzle", "1-7")],
    "permutations": [("pancake:16", "0-2"), ("pancake:16", "0-5"), ("pancake:16", "0-6")],
    "discs": [("hanoi:4,14", "1-5"), ("hanoi:4,14", "1-12"), ("hanoi:4,14", "1-14")],
    "rules": [(str(_DEFINITIONS / "uphill.psvn"), f"values:b,1-{last}") for last in (2, 4, 6)],
}


class Survey:
    def __init__(self, scratch: Path, seed: int, address: str) -> None:
        self.scratch, self.seed, self.address, self.is_warming = scratch, seed, address, False
        self.runs: defaultdict[tuple[str, str], list[Run]] = defaultdict(list)

    def timer(self, subject: str, **environment: object) -> Callable[..., str]:
        def timed(operation: str, *arguments: object, code: str | None = None) -> str:
            if self.is_warming and (code or "Ray" in operation):
                return ""
            command = (sys.executable, "-c", f"import cluster, pdbgen, solve\n{code}") if code else (PDBGEN, *arguments)
            done = run(*command, cwd=self.scratch, statuses=(0,) if code else (0, 1), **environment)
            if not self.is_warming:
                self.runs[subject, operation].append(Run(done.seconds, done.peak_bytes, ""))
            return done.output

        return timed

    def first_run(self, name: str, work: Workload) -> None:
        """With nothing compiled or stored, and then with the kernels compiled and again nothing stored."""
        options = work.generating.format(work.dimensions[0]).split()
        text, seconds = run(PDBGEN, "generate", work.kind, "--seed", self.seed, *options).output, []
        for attempt in range(2):
            folders = {f"PDBGEN_{each}": self.scratch / f"{name}-{each}-{attempt}" for each in ("STORE", "CACHE")}
            kernels = self.scratch / f"{name}-kernels"
            seconds.append(run(PDBGEN, "solve", work.kind, text=text, NUMBA_CACHE_DIR=kernels, **folders).seconds)
        print(f"| {name} | first run | {seconds[0]:.1f} s, of which compiling {seconds[0] - seconds[1]:.1f} s | | |")

    def batch(self, name: str, work: Workload, size: int) -> None:
        timed, kind, count = self.timer(name), work.kind, work.counts[size]
        file, out = f"{name}-{size}.txt", f"{name}-{size}.jsonl"
        for stale in self.scratch.glob(f"{out}*"):
            stale.unlink()
        options = "--count", count, "--seed", self.seed + size, *work.generating.format(work.dimensions[size]).split()
        (self.scratch / file).write_text(timed("generate", "generate", kind, *options))
        heuristic = ("--heuristic", work.heuristic) if work.heuristic else ()
        keywords = f"{kind!r}, {file!r}" + f", heuristic={work.heuristic!r}" * bool(work.heuristic)
        for operation in ("solve --out", "solve again"):
            timed(operation, "solve", kind, file, *heuristic, "--out", out)
        timed("solve --show", "solve", kind, file, *heuristic, "--show")
        timed("solve.batch", code=f"for _ in solve.batch({keywords}): pass")
        timed("solve on Ray", "solve", kind, file, *heuristic, "--json", "--cluster", self.address)
        timed("check", "check", kind, file, "--results", out)
        timed("report", "report", out, out)
        timed("solve.report", code=f"solve.report({out!r}, 'report.tex')")
        if work.heuristic:
            self._with_tables(timed, work, file, count, keywords)
        elif kind in ("vacuum", "kriegspiel", "contingent"):
            plans = f"filter(None, (json.loads(line)['solution'] for line in open({out!r})))"
            timed(
                "solve.plan_text, plan_dot",
                code=f"import json\nfor p in {plans}: solve.plan_text(p), solve.plan_dot(p)",
            )

    def _with_tables(self, timed: Callable[..., str], work: Workload, file: str, count: int, keywords: str) -> None:
        kind, heuristic = work.kind, ("--heuristic", work.heuristic)
        first = json.loads(timed("lookup", "lookup", kind, file, *heuristic, "--json").partition("\n")[0])["estimate"]
        timed("pdbgen.load", code=f"h = pdbgen.load({kind!r}, {work.heuristic!r})\nfor s in open({file!r}): h(s)")
        # Prediction is for instances that are few and hard, so it gets ten at the usual size.
        few = (self.scratch / file).read_text().splitlines(keepends=True)[: max(10 * count // work.counts[1], 1)]
        (self.scratch / "few.txt").write_text("".join(few))
        timed("predict", "predict", kind, "few.txt", *heuristic)
        timed("solve.predict", code=f"list(solve.predict({keywords.replace(file, 'few.txt')}, bound={first + 2}))")

    def tables(self, name: str, size: int) -> None:
        puzzle, pattern = _TABLES[name][size]
        store, copy, other, ray = (tempfile.mkdtemp(dir=self.scratch) for _ in range(4))
        timed = self.timer(f"a table of {name}", PDBGEN_STORE=store)
        table = json.loads(timed("build", "build", puzzle, "--pattern", pattern, "--json"))["name"]
        timed("build on Ray", "build", puzzle, "--pattern", pattern, "--store", ray, "--cluster", self.address)
        timed("pdbgen.build", code=f"pdbgen.build({puzzle!r}, patterns=[{pattern!r}], store={other!r})")
        for words in (["list"], ["show", table], ["verify"], ["copy", "--to", copy]):
            timed(f"tables {words[0]}", "tables", *words)
        if name == "tiles":
            timed("tables export", "tables", "export", puzzle, "--pattern", pattern, "--to", copy)
            memory = ("100K", "1M", "10M")[size]
            timed("solve.select", code=f"solve.select('tiles:5x3', memory={memory!r}, store={other!r})")
        timed("tables remove", "tables", "remove", table)

    def jobs(self, size: int) -> None:
        url = Gateway(self.address).url
        timed, count = self.timer("a job"), WORKLOADS["8-puzzle"].counts[size]
        (self.scratch / "job.txt").write_text(run(PDBGEN, "generate", "8-puzzle", "--count", count).output)
        job = timed("solve --detach", "solve", "8-puzzle", "job.txt", "--cluster", url, "--detach").strip()
        for verb in ("cancel", "resume", "wait", "show", "results"):
            timed(f"jobs {verb}", "jobs", verb, job)
        timed("jobs list", "jobs", "list")
        submitted = f"cluster.jobs.submit_batch('8-puzzle', 'job.txt', address={url!r})"
        timed("cluster.jobs", code=f"import cluster.jobs\n(job := {submitted}).wait()\nfor _ in job.results(): pass")
        timed("cluster.connect", code=f"cluster.connect('local', workers={(1, 2, 4)[size]}).close()")


def _print_gaps(survey: Survey) -> None:
    """Seconds at the tenfold size beyond what is owed: linear growth, or for other work than solving, the solve's."""
    gaps = []
    for (subject, operation), (small, usual, tenfold) in survey.runs.items():
        linear = small.seconds + 10 * max(usual.seconds - small.seconds, 0.1)
        gaps.append((tenfold.seconds - linear, subject, operation, f"linear growth gives {linear:.1f} s"))
        if (solving := survey.runs.get((subject, "solve --out"))) is not None:
            owed = solving[-1].seconds + (small.seconds - solving[0].seconds) * ("Ray" in operation)
            gaps.append((tenfold.seconds - owed, subject, operation, f"solving takes {owed:.1f} s"))
    print("\nThe worst gaps:")
    for seconds, subject, operation, why in sorted(gaps, reverse=True)[:_LISTED_GAPS]:
        taken = survey.runs[subject, operation][-1].seconds
        print(f"{seconds:6.1f} s  {subject}, {operation}: {taken:.1f} s, where {why}")


def _at_each_size(survey: Survey, measure: Callable[[int], None]) -> None:
    """The first round compiles and builds, and does not count."""
    earlier, survey.is_warming = len(survey.runs), True
    measure(0)
    survey.is_warming = False
    for size in range(len(SIZES)):
        measure(size)
    for (subject, operation), runs in list(survey.runs.items())[earlier:]:
        figures = " | ".join(f"{each.seconds:.2f} s, {each.peak_bytes >> 20} MiB" for each in runs)
        print(f"| {subject} | `{operation}` | {figures} |", flush=True)


def main(arguments: Sequence[str]) -> None:
    parts = [*WORKLOADS, *_TABLES, "jobs"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--seed", type=int, default=int.from_bytes(os.urandom(3)))
    parser.add_argument("--csv", type=Path, help="a file for every figure")
    options = parser.parse_args(arguments)
    print(f"| Subject | Operation | {' | '.join(SIZES)} |\n{'|---' * 5}|")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"PDBGEN_STORE": f"{scratch}/store", "PDBGEN_CACHE": f"{scratch}/cache"}
        with private_ray(usable_cores(), takes_jobs=True) as address:
            survey = Survey(Path(scratch), options.seed, address)
            for name in options.only:
                if name in WORKLOADS:
                    _at_each_size(survey, partial(survey.batch, name, WORKLOADS[name]))
                    if not any(WORKLOADS[name].dimensions):
                        survey.first_run(name, WORKLOADS[name])
                else:
                    _at_each_size(survey, partial(survey.tables, name) if name in _TABLES else survey.jobs)
    _print_gaps(survey)
    if options.csv:
        with options.csv.open("w", newline="") as stream:
            csv.writer(stream).writerows(
                [("subject", "operation", "size", "seconds", "peak_bytes")]
                + [
                    (*key, size, each.seconds, each.peak_bytes)
                    for key, runs in survey.runs.items()
                    for size, each in zip(SIZES, runs, strict=True)
                ]
            )


if __name__ == "__main__":
    main(sys.argv[1:])
