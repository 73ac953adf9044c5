"""The interface that builds and batches are written against."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

Guest = TypeVar("Guest")
Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")


class PoolError(Exception):
    """Workers cannot be started or reached."""


class Courier:
    """Carries bulk data from one worker to another. The driver passes on only the ticket.

    Threads share memory, so here a value is its own ticket. What is received may be read-only.
    """

    def send(self, value: Any) -> Any:
        return value

    def receive(self, ticket: Any) -> Any:
        return ticket


class Host:
    """The objects that live on one worker."""

    def __init__(self) -> None:
        self._guests: dict[int, Any] = {}

    def admit(self, key: int, factory: Callable[[], Any]) -> None:
        self._guests[key] = factory()

    def call(self, key: int, method: Callable[..., Value], *args: Any, **kwargs: Any) -> Value:
        return method(self._guests[key], *args, **kwargs)

    def dismiss(self, key: int) -> None:
        self._guests.pop(key, None)


@dataclass(frozen=True)
class Hosted(Generic[Guest]):
    """An object on a worker. Calls to it run one at a time, in order."""

    pool: "Pool"
    worker: int
    key: int

    def call(
        self, method: Callable[Concatenate[Guest, Arguments], Value], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Value]:
        return self.pool.submit(self.worker, Host.call, self.key, method, *args, **kwargs)


class Pool(ABC):
    """A fixed number of workers. Leaving a `with` block ends them."""

    def __init__(self, size: int, courier: Courier) -> None:
        if size < 1:
            raise PoolError(f"a pool needs at least one worker, not {size}")
        self.size = size
        self.courier = courier
        self._keys = itertools.count()

    @abstractmethod
    def submit(self, worker: int, function: Callable[..., Value], *args: Any, **kwargs: Any) -> Future[Value]:
        """Runs `function(host, *args, **kwargs)` on a worker, with that worker's `Host`."""

    @abstractmethod
    def memory(self) -> int:
        """The bytes that the workers have between them."""

    @abstractmethod
    def close(self) -> None: ...

    @contextmanager
    def hosting(self, factories: Sequence[Callable[[], Guest]]) -> Iterator[list[Hosted[Guest]]]:
        """Makes one object on each of the first workers, for the length of the block."""
        key = next(self._keys)
        try:
            gather([self.submit(worker, Host.admit, key, factory) for worker, factory in enumerate(factories)])
            yield [Hosted(self, worker, key) for worker in range(len(factories))]
        finally:
            with suppress(PoolError):  # a closed pool has no objects left
                for worker in range(len(factories)):
                    self.submit(worker, Host.dismiss, key)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def gather(futures: Sequence[Future[Value]]) -> list[Value]:
    """All the results in order, or an error as soon as there is one."""
    for future in wait(futures, return_when=FIRST_EXCEPTION).done:
        future.result()
    return [future.result() for future in futures]
