"""`pdbgen generate`, `check` and `lookup`."""

import itertools
import time
from collections.abc import Iterable, Iterator
from typing import Any

import click

from cluster.cli import options
from cluster.cli.display import Display, counted, print_json, printable
from cluster.cli.kind_commands import KindCommand
from cluster.cli.site import Site


def _in_groups[Item](items: Iterable[Item]) -> Iterator[list[Item]]:
    rest = iter(items)
    while True:
        group, deadline = [], time.monotonic() + 0.2  # slow items go out as they come
        for item in itertools.islice(rest, 4096):
            group.append(item)
            if time.monotonic() > deadline:
                break
        if not group:
            return
        yield group


@click.command(cls=KindCommand, example="pdbgen generate {kind} --count 100 --seed 1 > {file}")
@options.kind
@click.option("--count", type=click.IntRange(0, 10**15), default=1, metavar="N", help="How many. Default: 1.")
@click.option("--seed", type=click.IntRange(0), metavar="S", help="Default: a fresh one, which is reported.")
@options.goal
@options.as_json
def generate(kind: str, count: int, seed: int | None, as_json: bool, **choices: Any) -> None:
    """Print random instances, in the form that solve reads.

    Every solvable board is equally likely, unless --walk is given. `pdbgen generate KIND --help` lists the
    options of a kind.

    \b
    Example:
      pdbgen generate 15-puzzle --count 1000 --seed 1 > boards.txt
    """
    import secrets

    from solve.kind import Options
    from solve.kinds import open_kind

    opened = open_kind(kind, Options.of(**choices))
    seed = secrets.randbits(32) if seed is None else seed
    click.echo(printable(f"generating {opened.title}, seed {seed}"), err=True)
    for group in _in_groups(enumerate(itertools.islice(opened.generate(seed), count), 1)):
        if as_json:
            print_json({"id": str(number), **opened.as_json(problem)} for number, problem in group)
        else:
            click.echo("\n".join(opened.as_text(problem) for _, problem in group))


@click.command(cls=KindCommand, example="pdbgen check {kind} {file} --results results.jsonl")
@options.kind
@options.files
@click.option(
    "--results",
    "results_file",
    type=options.FILE,
    metavar="FILE",
    required=True,
    help="What solve wrote: JSON Lines or CSV.",
)
@click.option("--goal", metavar="GOAL", help="Default: the one that the results name.")
@options.as_json
def check(kind: str, files: tuple[str, ...], results_file: str, as_json: bool, **choices: Any) -> int:
    """Replay results, without the solver.

    It checks that each solution is legal, ends at the goal and has the stated cost, and that each unsolvable
    board is so. A plan is run against every state and outcome, and a game's values and strategies
    are certified. A replay cannot show that no shorter solution exists.

    \b
    Example:
      pdbgen check 15-puzzle boards.txt --results results.jsonl
    """
    from solve.checking import check_results
    from solve.feed import Feed, sources_for
    from solve.kind import Options
    from solve.kinds import open_kind
    from solve.result_reading import read_results, result_of
    from solve.sources import sources_of

    result_type = open_kind(kind, Options.of(**choices)).result_type
    results = (result_of(record, result_type) for each in sources_of([results_file]) for record in read_results(each))
    first = list(itertools.islice(results, 1))
    if "goal" in choices:
        choices["goal"] = choices["goal"] or next((str(each.goal) for each in first if each.goal), None)
    opened = open_kind(kind, Options.of(**choices))
    if not files and opened.own_instances() is None:
        raise click.UsageError("name the files of the instances")
    instances = Feed.of_sources(opened, sources_for(opened, files), Display()).waiting()
    total = faults = unchecked = 0
    for verdicts in _in_groups(check_results(opened, instances, itertools.chain(first, results))):
        failed = [verdict for verdict in verdicts if not verdict.ok]
        total, faults = total + len(verdicts), faults + len(failed)
        unchecked += sum(verdict.ok and verdict.message is not None for verdict in verdicts)
        if as_json:
            print_json(map(vars, verdicts))
        elif failed:
            click.echo("\n".join(printable(f"{verdict.id}: {verdict.message}") for verdict in failed))
    if not as_json:
        tally = f"{counted(total - faults - unchecked, 'result')} correct, {counted(faults, 'fault')}"
        click.echo(f"{opened.title}: {tally}" + f"; {unchecked:,} unsolvable, with nothing to replay" * bool(unchecked))
    return 1 if faults else 0


def _estimate_in(record: dict[str, Any]) -> object:
    return record.get("message", "no path") if record["estimate"] is None else record["estimate"]


@click.command(cls=KindCommand, example="pdbgen lookup {kind} {file}")
@options.puzzle
@options.files
@options.heuristic
@options.mirror
@options.folders
@options.running
@options.as_json
def lookup(
    puzzle: str,
    files: tuple[str, ...],
    as_json: bool,
    **choices: Any,
) -> int:
    """Print the lower bound for each instance.

    It builds the tables of a named heuristic if need be. By default it uses the strongest stored preset.

    \b
    Example:
      pdbgen lookup 15-puzzle boards.txt --heuristic 6-6-3
    """
    from solve.feed import Feed
    from solve.kind import Options
    from solve.kinds import open_puzzle
    from solve.sources import sources_of

    site = Site.taken_from(choices)
    opened, sources = open_puzzle(puzzle, Options.of(**choices)), sources_of(files or ["-"])
    with Display() as display, site.pool() as pool:
        display.say(f"looking up {opened.title}")
        feed = Feed.of_sources(opened, sources, display)
        opened.screen([instance for _, instance in feed.sample()])
        estimate = opened.estimator(site.setting(pool, display))
    status = 0
    for group in _in_groups(feed.waiting()):
        faults = [result if (result := opened.settle(each)) and result.status == "invalid" else None for each in group]
        estimates = iter(estimate([each.problem for each, fault in zip(group, faults, strict=True) if not fault]))
        records: list[dict[str, Any]] = [
            {"id": each.id, "estimate": None, "status": fault.status, "message": fault.message}
            if fault
            else {"id": each.id, "estimate": next(estimates)}
            for each, fault in zip(group, faults, strict=True)
        ]
        status |= any(faults)
        if as_json:
            print_json(records)
        else:
            lines = (f"{record['id']:<10}  {_estimate_in(record)}" for record in records)
            click.echo("\n".join(map(printable, lines)))
    return status
