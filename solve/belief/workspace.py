"""One worker's memory for belief searches. It is reserved once; pages that no search touches cost nothing."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.buffers import aligned_zeros
from pdbgen.kernels.compiling import kernel
from pdbgen.kernels.intrinsics import pointer, shifted
from pdbgen.kernels.structs import struct_at
from solve.belief.expanding import carry_on, check_limits
from solve.belief.heap import GRAIN, MAX_HEAP_BYTES, SIZE_CLASSES, Chains, Heap, empty
from solve.belief.plans import DONE, PLAN_HEADER_BYTES, Plan, start_plans
from solve.belief.problem import MAX_DEPTH
from solve.belief.search import OUT_OF_MEMORY, RUNNING, Search
from solve.belief.sets import insert, new_set
from solve.belief.states import FIRST_SLOTS, STATE_HEADER_BYTES, fill_slots, number_of
from solve.belief.tables import forget_entries
from solve.belief.world import World

NO_LIMIT = (1 << 63) - 1
_STATE_SHARE, _TABLE_SHARE, _WORK_SHARE, _PLAN_SHARE, _ROW_SHARE = 0.3, 0.25, 0.33, 0.1, 0.02
_SLOT_BYTES_PER_STATE = 32
_GUIDED_SCAN_LENGTH = 32


@dataclass(frozen=True)
class Method:
    lookups: int
    is_incremental: bool
    is_guided: bool
    is_exhaustive: bool = True
    """Whether a lookup reads all of a state's postings."""


class Workspace:
    def __init__(self, memory: int) -> None:
        self._memory, self._world, self._margin = memory, World(), -1
        self.search = Search()

    def begin(self, world: World, initial: NDArray[np.int64], method: Method, deadline: int) -> Search:
        """Forgets the last problem, and takes in the next."""
        state_bytes = STATE_HEADER_BYTES + 8 * world.width
        self._reserve((1 << 16) + world.most_rows * (512 + state_bytes))
        search, self._world = self.search, world
        search.world, search.state_bytes = world.address, state_bytes  # type: ignore[assignment]
        search.state_capacity = min(int(self._memory * _STATE_SHARE) // (state_bytes + _SLOT_BYTES_PER_STATE), 1 << 29)
        search.lookups, search.is_incremental, search.is_guided = (
            method.lookups,
            method.is_incremental,
            method.is_guided,
        )
        search.scan_length = -1 if method.is_exhaustive else _GUIDED_SCAN_LENGTH
        search.status, search.nodes, search.steps, search.node_limit, search.deadline = (
            RUNNING,
            0,
            0,
            NO_LIMIT,
            deadline,
        )
        begin_search(search.address, initial)
        return search

    def status(self) -> int:
        """Of the last verdict. A search may run out of memory too late to notice."""
        return OUT_OF_MEMORY if self._work.is_full or self._plans.is_full else self.search.status

    def step_of(self, plan: int) -> tuple[int, list[tuple[int, int]]]:
        """A plan's action, and each percept with the plan that follows it."""
        assert plan != DONE
        header, first = Plan.from_address(self._plans.start + plan * GRAIN), (plan * GRAIN + PLAN_HEADER_BYTES) // 4
        cells = self._plan_cells[first : first + 2 * header.branch_count].tolist()
        return header.action, list(zip(cells[::2], cells[1::2], strict=True))

    def _reserve(self, margin: int) -> None:
        """Each buffer runs on past its share by a margin, for one use of the domain, or a small set at each depth."""
        if margin <= self._margin:
            return
        self._margin = margin = max(2 * margin, 512 * MAX_DEPTH)

        def buffer(share: float) -> NDArray[np.int32]:
            return aligned_zeros(np.int32, (int(self._memory * share) + margin) // 4)

        def heap(cells: NDArray[np.int32]) -> Heap:
            end = cells.ctypes.data + min(cells.nbytes - margin, MAX_HEAP_BYTES)
            return Heap.of(start=cells, end=end, released=np.zeros(SIZE_CLASSES, np.int64))

        self._plan_cells, rows = buffer(_PLAN_SHARE), buffer(_ROW_SHARE)
        self._work, self._plans = heap(buffer(_WORK_SHARE)), heap(self._plan_cells)
        self.search = Search.of(
            states=buffer(_STATE_SHARE),
            slots=aligned_zeros(np.int64, FIRST_SLOTS + (int(self._memory * _STATE_SHARE / 2) + margin) // 8),
            work=self._work,
            rows=rows,
            rows_end=rows.ctypes.data + rows.nbytes - margin,
            tables=heap(buffer(_TABLE_SHARE)),
            entries=Chains(),
            plans=self._plans,
            distinct_plans=Chains(),
            plan_capacity=(self._plans.end - self._plans.start) * 5 // 8,
        )


@kernel
def begin_search(address: int, initial: NDArray[np.int64]) -> None:
    search = struct_at(Search, address)
    search.state_extent, search.live_states, search.spare_state = 0, 0, -1
    fill_slots(search, FIRST_SLOTS)
    forget_entries(search)
    start_plans(search)
    empty(search.work)
    search.root = new_set(search.work)
    for row in range(len(initial)):
        if carry_on(search):
            insert(search.work, search.root, number_of(search, shifted(pointer(initial), row * initial.shape[1])), 0)
    check_limits(search)
