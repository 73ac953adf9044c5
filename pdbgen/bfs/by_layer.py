"""The shard of a `BlockSpace`. It holds its own blocks, and a buffer for the others that their moves reach."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from pdbgen.bfs import layer
from pdbgen.bfs.grouped import GroupExpander
from pdbgen.bfs.mapped import SlotExpander
from pdbgen.bfs.shard import LayerReport, Shard
from pdbgen.bfs.space import BlockSpace, GroupMoves
from storage.tables import UNREACHABLE, ArrayLayout
from workers.pool import Courier


class Expander(Protocol):
    bitmaps: layer.Bitmaps

    def expand(self, depth: int) -> int:
        """Gives `depth` to the unseen states offered in its own rows, and offers their neighbours. Counts them."""


class LayerShard(Shard):
    def __init__(
        self, space: BlockSpace, layout: ArrayLayout, owners: Sequence[int], number: int, courier: Courier
    ) -> None:
        self._layout, self._courier, self._row_starts = layout, courier, space.row_starts
        self._slots, self._merges_blocks = space.slots, space.merges_blocks
        chunk_starts = [0, *space.row_starts[[*range(layout.chunk_rows, layout.rows, layout.chunk_rows), layout.rows]]]
        owner_of_block = np.repeat(np.array(owners, np.int32), np.diff(chunk_starts))
        self._own = np.flatnonzero(owner_of_block == number)

        moves = space.moves(self._own)
        is_reached = np.zeros(len(owner_of_block), np.bool_)
        is_reached[moves.edges.targets] = True
        self._foreign = np.flatnonzero(is_reached & (owner_of_block != number))
        self._foreign_owners = owner_of_block[self._foreign]
        rows = len(self._own) + len(self._foreign)
        row_of_block = np.empty(len(owner_of_block), np.int32)
        row_of_block[np.concatenate([self._own, self._foreign])] = np.arange(rows)
        moves.edges.targets[:] = row_of_block[moves.edges.targets]

        self._expander: Expander
        if isinstance(moves, GroupMoves):
            self._expander = GroupExpander(moves, len(self._own), rows, space.slots, space.distance_bits)
        else:
            weights = np.ones(len(self._own), np.int64) if space.weights is None else space.weights[self._own]
            self._expander = SlotExpander(moves, weights, rows, space.distance_bits)
        self._bitmaps = bitmaps = self._expander.bitmaps
        for block, slot in space.goals:
            if owner_of_block[block] == number:
                bitmaps.offered.view(np.uint32)[row_of_block[block], slot // bitmaps.lanes] |= 1 << slot % bitmaps.lanes
                bitmaps.offered_at[row_of_block[block]] = 0

    def accept(self, number: int, tickets: Sequence[Any]) -> None:
        for ticket in tickets:
            blocks, offers = self._courier.receive(ticket)
            layer.accept_offers(self._bitmaps, np.searchsorted(self._own, blocks), offers, number)

    def expand(self, number: int, tickets: Sequence[Any], nearest: int) -> LayerReport:
        bitmaps = self._bitmaps
        if number.bit_count() == 1 and self._planes_for(number):
            bitmaps.planes[self._planes_for(number) - 1].fill(0)  # its first use; see `Bitmaps.empty`
        self.accept(number, tickets)
        found = self._expander.expand(number)

        has_offers = bitmaps.offered_at[len(self._own) :] == number + 1
        sent = {}
        for owner in np.unique(self._foreign_owners[has_offers]).tolist():
            chosen = np.flatnonzero(has_offers & (self._foreign_owners == owner))
            offers = np.empty((len(chosen), bitmaps.offered.shape[1]), np.int32)
            layer.take_offers(bitmaps, len(self._own) + chosen, offers)
            offers.flags.writeable = False  # as Ray delivers it, so that one compiled kernel serves both
            sent[owner] = self._courier.send((self._foreign[chosen], offers))
        return LayerReport(found, sent)

    def greatest_distance(self, rounds: int) -> int:
        return rounds - 1

    def _planes_for(self, distance: int) -> int:
        return (distance >> self._bitmaps.halving).bit_length()

    def _own_rows(self, chunk: int) -> slice:
        rows = self._layout.rows_of(chunk)
        return slice(*np.searchsorted(self._own, self._row_starts[[rows.start, rows.stop]]).tolist())

    def _state_of(self, chunk: int, rounds: int) -> list[NDArray[Any]]:
        own, bitmaps = self._own_rows(chunk), self._bitmaps
        planes = bitmaps.planes[: self._planes_for(rounds - 1), own]
        return [bitmaps.offered[own], bitmaps.seen[own], planes, bitmaps.offered_at[own]]

    def _distances(self, layout: ArrayLayout, chunk: int, greatest: int, step: int) -> tuple[NDArray[Any], Any]:
        slots, planes, own, rows = self._slots, self._planes_for(greatest), self._own_rows(chunk), layout.rows_of(chunk)
        if layout.width > 1:
            return layer.wide_distances(self._bitmaps, own, slots, planes, layout.dtype), None
        starts = self._row_starts[rows.start : rows.stop + 1] - self._row_starts[rows.start]
        distances = np.empty(starts[-1] * slots + 32, np.uint8)
        layer.write_distances(self._bitmaps, own.start, own.stop, slots, planes, UNREACHABLE, distances)
        by_block = distances[:-32].reshape(-1, slots)
        if self._merges_blocks:
            layer.keep_least(distances, starts, slots, counts := np.zeros(256, np.int64))
            return by_block[: len(starts) - 1], counts[: greatest + 1]
        return by_block if len(by_block) == len(starts) - 1 else by_block[starts[:-1]], None
