"""Where our files go by default, and how to write one so that nobody sees half of it."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from storage.errors import StorageError

Location = str | os.PathLike[str]

HOME_VARIABLE = "PDBGEN_HOME"
PARTIAL_SUFFIX = ".partial"


def user_folder(name: str) -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_cache_path("pdbgen")) / name


def resolve_folder(given: Location | None, variable: str, default_name: str) -> Path:
    """The folder that was given, else the one in an environment variable, else one in the user's cache."""
    location = os.fspath(given or os.environ.get(variable) or user_folder(default_name))
    scheme, separator, rest = location.partition("://")
    if separator and scheme != "file":
        raise StorageError(f"{scheme}:// locations are not supported; give the path of a folder")
    folder = Path(rest if separator else location).expanduser().absolute()
    if folder.exists() and not folder.is_dir():
        raise StorageError(f"{folder} is a file, but a folder is needed there")
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path, which takes the place of `path` if the block ends without an error."""
    scratch = path.with_name(f"{path.name}.{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def free_bytes(folder: Path) -> int:
    """The room on the disk that holds `folder`, which need not exist yet."""
    return shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
