"""A place in an object store or on a web server, with the few methods of `Path` that a store needs.

It holds a URL and nothing else. Credentials and endpoints come from each machine's usual settings, and libraries'
messages may quote those, so only an error's kind is passed on.
"""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from storage.errors import StorageError

CONNECT_SECONDS, READ_SECONDS = 10, 30


@dataclass(frozen=True)
class RemotePath:
    url: str

    @classmethod
    def parse(cls, url: str) -> RemotePath:
        try:
            parts = urlsplit(url)
        except ValueError:
            raise StorageError("the store's URL is malformed") from None
        if parts.password is not None or parts.query or (parts.username and parts.scheme.startswith(("http", "s3"))):
            raise StorageError(
                "a store's URL may hold no token, password or query; use the usual settings for credentials"
            )
        return cls(url.rstrip("/"))

    def __str__(self) -> str:
        return self.url

    def __truediv__(self, name: str) -> RemotePath:
        return RemotePath(f"{self.url}/{name}")

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def parent(self) -> RemotePath:
        return RemotePath(self.url.rpartition("/")[0])

    def read_bytes(self) -> bytes:
        with self._using("read") as (files, path):
            return bytes(files.cat_file(path))

    def is_file(self) -> bool:
        """By reading it, since fsspec's own test takes any failure for absence. It is for small files."""
        try:
            self.read_bytes()
        except FileNotFoundError:
            return False
        return True

    def write_bytes(self, content: bytes) -> None:
        """An object appears whole or not at all."""
        with self._using("write") as (files, path):
            files.pipe_file(path, content)

    def upload(self, file: str) -> None:
        with self._using("write") as (files, path):
            files.put_file(file, path)

    def download(self, file: str) -> None:
        with self._using("read") as (files, path):
            files.get_file(path, file)

    def listing(self) -> dict[str, int]:
        """What lies directly in it, with the sizes."""
        if self.url.startswith("http"):
            raise StorageError(f"{self} is on a web server, which cannot list or take tables; name those to read")
        try:
            with self._using("list") as (files, path):
                return {each["name"].rstrip("/").rpartition("/")[2]: each["size"] for each in files.ls(path, True)}
        except FileNotFoundError:
            return {}

    def remove(self) -> None:
        """With all that is below it."""
        try:
            with self._using("remove") as (files, path):
                files.rm(path, recursive=True)
        except FileNotFoundError:
            return

    @contextmanager
    def _using(self, verb: str) -> Iterator[tuple[Any, str]]:
        files = _file_system(*urlsplit(self.url)[:2])
        try:
            path = files._strip_protocol(self.url)
            if verb == "write" and "s3" not in files.protocol:
                files.makedirs(path.rpartition("/")[0], exist_ok=True)
            yield files, path
        except FileNotFoundError:
            if verb == "write":
                raise StorageError(f"cannot write {self}: its bucket or folder does not exist") from None
            raise FileNotFoundError(f"there is no {self}") from None
        except Exception as error:
            cause = "access is denied" if isinstance(error, PermissionError) else "the store refuses or does not answer"
            raise StorageError(f"cannot {verb} {self}: {cause} ({type(error).__name__})") from None


@functools.cache
def _file_system(scheme: str, host: str) -> Any:
    try:
        import fsspec

        options: dict[str, Any] = {"use_listings_cache": False}
        if scheme in ("s3", "s3a"):
            patience = {
                "connect_timeout": CONNECT_SECONDS,
                "read_timeout": READ_SECONDS,
                "retries": {"max_attempts": 1},
            }
            options["config_kwargs"] = patience | fsspec.config.conf.get("s3", {}).get("config_kwargs", {})
        elif scheme in ("http", "https"):
            import aiohttp

            timeout = aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS, sock_read=READ_SECONDS)
            options["client_kwargs"] = {"timeout": timeout, "trust_env": True}
        return fsspec.url_to_fs(f"{scheme}://{host}", **options)[0]
    except ImportError as error:
        raise StorageError(f"{scheme}:// needs pdbgen's `remote` extra, or that scheme's package: {error}") from None
    except ValueError:
        raise StorageError(f"fsspec knows no scheme {scheme}://") from None
