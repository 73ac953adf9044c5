"""`solve.report`: result files in, a page and tables out."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pdbgen.errors import InputError, unknown_name
from pdbgen.events import Listener, Notice, ignore
from pdbgen.tiles.puzzle import Goal
from solve.formats import csv_lines
from solve.kind import Options
from solve.origins import Origin
from solve.result_file import SUFFIXES
from solve.sources import Source, sources_of
from storage.files import Location, write_whole
from storage.journal import journal_beside

if TYPE_CHECKING:
    from solve.reporting.page import Shown
    from solve.reporting.runs import Run
    from solve.reporting.tables import Table

MAX_RUNS, MAX_SHOWN = 200, 100
_TABLE_HEADER = re.compile(
    rb"run,(instances|kind|base|id,status)\b|measure,run,|id,run,base,|cost( from)?,(?!.*\bid\b)"
)
_PAGES, _CSV, _LATEX = (".html", ".htm"), ".csv", ".tex"


def report(
    results: Location | Sequence[Location],
    out: Location | Sequence[Location] = (),
    *,
    table: str | None = None,
    show: str | Sequence[str] = (),
    kind: str | None = None,
    instances: Location | Sequence[Location] = (),
    goal: Goal | None = None,
    listener: Listener = ignore,
    **choices: Any,
) -> dict[str, "Table"]:
    """Sums up result files, and returns the tables by name. Each has a `caption`, a `header` and `rows`.

    Args:
        results: JSON Lines or CSV files, or folders of them. Each file is a run.
        out: Files to write: a page (`.html`), all tables (`.tex`), or the summary (`.csv`).
        table: The one table for `.tex` and `.csv` files.
        show: The ids of the solutions that the page steps through. By default, the first.
        kind: With `instances`, `goal` and the kind's own options: what was solved, if no journal says so.

    Raises:
        InputError: For a bad name or option, or a file that holds no results. Nothing is written then.
    """
    from solve.reporting.comparing import pairings
    from solve.reporting.page import page_of
    from solve.reporting.runs import read_run
    from solve.reporting.tables import TABLES
    from solve.reporting.typesetting import as_csv, as_latex

    sources, targets, wanted = _result_sources(_listed(results), listener), list(map(Path, _listed(out))), _listed(show)
    for target in targets:
        _require_writable(target, sources)
    if table is not None and table not in TABLES:
        raise unknown_name("table", table, TABLES)
    if len(wanted) > MAX_SHOWN:
        raise InputError(f"a report shows at most {MAX_SHOWN} solutions")
    given = None if kind is None else Origin.of(kind, Options(goal=goal, choices=choices))
    if given is not None:
        given.open_kind()
    elif goal is not None or choices:
        raise InputError(f"{next(iter(choices), 'goal')} is an option of a kind, so name the kind too")
    sources_of(_listed(instances))
    runs = [read_run(each, name, set(wanted), listener) for each, name in zip(sources, _names(sources), strict=True)]
    for name in wanted:
        if not any(name in run.kept for run in runs):
            raise InputError(f"no result has the id {name!r}")
    pairs, remarks = pairings(runs)
    remarks += [f"{run.name} has no statuses, so any timeouts count as solved." for run in runs if run.lacks_statuses]
    for remark in remarks:
        listener(Notice(remark))
    tables = {name: make(runs, pairs) for name, make in TABLES.items()}
    if table is not None and targets and not tables[table].rows:
        raise InputError(f"for these results the table {table} is empty")
    for target in targets:
        _require_own_table(target, tables.values())
    for target in targets:
        if target.suffix.lower() in _PAGES:
            solutions = list(_solutions(runs, wanted, given, _listed(instances), listener))
            write_whole(target, page_of(runs, pairs, remarks, tables, solutions))
        elif target.suffix.lower() == _CSV:
            write_whole(target, as_csv(tables[table or "summary"]))
        else:
            write_whole(target, as_latex([tables[table]] if table else [each for each in tables.values() if each.rows]))
    return tables


def _listed(names: Any) -> list[str]:
    return list(map(str, [names] if isinstance(names, str | int | os.PathLike) else names))


def _result_sources(locations: Sequence[str], listener: Listener) -> list[Source]:
    """A folder's other files, such as journals, are passed over."""
    sources = [source for location in locations for source in _results_at(location, listener)]
    if not 0 < len(sources) <= MAX_RUNS:
        raise InputError(f"a report takes 1 to {MAX_RUNS} files ending in .jsonl or .csv, not {len(sources):,}")
    return sources


def _results_at(location: str, listener: Listener) -> Iterator[Source]:
    is_folder = Path(location).is_dir()
    for source in sources_of([location]):
        if is_folder and source.suffix == _CSV and _TABLE_HEADER.match(_first_line(Path(source.name))):
            listener(Notice(f"{source.name} is headed like a report's table, so it is not read as results"))
        elif not is_folder or source.suffix in SUFFIXES:
            yield source


def _require_writable(target: Path, sources: Sequence[Source]) -> None:
    if target.suffix.lower() not in (*_PAGES, _CSV, _LATEX):
        raise InputError(f"the name of a report must end in .html, .csv or .tex, and {target.name} does not")
    if not target.parent.is_dir():
        raise InputError(f"there is no folder {target.parent} for {target.name}")
    if journal_beside(target).exists() or any(target.resolve() == Path(each.name).resolve() for each in sources):
        raise InputError(f"{target} holds results, which the report would overwrite; give it another name")


def _require_own_table(target: Path, tables: Iterable["Table"]) -> None:
    """Instances are CSV too. A table's later columns vary with the results, so its first three must tell it."""
    if target.suffix.lower() == _CSV and target.is_file() and target.stat().st_size:
        openings = tuple(csv_lines([table.header[:3]]).rstrip() + b"," for table in tables if table.rows)
        if not (_first_line(target).rstrip() + b",").startswith(openings):
            raise InputError(
                f"{target} exists, and is not one of this report's tables; delete it, or give another name"
            )


def _first_line(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.readline(1 << 16)


def _names(sources: Sequence[Source]) -> list[str]:
    """The shortest that tell them apart."""
    paths = [Path(source.name) for source in sources]
    stems = [source.stem or source.name for source in sources]
    tails = ([str(Path(*path.parts[-length:])) for path in paths] for length in range(1, 5))
    numbered = [f"{stem} ({number})" for number, stem in enumerate(stems, 1)]
    return next(names for names in (stems, *tails, numbered) if len(set(names)) == len(names))


def _solutions(
    runs: Sequence["Run"], wanted: Sequence[str], given: Origin | None, instances: Sequence[str], listener: Listener
) -> Iterator["Shown"]:
    """Each from the first run that solved it."""
    from solve.reporting.walkthrough import Finder, walk_through

    finders: dict[str, Finder] = {}
    for name in wanted or [name for run in runs for name in run.kept][:1]:
        run = min((run for run in runs if name in run.kept), key=lambda run: run.kept[name].get("solution") is None)
        record, origin = run.kept[name], given or run.origin
        if origin is not None:
            origin = replace(origin, goal=origin.goal or record.get("goal"), instances=instances or origin.instances)
        finder = None if origin is None else finders.setdefault(repr(origin), Finder(origin, {name, *wanted}))
        walkthrough = walk_through(record, finder)
        if walkthrough.remark:
            listener(Notice(f"{name} in {run.name}: {walkthrough.remark}"))
        yield run, record, walkthrough
