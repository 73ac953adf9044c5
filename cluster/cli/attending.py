"""What a command does with a job that it has submitted or found."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cluster.cli.display import Display, counted, print_json
from cluster.cli.printing import ResultPrinter, print_tables

if TYPE_CHECKING:
    from cluster.jobs import Job, JobStatus


def announce(job: Job, as_json: bool) -> int:
    """Only the id goes to stdout, for a script to take."""
    if as_json:
        print_json([{"id": job.id}])
    else:
        click.echo(job.id)
    return 0


def attend(job: Job, out: Path | None, fields: str | None, as_json: bool) -> int:
    """Waits for a job, and prints what the command would have printed had it run here."""
    from workers.pool import PoolError

    with job.cancelled_if_stopped(), Display() as display:
        display.say(f"submitted as job {job.id}")
        status = job.wait(listener=display)
    exit_status = print_results(job, status, out, fields, as_json)
    if status.state != "finished":
        raise PoolError(
            f"job {job.id} is {status.state}: {status.message or 'by request'}; `pdbgen jobs resume` goes on"
        )
    return exit_status


def print_results(job: Job, status: JobStatus, out: Path | None, fields: str | None, as_json: bool) -> int:
    from solve.kind import Options
    from solve.origins import Origin
    from solve.result_file import ResultFile

    is_finished = status.state == "finished"
    if not is_finished:
        click.echo(f"job {job.id} is {status.state}, so these are only its results so far", err=True)
    if job.request.command == "build":
        if out is not None or fields is not None:
            raise click.UsageError("--out and --fields are for a batch, and this job is a build")
        if is_finished:
            print_tables(job.tables(), as_json)
        return int(not is_finished)
    with ExitStack() as stack:
        kind, log = stack.enter_context(job.result_log())
        printer = ResultPrinter(kind, fields, as_json, out is None, Display())
        if out is not None:
            origin = Origin.of(job.request.kind, Options.of(**job.request.options))
            file = stack.enter_context(ResultFile(out, printer.columns, job.request.stamp, kind.result_type, origin))
            file.take_in(log)
            log = file
        count = 0
        for ready in log.all_saved():
            log.write(ready)
            printer(ready)
            count += len(ready)
    exit_status = printer.finish(f"results in {out}" if out else "")
    if is_finished and count < status.done:
        from storage.errors import DamagedError

        raise DamagedError(
            f"{counted(status.done - count, 'stored result')} cannot be read; `pdbgen jobs resume` mends that"
        )
    return exit_status if is_finished else 1
