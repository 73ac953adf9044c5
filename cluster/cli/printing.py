"""Prints a batch's results, and a build's tables, for people or as JSON."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

from cluster.cli.display import Display, print_json, print_table, printable

if TYPE_CHECKING:
    from pdbgen.building import BuiltTable
    from solve.kind import Instance, Kind
    from solve.results import Result

_WIDTHS = {"id": -10, "status": -10, "cost": 4, "nodes": 15, "seconds": 10, "goal": -11, "value": -18}
"""Negative ones are set to the left."""


class ResultPrinter:
    def __init__(self, kind: Kind, fields: str | None, as_json: bool, has_table: bool, display: Display) -> None:
        from solve.bundles import Tally
        from solve.formats import parse_fields

        self.columns, self._tally = parse_fields(fields, kind.result_type.WRITTEN), Tally()
        self._kind, self._chosen = kind, self.columns if fields else None
        self._as_json, self._has_table, self._display = as_json, has_table, display

    def __call__(self, ready: Sequence[Result]) -> None:
        from solve.formats import json_lines

        if self._as_json:
            self._display.print(json_lines(ready, self.columns)[:-1])
        elif self._has_table:
            self._display.print(_table(self._kind, ready, self._chosen, not self._tally.statuses))
        self._tally.add(ready)

    def finish(self, *remarks: str) -> int:
        """Prints the summary, and returns the exit status."""
        kind, tally = self._kind, self._tally
        counts = ", ".join(f"{count:,} {status}" for status, count in tally.statuses.most_common()) or "no instances"
        mean = f"; mean cost {tally.cost / tally.statuses['solved']:.2f}" if tally.cost else ""
        effort = f"{tally.effort:,} {kind.result_type.EFFORT} in {tally.seconds:.2f} s of search"
        if not self._as_json:
            click.echo(printable("; ".join([f"{kind.title}: {counts}{mean}", effort, *filter(None, remarks)])))
        return exit_status_for(tally.statuses)


def exit_status_for(statuses: Iterable[str]) -> int:
    from solve.results import ANSWERS

    return 0 if set(statuses) <= set(ANSWERS) else 1


def print_tables(built: Sequence[BuiltTable], as_json: bool) -> None:
    from pdbgen.sizes import format_size

    def row(table: BuiltTable) -> tuple[str, ...]:
        seconds = f"{table.seconds:.2f}" if table.built else "kept"
        return (
            table.name,
            f"{table.entries:,}",
            str(table.diameter if table.diameter is not None else "-"),
            format_size(table.stored_bytes),
            seconds,
        )

    if as_json:
        print_json(map(vars, built))
    elif built:
        print_table(("table", "entries", "greatest", "stored", "seconds"), map(row, built))
    else:
        click.echo("This heuristic needs no table.")


def in_full(kind: Kind, instance: Instance, result: Result) -> str:
    if result.status != "solved":
        return printable(f"{result.id}: {result.status}: {result.message}") + "\n"
    heading = f"{result.id}: solved" + ("" if result.cost is None else f", cost {result.cost}")
    steps = kind.steps_of(instance, result)
    lines = [steps] if steps.replace("\n", "").isprintable() else map(printable, steps.split("\n"))
    return "\n".join([printable(heading), *lines, ""])


def _table(kind: Kind, results: Sequence[Result], chosen: Sequence[str] | None, with_header: bool) -> str:
    """Columns have fixed widths, as rows go out before the later ones are known."""
    fields = chosen or kind.result_type.TABLE

    def cell(result: Result, field: str) -> str:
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
        rows += [[*[""] * (len(fields) - 1), printable(solution)] for solution in details]
        for each in [] if chosen else result.iterations or []:
            rows.append(["", "  bound", str(each["bound"]), f"{each['nodes']:,}", "", ""])
    return "\n".join(map(line, rows))
