"""Options that several commands share."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from cluster.cli.signals import claim_signals

if TYPE_CHECKING:
    from workers.pool import Pool

Command = TypeVar("Command", bound=Callable[..., Any])
MAX_WORKERS = 4096


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


goal = click.option("--goal", metavar="GOAL", help="blank-first (the default), blank-last, snail, or a board.")
heuristic = _together(
    click.option(
        "--heuristic", metavar="NAME", help="A preset such as 7-8, manhattan, best, auto, or a catalogue file."
    ),
    click.option("--pattern", "patterns", metavar="TILES...", multiple=True, help="Disjoint patterns: 1-7 8-15."),
    click.option(
        "--blank",
        type=click.Choice(["region", "ignore"], case_sensitive=False),
        default="region",
        help="region (the default) tracks the blank; ignore takes the least value over its places.",
    ),
    goal,
)
mirror = click.option("--mirror/--no-mirror", default=True, help="Whether to look up mirror images too. Default: yes.")
folders = _together(
    click.option(
        "--store", metavar="PATH", help="The folder of tables. Default: PDBGEN_STORE, or in your cache folder."
    ),
    click.option("--cache", metavar="PATH", help="This node's unpacked tables. Default: PDBGEN_CACHE, or likewise."),
)
running = _together(
    click.option(
        "--cluster", "address", metavar="ADDRESS", help="local, auto or HOST:6379, for Ray. Default: threads."
    ),
    click.option("--workers", type=click.IntRange(1, MAX_WORKERS), metavar="N", help="Default: the usable cores."),
    click.option("--memory", metavar="SIZE", help="The most to use, such as 8G. Default: what is available."),
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line, and nothing else.")


class PatternCommand(click.Command):
    """Lets one `--pattern` take several values. Click gives an option a fixed number of them."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelt_out: list[str] = []
        for argument in args:
            follows_pattern = spelt_out[-2:-1] == ["--pattern"] or "".join(spelt_out[-1:]).startswith("--pattern=")
            if follows_pattern and re.fullmatch(r"[1-9][\d,-]*", argument) and not Path(argument).exists():
                spelt_out.append("--pattern")
            spelt_out.append(argument)
        return super().parse_args(ctx, spelt_out)


@contextmanager
def pool_at(address: str | None, workers: int | None) -> Iterator["Pool"]:
    from cluster.connection import connect

    with connect(address, workers=workers) as pool:
        if address is not None:
            claim_signals()
        yield pool
