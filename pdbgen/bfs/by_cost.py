"""The shard of a `StateSpace`. It follows predecessors from all the goals, in about the order of their cost.

A round expands the waiting states whose distances lie in a band above the least. A state that is later reached more
cheaply waits again, so the order affects only the time (Meyer and Sanders's delta-stepping).
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.bfs.shard import LayerReport, Shard
from pdbgen.bfs.space import StateSpace
from pdbgen.errors import CapacityError
from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, lowest_bit, pointer, prefetch, shifted, widened
from storage.tables import ArrayLayout, unreachable_in
from workers.pool import Courier

FAR = unreachable_in(4)
_OFFERS_IN_ROUND, _STATES_IN_ROUND = 1 << 22, 1 << 21


def list_predecessors(steps: Any, state: int, found: Pointer) -> int:
    """Writes a state's number and a cost for each move that leads to this one. Returns how many."""
    raise NotImplementedError


class _Part(NamedTuple):
    first: int
    distances: NDArray[np.uint32]
    waiting: NDArray[np.uint8]
    """A bit for each state."""


class CostShard(Shard):
    def __init__(
        self, space: StateSpace, layout: ArrayLayout, owners: Sequence[int], number: int, courier: Courier
    ) -> None:
        self._space, self._layout, self._owners, self._courier = space, layout, np.array(owners), courier
        self._first_chunk, self._chunk_entries = owners.index(number), layout.chunk_rows * layout.columns
        size = owners.count(number) * self._chunk_entries
        self._part = _Part(
            self._first_chunk * self._chunk_entries, np.full(size, FAR, np.uint32), np.zeros(size // 8, np.uint8)
        )
        self._offers = np.empty((_OFFERS_IN_ROUND + space.most_predecessors, 2), np.int64)
        self._take(np.outer(space.goals(), [1, 0]))

    def _take(self, offers: NDArray[np.int64]) -> None:
        offers.flags.writeable = False  # as Ray delivers them, so that one compiled kernel serves both
        _take_offers(self._part, offers)

    def accept(self, number: int, tickets: Sequence[Any]) -> None:
        for ticket in tickets:
            self._take(self._courier.receive(ticket))

    def expand(self, number: int, tickets: Sequence[Any], nearest: int) -> LayerReport:
        self.accept(number, tickets)
        limit = nearest + self._space.usual_cost - 1
        found, count, nearest, farthest = _expand_band(self._space.steps, self._part, limit, self._offers)
        if farthest >= FAR:
            raise CapacityError(f"the table has distances over {FAR - 1:,}, the limit")
        offers = self._offers[:count]
        owners = self._owners[offers[:, 0] // self._chunk_entries]
        tickets_out = {owner: self._courier.send(offers[owners == owner]) for owner in np.unique(owners).tolist()}
        return LayerReport(found, tickets_out, None if nearest == FAR else nearest)

    def greatest_distance(self, rounds: int) -> int:
        by_chunk = self._part.distances.reshape(-1, self._chunk_entries)
        return max(int(distances.max(where=distances != FAR, initial=0)) for distances in by_chunk)

    def _state_of(self, chunk: int, rounds: int) -> list[NDArray[Any]]:
        chunks, number = len(self._part.distances) // self._chunk_entries, chunk - self._first_chunk
        return [array.reshape(chunks, -1)[number] for array in self._part[1:]]

    def _distances(self, layout: ArrayLayout, chunk: int, greatest: int, step: int) -> tuple[NDArray[Any], Any]:
        rows = layout.rows_of(chunk)
        distances = self._state_of(chunk, 0)[0].reshape(layout.chunk_rows, -1)[: rows.stop - rows.start]
        counts = np.bincount(distances[distances != FAR] // step, minlength=greatest // step + 1)
        return np.minimum(distances, layout.unreachable).astype(layout.dtype), counts


@helper
def _lower(part: _Part, place: int, distance: int) -> bool:
    is_lower = bool(distance < part.distances[place])
    if is_lower:
        part.distances[place] = distance
        part.waiting[place >> 3] |= 1 << (place & 7)
    return is_lower


@kernel
def _take_offers(part: _Part, offers: NDArray[np.int64]) -> None:
    for number in range(len(offers)):
        if 0 <= offers[number, 0] - part.first < len(part.distances):
            _lower(part, offers[number, 0] - part.first, offers[number, 1])


@kernel
def _expand_band(steps: Any, part: _Part, limit: int, offers: NDArray[np.int64]) -> tuple[int, int, int, int]:
    """Returns the states expanded, the offers to others, the least distance left waiting, and the greatest met."""
    found, count, nearest, farthest = 0, 0, FAR, 0
    for byte in range(len(part.waiting)):
        bits = widened(part.waiting[byte])
        while bits:
            place, bits = 8 * byte + lowest_bit(bits), bits & bits - 1
            distance = widened(part.distances[place])
            if distance > limit:
                nearest = min(nearest, distance)
                continue
            if count >= _OFFERS_IN_ROUND or found == _STATES_IN_ROUND:
                return found, count, 0, farthest
            part.waiting[byte] ^= 1 << (place & 7)
            listed = shifted(pointer(offers), 2 * count)
            found, listed_count = found + 1, list_predecessors(steps, part.first + place, listed)
            for number in range(listed_count):
                prefetch(shifted(pointer(part.distances), listed[2 * number] - part.first))
            for number in range(listed_count):
                state, further = listed[2 * number], distance + listed[2 * number + 1]
                farthest = max(farthest, further)
                if not 0 <= state - part.first < len(part.distances):
                    offers[count, 0], offers[count, 1], count = state, further, count + 1
                    nearest = min(nearest, further)
                elif _lower(part, state - part.first, further):
                    nearest = min(nearest, further)
    return found, count, nearest, farthest
