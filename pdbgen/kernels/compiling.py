"""Turns Python functions into kernels, compiled once for each user and version of the source.

Numba's own cache looks only at the file that a kernel stands in, so it keeps stale code when a callee
elsewhere changes, and it fails where the installation is read-only. Ours lives in the user's cache folder,
under a hash of every module that uses this package. Constants that kernels read must stand in such modules.

Kernels allocate nothing, so they are compiled without reference counting: the caller owns every buffer.
"""

import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import xxhash
from numba.core import caching
from numba.core.ccallback import CFunc
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.extending import overload

from pdbgen.kernels.linking import ForLinking
from storage.files import user_folder

_OPTIONS = {"error_model": "numpy", "_nrt": False}
_INTERNAL = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "pipeline_class": ForLinking, **_OPTIONS}
_COMPILED_ROUTINES: list[Any] = []
"""Keeps their code loaded."""


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """A function for kernels to call. It is inlined, and costs nothing."""
    return cast(Function, numba.njit(forceinline=True, **_INTERNAL)(function))


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """A function for kernels to call that need not be inlined: a large, rarely used or recursive one.

    Unlike a helper, it is not compiled again for each constant that it is given. It may call itself only with the
    very types that it was given, so never with a constant: Numba cannot cache any other recursion.
    """
    dispatcher = numba.njit(**_INTERNAL)(function)
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, keywords: resolve(tuple(map(numba.types.unliteral, args)), keywords)
    return cast(Function, dispatcher)


def reduction[Function: Callable[..., Any]](function: Function) -> Function:
    """A subroutine whose floats may be added in any order, and so many at a time."""
    return cast(Function, numba.njit(fastmath={"reassoc", "contract"}, **_INTERNAL)(function))


def stage[Function: Callable[..., Any]](function: Function) -> Function:
    """Part of a recursive subroutine. It is pasted in before types are inferred, so it may call that subroutine."""
    return cast(Function, numba.njit(inline="always", **_INTERNAL)(function))


class Routine:
    """A function that kernels call through its address, so that they are compiled once for any number of them."""

    def __init__(self, signature: Any, function: Callable[..., Any]) -> None:
        self._signature, self._function = signature, function

    @functools.cached_property
    def address(self) -> int:
        compiled = CFunc(self._function, (self._signature.args, self._signature.return_type), {}, dict(_OPTIONS))
        if _cache_folder(_package_of(self._function)) is None:
            compiled.compile()
        else:
            compiled._cache = _Cache(self._function)
            _compile_once(compiled, compiled.compile)
        _COMPILED_ROUTINES.append(compiled)
        return int(compiled.address)


def routine(signature: Any) -> Callable[[Callable[..., Any]], Routine]:
    return functools.partial(Routine, signature)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A function for Python to call. It releases the GIL, and checks no bounds."""
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    if _cache_folder(_package_of(function)) is not None:
        dispatcher._cache = _Cache(function)
        dispatcher.compile = functools.partial(_compile_once, dispatcher, dispatcher.compile)
    return cast(Function, dispatcher)


def implements[Function: Callable[..., Any]](step: Callable[..., Any], owner: type) -> Callable[[Function], Function]:
    """Makes a function the body of a shared kernel's `step` where its first argument is an `owner` tuple."""

    def register(body: Function) -> Function:
        @functools.wraps(body)
        def choose(first: Any, *rest: Any) -> Function | None:
            return body if getattr(first, "instance_class", None) is owner else None

        overload(step, jit_options={"forceinline": True, **_INTERNAL})(choose)
        return body

    return register


def _package_of(function: Callable[..., Any]) -> str:
    return function.__module__.partition(".")[0]


@functools.cache
def _cache_folder(package: str) -> Path | None:
    """Where this package's kernels are kept, or None if the user has nowhere to write."""
    digest = xxhash.xxh3_64(f"{numba.__version__} {sys.version}".encode())
    for name in sorted({"pdbgen", package}):
        for file in sorted(Path(sys.modules[name].__path__[0]).rglob("*.py")):
            source = file.read_bytes()
            if file.parent.name == "kernels" or b"pdbgen.kernels" in source:
                digest.update(source)
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_folder("kernels")) / f"{package}-{digest.hexdigest()}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def _compile_once(dispatcher: Any, load_or_compile: Callable[..., Any], *signature: Any) -> Any:
    """Of several processes that start together, one compiles and the others load its work."""
    from filelock import FileLock

    lock = Path(dispatcher._cache.cache_path) / f"{dispatcher.__name__}.lock"
    with global_compiler_lock, FileLock(lock, is_singleton=True):
        return load_or_compile(*signature)


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._function, self._py_file = function, file

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> _Locator:
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(_cache_folder(_package_of(self._function)))

    def get_source_stamp(self) -> int:
        return 0  # the folder's name is the stamp

    def get_disambiguator(self) -> str:
        return self._function.__module__


class _CacheImplementation(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _CacheImplementation

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        """Numba's own first imports all that it can compile, and SciPy, which is a quarter of a short command.

        Finished code needs only the runtime's symbols, and the compiler imports the rest when it runs.
        """
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)


@kernel
def start_runtime() -> None:
    """The first kernel that a process calls also pays for starting Numba."""
