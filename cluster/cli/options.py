"""Options that several commands share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from cluster.cli import completion

MAX_WORKERS = 4096
FILE = click.Path(readable=False)
"""Text, for which a shell completes the names of files."""


def together[Command: Callable[..., Any]](*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


kind = click.argument("kind", shell_complete=completion.kinds)
puzzle = click.argument("puzzle", shell_complete=completion.kinds)
files = click.argument("files", nargs=-1, type=FILE)
goal = click.option("--goal", metavar="GOAL", help="blank-first (the default), blank-last, snail, or a board.")
heuristic = together(
    click.option(
        "--heuristic", metavar="NAME", help="A preset such as 7-8 or large; best, auto, exact; or a catalogue file."
    ),
    click.option("--pattern", "patterns", metavar="PIECES...", multiple=True, help="Disjoint patterns: 1-7 8-15."),
    click.option(
        "--blank",
        type=click.Choice(["region", "ignore"], case_sensitive=False),
        default="region",
        help="region (the default) tracks the blank; ignore takes the least value over its places.",
    ),
    goal,
)
mirror = click.option("--mirror/--no-mirror", default=True, help="Whether to look up mirror images too. Default: yes.")
store = click.option(
    "--store",
    type=FILE,
    metavar="PATH|URL",
    help="For tables and jobs. Default: PDBGEN_STORE, or in your cache folder.",
)
_cache = partial(click.option, "--cache", type=FILE, metavar="PATH")
folders = together(store, _cache(help="This node's unpacked tables. Default: PDBGEN_CACHE, or likewise."))
store_alone = together(store, _cache(hidden=True))
"""For a command that unpacks nothing. It accepts the cache, so that a script can give all commands the same options."""
limits = together(
    click.option("--workers", type=click.IntRange(1, MAX_WORKERS), metavar="N", help="Default: the usable cores."),
    click.option("--memory", metavar="SIZE", help="The most to use, such as 8G. Default: what is available."),
)
running = together(
    click.option(
        "--cluster",
        "address",
        metavar="ADDRESS",
        help="For Ray: local, auto, HOST:6379 or http://HOST:8265. Default: threads.",
    ),
    limits,
)
detach = click.option("--detach", is_flag=True, help="Leave it to the cluster as a job, and print the job's id.")
timeout = click.option("--timeout", type=float, metavar="SECONDS", help="For each instance, building aside.")
output = together(
    click.option(
        "--out", type=click.Path(dir_okay=False, path_type=Path), help="A .jsonl or .csv file. A rerun resumes."
    ),
    click.option("--fields", metavar="NAMES", help="The columns to write, such as id,cost,solution."),
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line, and nothing else.")
