"""What a shell offers for an argument, and the command that sets that up."""

from collections.abc import Iterable
from typing import Any

import click
from click.shell_completion import CompletionItem, get_completion_class

_VARIABLE = "_PDBGEN_COMPLETE"


def _starting_with(start: str, words: Iterable[str]) -> list[CompletionItem]:
    return [CompletionItem(word) for word in words if word.startswith(start)]


def kinds(ctx: click.Context, parameter: click.Parameter, start: str) -> list[CompletionItem]:
    """A name with sizes is completed up to its colon. What starts no name may be a definition file."""
    from solve.kinds import known_names

    names = ("".join(name.partition(":")[:2]) for name in known_names(parameter.name == "puzzle") if " " not in name)
    return _starting_with(start, names) or [CompletionItem(start, "file")]


def algorithms(ctx: click.Context, parameter: click.Parameter, start: str) -> list[CompletionItem]:
    from cluster.cli.kind_commands import guide_in

    return _starting_with(start, guide.algorithms if (guide := guide_in(ctx)) else ())


def tables(ctx: click.Context, parameter: click.Parameter, start: str) -> list[CompletionItem]:
    from storage.errors import StorageError
    from storage.tables import TableStore

    try:
        return _starting_with(start, TableStore(ctx.params.get("store")).names())
    except StorageError, OSError:
        return []


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that completes pdbgen's words in a shell.

    \b
    Examples:
      eval "$(pdbgen completion bash)"
      pdbgen completion fish | source
    """
    script: Any = get_completion_class(shell)
    click.echo(script(ctx.find_root().command, {}, "pdbgen", _VARIABLE).source())
