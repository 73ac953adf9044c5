"""One attempt at a job. Ray runs it on the head node."""

import signal
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path
from typing import Any, NoReturn

import pdbgen
from cluster.connection import connect, require_same_version
from cluster.jobs.job import Limits
from cluster.jobs.reporting import Reporter
from cluster.jobs.request import Request, download
from pdbgen.events import Notice
from solve.batches import solve_feed
from solve.bundles import Tally
from solve.kind import Setting
from solve.parts import Part
from solve.result_log import ResultLog
from solve.selecting import build_or_select
from storage.errors import MissingJobError
from storage.jobs import JobFolder
from storage.journal import Journal
from storage.tables import TableStore
from workers.pool import NoRoomError, Pool

ROOM_SECONDS = 3


class _Cancelled(BaseException):
    pass


def drive(store: str, job_id: str, attempt: int) -> None:
    """Call it from the main thread. SIGTERM, which is how Ray stops a job, cancels it."""
    folder = JobFolder(TableStore(store).root, job_id)
    if (terms := folder.attempt(attempt)) is None:
        raise MissingJobError(f"the cluster cannot see the store {store}; use a shared folder, or a URL such as s3://")
    require_same_version(terms["version"], pdbgen.__version__)
    main_thread = threading.get_ident()
    _cancel_on_signal()
    reporter = Reporter(folder, attempt, lambda: signal.pthread_kill(main_thread, signal.SIGTERM))
    ending: dict[str, Any] = {"state": "cancelled", "message": None}
    try:
        _Attempt(folder, Limits(**terms["limits"]), reporter).run()
        ending["state"] = "finished"
    except _Cancelled:
        pass
    except Exception as error:
        ending.update(state="failed", message=str(error) or type(error).__name__)
        raise
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        reporter.close(**ending)


def _cancel_on_signal() -> None:
    def cancel(number: int, frame: object) -> NoReturn:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second must not cut the saving short
        raise _Cancelled

    signal.set_wakeup_fd(-1)  # the command line's watchdog would not wait for the store
    signal.signal(signal.SIGTERM, cancel)


class _Attempt:
    def __init__(self, folder: JobFolder, limits: Limits, reporter: Reporter) -> None:
        self._folder, self._limits, self._reporter = folder, limits, reporter
        self._request = Request(**folder.record())

    def run(self) -> None:
        work = self._build if self._request.command == "build" else self._solve
        while True:
            try:
                with tempfile.TemporaryDirectory(prefix="pdbgen-") as scratch, self._pool() as pool:
                    self._reporter.update(state="running", task="preparing", message=None)
                    return work(pool, Path(scratch))
            except NoRoomError as error:
                self._reporter.update(state="waiting", message=str(error))
                time.sleep(ROOM_SECONDS)

    def _pool(self) -> Pool:
        return connect("auto", workers=self._limits.workers)

    def _build(self, pool: Pool, scratch: Path) -> None:
        puzzle, options = self._request.arguments(scratch)
        store, memory = str(self._folder.store), self._limits.memory
        built = build_or_select(puzzle, store=store, memory=memory, pool=pool, listener=self._reporter, **options)
        self._reporter.update(tables=[vars(table) for table in built], task="building", done=1, total=1)

    def _solve(self, pool: Pool, scratch: Path) -> None:
        request, limits, reporter = self._request, self._limits, self._reporter
        kind, tally = request.open_kind(scratch), Tally()
        download(self._folder.inputs, scratch / "inputs")
        feed = request.feed(kind, scratch / "inputs", reporter)
        setting = Setting.of(pool, str(self._folder.store), limits.cache, limits.memory, limits.timeout, reporter)
        part = Part.parse(request.stamp["part"]) if "part" in request.stamp else None
        with closing(Journal(scratch / "journal", request.stamp, pdbgen.__version__)) as journal:
            journal.take_in(self._folder.segments())
            journal.on_append = reporter.send
            if journal.kept:
                reporter(Notice(f"going on from {journal.kept:,} stored {'bundles' if kind.bundles else 'results'}"))
            with closing(solve_feed(kind, feed, setting, ResultLog(journal, kind.result_type), part)) as results:
                for ready in results:
                    tally.add(ready)
                    reporter.update(statuses=dict(tally.statuses))
        reporter.update(task="solving", done=tally.statuses.total(), total=tally.statuses.total())
