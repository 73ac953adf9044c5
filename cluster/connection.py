"""`cluster.connect`: threads, a private Ray, or a Ray that is already running."""

import logging
import os
import signal
import socket
import sys
import threading
from contextlib import ExitStack

import pdbgen
from pdbgen.shadowing import shadows
from workers.pool import Host, Pool, PoolError
from workers.resources import usable_cores
from workers.threads import ThreadPool

REACH_SECONDS = 5


def connect(address: str | None = None, *, workers: int | None = None) -> Pool:
    """Returns a pool of workers for `pdbgen.build` and `solve.batch`. Use it in a `with` block, or close it.

    Args:
        address: `local` starts a private Ray, which listens on loopback only and ends with the pool. `auto` or
            `HOST:6379` joins a running Ray from one of its nodes. None gives threads.
        workers: By default, one for each usable core.

    Raises:
        PoolError: If Ray cannot be started or reached.
    """
    if address is None:
        return ThreadPool(workers)
    if workers is not None and workers < 1:
        raise PoolError(f"a pool needs at least one worker, not {workers}")
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")  # or `uv run` uploads the working directory
    is_joined = "ray" in sys.modules and sys.modules["ray"].is_initialized()
    with ExitStack() as cleanup:
        if is_joined and address != "auto":
            raise PoolError("this process has already joined a Ray; connect to 'auto' to use it")
        if address == "local":
            from cluster.private_ray import private_ray

            _join(cleanup.enter_context(private_ray(workers or usable_cores())), cleanup)
        elif not is_joined:
            require_reachable(address)
            _join(address, cleanup)
        from workers.actors import ActorPool

        closing = ExitStack()
        pool = ActorPool(workers, closing.close)
        closing.push(cleanup.pop_all())
    try:
        if address != "local":
            for version in pool.on_each(_version_on).values():
                require_same_version(pdbgen.__version__, version)
    except BaseException:
        pool.close()
        raise
    return pool


def _version_on(host: Host) -> str:
    return pdbgen.__version__


def require_same_version(own: str, clusters: str) -> None:
    if own != clusters:
        raise PoolError(f"the cluster has pdbgen {clusters}, but this is {own}; install the same on both")


def require_reachable(address: str) -> None:
    """Ray itself would retry for minutes."""
    host, _, port = address.rpartition(":")
    if address == "auto":
        return
    if address.startswith(("http://", "https://")):
        raise PoolError("a cluster's URL takes only builds and batches, as jobs; from one of its nodes, give auto")
    if "://" in address or not host or not port.isdecimal() or int(port) > 65535:
        raise PoolError(f"{address!r} is not a cluster's address; give local, auto, or HOST:PORT of Ray's head node")
    try:
        socket.create_connection((host.strip("[]"), int(port)), REACH_SECONDS).close()
    except OSError as error:
        raise PoolError(f"no Ray answers at {address}: {error}") from None


def _join(address: str, cleanup: ExitStack) -> None:
    import ray
    from ray.exceptions import RayError
    from ray.job_config import JobConfig

    class WithoutShadows(JobConfig):
        """Ray puts the folders of the script and of the shell first on its workers' paths."""

        def _serialize(self) -> str:
            self._py_driver_sys_path = [folder for folder in self._py_driver_sys_path if not shadows(folder)]
            return super()._serialize()

    on_termination = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR, job_config=WithoutShadows())
    except (ConnectionError, RuntimeError, RayError) as error:
        raise PoolError(f"cannot join the Ray at {address}: {error}") from None
    finally:
        if callable(on_termination) and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_termination)  # Ray has put its own handler in place of the program's
    cleanup.callback(ray.shutdown)
