"""Pattern databases: `build` stores them, and `load` opens them as a heuristic."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pdbgen.shadowing import require_unshadowed

if TYPE_CHECKING:
    from pdbgen.building import BuiltTable, build
    from pdbgen.errors import CapacityError, InputError
    from pdbgen.estimating import estimate
    from pdbgen.handle import load
    from pdbgen.heuristic import Heuristic

__version__ = "0.1.0"
__all__ = ["BuiltTable", "CapacityError", "Heuristic", "InputError", "build", "estimate", "load"]

# Imported on first use: `pdbgen --help` has no time for NumPy and Numba.
_HOMES = {
    "build": "building",
    "BuiltTable": "building",
    "load": "handle",
    "Heuristic": "heuristic",
    "estimate": "estimating",
    "InputError": "errors",
    "CapacityError": "errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pdbgen' has no attribute {name!r}")
    require_unshadowed("pdbgen")
    globals()[name] = getattr(import_module(f"pdbgen.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*globals(), *__all__]
