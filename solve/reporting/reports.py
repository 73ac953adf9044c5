"""`solve.report`: result files in, a page and tables out."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pdbgen.errors import InputError, unknown_name
from pdbgen.events import Listener, Notice, ignore
from pdbgen.tiles.puzzle import Goal
from solve.kind import Options
from solve.origins import Origin
from solve.reporting.comparing import pairings
from solve.reporting.runs import Run, read_run
from solve.reporting.tables import TABLES, Table
from solve.result_file import SUFFIXES
from solve.sources import Source, sources_of
from storage.files import Location, write_whole
from storage.journal import journal_beside

if TYPE_CHECKING:
    from solve.reporting.page import Shown

MAX_RUNS, MAX_SHOWN = 200, 100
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
) -> dict[str, Table]:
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
    from solve.reporting.page import page_of
    from solve.reporting.typesetting import as_csv, as_latex

    sources, targets, wanted = _result_sources(_listed(results), listener), list(map(Path, _listed(out))), _listed(show)
    for target in targets:
        _require_writable(target, sources)
    if table is not None and table not in TABLES:
        raise unknown_name("table", table, TABLES)
    if wanted and not any(target.suffix.lower() in _PAGES for target in targets):
        raise InputError("solutions are shown on a page, so name a .html file to write")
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
    from solve.reporting.typesetting import is_own_csv

    if not os.path.exists(location) and location != "-":  # noqa: PTH110 (it may be too long for a name)
        raise InputError(f"there is no file {location:.300}")
    sources, is_folder = sources_of([location]), Path(location).is_dir()
    for source in sources:
        if is_folder and source.suffix == _CSV and is_own_csv(_first_line(Path(source.name)), _stems(sources)):
            listener(Notice(f"{source.name} is headed like a report's table, so it is not read as results"))
        elif not is_folder or source.suffix in SUFFIXES:
            yield source


def _require_writable(target: Path, sources: Sequence[Source]) -> None:
    from solve.reporting.typesetting import is_own_csv, is_own_latex

    if target.suffix.lower() not in (*_PAGES, _CSV, _LATEX):
        raise InputError(f"the name of a report must end in .html, .csv or .tex, and {target.name} does not")
    if not target.parent.is_dir():
        raise InputError(f"there is no folder {target.parent} for {target.name}")
    if journal_beside(target).exists() or any(target.resolve() == Path(each.name).resolve() for each in sources):
        raise InputError(f"{target} holds results, which the report would overwrite; give it another name")
    if target.suffix.lower() not in _PAGES and target.is_file() and target.stat().st_size:
        line = _first_line(target)
        if not (is_own_csv(line, _names(sources)) if target.suffix.lower() == _CSV else is_own_latex(line)):
            raise InputError(f"{target} exists, and is not a report's table; delete it, or give another name")


def _first_line(file: Path) -> str:
    with file.open(encoding="utf-8", errors="replace") as stream:
        return stream.readline(1 << 16)


def _stems(sources: Sequence[Source]) -> list[str]:
    return [source.stem or source.name for source in sources]


def _names(sources: Sequence[Source]) -> list[str]:
    """The shortest that tell them apart."""
    paths = [Path(source.name) for source in sources]
    stems = _stems(sources)
    tails = ([str(Path(*path.parts[-length:])) for path in paths] for length in range(1, 5))
    numbered = [f"{stem} ({number})" for number, stem in enumerate(stems, 1)]
    return next(names for names in (stems, *tails, numbered) if len(set(names)) == len(names))


def _solutions(
    runs: Sequence[Run], wanted: Sequence[str], given: Origin | None, instances: Sequence[str], listener: Listener
) -> Iterator[Shown]:
    """Each from the first run that solved it."""
    from solve.reporting.walkthrough import Finder, walk_through

    finders: dict[str, Finder] = {}
    for name in dict.fromkeys(wanted) or [name for run in runs for name in run.kept][:1]:
        run = min((run for run in runs if name in run.kept), key=lambda run: run.kept[name].get("solution") is None)
        record, origin = run.kept[name], given or run.origin
        if origin is not None:
            origin = replace(origin, goal=origin.goal or record.get("goal"), instances=instances or origin.instances)
        finder = None if origin is None else finders.setdefault(repr(origin), Finder(origin, {name, *wanted}))
        walkthrough = walk_through(record, finder)
        if walkthrough.remark:
            listener(Notice(f"{name} in {run.name}: {walkthrough.remark}"))
        yield run, record, walkthrough
