"""What the runs on several nodes share: a network of their own, and finding and ending their own processes."""

import os
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

RAY = Path(sys.executable).with_name("ray")


def isolate() -> None:
    """Runs this script again where there is no network but its own, and where every process ends with it."""
    if os.getpid() != 2 or [name for _, name in socket.if_nameindex()] != ["lo"]:
        namespaces = ["unshare", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"]
        # The shell stays as the first process, which reaps the orphans of killed nodes.
        script = '"$@" <&0 & job=$!; ip link set lo up; wait $job'
        os.execvp("unshare", [*namespaces, "sh", "-c", script, "sh", sys.executable, *sys.argv])


def until[Value](condition: Callable[[], Value], seconds: float = 300, pause: float = 0.1) -> Value:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"it did not happen within {seconds} seconds")
        time.sleep(pause)
    return value


def descendants(pid: int, words: str = "") -> list[psutil.Process]:
    found = []
    for process in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [process] * (words in " ".join(process.cmdline()))
    return found


def send(number: int, processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
