"""A solver on each of a pool's workers, as workers come and go."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait

from solve.kind import Solver
from workers.pool import MOST_LOSSES, Hosted, Pool, WorkerLostError


class Crew:
    def __init__(self, pool: Pool, prepare: Callable[[], Callable[[], Solver]]) -> None:
        self.solvers: dict[int, Hosted[Solver]] = {}
        """By worker: those that are ready."""
        self._pool, self._prepare = pool, prepare
        self._factory: Callable[[], Solver] | None = None
        self._joining: dict[Future[None], Hosted[Solver]] = {}
        self._asked, self._losses = 0.0, 0

    def recruit(self, interval: float) -> None:
        """Asks the pool for new workers at most so often. It returns once there is a solver."""
        is_first, self._factory = self._factory is None, self._factory or self._prepare()
        while True:
            if not self.solvers or time.monotonic() - self._asked > interval:
                known = {*self.solvers, *(hosted.worker for hosted in self._joining.values())}
                for worker in sorted(set(self._pool.workers(wait=not known)) - known):
                    hosted, call = self._pool.host(worker, self._factory)
                    self._joining[call] = hosted
                self._asked = time.monotonic()
            if is_first:
                wait(self._joining, interval)  # or the first to be ready would take the whole of a small batch
            if not self.solvers:
                wait(self._joining, interval, FIRST_COMPLETED)
            for call in [call for call in self._joining if call.done()]:
                self._admit(self._joining.pop(call), call)
            if self.solvers:
                return

    def _admit(self, hosted: Hosted[Solver], call: Future[None]) -> None:
        try:
            call.result()
        except WorkerLostError:
            self._losses += 1
            if self._losses >= MOST_LOSSES * self._pool.size:
                raise
        else:
            self.solvers[hosted.worker], self._losses = hosted, 0

    def lose(self, worker: int) -> bool:
        """Whether it was still counted on."""
        if (hosted := self.solvers.pop(worker, None)) is not None:
            hosted.dismiss()
        return hosted is not None

    def dismiss(self) -> None:
        for hosted in (*self.solvers.values(), *self._joining.values()):
            hosted.dismiss()
