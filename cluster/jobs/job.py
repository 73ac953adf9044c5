"""A job as any machine sees it. The store has the last word; a cluster is asked only if the user names it.

So Ray's token never goes to an address that somebody else wrote in a shared store, unless the job is resumed there.
"""

import dataclasses
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import pdbgen
from cluster.jobs.gateway import ENDED, Gateway
from cluster.jobs.request import Request
from pdbgen.building import BuiltTable
from pdbgen.errors import InputError
from pdbgen.events import Listener, Notice, Progress, ignore
from pdbgen.sizes import parse_size
from solve.batches import require_timeout
from solve.kind import Kind
from solve.result_log import ResultLog
from solve.results import Result
from storage.errors import MissingJobError
from storage.files import Location
from storage.jobs import JobFolder
from storage.journal import Journal
from storage.tables import TableStore
from workers.pool import PoolError

State = Literal["starting", "waiting", "running", "finished", "failed", "cancelled", "lost"]
SILENT_SECONDS = 45
"""A driver that has not reported for so long is taken for lost."""
START_SECONDS = 120
_STORE_KEY, _JOB_KEY = "pdbgen_store", "pdbgen_job"
_NOT_FOUND = 127


class NotStartedError(PoolError):
    """The cluster is not running the attempt, or will stop it at once."""


@dataclass(frozen=True)
class Limits:
    """What may change from one attempt to the next."""

    workers: int | None = None
    memory: int | str | None = None
    timeout: float | None = None
    cache: str | None = None

    def __post_init__(self) -> None:
        require_timeout(self.timeout)
        parse_size(self.memory or 0)
        if self.workers is not None and self.workers < 1:
            raise InputError(f"a job needs at least one worker, not {self.workers}")


@dataclass(frozen=True)
class JobStatus:
    id: str
    command: str
    kind: str
    submitted: float
    """This and `updated` are Unix times."""
    attempt: int
    address: str | None
    state: State
    updated: float
    task: str | None = None
    done: int = 0
    total: int | None = None
    """Of the task's units: for `solving`, about how many instances, or bundles of random games, there are."""
    statuses: Mapping[str, int] = field(default_factory=dict)
    """How many results have each status, up to the first instance that has none yet."""
    notices: Sequence[str] = ()
    message: str | None = None
    """Why it is waiting, or did not finish."""

    @property
    def has_ended(self) -> bool:
        return self.state not in ("starting", "waiting", "running")


class Job:
    def __init__(self, folder: JobFolder, gateway: Gateway | None = None) -> None:
        self.id, self.request = folder.id, Request(**folder.record())
        self._folder, self._gateway, self._launched = folder, gateway, 0

    def __repr__(self) -> str:
        return f"<Job {self.id}: {self.request.command} {self.request.kind}>"

    def status(self) -> JobStatus:
        number, is_asked_to_stop = self._folder.latest_attempt()
        status = self._reported(number)
        if status.has_ended or (cause := self._why_lost(status)) is None:
            return status
        if (latest := self._reported(number)).has_ended:  # it may have ended while the cluster was asked
            return latest
        return dataclasses.replace(latest, state="cancelled" if is_asked_to_stop else "lost", message=cause)

    def wait(self, timeout: float | None = None, listener: Listener = ignore) -> JobStatus:
        """Returns once it has ended, in whatever state.

        Raises:
            TimeoutError: After `timeout` seconds. The job goes on.
        """
        began, said = time.monotonic(), set()
        while True:
            status = self.status()
            for text in status.notices:
                if text not in said:
                    said.add(text)
                    listener(Notice(text))
            if status.has_ended:
                return status
            listener(Progress(status.task or status.state, status.done, status.total))
            if (waited := time.monotonic() - began) >= (float("inf") if timeout is None else timeout):
                raise TimeoutError(f"job {self.id} is still {status.state} after {timeout:g} seconds")
            time.sleep(min(0.1 + waited / 50, 2))

    def results(self) -> Iterator[Result | BuiltTable]:
        """Those that are stored so far, in input order. For a build: its tables, once it has finished."""
        if self.request.command == "build":
            yield from self.tables()
            return
        with self.result_log() as (_, log):
            for group in log.all_saved():
                yield from group

    def tables(self) -> list[BuiltTable]:
        reports = map(self._folder.report, range(self._folder.latest_attempt()[0], 0, -1))
        report = next((each for each in reports if each and "tables" in each), {})
        return [BuiltTable(**each | {"histogram": tuple(each["histogram"])}) for each in report.get("tables", [])]

    @contextmanager
    def result_log(self) -> Iterator[tuple[Kind, ResultLog]]:
        """A copy, on this machine, of the journal as it stands."""
        with tempfile.TemporaryDirectory(prefix="pdbgen-") as scratch:
            kind = self.request.open_kind(Path(scratch))
            with closing(Journal(Path(scratch, "journal"), self.request.stamp, pdbgen.__version__)) as journal:
                journal.take_in(self._folder.segments())
                yield kind, ResultLog(journal, kind.result_type)

    def cancel(self) -> JobStatus:
        """Stops it, and keeps all that it has done."""
        if (status := self.status()).state in ("finished", "failed", "cancelled"):
            return status
        self._folder.ask_to_stop(status.attempt)
        return self.wait()

    def resume(self, address: str | None = None, **limits: Any) -> None:
        """Does what is missing, on this cluster or else on the last. `workers`, `memory` and `timeout` may change."""
        status = self._reported(self._folder.latest_attempt()[0])
        gateway = Gateway(address) if address else self._gateway or Gateway(status.address)
        details = gateway.details(self._name_of(status.attempt))
        is_heard = not status.has_ended and time.time() - status.updated < SILENT_SECONDS
        if is_heard and details is not None and details["status"] not in ENDED:
            raise PoolError(f"job {self.id} is still {status.state}; cancel it first")
        earlier = (self._folder.attempt(status.attempt) or {}).get("limits", {})
        self.launch(gateway, Limits(**earlier | {name: each for name, each in limits.items() if each is not None}))

    def launch(self, gateway: Gateway, limits: Limits) -> None:
        """Starts an attempt, and waits until its driver has found the store and the workers to be in order."""
        folder, self._gateway = self._folder, gateway
        number = folder.latest_attempt()[0] + 1
        terms = {"address": gateway.url, "version": pdbgen.__version__, "time": time.time()}
        name, command = self._name_of(number), ["pdbgen", "jobs", "drive", self.id, str(number), str(folder.store)]
        # Ray's head may have been started without its environment on the PATH, and may share ours.
        entrypoint = f'PATH="$PATH":{shlex.quote(str(Path(sys.executable).parent))} {shlex.join(command)}'
        try:
            gateway.details(name)
        except PoolError as error:
            raise NotStartedError(error) from None
        folder.write_attempt(number, terms | {"limits": dataclasses.asdict(limits)})
        self._launched = number
        with self.cancelled_if_stopped():
            try:
                gateway.submit(name, entrypoint, {_STORE_KEY: str(folder.store), _JOB_KEY: self.id})
            except PoolError as error:
                folder.ask_to_stop(number)  # in case it arrived after all
                raise NotStartedError(error) from None
            deadline = time.monotonic() + START_SECONDS
            while (status := self.status()).state == "starting" and time.monotonic() < deadline:
                time.sleep(0.1)
        if status.state == "starting":
            folder.ask_to_stop(number)
            raise PoolError(
                f"job {self.id} did not start within {START_SECONDS} seconds, and is cancelled; see Ray's logs"
            )
        if status.state in ("failed", "lost") and status.task is None:
            raise NotStartedError(f"the cluster cannot run the job: {status.message}")

    @contextmanager
    def cancelled_if_stopped(self) -> Iterator[None]:
        """On Ctrl-C, for the attempt that was launched here. There is time for just one call to the store."""
        try:
            yield
        except BaseException as stop:
            if not isinstance(stop, Exception):
                self._folder.ask_to_stop(self._launched)
                stop.add_note(f"Job {self.id} is cancelled, and `pdbgen jobs resume` takes it up.")
            raise

    def _name_of(self, attempt: int) -> str:
        return f"pdbgen-{self.id}-{attempt}"

    def _reported(self, number: int) -> JobStatus:
        request, terms = self.request, self._folder.attempt(number) or {}
        report = self._folder.report(number) or {"state": "starting", "updated": terms.get("time", request.submitted)}
        report.pop("tables", None)
        return JobStatus(
            self.id, request.command, request.kind, request.submitted, number, terms.get("address"), **report
        )

    def _why_lost(self, status: JobStatus) -> str | None:
        name, silence = self._name_of(status.attempt), time.time() - status.updated
        if self._gateway is not None:
            with suppress(PoolError):
                details = self._gateway.details(name)
                if details is not None and details["status"] not in ENDED:
                    return None
                if details is not None and details.get("driver_exit_code") == _NOT_FOUND:
                    return "the head node has no pdbgen on its PATH"
                if details is not None:
                    words = self._gateway.last_words(name)
                    return words.removeprefix("Error: ") if "Error" in words else "its driver died"
                if status.state != "starting" and status.address == self._gateway.url:
                    return "the cluster no longer knows it"
        is_silent = silence > (START_SECONDS if status.state == "starting" else SILENT_SECONDS)
        return f"its driver has not reported for {silence:,.0f} seconds" if is_silent else None


def find(job_id: str, *, store: Location | None = None, address: str | None = None) -> Job:
    """The job with this id. A cluster that is named tells sooner of a lost driver, and knows its own jobs' stores.

    Raises:
        MissingJobError: If the store has no such job.
    """
    gateway = None if address is None else Gateway(address)
    try:
        return Job(JobFolder(TableStore(store).root, job_id), gateway)
    except MissingJobError:
        for folder in _folders_on(gateway) if gateway and store is None else []:
            if folder.id == job_id:
                return Job(folder, gateway)
        raise


def stored(*, store: Location | None = None, address: str | None = None) -> list[Job]:
    """The jobs in a store, oldest first. With a cluster and no store, also those that the cluster knows."""
    gateway = None if address is None else Gateway(address)
    folders = {*JobFolder.all_in(TableStore(store).root), *(_folders_on(gateway) if gateway and store is None else [])}
    jobs = []
    for folder in folders:
        with suppress(MissingJobError):
            jobs.append(Job(folder, gateway))
    return sorted(jobs, key=lambda job: job.request.submitted)


def _folders_on(gateway: Gateway) -> list[JobFolder]:
    labels = (each.get("metadata") or {} for each in gateway.submissions())
    return [JobFolder(TableStore(each[_STORE_KEY]).root, each[_JOB_KEY]) for each in labels if _JOB_KEY in each]
