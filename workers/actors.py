"""Workers as Ray actors, on a Ray that this process has already joined."""

import itertools
import time
from collections import Counter
from collections.abc import Callable
from concurrent import futures
from concurrent.futures import Future
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from workers.pool import Courier, Host, NoRoomError, Pool, PoolError, WorkerLostError
from workers.resources import usable_memory

_START_SECONDS, _VACANT_SECONDS = 15, 600
_MOST_FALSE_STARTS = 3


class ObjectStoreCourier(Courier):
    """The ticket is a reference, so the data goes from node to node and never through the driver."""

    def send(self, value: Any) -> Any:
        return ray.put(value)

    def receive(self, ticket: Any) -> Any:
        return ray.get(ticket)


class _Actor:
    def __init__(self) -> None:
        self._host = Host()

    def run[Value](self, function: Callable[..., Value], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Value:
        return function(self._host, *args, **kwargs)


def _greet(host: Host) -> None:
    pass


def _node_and_memory(host: Host) -> tuple[str, int]:
    return ray.get_runtime_context().get_node_id(), usable_memory()


class ActorPool(Pool):
    """It replaces lost actors. Unless it was given a size, it also grows and shrinks with the cluster."""

    def __init__(self, size: int | None, on_close: Callable[[], None]) -> None:
        cores = ray.available_resources().get("CPU", 0)
        if cores < 1:
            raise NoRoomError("the Ray cluster has no free CPU")
        super().__init__(int(cores) if size is None else size, ObjectStoreCourier())
        self._cores_of_others = ray.cluster_resources()["CPU"] - cores if size is None else None
        # More workers than cores share them by halves, quarters and so on, which pack into any node.
        share = 1 / (1 << ((self.size - 1) // int(cores)).bit_length())
        self._actor_class = ray.remote(_Actor).options(num_cpus=share, scheduling_strategy="SPREAD")
        self._actors: dict[int, Any] = {}
        self._abandoned: list[Any] = []
        self._false_starts: list[BaseException] = []
        self._greetings: dict[int, Future[None]] = {}
        self._numbers, self._recruited, self._on_close = itertools.count(), 0.0, on_close
        self._is_closed = False
        self._recruit()

    def submit[Value](self, worker: int, function: Callable[..., Value], *args: Any, **kwargs: Any) -> Future[Value]:
        if self._is_closed:
            raise PoolError("the pool is closed")
        outcome: Future[Value] = Future()

        def relay(call: Future[Value]) -> None:
            error = call.exception()
            if error is None:
                outcome.set_result(call.result())
            elif isinstance(error, RayTaskError) and not isinstance(error.cause, RayError):
                outcome.set_exception(error.cause)  # as a thread would have raised it
            else:
                if not isinstance(error, RayTaskError) and (lost := self._actors.pop(worker, None)) is not None:
                    self._abandoned.append(lost)
                outcome.set_exception(WorkerLostError(f"worker {worker} was lost: {error}"))

        if (actor := self._actors.get(worker)) is None:
            outcome.set_exception(WorkerLostError(f"worker {worker} was lost"))
        else:
            actor.run.remote(function, args, kwargs).future().add_done_callback(relay)
        return outcome

    def workers(self, *, wait: bool = True) -> list[int]:
        if self._is_closed:
            raise PoolError("the pool is closed")
        deadline = time.monotonic() + _VACANT_SECONDS
        while True:
            self._recruit()
            starting = [self._greetings[worker] for worker in list(self._actors) if not self._greetings[worker].done()]
            if wait:
                futures.wait(starting, max(self._recruited + _START_SECONDS - time.monotonic(), 0))
            ready = [worker for worker in list(self._actors) if self._greetings[worker].done()]
            if not ready and len(self._false_starts) >= _MOST_FALSE_STARTS * self.size:
                raise PoolError(f"workers do not start; is pdbgen installed on every node? {self._false_starts[-1]}")
            if ready or not wait:
                return ready
            if time.monotonic() > deadline:
                raise NoRoomError(f"the Ray cluster has had no room for a worker for {_VACANT_SECONDS // 60} minutes")
            time.sleep(0.2)

    def _recruit(self) -> None:
        while self._abandoned:
            ray.kill(self._abandoned.pop())  # it may only be out of reach
        if self._cores_of_others is not None:
            self.size = max(int(ray.cluster_resources().get("CPU", 0) - self._cores_of_others), 1)
        for worker in itertools.islice(self._numbers, max(self.size - len(self._actors), 0)):
            self._actors[worker], self._recruited = self._actor_class.remote(), time.monotonic()
            self._greetings[worker] = self.submit(worker, _greet)
            self._greetings[worker].add_done_callback(self._note_start)

    def _note_start(self, greeting: Future[None]) -> None:
        error = greeting.exception()
        self._false_starts = [] if error is None else [*self._false_starts, error]

    def memory_shares(self) -> dict[int, int]:
        found = self.on_each(_node_and_memory)
        sharing = Counter(node for node, _ in found.values())
        return {worker: memory // sharing[node] for worker, (node, memory) in found.items()}

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            for actor in [*self._actors.values(), *self._abandoned]:
                ray.kill(actor)
            self._on_close()
