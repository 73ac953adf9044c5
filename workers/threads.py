"""Workers as threads of this process. Kernels release the GIL, so they run side by side."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from workers.pool import Courier, Host, Pool, PoolError
from workers.resources import usable_cores, usable_memory


class ThreadPool(Pool):
    def __init__(self, size: int | None = None) -> None:
        super().__init__(usable_cores() if size is None else size, Courier())
        self._workers = [(ThreadPoolExecutor(1, f"worker-{number}"), Host()) for number in range(self.size)]

    def submit[Value](self, worker: int, function: Callable[..., Value], *args: Any, **kwargs: Any) -> Future[Value]:
        if not self._workers:
            raise PoolError("the pool is closed")
        executor, host = self._workers[worker]
        return executor.submit(function, host, *args, **kwargs)

    def memory_shares(self) -> dict[int, int]:
        return dict.fromkeys(range(self.size), usable_memory() // self.size)

    def close(self) -> None:
        workers, self._workers = self._workers, []
        for executor, _ in workers:
            executor.shutdown(wait=False, cancel_futures=True)


@contextmanager
def given_or_threads(pool: Pool | None, size: int | None) -> Iterator[Pool]:
    """The caller's pool, which stays open, or else threads that end with the block."""
    if pool is None:
        with ThreadPool(size) as threads:
            yield threads
    elif size is None or size == pool.size:
        yield pool
    else:
        raise PoolError(f"the pool has {pool.size} workers, not {size}; give workers= to cluster.connect instead")
