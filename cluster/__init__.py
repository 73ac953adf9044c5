"""The front door: `connect` gives the workers that builds and batches run on."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cluster.connection import connect

__all__ = ["connect"]


def __getattr__(name: str) -> Any:
    """Imported on first use, as the command line and Ray's supervisor start from this package."""
    if name != "connect":
        raise AttributeError(f"module 'cluster' has no attribute {name!r}")
    from cluster.connection import connect

    return connect
