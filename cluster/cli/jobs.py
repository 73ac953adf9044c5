"""`pdbgen jobs`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cluster.cli import options
from cluster.cli.attending import announce, print_results
from cluster.cli.display import Display, counted, print_json, print_table, printable
from cluster.cli.printing import exit_status_for

if TYPE_CHECKING:
    from cluster.jobs import Job, JobStatus

_job_id = click.argument("job_id", metavar="ID")
_whereabouts = options.together(
    options.store,
    click.option("--cluster", "address", metavar="URL", help="The cluster, such as http://HOST:8265, to ask as well."),
    options.as_json,
)


@click.group()
def jobs() -> None:
    """Follow, stop or resume what was submitted with --detach.

    \b
    Example:
      pdbgen jobs results 20270104-093000-4f2a9c --store s3://team/tables --out results.jsonl
    """


def _found(job_id: str, store: str | None, address: str | None) -> Job:
    from cluster.jobs import find

    return find(job_id.strip().lower(), store=store, address=address)


def _progress(status: JobStatus) -> str:
    if status.task == "solving":
        return f"{status.done:,}" + (f" of {status.total:,}" if status.total else "")
    return f"{status.task} {status.done / status.total:.0%}" if status.total else status.task or "-"


def _when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))


def _print_status(status: JobStatus, as_json: bool) -> None:
    if as_json:
        print_json([vars(status)])
        return
    facts = {"job": status.id, "work": f"{status.command} {status.kind}", "state": status.state, "why": status.message}
    facts |= {
        "progress": _progress(status),
        "results": ", ".join(f"{n:,} {name}" for name, n in status.statuses.items()),
    }
    facts |= {"cluster": status.address, "attempt": str(status.attempt)}
    facts |= {"submitted": _when(status.submitted), "last report": _when(status.updated)}
    for label, value in [*facts.items(), *(("notice", text) for text in status.notices)]:
        if value:
            click.echo(printable(f"{label:<12} {value}"))


def _exit_status(status: JobStatus) -> int:
    if status.state != "finished":
        return 1 if status.state == "cancelled" else 2
    return exit_status_for(status.statuses)


@jobs.command("list")
@_whereabouts
def list_jobs(store: str | None, address: str | None, as_json: bool) -> None:
    """List the jobs in the store, oldest first.

    \b
    Example:
      pdbgen jobs list --store s3://team/tables
    """
    from concurrent.futures import ThreadPoolExecutor

    from cluster.jobs import Job, stored

    with ThreadPoolExecutor(8) as executor:
        found = list(executor.map(Job.status, stored(store=store, address=address)))
    if as_json:
        print_json(map(vars, found))
        return
    if found:
        rows = ((each.id, f"{each.command} {each.kind}", each.state, _progress(each)) for each in found)
        print_table(("job", "work", "state", "progress"), rows)
    click.echo(counted(len(found), "job"))


@jobs.command()
@_job_id
@_whereabouts
def show(job_id: str, store: str | None, address: str | None, as_json: bool) -> None:
    """Show a job's state and progress.

    \b
    Example:
      pdbgen jobs show 20270104-093000-4f2a9c
    """
    _print_status(_found(job_id, store, address).status(), as_json)


@jobs.command()
@_job_id
@click.option("--timeout", type=click.FloatRange(0), metavar="SECONDS", help="Give up waiting. The job goes on.")
@_whereabouts
def wait(job_id: str, timeout: float | None, store: str | None, address: str | None, as_json: bool) -> int:
    """Wait until a job ends, and exit as its command would have.

    \b
    Example:
      pdbgen jobs wait 20270104-093000-4f2a9c --timeout 3600
    """
    with Display() as display:
        status = _found(job_id, store, address).wait(timeout, display)
    _print_status(status, as_json)
    return _exit_status(status)


@jobs.command()
@_job_id
@options.output
@_whereabouts
def results(
    job_id: str, out: Path | None, fields: str | None, store: str | None, address: str | None, as_json: bool
) -> int:
    """Print or save a job's results so far, in input order.

    \b
    Example:
      pdbgen jobs results 20270104-093000-4f2a9c --out results.jsonl
    """
    job = _found(job_id, store, address)
    return print_results(job, job.status(), out, fields, as_json)


@jobs.command()
@_job_id
@_whereabouts
def cancel(job_id: str, store: str | None, address: str | None, as_json: bool) -> None:
    """Stop a job. All that it has done is kept.

    \b
    Example:
      pdbgen jobs cancel 20270104-093000-4f2a9c
    """
    _print_status(_found(job_id, store, address).cancel(), as_json)


@jobs.command()
@_job_id
@options.timeout
@options.limits
@_whereabouts
def resume(job_id: str, store: str | None, address: str | None, as_json: bool, **limits: Any) -> int:
    """Do what a job lacks, on --cluster or else where it last ran. Timeouts and failures are tried again.

    \b
    Example:
      pdbgen jobs resume 20270104-093000-4f2a9c --timeout 600
    """
    job = _found(job_id, store, address)
    job.resume(**limits)
    return announce(job, as_json)


@jobs.command(hidden=True)
@_job_id
@click.argument("attempt", type=int)
@click.argument("store")
def drive(job_id: str, attempt: int, store: str) -> None:
    """What Ray runs. Every version takes these arguments, so that it can say which version it is."""
    from cluster.jobs.driver import drive

    drive(store, job_id, attempt)
