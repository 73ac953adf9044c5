"""The abstract states of a permutation puzzle's table, as the graph of blocks that the builder searches."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.bfs.space import BlockSpace, Edges, SlotMoves
from pdbgen.errors import CapacityError
from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, lowest_bit, pointer, scrambled, shifted, widened
from pdbgen.kernels.structs import struct_at
from pdbgen.kernels.vectors import LANES, load, store
from pdbgen.permutations.groups import MAX_POINTS, compose, inverse
from pdbgen.permutations.index import index_of, new_state
from pdbgen.permutations.mechanism import partition_of
from pdbgen.permutations.ranking import FOLD_BITS, Index, looked_up, rank, unrank
from pdbgen.permutations.table import PermutationTable

_DEEP_BELOW = 1 << 27
"""Only a small table can have distances that need two bytes."""
_MOST_MAPS = 1 << 21


class _Lister(NamedTuple):
    """Edges share a slot map if they have the same tag, and permute alike the lanes that their block leaves open."""

    address: int
    frames: NDArray[np.uint8]
    """`[move, fold]`"""
    tags: NDArray[np.int64]
    open_lanes: int
    """Those of the orbit that has digits in both the block and the slot."""
    first_open_code: int
    keys: NDArray[np.int64]
    """A hash table of each map's key, and its number plus one."""
    examples: NDArray[np.int64]
    """For each map: a block, and a frame in the order of `frames`."""
    state: NDArray[np.uint8]
    probe: NDArray[np.uint8]
    """Each open lane's points, numbered from 1 in order."""
    image: NDArray[np.uint8]


class PermutationSpace(BlockSpace):
    def __init__(self, table: PermutationTable) -> None:
        self._table, self._index = table, index_of(table)
        self._blocks = self._index.blocks if len(table.folds) > 1 else np.arange(table.blocks, dtype=np.int32)
        self.slots, self.row_starts = table.slots, np.arange(len(self._blocks) + 1)
        self.weights = self._index.weights if len(table.folds) > 1 else None
        self.distance_bits = 16 if table.searched_entries < _DEEP_BELOW else 8
        frames = self._index.folded_frames()
        places = (
            _place_of(self._index.index.address, np.frombuffer(goal, np.uint8), frame)
            for goal in table.mechanism.goals
            for frame in frames
        )
        rows = ((int(np.searchsorted(self._blocks, block)), block, slot) for block, slot in places)
        self.goals = [(row, slot) for row, block, slot in rows if block in self._blocks[row : row + 1]]

    def counted(self, histogram: list[int]) -> list[int]:
        """States that differ by a free turn are one."""
        turns = len(self._table.mechanism.free_turns or [1])
        return [-(-count // turns) for count in histogram]

    def moves(self, blocks: NDArray[np.int64]) -> SlotMoves:
        lister, moves, folds = self._lister(len(blocks)), len(self._table.mechanism.moves), len(self._table.folds)
        edges = Edges(
            np.zeros(len(blocks) + 1, np.int64), *(np.empty(len(blocks) * moves * folds, np.int32) for _ in range(2))
        )
        count = _list_edges(lister, self._blocks[blocks], self._blocks, self._index.weights, edges)
        if count < 0:
            raise CapacityError(f"{self._table.description} needs over {_MOST_MAPS:,} slot maps, the limit")
        maps = np.empty((count, self.slots), np.int32)
        _fill_maps(lister, maps)
        return SlotMoves(Edges(edges.starts, edges.targets[: edges.starts[-1]], edges.maps[: edges.starts[-1]]), maps)

    def _lister(self, blocks: int) -> _Lister:
        table, index = self._table, self._index
        renamings = [
            (fold.stickers, compose(inverse(move), fold.points))
            for move in table.mechanism.moves
            for fold in table.folds
        ]
        frames, later = index.frames(renamings), table.digits[table.split :]
        is_split = (
            bool(later)
            and table.split > 0
            and table.digits[table.split - 1].orbit == later[0].orbit
            and later[0].piece_class is not None
        )
        whole = {
            digit.orbit
            for digit in later
            if not (is_split and digit.orbit == later[0].orbit and digit.piece_class is not None)
        }
        lanes = [lane for lane, orbit in enumerate(index.lane_orbits) if orbit in whole]
        tags = partition_of([frame[lanes].tobytes() + frame[LANES:].tobytes() for frame in frames])
        room = min(blocks * len(frames) if is_split else len(frames), _MOST_MAPS)
        return _Lister(
            index.index.address,
            frames.reshape(len(table.mechanism.moves), len(table.folds), -1),
            np.array(tags).reshape(-1, len(table.folds)),
            index.lanes_of(later[0].orbit) if is_split else 0,
            index.code_of(later[0].orbit, later[0].piece_class or 0) if is_split else 0,
            np.zeros((2 << room.bit_length(), 2), np.int64),
            np.zeros((room, 2), np.int64),
            new_state(),
            np.zeros(MAX_POINTS, np.uint8),
            np.zeros(LANES, np.uint8),
        )


@kernel
def _place_of(address: int, state: NDArray[np.uint8], frame: NDArray[np.uint8]) -> tuple[int, int]:
    index = struct_at(Index, address)
    block = rank(index.block_terms, pointer(state), index.vectors, pointer(frame))
    return block, rank(index.slot_terms, pointer(state), index.vectors, pointer(frame))


@kernel
def _list_edges(
    lister: _Lister, sources: NDArray[np.int32], blocks: NDArray[np.int32], weights: NDArray[np.int64], edges: Edges
) -> int:
    """A block that is its own image holds each state several times, so it gets an edge for each. Counts the maps."""
    index, state, count, maps = struct_at(Index, lister.address), pointer(lister.state), 0, 0
    for number in range(len(sources)):
        unrank(index, widened(sources[number]), 0, state)
        _mark_open_lanes(lister, index)
        for move in range(len(lister.frames)):
            row, first, stop = rank(index.block_terms, state, index.vectors, pointer(lister.frames[move, 0])), 0, 1
            if index.fold_count > 1:
                row, first = index.folded[row] >> FOLD_BITS, index.folded[row] & (1 << FOLD_BITS) - 1
                first, stop = (first, first + 1) if weights[row] == index.fold_count else (0, index.fold_count)
            for fold in range(first, stop):
                frame = pointer(lister.frames[move, fold])
                if stop == first + 1 or rank(index.block_terms, state, index.vectors, frame) == blocks[row]:
                    found = _map_number(lister, _key_of(lister, index, frame, lister.tags[move, fold]), maps)
                    if found == maps:
                        if maps == len(lister.examples):
                            return -1
                        lister.examples[maps, 0], lister.examples[maps, 1] = (
                            sources[number],
                            move * index.fold_count + fold,
                        )
                        maps += 1
                    edges.targets[count], edges.maps[count], count = row, found, count + 1
        edges.starts[number + 1] = count
    return maps


@helper
def _mark_open_lanes(lister: _Lister, index: Index) -> None:
    lanes, number, codes = lister.open_lanes, 0, shifted(pointer(lister.frames), LANES)
    while lanes:
        lane, lanes = lowest_bit(lanes), lanes & lanes - 1
        point = index.lane_points[lane]
        is_open = codes[lister.state[point]] >= lister.first_open_code
        for step in range(index.lane_twists[lane]):
            number += is_open
            lister.probe[point + step] = number * is_open


@helper
def _key_of(lister: _Lister, index: Index, frame: Pointer, tag: int) -> int:
    """Of 64 bits, so that two maps sharing one is too unlikely to matter."""
    image = looked_up(pointer(lister.probe), index.vectors, load(frame, LANES))
    store(pointer(lister.image), image)
    key, lanes = scrambled(tag), lister.open_lanes & (image != 0)
    while lanes:
        key, lanes = scrambled(key + lister.image[lowest_bit(lanes)]), lanes & lanes - 1
    return int(key)


@helper
def _map_number(lister: _Lister, key: int, unused: int) -> int:
    place = key & len(lister.keys) - 1
    while lister.keys[place, 1] and lister.keys[place, 0] != key:
        place = place + 1 & len(lister.keys) - 1
    if not lister.keys[place, 1]:
        lister.keys[place, 0], lister.keys[place, 1] = key, unused + 1
    return int(lister.keys[place, 1] - 1)


@kernel
def _fill_maps(lister: _Lister, maps: NDArray[np.int32]) -> None:
    """Maps whose examples start in the same block share the work of unranking; if no orbit is split, all do."""
    index, state, first = struct_at(Index, lister.address), pointer(lister.state), 0
    while first < len(maps):
        block, stop = lister.examples[first, 0], first + 1
        while stop < len(maps) and (lister.examples[stop, 0] == block or not lister.open_lanes):
            stop += 1
        for slot in range(maps.shape[1]):
            unrank(index, block, slot, state)
            for number in range(first, stop):
                frame = shifted(pointer(lister.frames), lister.examples[number, 1] * lister.frames.shape[2])
                maps[number, slot] = rank(index.slot_terms, state, index.vectors, frame)
        first = stop
