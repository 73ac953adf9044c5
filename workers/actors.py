"""Workers as Ray actors, on a Ray that this process has already joined."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from workers.pool import Courier, Host, Pool, PoolError, Value
from workers.resources import usable_memory


class ObjectStoreCourier(Courier):
    """The ticket is a reference, so the data goes from node to node and never through the driver."""

    def send(self, value: Any) -> Any:
        return ray.put(value)

    def receive(self, ticket: Any) -> Any:
        return ray.get(ticket)


class _Actor:
    def __init__(self) -> None:
        self._host = Host()

    def run(self, function: Callable[..., Value], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Value:
        return function(self._host, *args, **kwargs)


def _node_and_memory(host: Host) -> tuple[str, int]:
    return ray.get_runtime_context().get_node_id(), usable_memory()


class ActorPool(Pool):
    def __init__(self, size: int | None, on_close: Callable[[], None]) -> None:
        cores = ray.available_resources().get("CPU", 0)
        if cores < 1:
            raise PoolError("the Ray cluster has no free CPU")
        super().__init__(int(cores) if size is None else size, ObjectStoreCourier())
        # More workers than cores share them by halves, quarters and so on, which pack into any node.
        share = 1 / (1 << ((self.size - 1) // int(cores)).bit_length())
        actor_class = ray.remote(_Actor).options(num_cpus=share, scheduling_strategy="SPREAD")
        self._actors: list[Any] = [actor_class.remote() for _ in range(self.size)]
        self._on_close = on_close

    def submit(self, worker: int, function: Callable[..., Value], *args: Any, **kwargs: Any) -> Future[Value]:
        if not self._actors:
            raise PoolError("the pool is closed")
        outcome: Future[Value] = Future()

        def relay(call: Future[Value]) -> None:
            error = call.exception()
            if error is None:
                outcome.set_result(call.result())
            elif isinstance(error, RayTaskError) and not isinstance(error.cause, RayError):
                outcome.set_exception(error.cause)  # as a thread would have raised it
            else:
                outcome.set_exception(PoolError(f"worker {worker} was lost: {error}"))

        self._actors[worker].run.remote(function, args, kwargs).future().add_done_callback(relay)
        return outcome

    def memory(self) -> int:
        calls = [self.submit(worker, _node_and_memory) for worker in range(self.size)]
        return sum(dict(call.result() for call in calls).values())

    def close(self) -> None:
        actors, self._actors = self._actors, []
        for actor in actors:
            ray.kill(actor)
        if actors:
            self._on_close()
