"""Where our files go by default, and how to write one so that nobody sees half of it."""

import errno
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import platformdirs

from storage.errors import StorageError
from storage.remote import RemotePath

Location = str | os.PathLike[str]
StorePath = Path | RemotePath

HOME_VARIABLE = "PDBGEN_HOME"
PARTIAL_SUFFIX = ".partial"


def user_folder(name: str) -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_cache_path("pdbgen")) / name


def resolve_folder(given: Location | None, variable: str, default_name: str) -> StorePath:
    """The folder or URL that was given, else the one in an environment variable, else one in the user's cache."""
    location = os.fspath(given or os.environ.get(variable) or user_folder(default_name))
    scheme, separator, rest = location.partition("://")
    if separator and scheme != "file":
        return RemotePath.parse(location)
    folder = Path(rest if separator else location).expanduser().absolute()
    if folder.exists() and not folder.is_dir():
        raise StorageError(f"{folder} is a file, but a folder is needed there")
    return folder


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """The system's message for a full disk does not say which."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise StorageError(f"cannot write {path}: its disk is full. Make room, and run it again") from None


def write_all(unbuffered: IO[bytes], content: bytes, path: Path) -> None:
    with _naming(path):
        rest = memoryview(content)
        while rest:
            rest = rest[unbuffered.write(rest) :]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path, which takes the place of `path` if the block ends without an error."""
    scratch = path.with_name(f"{path.name}.{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        with _naming(path):
            yield scratch
            scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_whole(path: StorePath, content: bytes) -> None:
    if isinstance(path, RemotePath):
        path.write_bytes(content)
        return
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def copy_file(source: StorePath, target: StorePath) -> None:
    """Of any size, between this machine and a store."""
    if isinstance(target, RemotePath):
        target.upload(str(source))
        return
    with replacing(target) as scratch:
        if isinstance(source, RemotePath):
            source.download(str(scratch))
        else:
            shutil.copyfile(source, scratch)


def make_folder(path: StorePath) -> None:
    if isinstance(path, Path):
        with _naming(path):
            path.mkdir(parents=True, exist_ok=True)


def listing(folder: StorePath) -> dict[str, int]:
    """The names in a folder, with their sizes. It need not exist."""
    if isinstance(folder, RemotePath):
        return folder.listing()
    sizes = {}
    for path in folder.glob("*"):
        with suppress(FileNotFoundError):
            sizes[path.name] = path.stat().st_size
    return sizes


def remove_all(path: StorePath) -> None:
    if isinstance(path, RemotePath):
        path.remove()
    elif path.is_dir():
        shutil.rmtree(path, ignore_errors=True)  # a worker of an abandoned attempt may still be writing there
    else:
        path.unlink(missing_ok=True)


def free_bytes(folder: StorePath) -> int:
    """The room on the disk that holds `folder`, which need not exist yet. An object store has no end."""
    if isinstance(folder, RemotePath):
        return sys.maxsize
    return shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
