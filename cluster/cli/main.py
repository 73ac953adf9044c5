"""The entry point: it gathers the commands, and turns errors and signals into messages and exit statuses."""

import gc
import os
import sys
from contextlib import suppress

import click

import pdbgen
from cluster.cli import batches, builds, completion, instances, jobs, predictions, reports, tables
from cluster.cli.display import printable
from cluster.cli.signals import Stopped, stop_on_signals
from pdbgen.shadowing import shadows

COULD_NOT_RUN = 2
BROKEN_PIPE = 141


class _Program(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # Click would exit with 1, which means that an instance got no answer
            return BROKEN_PIPE


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(pdbgen.__version__, prog_name="pdbgen")
def cli() -> None:
    """Builds pattern databases, and solves batches of puzzles optimally.

    \b
    Example:
      pdbgen generate 15-puzzle --count 100 --seed 1 | pdbgen solve 15-puzzle -
    """


for _command in (
    builds.build,
    batches.solve,
    instances.generate,
    instances.check,
    instances.lookup,
    predictions.predict,
    reports.report,
    tables.tables,
    jobs.jobs,
    completion.completion,
):
    cli.add_command(_command)


def main(arguments: list[str] | None = None) -> int:
    try:
        return int(cli.main(arguments, "pdbgen", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return COULD_NOT_RUN
    except Stopped as stop:
        click.echo("\n".join([f"Stopped by {stop.signal.name}.", *getattr(stop, "__notes__", [])]), err=True)
        return stop.status
    except SystemExit as request:  # how Click ends after completing a word
        return int(request.code or 0)
    except Exception as error:
        from pdbgen.errors import InputError
        from storage.errors import StorageError
        from workers.pool import PoolError

        if isinstance(error, InputError | StorageError | PoolError | OSError | MemoryError):
            click.echo(f"Error: {printable(str(error)) or 'out of memory'}", err=True)
        else:
            sys.excepthook(type(error), error, error.__traceback__)
        return COULD_NOT_RUN


def run() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # we use none of them, and they slow NumPy's import
    gc.set_threshold(200_000)  # batches make few cycles, and each full collection walks all of Numba's objects
    sys.setswitchinterval(0.0005)  # a worker needs the GIL briefly between kernels, and should not wait for it
    sys.path[:] = [folder for folder in sys.path if not shadows(folder)]
    stop_on_signals()
    status = main()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)  # without waiting for a worker that is compiling, or tearing down a gigabyte page by page
