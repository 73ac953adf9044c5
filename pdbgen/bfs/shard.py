"""One part of a build. The same object runs in a thread or in a Ray actor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.bfs import layer
from pdbgen.bfs.space import GROUP_LANES, Table
from pdbgen.kernels.buffers import aligned_zeros
from storage.checkpoints import Checkpoints
from storage.chunks import write_chunk
from storage.tables import UNREACHABLE, ArrayLayout
from workers.pool import Courier


@dataclass(frozen=True)
class LayerReport:
    found: int
    tickets: dict[int, Any]
    """By the shard that must get it: a ticket for the offers to its blocks."""


class Shard:
    """Holds the blocks of the chunks that it owns, and a buffer for the other blocks that their moves reach."""

    def __init__(self, table: Table, layout: ArrayLayout, owners: Sequence[int], number: int, courier: Courier) -> None:
        space = table.space()
        self._layout, self._courier, self._row_starts = layout, courier, space.row_starts
        self._merges_blocks = space.merges_blocks
        chunk_starts = [0, *space.row_starts[[*range(layout.chunk_rows, layout.rows, layout.chunk_rows), layout.rows]]]
        owner_of_block = np.repeat(np.array(owners, np.int32), np.diff(chunk_starts))
        self._own = np.flatnonzero(owner_of_block == number)

        edges = space.edges(self._own)
        is_reached = np.zeros(len(owner_of_block), np.bool_)
        is_reached[edges.targets] = True
        self._foreign = np.flatnonzero(is_reached & (owner_of_block != number))
        self._foreign_owners = owner_of_block[self._foreign]
        rows = len(self._own) + len(self._foreign)
        row_of_block = np.empty(len(owner_of_block), np.int32)
        row_of_block[np.concatenate([self._own, self._foreign])] = np.arange(rows)
        edges = edges._replace(targets=row_of_block[edges.targets])
        self._moves = layer.Moves(edges, space.slot_maps, layer.lane_images(space.lane_maps))

        words = -(-space.slots // (GROUP_LANES * layer.VECTOR_WORDS)) * layer.VECTOR_WORDS
        self._groups = np.empty(words, np.int32)
        self._bitmaps = layer.Bitmaps(
            offered=aligned_zeros(np.int32, rows, words),
            offered_at=np.full(rows, layer.NEVER, np.uint8),
            seen=aligned_zeros(np.int32, len(self._own), words),
            planes=aligned_zeros(np.int32, layer.PLANES, len(self._own), words),
        )
        # A page that is read before it is written faults twice, and the second fault stalls every other thread.
        self._bitmaps.offered.fill(0)
        self._bitmaps.seen.fill(0)
        block, slot = space.goal
        if owner_of_block[block] == number:
            self._bitmaps.offered[row_of_block[block], slot // GROUP_LANES] = 1 << slot % GROUP_LANES
            self._bitmaps.offered_at[row_of_block[block]] = 0

    def accept(self, depth: int, tickets: Sequence[Any]) -> None:
        for ticket in tickets:
            blocks, offers = self._courier.receive(ticket)
            layer.accept_offers(self._bitmaps, np.searchsorted(self._own, blocks), offers, depth)

    def save(self, checkpoints: Checkpoints, depth: int, chunks: Sequence[int]) -> None:
        """After `accept`. The state is kept by chunk, so that any number of shards can take it up."""
        for chunk in chunks:
            checkpoints.write(depth, chunk, b"".join(part.tobytes() for part in self._state_of(chunk, depth)))

    def restore(self, checkpoints: Checkpoints, depth: int, chunks: Sequence[int]) -> None:
        for chunk in chunks:
            content, offset = checkpoints.read(depth, chunk), 0
            for part in self._state_of(chunk, depth):
                part[...] = np.frombuffer(content, part.dtype, part.size, offset).reshape(part.shape)
                offset += part.nbytes

    def _state_of(self, chunk: int, depth: int) -> list[NDArray[Any]]:
        rows, bitmaps = self._layout.rows_of(chunk), self._bitmaps
        own = slice(*np.searchsorted(self._own, self._row_starts[[rows.start, rows.stop]]))
        planes = bitmaps.planes[: (depth - 1 >> 1).bit_length(), own]
        return [bitmaps.offered[own], bitmaps.seen[own], planes, bitmaps.offered_at[own]]

    def expand(self, depth: int, tickets: Sequence[Any]) -> LayerReport:
        """Takes in the other shards' offers, and finds the states at this depth."""
        if depth > 1 and depth.bit_count() == 1:
            self._bitmaps.planes[depth.bit_length() - 2].fill(0)  # its first use; see the note on page faults
        self.accept(depth, tickets)
        found = layer.expand_layer(self._bitmaps, self._moves, depth, self._groups)

        has_offers = self._bitmaps.offered_at[len(self._own) :] == depth + 1
        sent = {}
        for owner in np.unique(self._foreign_owners[has_offers]).tolist():
            chosen = np.flatnonzero(has_offers & (self._foreign_owners == owner))
            offers = np.empty((len(chosen), len(self._groups)), np.int32)
            layer.take_offers(self._bitmaps, len(self._own) + chosen, offers)
            offers.flags.writeable = False  # as Ray delivers it, so that one compiled kernel serves both
            sent[owner] = self._courier.send((self._foreign[chosen], offers))
        return LayerReport(found, sent)

    def write(self, chunks: Sequence[int], max_depth: int) -> tuple[list[str], NDArray[np.int64] | None]:
        """Stores some of its chunks. Returns their digests, and their histogram if rows merge blocks."""
        slots, planes, digests = self._layout.columns, (max_depth >> 1).bit_length(), []
        counts = np.zeros(256, np.int64) if self._merges_blocks else None
        for chunk in chunks:
            rows = self._layout.rows_of(chunk)
            starts = self._row_starts[rows.start : rows.stop + 1]
            first, blocks = int(np.searchsorted(self._own, starts[0])), int(starts[-1] - starts[0])
            distances = np.empty(blocks * slots + 32, np.uint8)
            layer.write_distances(self._bitmaps, first, first + blocks, slots, planes, UNREACHABLE, distances)
            if counts is not None:
                layer.keep_least(distances, starts - starts[0], slots, counts)
            by_block, row_count = distances[: blocks * slots].reshape(-1, slots), len(starts) - 1
            stored = (
                by_block[:row_count]
                if self._merges_blocks or row_count == blocks
                else by_block[starts[:-1] - starts[0]]
            )
            digests.append(write_chunk(self._layout, chunk, stored))
        return digests, counts
