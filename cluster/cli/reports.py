"""`pdbgen report`."""

from itertools import pairwise
from typing import Any

import click

from cluster.cli import completion, options
from cluster.cli.display import Display, print_json, printable
from cluster.cli.kind_commands import KindCommand


class _ReportCommand(KindCommand):
    options_like = "check"

    def _possible_kinds(self, args: list[str]) -> list[str]:
        words = [word for argument in args for word in argument.split("=", argument.startswith("--kind="))]
        return [word for before, word in pairwise(words) if before == "--kind"]


@click.command(cls=_ReportCommand, example="pdbgen report results.jsonl --kind {kind} --instances {file} --show 1")
@click.argument("results", nargs=-1, required=True, type=options.FILE)
@click.option(
    "--out",
    multiple=True,
    type=options.FILE,
    metavar="FILE",
    help="A .html page, .tex tables or a .csv table; it may be repeated. Default: report.html.",
)
@click.option(
    "--table",
    metavar="NAME",
    help="For .tex and .csv: summary, settings, distributions, costs, comparison, differences or hardest.",
)
@click.option("--show", multiple=True, metavar="ID", help="A solution to step through. Default: the first.")
@click.option(
    "--kind",
    metavar="KIND",
    shell_complete=completion.kinds,
    help="What was solved, if no journal lies beside the results.",
)
@click.option("--goal", metavar="GOAL", help="With --kind, for tiles. Default: the one that the results name.")
@click.option(
    "--instances", multiple=True, type=options.FILE, metavar="FILE", help="If they have moved, or were piped."
)
@click.option(
    "--json", "as_json", is_flag=True, help="Print the table's rows as JSON, and write only what --out names."
)
def report(results: tuple[str, ...], out: tuple[str, ...], as_json: bool, **choices: Any) -> None:
    """Write a page of tables and charts about result files.

    RESULTS are what solve wrote, or folders of such files. Runs that share ids are compared with the first.

    \b
    Examples:
      pdbgen report results.jsonl --out report.html
      pdbgen report small.jsonl large.jsonl --table comparison --out comparison.tex
    """
    import solve

    out = out or (() if as_json else ("report.html",))
    with Display() as display:
        table = solve.report(results, out, listener=display, **choices)[choices["table"] or "summary"]
    if as_json:
        print_json(dict(zip(table.header, row, strict=True)) for row in table.rows)
    else:
        click.echo(printable(f"wrote {', '.join(out)}"))
