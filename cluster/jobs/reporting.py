"""Keeps a running job's folder up to date, and learns there when the job is to stop."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from pdbgen.events import Notice, Progress
from storage.errors import StorageError
from storage.jobs import JobFolder

LEAST_SECONDS, MOST_SECONDS, AGE_SHARE = 0.5, 10, 0.01
"""It reports after this share of the time so far, within these bounds. A kill costs the work since the last report."""
STORE_PATIENCE_SECONDS = 600
MOST_NOTICES = 20


class Reporter:
    """A listener. While the store does not answer, results wait here and the work goes on."""

    def __init__(self, folder: JobFolder, attempt: int, stop: Callable[[], None]) -> None:
        self._folder, self._attempt, self._stop = folder, attempt, stop
        self._report: dict[str, Any] = {"state": "starting", "notices": []}
        self._unsent: deque[bytes] = deque()
        self._segment, self._segments_sent = b"", 0
        self._began = self._reached = time.monotonic()
        self._woken, self._is_closed = threading.Event(), False
        self._thread = threading.Thread(target=self._keep_reporting, name="reporter", daemon=True)
        self._thread.start()

    def __call__(self, event: Notice | Progress) -> None:
        if isinstance(event, Notice):
            self._report["notices"] = [*self._report["notices"], event.text][-MOST_NOTICES:]
        else:
            self._report.update(task=event.task, done=event.done, total=event.total)

    def update(self, **fields: Any) -> None:
        self._report.update(fields)
        if "state" in fields:
            self._woken.set()

    def send(self, lines: bytes) -> None:
        self._unsent.append(lines)

    def close(self, **fields: Any) -> None:
        """The last report goes after the last results, so a job that reads as finished has them all."""
        self._is_closed = True
        self._woken.set()
        self._thread.join()
        self._report.update(fields)
        while not self._try_to(self._flush):
            time.sleep(LEAST_SECONDS)

    def _keep_reporting(self) -> None:
        try:
            while not self._is_closed:
                self._woken.clear()
                self._try_to(self._flush)
                self._try_to(self._obey)
                self._woken.wait(min(max(AGE_SHARE * (time.monotonic() - self._began), LEAST_SECONDS), MOST_SECONDS))
        except StorageError, OSError:
            self._stop()

    def _try_to(self, action: Callable[[], None]) -> bool:
        try:
            action()
        except (StorageError, OSError) as error:
            if time.monotonic() - self._reached > STORE_PATIENCE_SECONDS:
                raise
            print(error, file=sys.stderr, flush=True)  # Ray's log is the only place that can take it
            return False
        return True

    def _flush(self) -> None:
        report = dict(self._report)
        self._segment += b"".join([self._unsent.popleft() for _ in range(len(self._unsent))])
        if self._segment:
            number, self._segments_sent = self._segments_sent, self._segments_sent + 1  # a failed write may yet arrive
            self._folder.write_segment(self._attempt, number, self._segment)
            self._segment = b""
        self._folder.write_report(self._attempt, report | {"updated": time.time()})
        self._reached = time.monotonic()

    def _obey(self) -> None:
        if self._folder.latest_attempt() != (self._attempt, False):
            self._stop()
