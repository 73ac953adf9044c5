"""Runs a private Ray until standard input ends, then ends all of it. Even a killed parent closes that pipe.

It is started as the leader of a new session, so every process in the session is one of its own.
"""

import ctypes
import os
import shutil
import signal
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

_SET_CHILD_SUBREAPER = 36
_LONGEST_TEMPORARY_FOLDER = 20  # Ray's sockets lie deep below it, and their paths are limited to 107 bytes


def main() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # orphans come to us, and leave no zombies
    is_short = len(tempfile.gettempdir()) <= _LONGEST_TEMPORARY_FOLDER
    folder = Path(tempfile.mkdtemp(prefix="pdbgen-", dir=None if is_short else "/tmp"))
    try:
        if os.fork() == 0:
            try:
                _run_head(folder, cores=int(sys.argv[1]), takes_jobs=bool(sys.argv[2]))
            finally:
                os._exit(1)
        os.close(sys.stdout.fileno())
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: sys.exit())
        sys.stdin.read()
    finally:
        _end_session()
        shutil.rmtree(folder, ignore_errors=True)


def _run_head(folder: Path, cores: int, takes_jobs: bool) -> None:
    report = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    log = os.open(folder / "head.log", os.O_WRONLY | os.O_CREAT)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(log, stream.fileno())
    # Unless its home holds this file, Ray asks cloud metadata addresses where it runs, whatever its settings.
    (folder / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
    os.environ["HOME"] = str(folder)
    try:
        import ray
        from ray._private import parameter

        # Its agent would take one fixed port, which any other Ray on the machine needs to run jobs.
        parameter.RayParams = partial(parameter.RayParams, dashboard_agent_listen_port=0)  # type: ignore[misc, assignment]
        # With no GPUs or TPUs to look for, it asks no metadata address about those either.
        ray.init(
            "local",
            num_cpus=cores,
            num_gpus=0,
            resources={"TPU": 0},
            include_dashboard=takes_jobs,
            dashboard_host="127.0.0.1",
            dashboard_port=0,
            _temp_dir=str(folder),
        )
        # Without this file, Ray may send a job's driver to any other Ray that runs on the machine.
        (folder / "ray_current_cluster").write_text(ray.get_runtime_context().gcs_address)
        print("address", ray.get_runtime_context().gcs_address, file=report, flush=True)
    except Exception as error:
        print("error", *str(error).split(), file=report, flush=True)
    else:
        signal.pause()


def _end_session() -> None:
    while members := [pid for pid in psutil.pids() if pid != os.getpid() and _is_running_member(pid)]:
        for pid in members:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            os.wait()


def _is_running_member(pid: int) -> bool:
    try:
        return os.getsid(pid) == os.getpid() and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except OSError, psutil.Error:
        return False


if __name__ == "__main__":
    main()
