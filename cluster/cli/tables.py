"""`pdbgen tables`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cluster.cli import completion, options
from cluster.cli.display import Display, counted, print_json, print_table, printable
from cluster.cli.kind_commands import PatternCommand
from cluster.cli.site import Site

if TYPE_CHECKING:
    from storage.tables import StoredTable, TableStore

HISTOGRAM_WIDTH = 50
_COUNTED = ("moves", "rules", "goals")


@click.group()
def tables() -> None:
    """List, show, verify, copy, export or remove stored tables.

    \b
    Example:
      pdbgen tables list
    """


def _describe(table: StoredTable) -> dict[str, Any]:
    figures = {
        "entries": table.entries,
        "histogram": table.histogram,
        "histogram_step": table.histogram_step,
        "diameter": table.diameter,
        "stored_bytes": table.stored_bytes(),
    }
    return {"name": table.name, "path": str(table.layout.path), **figures, "definition": table.definition}


def _chosen(store: TableStore, names: tuple[str, ...]) -> list[str]:
    """A table may also be named by its path."""
    from pdbgen.errors import nearest_match
    from storage.errors import MissingTableError

    root = store.root.resolve() if isinstance(store.root, Path) else None
    chosen = [
        Path(name).name if Path(name).parent.resolve() == root else name.removeprefix(f"{store.root}/")
        for name in names
    ]
    if chosen and all(name in store for name in chosen):
        return chosen
    known = store.names()
    for name in chosen:
        if name not in known:
            guess = nearest_match(name, known)
            raise MissingTableError(
                f"the store {store.root} has no table {name}{guess}; `pdbgen tables list` shows them"
            )
    return chosen or known


def _say_unfinished(name: str) -> None:
    advice = "unless it is being built now, name it to `pdbgen tables verify --repair` or `pdbgen tables remove`"
    click.echo(printable(f"{name} has no zarr.json, so it is unfinished; {advice}"), err=True)


@tables.command("list")
@options.store_alone
@options.as_json
def list_tables(store: str | None, cache: str | None, as_json: bool) -> int:
    """List the finished tables in the store.

    \b
    Example:
      pdbgen tables list --store s3://team/tables
    """
    from pdbgen.sizes import format_size
    from storage.errors import DamagedError, MissingTableError
    from storage.tables import TableStore

    opened, found, status = TableStore(store), [], 0
    for name in opened.names():
        try:
            found.append(_describe(opened.open(name)))
        except MissingTableError:
            _say_unfinished(name)
        except DamagedError as error:
            click.echo(printable(str(error)), err=True)
            status = 1
    if as_json:
        print_json(found)
    else:
        rows = [(each["name"], f"{each['entries']:,}", format_size(each["stored_bytes"])) for each in found]
        if rows:
            print_table(("table", "entries", "stored"), rows)
        click.echo(f"{counted(len(rows), 'table')} in {opened.root}")
    return status


@tables.command()
@click.argument("names", nargs=-1, shell_complete=completion.tables, required=True)
@options.store_alone
@options.as_json
def show(names: tuple[str, ...], store: str | None, cache: str | None, as_json: bool) -> None:
    """Show tables' definitions and histograms.

    \b
    Example:
      pdbgen tables show hanoi-4-pegs-12-discs
    """
    from pdbgen.sizes import format_size
    from storage.tables import TableStore

    opened = TableStore(store)
    for table in map(opened.open, _chosen(opened, names)):
        if as_json:
            print_json([_describe(table)])
            continue
        counts, most = table.counts, max(table.histogram)
        facts = {"table": table.name, "path": table.layout.path, **table.definition["puzzle"]}
        facts |= {
            **table.definition["abstraction"],
            "entries": f"{table.entries:,}",
            "mean": f"{table.mean:.4f}",
            "greatest": max(counts),
        }
        facts["stored"] = f"{format_size(size := table.stored_bytes())}, {8 * size / table.entries:.2f} bits an entry"
        for label, value in facts.items():
            text = f"{len(value):,}" if label in _COUNTED else value
            click.echo(printable(f"{label.replace('_', ' '):<18} {text!s:.200}"))
        for distance, count in counts.items():
            click.echo(f"{distance:>4} {count:>15,} {'#' * round(HISTOGRAM_WIDTH * count / most)}".rstrip())


@tables.command()
@click.argument("names", nargs=-1, shell_complete=completion.tables)
@click.option("--repair", is_flag=True, help="Build damaged tables again, and drop damaged unpacked copies.")
@options.folders
@options.running
@options.as_json
def verify(
    names: tuple[str, ...],
    repair: bool,
    as_json: bool,
    **given: Any,
) -> int:
    """Check every chunk and unpacked copy against its checksum. By default, of all tables.

    \b
    Example:
      pdbgen tables verify --repair
    """
    from pdbgen.capacity import Capacity
    from pdbgen.mending import faults_of, mend
    from storage.tables import TableStore

    site = Site.taken_from(given)
    opened, status = TableStore(site.store), 0
    with Display() as display, site.pool() as pool:
        for name in _chosen(opened, names):
            if not names and name not in opened:
                _say_unfinished(name)
                continue
            if repair:
                faults = mend(name, Capacity.of(opened, pool, site.memory), site.cache, pool, display)
            else:
                faults = faults_of(name, opened, site.cache)
            status |= bool(faults) and not repair
            if as_json:
                print_json([{"name": name, "ok": not faults, "faults": faults, "repaired": bool(faults) and repair}])
            else:
                lines = [f"{name}: {'repaired' if faults else 'ok'}"] if repair or not faults else faults
                display.print("\n".join(map(printable, lines)))
    return status


@tables.command()
@click.argument("names", nargs=-1, shell_complete=completion.tables)
@click.option("--all", "everything", is_flag=True, help="Remove every table in the store.")
@options.folders
@options.as_json
def remove(names: tuple[str, ...], everything: bool, store: str | None, cache: str | None, as_json: bool) -> None:
    """Delete tables, and this node's unpacked copies of them.

    \b
    Example:
      pdbgen tables remove hanoi-4-pegs-12-discs
    """
    from storage.cache import NodeCache
    from storage.tables import TableStore

    if bool(names) == everything:
        raise click.UsageError("name the tables to remove, or give --all")
    opened = TableStore(store)
    for name in dict.fromkeys(_chosen(opened, names)):
        opened.remove(name)
        NodeCache(cache).remove(name)
        if as_json:
            print_json([{"name": name, "removed": True}])
        else:
            click.echo(printable(f"removed {name}"))


@tables.command()
@click.argument("names", nargs=-1, shell_complete=completion.tables)
@click.option("--to", "target", metavar="PATH|URL", required=True, help="The store to copy them to.")
@options.store_alone
@options.as_json
def copy(names: tuple[str, ...], target: str, store: str | None, cache: str | None, as_json: bool) -> None:
    """Copy tables to another store, checking every chunk. By default, all. A rerun sends only what is missing.

    \b
    Example:
      pdbgen tables copy --to s3://team/tables
    """
    from pdbgen.events import Progress
    from storage.copying import copy_table
    from storage.tables import TableStore

    source = TableStore(store)
    with Display() as display:
        for name in _chosen(source, names):
            if not names and name not in source:
                _say_unfinished(name)
                continue
            sent = copy_table(name, source, TableStore(target), lambda *counts: display(Progress("copying", *counts)))
            if as_json:
                print_json([{"name": name, "chunks_sent": sent}])
            else:
                display.print(printable(f"{name}: {counted(sent, 'chunk')} sent"))


@tables.command(cls=PatternCommand)
@options.puzzle
@click.option("--to", "folder", type=click.Path(file_okay=False, path_type=Path), required=True, help="A folder.")
@options.heuristic
@options.folders
@options.as_json
def export(puzzle: str, folder: Path, as_json: bool, **choices: Any) -> None:
    """Write stored tables as plain bytes in lexicographic order, each with a description in JSON.

    PUZZLE may also be the name of one table.

    \b
    Example:
      pdbgen tables export 15-puzzle --heuristic 6-6-3 --to exported
    """
    from pdbgen.tiles.exporting import export_tables

    if re.fullmatch(r"\w+:", next(iter(folder.parts), "")):
        raise click.UsageError("export writes to a folder on this machine, and not to a URL")
    with Display() as display:
        for file, entries in export_tables(puzzle, folder, display, **choices):
            if as_json:
                print_json([{"path": file, "description": file.with_suffix(".json"), "entries": entries}])
            else:
                display.print(printable(f"{file}: {entries:,} entries"))
