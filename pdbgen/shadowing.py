"""Our packages have common names, so a user's own `solve.py` or `storage.py` can get in their way."""

import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("cluster", "solve", "pdbgen", "workers", "storage")
"""Each imports only those after it."""


def _is_ours(name: str, origin: str | None) -> bool:
    return origin is not None and Path(origin).resolve() == Path(__file__).resolve().parents[1] / name / "__init__.py"


def require_unshadowed(package: str) -> None:
    """Raises ImportError if another module stands in for one that this package needs."""
    for name in PACKAGES[PACKAGES.index(package) + 1 :]:
        if name in sys.modules:
            origin = getattr(sys.modules[name], "__file__", None)
        else:
            origin = getattr(find_spec(name), "origin", None)
        if not _is_ours(name, origin):
            raise ImportError(f"{origin or 'another module'} is in the way of pdbgen's own package {name}; rename it")


def shadows(folder: str) -> bool:
    """Whether this entry of `sys.path` would hide one of our packages."""
    specs = (PathFinder.find_spec(name, [folder]) for name in PACKAGES)
    return any(spec is not None and spec.origin is not None and not _is_ours(spec.name, spec.origin) for spec in specs)
