"""`pdbgen solve`."""

import time
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import click

from cluster.cli import completion, options
from cluster.cli.attending import announce, attend
from cluster.cli.display import Display, counted
from cluster.cli.kind_commands import KindCommand
from cluster.cli.printing import ResultPrinter, in_full
from cluster.cli.signals import Stopped
from cluster.cli.site import Site


@click.command(cls=KindCommand, example="pdbgen solve {kind} {file} --out results.jsonl")
@options.kind
@options.files
@options.output
@options.timeout
@click.option("--algorithm", metavar="NAME", shell_complete=completion.algorithms, help="Default: the kind's fastest.")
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
@options.detach
@options.as_json
def solve(
    kind: str,
    files: tuple[str, ...],
    out: Path | None,
    fields: str | None,
    part_name: str | None,
    merge: tuple[Path, ...],
    show: bool,
    dot: Path | None,
    as_json: bool,
    **choices: Any,
) -> int:
    """Solve a batch optimally, building tables as needed.

    KIND is a puzzle (see `pdbgen build --help`), vacuum, kriegspiel, contingent, ssg or pacman.
    `pdbgen solve KIND --help` lists its options. FILES are files or folders of instances, or one instance in quotes;
    with none, or -, they come from standard input.

    \b
    Example:
      pdbgen solve 15-puzzle boards.txt --heuristic 7-8 --out results.jsonl
    """
    from solve.batches import require_timeout, solve_feed, stamp_of
    from solve.feed import Feed, sources_for
    from solve.kind import Options
    from solve.kinds import open_kind
    from solve.origins import Origin
    from solve.parts import Part, journals_of
    from solve.result_file import ResultFile

    began, display, site = time.perf_counter(), Display(), Site.taken_from(choices)
    opened = open_kind(kind, Options.of(**choices))
    printer = ResultPrinter(opened, fields, as_json, out is None and not show, display)
    sources, part = sources_for(opened, files, out), None if part_name is None else Part.parse(part_name)
    require_timeout(site.timeout)
    _refuse_conflicts(click.get_current_context().params, site.is_job)
    with ExitStack() as stack:
        stack.enter_context(display).say(f"solving {opened.title}")
        result_file = None
        if out is not None:
            stamp = stamp_of(opened, [source.digest() for source in sources], part)
            origin = Origin.of(kind, Options.of(**choices), files)
            result_file = stack.enter_context(ResultFile(out, printer.columns, stamp, opened.result_type, origin))
            if merge:
                result_file.merge(journals_of(merge))
            if result_file.kept:
                kept = counted(result_file.kept, "bundle" if opened.bundles else "result")
                display.say(f"continuing {out}, which has {kept} already")
        if site.is_job:
            from cluster.jobs.job import Limits
            from cluster.jobs.submitting import send_batch

            limits, earlier = (
                Limits(site.workers, site.memory, site.timeout, site.cache),
                result_file.journal if result_file else None,
            )
            job = send_batch(kind, choices, sources, site.address, site.store, limits, part=part, earlier=earlier)
            if result_file is not None:
                result_file.close()
            return announce(job, as_json) if site.detach else attend(job, out, fields, as_json)
        pool = stack.enter_context(site.pool())
        feed, drawing = Feed.of_sources(opened, sources, display), dot and stack.enter_context(dot.open("wb"))
        instances = iter(feed.read_ahead() if show or dot else [])
        results = solve_feed(opened, feed, site.setting(pool, display), result_file, part)
        try:
            for ready in stack.enter_context(closing(results)):
                printer(ready)
                for result, instance in zip(ready if show or dot else [], instances, strict=False):
                    if show:
                        display.print(in_full(opened, instance, result))
                    if drawing and result.status == "solved":
                        drawing.write(opened.drawing_of(instance, result).encode())
        except Stopped as stop:
            if out is not None:
                stop.add_note("The finished results are saved. Run the same command again to do the rest.")
            raise
    return printer.finish(f"{time.perf_counter() - began:.2f} s in all", f"results in {out}" if out else "")


def _refuse_conflicts(given: Mapping[str, Any], is_job: bool) -> None:
    dot, is_drawn = given["dot"], given["show"] or given["dot"]
    if given["show"] and given["as_json"]:
        raise click.UsageError("--show prints text, and --json only JSON; give one of them")
    if dot is not None and dot.suffix.lower() not in (".dot", ".gv"):
        raise click.UsageError(f"the name of the drawing must end in .dot or .gv, and {dot.name} does not")
    if given["merge"] and (given["out"] is None or given["part_name"]):
        raise click.UsageError("--merge needs --out, and is for the whole batch: leave out --part")
    if is_drawn and (given["part_name"] or is_job):
        raise click.UsageError("--show and --dot are for a whole batch that runs here, and not for a part or a job")
    if given["detach"] and (given["out"] or given["fields"]):
        raise click.UsageError(
            "a detached job keeps its results in the store; give --out and --fields to `jobs results`"
        )
