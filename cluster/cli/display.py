"""What people see: notices and a progress bar on stderr, and tables on stdout."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Self

import click

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

    from pdbgen.events import Notice, Progress

_CONTROLS = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160))}


def printable(text: str) -> str:
    """Users' text with its control characters spelt out, so that it cannot drive the terminal."""
    return text if text.isprintable() else text.translate(_CONTROLS).encode(errors="replace").decode()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def print_json(records: Iterable[Mapping[str, Any]]) -> None:
    import orjson

    click.echo(b"".join(orjson.dumps(each, str, orjson.OPT_APPEND_NEWLINE) for each in records), nl=False)


def table_lines(header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """The first column is set to the left, and the others to the right."""
    lines = [list(map(printable, row)) for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return [
        "  ".join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:], strict=True)]).rstrip()
        for first, *others in lines
    ]


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    click.echo("\n".join(table_lines(header, rows)))


class Display:
    """A listener. The bar appears on a terminal only, so logs stay clean."""

    def __init__(self) -> None:
        self._bar: Bar | None = None
        self._task = ""
        self._is_terminal = sys.stderr.isatty()

    def __call__(self, event: Notice | Progress) -> None:
        from pdbgen.events import Notice

        if isinstance(event, Notice):
            self.say(event.text)
        elif self._is_terminal:
            self._show(event)

    def say(self, text: str) -> None:
        self._print_above_bar(printable(text), err=True)

    def print(self, text: str | bytes) -> None:
        self._print_above_bar(text, err=False)

    def _print_above_bar(self, text: str | bytes, err: bool) -> None:
        if self._bar is not None and (err or sys.stdout.isatty()):
            self._bar.console.out(text if isinstance(text, str) else text.decode(), highlight=False)
        else:
            click.echo(text, err=err)

    def _show(self, event: Progress) -> None:
        from rich import progress
        from rich.console import Console

        if self._bar is None:
            columns = progress.TextColumn("{task.description}"), progress.BarColumn(), progress.TaskProgressColumn()
            times = progress.TimeElapsedColumn(), progress.TextColumn("{task.fields[left]}", "progress.remaining")
            self._bar = progress.Progress(
                *columns, *times, console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._bar.start()
        if event.task != self._task:
            for number in self._bar.task_ids:
                self._bar.remove_task(number)
            self._bar.add_task(event.task, total=None, left="")
            self._task = event.task
        if event.total:  # as a fraction, because Rich forgets its speed whenever the total changes
            task = self._bar.tasks[0]
            left = task.time_remaining if event.seconds_left is None else min(event.seconds_left, 1e12)
            text = "" if left is None else f"{timedelta(seconds=round(left))} left"
            self._bar.update(task.id, completed=event.done / event.total, total=1, left=text)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None
