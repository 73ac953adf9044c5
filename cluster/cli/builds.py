"""`pdbgen build`."""

from typing import Any

import click

from cluster.cli import options
from cluster.cli.attending import announce, attend
from cluster.cli.display import Display, printable
from cluster.cli.kind_commands import KindCommand
from cluster.cli.printing import print_tables
from cluster.cli.site import Site


@click.command(cls=KindCommand, example="pdbgen build {kind} --heuristic best")
@options.puzzle
@options.heuristic
@click.option("--seed", type=click.IntRange(0), default=0, metavar="S", help="For the search of --heuristic auto.")
@options.store_alone
@options.running
@options.detach
@options.as_json
def build(
    puzzle: str,
    seed: int,
    as_json: bool,
    **choices: Any,
) -> int:
    """Build tables. Those already stored are kept.

    PUZZLE is 8-puzzle, 15-puzzle, 24-puzzle, tiles:WxH, rubik, pocket-cube, pancake:N, burnt-pancake:N, topspin:N,K,
    hanoi:PEGS,DISCS, or a PSVN, KPuzzle or ksolve file. By default it builds the fastest preset that fits.
    For tiles, --heuristic auto searches for the catalogue that solves fastest within --memory, which takes minutes.

    \b
    Examples:
      pdbgen build 15-puzzle --heuristic 7-8
      pdbgen build tiles:5x4 --heuristic auto --memory 2G
      pdbgen build 24-puzzle --pattern 2,3,4,7,8,9 --cluster local
    """
    from solve.kind import Options
    from solve.kinds import open_puzzle
    from solve.selecting import build_or_select

    site = Site.taken_from(choices)
    click.echo(printable(f"building for {open_puzzle(puzzle, Options.of(**choices)).title}"), err=True)
    if site.is_job:
        from cluster.jobs.job import Limits
        from cluster.jobs.submitting import send_build

        job = send_build(puzzle, choices, seed, site.address, site.store, Limits(site.workers, site.memory))
        return announce(job, as_json) if site.detach else attend(job, None, None, as_json)
    with Display() as display, site.pool() as pool:
        built = build_or_select(
            puzzle, seed=seed, store=site.store, memory=site.memory, pool=pool, listener=display, **choices
        )
    print_tables(built, as_json)
    return 0
