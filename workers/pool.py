"""The interface that builds and batches are written against."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Concatenate, Self

MOST_LOSSES = 10
"""So many in a row, with nothing gained, mean that the work itself kills its workers."""


class PoolError(Exception):
    """Workers cannot be started or reached."""


class NoRoomError(PoolError):
    """The cluster is there, but has no core to spare."""


class WorkerLostError(PoolError):
    """A worker died, or data that it held is gone. The call may or may not have run."""


class Courier:
    """Carries bulk data from one worker to another. The driver passes on only the ticket.

    A ticket is good for one `receive`, and what that gives may be read-only. Threads share memory, so here a ticket is
    a box. It is emptied, or the driver would keep a layer's data alive through all of the next.
    """

    def send(self, value: Any) -> Any:
        return [value]

    def receive(self, ticket: Any) -> Any:
        return ticket.pop()


class Host:
    """The objects that live on one worker."""

    def __init__(self) -> None:
        self._guests: dict[int, Any] = {}

    def admit(self, key: int, factory: Callable[[], Any]) -> None:
        self._guests[key] = factory()

    def call[Value](self, key: int, method: Callable[..., Value], *args: Any, **kwargs: Any) -> Value:
        return method(self._guests[key], *args, **kwargs)

    def dismiss(self, key: int) -> None:
        self._guests.pop(key, None)


@dataclass(frozen=True)
class Hosted[Guest]:
    """An object on a worker. Calls to it run one at a time, in order."""

    pool: Pool
    worker: int
    key: int

    def call[**Arguments, Value](
        self, method: Callable[Concatenate[Guest, Arguments], Value], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Value]:
        return self.pool.submit(self.worker, Host.call, self.key, method, *args, **kwargs)

    def dismiss(self) -> None:
        with suppress(PoolError):  # a closed pool has no objects left
            self.pool.submit(self.worker, Host.dismiss, self.key)


class Pool(ABC):
    """Numbered workers. A lost worker's number is never used again. Leaving a `with` block ends them."""

    def __init__(self, size: int, courier: Courier) -> None:
        if size < 1:
            raise PoolError(f"a pool needs at least one worker, not {size}")
        self.size = size
        """How many workers it keeps, if it can."""
        self.courier = courier
        self._keys = itertools.count()

    @abstractmethod
    def submit[Value](self, worker: int, function: Callable[..., Value], *args: Any, **kwargs: Any) -> Future[Value]:
        """Runs `function(host, *args, **kwargs)` on a worker, with that worker's `Host`."""

    def workers(self, *, wait: bool = True) -> list[int]:
        """Those that can take calls now. With `wait`, there is at least one, and any that are starting get a moment."""
        return list(range(self.size))

    @abstractmethod
    def memory_shares(self) -> dict[int, int]:
        """For each worker, its part of its node's memory."""

    def memory(self) -> int:
        return sum(self.memory_shares().values())

    def on_each[Value](self, function: Callable[..., Value], *args: Any) -> dict[int, Value]:
        """What `submit` gives on every worker that survives it, and on at least one."""
        for attempt in itertools.count(1):
            calls, outcomes = {worker: self.submit(worker, function, *args) for worker in self.workers()}, {}
            for worker, call in calls.items():
                with suppress(WorkerLostError):
                    outcomes[worker] = call.result()
            if outcomes or attempt == MOST_LOSSES:
                break
        return outcomes or {worker: call.result() for worker, call in calls.items()}

    def host[Guest](self, worker: int, factory: Callable[[], Guest]) -> tuple[Hosted[Guest], Future[None]]:
        """An object on a worker, and the call that makes it."""
        hosted: Hosted[Guest] = Hosted(self, worker, next(self._keys))
        return hosted, self.submit(worker, Host.admit, hosted.key, factory)

    @abstractmethod
    def close(self) -> None: ...

    @contextmanager
    def hosting[Guest](self, factories: Mapping[int, Callable[[], Guest]]) -> Iterator[list[Hosted[Guest]]]:
        """Makes one object on each of these workers, for the length of the block."""
        made = [self.host(worker, factory) for worker, factory in factories.items()]
        try:
            gather([call for _, call in made])
            yield [hosted for hosted, _ in made]
        finally:
            for hosted, _ in made:
                hosted.dismiss()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def gather[Value](futures: Sequence[Future[Value]]) -> list[Value]:
    """All the results in order, or an error as soon as there is one."""
    for future in wait(futures, return_when=FIRST_EXCEPTION).done:
        future.result()
    return [future.result() for future in futures]
