"""A Ray for this process alone: on loopback, behind a token, silent to the outside, and gone afterwards."""

import os
import secrets
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from storage.files import HOME_VARIABLE, user_folder
from workers.pool import PoolError

_LOOPBACK_ONLY = "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"  # despite its name, 0 keeps Ray to loopback on any system
_SETTINGS = {
    _LOOPBACK_ONLY: "0",
    "RAY_AUTH_MODE": "token",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",  # for the report that is sent even so
    "RAY_REDIS_ADDRESS": None,
}


@contextmanager
def private_ray(cores: int, *, takes_jobs: bool = False) -> Iterator[str]:
    """Yields the address. Within the block, this process is set up to join it."""
    settings = _SETTINGS | {"RAY_AUTH_TOKEN": secrets.token_hex(32)}
    # Ray gets a home folder of its own, so it is told where this one's packages and caches are.
    paths = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), HOME_VARIABLE: str(user_folder(""))}
    with ExitStack() as cleanup:
        supervisor = subprocess.Popen(
            [sys.executable, "-P", "-m", "cluster.supervisor", str(cores), "jobs" * takes_jobs],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={name: value for name, value in {**os.environ, **settings, **paths}.items() if value is not None},
            start_new_session=True,
            text=True,
        )
        cleanup.callback(supervisor.communicate)  # the end of its input is its signal to stop
        cleanup.callback(_configure, {name: os.environ.get(name) for name in settings})
        _configure(settings)
        assert supervisor.stdout is not None
        outcome, _, text = supervisor.stdout.readline().strip().partition(" ")
        if outcome != "address":
            raise PoolError(f"a private Ray did not start: {text or 'its process died'}")
        yield text


def _configure(settings: Mapping[str, str | None]) -> None:
    """Sets or unsets variables, and has Ray read them again, as it keeps what it read when it was imported."""
    for name, value in settings.items():
        os.environ.pop(name, None)
        if value is not None:
            os.environ[name] = value
    if "ray" not in sys.modules and settings["RAY_AUTH_TOKEN"] is None:
        return  # stopped before Ray was imported, so there is nothing to undo
    from ray._private import ray_constants
    from ray._raylet import AuthenticationTokenLoader, Config  # type: ignore[attr-defined]

    ray_constants.ENABLE_RAY_CLUSTER = os.environ.get(_LOOPBACK_ONLY, str(sys.platform == "linux")).lower() in (
        "1",
        "true",
    )
    Config.initialize("")
    AuthenticationTokenLoader.instance().reset_cache()
