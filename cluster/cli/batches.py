"""`pdbgen solve`."""

import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cluster.cli import options
from cluster.cli.display import Display, counted, printable
from cluster.cli.signals import Stopped

if TYPE_CHECKING:
    from solve.bundles import Tally
    from solve.kind import Instance, Kind
    from solve.results import Result

_WIDTHS = {"id": -10, "status": -10, "cost": 4, "nodes": 15, "seconds": 10, "goal": -11, "value": -18}
"""Negative ones are set to the left."""


@click.command(cls=options.KindCommand)
@click.argument("kind")
@click.argument("files", nargs=-1)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="A .jsonl or .csv file. A rerun resumes.")
@click.option("--fields", metavar="NAMES", help="The columns to write, such as id,cost,solution.")
@click.option("--timeout", type=float, metavar="SECONDS", help="For each instance, building aside.")
@click.option("--algorithm", metavar="NAME", help="Default: the kind's fastest. The manual lists the others.")
@click.option("--part", "part_name", metavar="I/N", help="Solve only every Nth instance from the Ith, for a job array.")
@click.option(
    "--merge",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="A part's result file, or a folder of them, to take into --out.",
)
@click.option("--show", is_flag=True, help="Print each solution in full: step by step, or as if-then text.")
@click.option("--dot", type=click.Path(dir_okay=False, path_type=Path), help="Draw the solutions in a Graphviz file.")
@click.option("--all", "all_solutions", is_flag=True, help="List every optimal solution.")
@options.heuristic
@options.mirror
@options.folders
@options.running
@options.as_json
def solve(
    kind: str,
    files: tuple[str, ...],
    out: Path | None,
    fields: str | None,
    timeout: float | None,
    part_name: str | None,
    merge: tuple[Path, ...],
    show: bool,
    dot: Path | None,
    store: str | None,
    cache: str | None,
    address: str | None,
    workers: int | None,
    memory: str | None,
    as_json: bool,
    **choices: Any,
) -> int:
    """Solve a batch optimally, building tables as needed.

    KIND is 8-puzzle, 15-puzzle, 24-puzzle, tiles:WxH, vacuum, kriegspiel, contingent or ssg; `pdbgen solve KIND --help`
    lists its options. FILES are files or folders of instances, or one instance in quotes; with none, or -, they
    come from standard input.

    \b
    Example:
      pdbgen solve 15-puzzle boards.txt --heuristic 7-8 --out results.jsonl
    """
    from solve.batches import require_timeout, solve_feed
    from solve.bundles import Tally
    from solve.feed import Feed, sources_for
    from solve.formats import json_lines, parse_fields
    from solve.kind import Options, Setting
    from solve.kinds import open_kind
    from solve.parts import Part, journals_of
    from solve.result_file import ResultFile
    from solve.results import ANSWERS

    began = time.perf_counter()
    opened = open_kind(kind, Options.of(**choices))
    columns, sources = parse_fields(fields, opened.result_type.WRITTEN), sources_for(opened, files, out)
    require_timeout(timeout)
    if show and as_json:
        raise click.UsageError("--show prints text, and --json only JSON; give one of them")
    if dot is not None and dot.suffix.lower() not in (".dot", ".gv"):
        raise click.UsageError(f"the name of the drawing must end in .dot or .gv, and {dot.name} does not")
    if merge and (out is None or part_name):
        raise click.UsageError("--merge needs --out, and is for the whole batch: leave out --part")
    if part_name and (show or dot):
        raise click.UsageError("--show and --dot are for the whole batch: leave out --part")
    part, tally = None if part_name is None else Part.parse(part_name), Tally()
    with ExitStack() as stack:
        display, result_file = stack.enter_context(Display()), None
        display.say(f"solving {opened.title}")
        if out is not None:
            stamp = {**opened.stamp, "input": [source.digest() for source in sources]} | (
                {"part": str(part)} if part else {}
            )
            result_file = stack.enter_context(ResultFile(out, columns, stamp, opened.result_type))
            if merge:
                result_file.merge(journals_of(merge))
            if result_file.kept:
                kept = counted(result_file.kept, "bundle" if opened.bundles else "result")
                display.say(f"continuing {out}, which has {kept} already")
        setting = Setting.of(
            stack.enter_context(options.pool_at(address, workers)), store, cache, memory, timeout, display
        )
        feed, drawing = Feed.of_sources(opened, sources, display), dot and stack.enter_context(dot.open("wb"))
        instances = iter(feed.read_ahead() if show or dot else [])
        results = solve_feed(opened, feed, setting, result_file, part)
        try:
            for ready in stack.enter_context(closing(results)):
                if as_json:
                    display.print(json_lines(ready, columns)[:-1])
                elif out is None and not show:
                    display.print(_table(opened, ready, columns if fields else None, not tally.statuses))
                for result, instance in zip(ready if show or dot else [], instances, strict=False):
                    if show:
                        display.print(_in_full(opened, instance, result))
                    if drawing and result.status == "solved":
                        drawing.write(opened.drawing_of(instance, result).encode())
                tally.add(ready)
        except Stopped as stop:
            if out is not None:
                stop.add_note("The finished results are saved. Run the same command again to do the rest.")
            raise
    if not as_json:
        click.echo(_summary(opened, tally, time.perf_counter() - began) + (f"; results in {out}" if out else ""))
    return 0 if tally.statuses.keys() <= set(ANSWERS) else 1


def _in_full(kind: "Kind", instance: "Instance", result: "Result") -> str:
    if result.status != "solved":
        return printable(f"{result.id}: {result.status}: {result.message}") + "\n"
    heading = f"{result.id}: solved" + ("" if result.cost is None else f", cost {result.cost}")
    return "\n".join(map(printable, [heading, *kind.steps_of(instance, result).split("\n"), ""]))


def _table(kind: "Kind", results: Sequence["Result"], chosen: Sequence[str] | None, with_header: bool) -> str:
    """Columns have fixed widths, as rows go out before the later ones are known."""
    fields = chosen or kind.result_type.TABLE

    def cell(result: "Result", field: str) -> str:
        value = getattr(result, field)
        if value is None:
            return printable(result.message or "") if field == "solution" and "message" not in fields else "-"
        if field == "solution":
            return printable(kind.summary_of(value))
        return f"{value:.4f}" if field == "seconds" else f"{value:,}" if field == "nodes" else printable(str(value))

    def line(cells: Sequence[str]) -> str:
        widths = (_WIDTHS.get(field, -len(field)) for field in fields)
        return "  ".join(text.rjust(width).ljust(-width) for text, width in zip(cells, widths, strict=True)).rstrip()

    rows = [fields] if with_header else []
    for result in results:
        rows.append([cell(result, field) for field in fields])
        details = [] if chosen else (result.solutions or [])[1:]
        rows += [[*[""] * (len(fields) - 1), solution] for solution in details]
        for each in [] if chosen else result.iterations or []:
            rows.append(["", "  bound", str(each["bound"]), f"{each['nodes']:,}", "", ""])
    return "\n".join(map(line, rows))


def _summary(kind: "Kind", tally: "Tally", elapsed: float) -> str:
    counts = ", ".join(f"{count:,} {status}" for status, count in tally.statuses.most_common()) or "no instances"
    mean = f"; mean cost {tally.cost / tally.statuses['solved']:.2f}" if tally.cost else ""
    effort = f"{tally.effort:,} {kind.result_type.EFFORT} in {tally.seconds:.2f} s of search"
    return f"{kind.title}: {counts}{mean}; {effort}; {elapsed:.2f} s in all"
