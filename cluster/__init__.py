"""The front door: `connect` gives the workers that builds and batches run on, and `jobs` leaves them to a cluster."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cluster import jobs
    from cluster.connection import connect

__all__ = ["connect", "jobs"]


def __getattr__(name: str) -> Any:
    """Imported on first use, as the command line and Ray's supervisor start from this package."""
    if name not in __all__:
        raise AttributeError(f"module 'cluster' has no attribute {name!r}")
    from pdbgen.shadowing import require_unshadowed

    require_unshadowed("cluster")
    return import_module("cluster.jobs") if name == "jobs" else import_module("cluster.connection").connect
