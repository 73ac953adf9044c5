"""Options that several commands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from solve.kind import Choice
    from workers.pool import Pool

Command = TypeVar("Command", bound=Callable[..., Any])
MAX_WORKERS = 4096
_FOR_PUZZLES = ("heuristic", "patterns", "blank", "goal", "mirror", "all_solutions")
_PARAMS = "pdbgen.params"
FILE = click.Path(readable=False)
"""Text, for which a shell completes the names of files."""


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


goal = click.option("--goal", metavar="GOAL", help="blank-first (the default), blank-last, snail, or a board.")
heuristic = together(
    click.option(
        "--heuristic", metavar="NAME", help="A preset such as 7-8 or large; best, auto, exact; or a catalogue file."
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
store = click.option(
    "--store", metavar="PATH|URL", help="For tables and jobs. Default: PDBGEN_STORE, or in your cache folder."
)
folders = together(
    store,
    click.option("--cache", metavar="PATH", help="This node's unpacked tables. Default: PDBGEN_CACHE, or likewise."),
)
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


class PatternCommand(click.Command):
    """Lets one `--pattern` take several values. Click gives an option a fixed number of them."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelt_out: list[str] = []
        for argument in args:
            follows_pattern = spelt_out[-2:-1] == ["--pattern"] or "".join(spelt_out[-1:]).startswith("--pattern=")
            if (
                follows_pattern
                and re.fullmatch(r"\d[\d,=-]*|[a-zA-Z][\w.]*[,=][\w.,=-]*|(vars|values):\S+|corners|edges", argument)
                and not Path(argument).exists()
            ):
                spelt_out.append("--pattern")
            # A burnt stack may start with a minus.
            is_value = argument[1:].isdecimal() and "".join(spelt_out[-1:]).startswith("--")
            spelt_out.append(f" {argument}" if re.match(r"-\d+([\s,]|$)", argument) and not is_value else argument)
        return super().parse_args(ctx, spelt_out)


class KindCommand(PatternCommand):
    """Offers the options of the kind that its arguments name, and drops the puzzles' if it is none."""

    options_like: str | None = None
    """The command whose options of a kind it takes, if not its own."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and not set(args) <= set(ctx.help_option_names):
            from solve.kinds import family_of

            if family := next(filter(None, map(family_of, self._possible_kinds(args))), None):
                name = self.options_like or self.name
                own = [_option_of(choice) for choice in family.choices if name in choice.commands]
                shared = [each for each in self.params if family.is_puzzle or each.name not in _FOR_PUZZLES]
                ctx.meta[_PARAMS] = [*own, *shared]
        return super().parse_args(ctx, args)

    def _possible_kinds(self, args: list[str]) -> list[str]:
        """Less the values of the shared options, which may be files too."""
        with_values = {
            flag for each in self.params if isinstance(each, click.Option) and not each.is_flag for flag in each.opts
        }
        return [argument for before, argument in zip(["", *args], args, strict=False) if before not in with_values]

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        usual = super().get_params(ctx)
        return [*ctx.meta[_PARAMS], *usual[len(self.params) :]] if _PARAMS in ctx.meta else usual


def _option_of(choice: "Choice") -> click.Option:
    flag = "--" + choice.name.replace("_", "-")
    if choice.type is bool:
        return click.Option([flag], is_flag=True, help=choice.help)
    kind = click.IntRange(choice.least) if choice.type is int else click.STRING
    return click.Option([flag], type=kind, metavar=choice.metavar, help=choice.help)


def is_job(address: str | None, detach: bool) -> bool:
    return detach or (address or "").startswith(("http://", "https://"))


def pool_at(address: str | None, workers: int | None) -> "Pool":
    from cluster.connection import connect

    return connect(address, workers=workers)
