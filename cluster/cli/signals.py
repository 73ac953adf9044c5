"""Ends the command within a second of Ctrl-C or SIGTERM."""

import os
import signal
import threading
import time
from typing import NoReturn

GRACE_SECONDS = 0.6
_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_SHOW_CURSOR = b"\x1b[?25h"


class Stopped(BaseException):
    def __init__(self, number: int) -> None:
        self.signal, self.status = signal.Signals(number), 128 + number


def stop_on_signals() -> None:
    """The main thread gets `Stopped`. If it is stuck in a library, a watchdog exits, which loses nothing saved."""
    wakeups, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer)

    def watch() -> None:
        while (number := os.read(wakeups, 1)[0]) not in _SIGNALS:
            pass
        time.sleep(GRACE_SECONDS)
        if os.isatty(2):
            os.write(2, _SHOW_CURSOR)
        os._exit(Stopped(number).status)

    threading.Thread(target=watch, name="watchdog", daemon=True).start()

    def stop(number: int, frame: object) -> NoReturn:
        raise Stopped(number)

    for number in _SIGNALS:
        signal.signal(number, stop)
