"""Finds a plan of least worst-case depth by any of the algorithms, or proves that there is none."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numba import types
from numpy.typing import NDArray

from solve.belief.closure import has_any_plan
from solve.belief.depth_first import search_depth_first
from solve.belief.guided import search_guided
from solve.belief.incremental import search_incrementally
from solve.belief.problem import DEFAULT_ALGORITHM, MAX_DEPTH
from solve.belief.search import EQUAL, NO_TABLE, OUT_OF_MEMORY, RUNNING, SUBSET
from solve.belief.workspace import NO_LIMIT, Method, Workspace
from solve.belief.world import NEVER, World

_Kernel = Callable[[int, int], int]
_CLOSURE = Method(SUBSET, is_incremental=False, is_guided=True)
_CLOSURE_MEMORY_SHARE = 0.2
_CLOSURE_WORK_SHARE = 1 / 32
"""Each time the deepening's work has grown fourfold, the closure gets this share of it to try again."""
_NODES_PER_ROUND = 200
"""What a round of deepening counts as, beyond its nodes."""
_FIRST_CLOSURE_WORK = 20_000
_LEAST_HOPELESS_DEPTH = 200
"""Once the closure has not fitted, nothing else would end the deepening, so it goes only this far or twice as far."""
_NEAR_LIMIT = 8
"""So few rounds from a limit, the deepening is left to reach it."""


@dataclass
class Progress:
    """Another thread may read it while the search runs."""

    need: int = 0
    """No plan has less depth. `NEVER` once it is proved that there is none."""
    nodes: int = 0
    status: int = RUNNING
    plan: int = 0
    """Its handle in the planner's workspace, once found."""


def _attempts_of(algorithm: str, has_tries: bool) -> list[tuple[Method, _Kernel]]:
    """Each is for when the one before runs out of memory. DBU holds its whole proof, and DFS only one path."""
    if algorithm != DEFAULT_ALGORITHM:
        order, _, lookups = algorithm.partition("-")
        method = Method({"": NO_TABLE, "equal": EQUAL, "subset": SUBSET}[lookups], order == "dbu", is_guided=False)
        return [(method, search_incrementally if order == "dbu" else search_depth_first)]
    whole = Method(SUBSET, is_incremental=False, is_guided=True, is_exhaustive=False)
    if has_tries:
        return [(replace(whole, is_incremental=True), search_incrementally), (whole, search_depth_first)]
    return [(whole, search_guided)]


class Planner:
    def __init__(self, algorithm: str, has_tries: bool, memory: int) -> None:
        """Compiles or loads the kernels."""
        self._attempts = _attempts_of(algorithm, has_tries)
        self._attempts[0][1].compile((types.int64, types.int64))  # type: ignore[attr-defined]
        has_any_plan.compile((types.int64,))  # type: ignore[attr-defined]
        self.workspace = Workspace(int(memory * (1 - _CLOSURE_MEMORY_SHARE)))
        self._closure_workspace = Workspace(int(memory * _CLOSURE_MEMORY_SHARE))
        self.is_stopped = False

    def stop(self) -> None:
        """For good, and from any thread."""
        self.is_stopped = True
        self.workspace.search.deadline = self._closure_workspace.search.deadline = 0

    def run(
        self,
        world: World,
        initial: NDArray[np.int64],
        limit: int | None,
        progress: Progress,
        deadline: int = NO_LIMIT,
        node_limit: int = NO_LIMIT,
    ) -> Progress:
        """Deepens from `progress.need` until there is a plan, the need passes the limit, or the status says why not."""
        for method, search_kernel in self._attempts:
            search = self.workspace.begin(world, initial, method, deadline)
            search.node_limit = node_limit
            self._deepen(search_kernel, world, initial, limit, progress)
            if self.workspace.status() != OUT_OF_MEMORY:
                break
        return progress

    def _deepen(
        self, search_kernel: _Kernel, world: World, initial: NDArray[np.int64], limit: int | None, progress: Progress
    ) -> None:
        search, progress.status = self.workspace.search, self.workspace.status()
        last = MAX_DEPTH if limit is None else min(limit, MAX_DEPTH)
        earlier_nodes, work, next_closure, hopeless = progress.nodes, 0, _FIRST_CLOSURE_WORK, NEVER
        next_closure += int(len(initial) / _CLOSURE_WORK_SHARE)
        while progress.status == RUNNING and progress.need <= last and not self.is_stopped:
            work -= search.nodes
            verdict = search_kernel(search.address, progress.need)
            progress.nodes, progress.status = earlier_nodes + search.nodes, self.workspace.status()
            if progress.status != RUNNING:
                break
            if verdict > 0:
                progress.plan = verdict
                break
            progress.need = -verdict
            work += search.nodes + _NODES_PER_ROUND
            is_last_chance = progress.need > MAX_DEPTH and progress.need != NEVER and (limit or NEVER) >= progress.need
            if is_last_chance or (
                work >= next_closure and progress.need + _NEAR_LIMIT < (NEVER if limit is None else limit)
            ):
                budget = NO_LIMIT if is_last_chance else int(work * _CLOSURE_WORK_SHARE)
                has_plan = self._has_any_plan(world, initial, search.deadline, budget)
                next_closure = NO_LIMIT if has_plan else 4 * work
                progress.need = NEVER if has_plan is False else progress.need
                if has_plan is None and limit is None and self._closure_workspace.status() == OUT_OF_MEMORY:
                    next_closure, hopeless = NO_LIMIT, max(2 * progress.need, _LEAST_HOPELESS_DEPTH)
            if hopeless < progress.need < NEVER:
                progress.status = OUT_OF_MEMORY

    def _has_any_plan(self, world: World, initial: NDArray[np.int64], deadline: int, nodes: int) -> bool | None:
        """None if that takes more."""
        search = self._closure_workspace.begin(world, initial, _CLOSURE, deadline)
        search.node_limit = nodes
        if self._closure_workspace.status() != RUNNING or self.is_stopped:
            return None
        has_plan = has_any_plan(search.address)
        return has_plan if self._closure_workspace.status() == RUNNING else None
