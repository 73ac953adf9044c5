"""Commands whose options, help and example depend on the kind that their arguments name."""

import copy
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from solve.kind import Choice, Guide
    from solve.kinds import Family

_FOR_PUZZLES = ("heuristic", "patterns", "blank", "goal", "mirror", "all_solutions")
_PARAMS, _KIND = "pdbgen.params", "pdbgen.kind"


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

    def __init__(self, *arguments: Any, example: str, **settings: Any) -> None:
        """The example's `{kind}` and `{file}` are filled in for the help of one kind."""
        super().__init__(*arguments, **settings)
        self._example = example

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or set(args) <= set(ctx.help_option_names):
            return super().parse_args(ctx, args)
        from solve.kinds import family_of, unknown_kind

        names = self._possible_kinds(args)
        for name in names:
            if family := family_of(name):
                ctx.meta[_PARAMS], ctx.meta[_KIND] = self._params_for(family), (name, family)
                break
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption:
            if _KIND in ctx.meta or not names or names[0].startswith("-"):
                raise
            raise unknown_kind(names[0]) from None  # the option may be one of the kind that was meant

    def _possible_kinds(self, args: list[str]) -> list[str]:
        """Not the values of the shared options, which may be files too."""
        with_values = {
            flag for each in self.params if isinstance(each, click.Option) and not each.is_flag for flag in each.opts
        }
        return [argument for before, argument in zip(["", *args], args, strict=False) if before not in with_values]

    def _params_for(self, family: Family) -> list[click.Parameter]:
        own = [_option_of(choice) for choice in family.choices if (self.options_like or self.name) in choice.commands]
        return [*own, *(each for each in self.params if family.is_puzzle or each.name not in _FOR_PUZZLES)]

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        usual = super().get_params(ctx)
        return [*ctx.meta[_PARAMS], *usual[len(self.params) :]] if _PARAMS in ctx.meta else usual

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if (guide := guide_in(ctx)) is None:
            return super().format_help(ctx, formatter)
        from shlex import quote

        from cluster.cli.display import printable

        own, example = copy.copy(self), self._example.format(kind=printable(quote(ctx.meta[_KIND][0])), file=guide.file)
        own.help = re.sub(
            r"\x08\n\s*Example.*", lambda _: "\b\n    Example:\n      " + example, self.help or "", flags=re.S
        )
        ctx.meta[_PARAMS] = [_explained(each, guide) for each in ctx.meta[_PARAMS] if each.name not in guide.unused]
        return click.Command.format_help(own, ctx, formatter)


def _explained(parameter: click.Parameter, guide: Guide) -> click.Parameter:
    algorithms = ", ".join([f"{guide.algorithms[0]} (the default)", *guide.algorithms[1:]])
    text = {"algorithm": algorithms + ".", "heuristic": guide.heuristics, "patterns": guide.patterns}.get(
        str(parameter.name)
    )
    if isinstance(parameter, click.Option) and text:
        (parameter := copy.copy(parameter)).help = text
    return parameter


def _option_of(choice: Choice) -> click.Option:
    flag = "--" + choice.name.replace("_", "-")
    if choice.type is bool:
        return click.Option([flag], is_flag=True, help=choice.help)
    kind = click.IntRange(choice.least) if choice.type is int else click.STRING
    return click.Option([flag], type=kind, metavar=choice.metavar, help=choice.help)


def guide_in(ctx: click.Context) -> Guide | None:
    name, family = ctx.meta.get(_KIND, ("", None))
    return family.guide_for(name) if family else None
