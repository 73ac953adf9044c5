"""The search kernel's steps for sliding tiles.

A node is, in words: 4 for the automaton state, depth, blank and board; 4 for the depth plus each of the
catalogue's sums, a byte each; 7 for the path, at two bits a move; and then each view's position.

A move changes one view in each sum. Children are filtered in rounds, with one lookup for each child that is
still alive. A round is three passes (rank, address, read), so that all its cache misses overlap, and no branch
depends on a table's value.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.buffers import aligned_zeros
from pdbgen.kernels.compiling import helper, implements
from pdbgen.kernels.intrinsics import Pointer, lowest_bit, pointer, pointer_at, prefetch, select, shifted, viewed_as
from pdbgen.kernels.lanes import LANE_COUNT, add_where, lanes_above, load_lanes, store_lanes
from pdbgen.tiles.grid import MOVES
from pdbgen.tiles.lookup import (
    DISTANCE_SHIFT,
    ROW,
    TileLookup,
    byte_of,
    combination_of,
    distance_change,
    entry_of,
    estimate,
    estimate_scratch,
    slide,
)
from solve.ida import steps
from solve.ida.search import VECTOR_WORDS
from solve.ida.steps import BATCH, Workspace

DEPTH_BYTE, BLANK_BYTE, BOARD_BYTE = 4, 5, 6
COSTS_WORD, PATH_WORD, POSITIONS_WORD = 4, 8, 15
MOVE_SHIFT = 5
"""The puzzle's byte in the automaton is `move << 5 |` the blank's new cell."""
CELL_MASK = (1 << MOVE_SHIFT) - 1
MAX_CHILDREN = BATCH * len(MOVES)
LETTERS = tuple(MOVES.encode())

_CHILD = np.dtype(
    [("costs", np.uint8, LANE_COUNT), ("pending", np.int64), ("tight", np.int64), ("parent", np.int32)]
    + [("node", np.int32), ("tile", np.uint8), ("source", np.uint8), ("target", np.uint8), ("unused", np.uint8, 5)]
)
"""`pending`: the sums still to look up. `tight`: those at the bound, which are the ones likely to prune."""
_PROBE = np.dtype(
    [("position", np.int64), ("index", np.int64), ("child", np.uint32), ("view_number", np.uint8), ("blank", np.uint8)],
    align=True,
)
"""One lookup. `index` is the combination after the first pass, and the entry after the second."""


class TileSearch(NamedTuple):
    lookup: TileLookup
    children: NDArray[np.void]
    probes: NDArray[np.void]
    """This batch's lookups, round after round."""
    probe_count: NDArray[np.int64]
    scratch: NDArray[np.int64]


def new_tile_search(lookup: TileLookup) -> TileSearch:
    children = aligned_zeros(np.uint8, MAX_CHILDREN * _CHILD.itemsize).view(_CHILD)
    probes = np.zeros(MAX_CHILDREN * lookup.sum_count + 1, _PROBE)
    return TileSearch(lookup, children, probes, np.zeros(1, np.int64), estimate_scratch(lookup))


def node_width(lookup: TileLookup) -> int:
    return -(-(POSITIONS_WORD + len(lookup.views)) // VECTOR_WORDS) * VECTOR_WORDS


@implements(steps.move_count, TileSearch)
def move_count(space: TileSearch) -> int:
    return 4


@implements(steps.start_node, TileSearch)
def start_node(space: TileSearch, state: Pointer, node: Pointer) -> int:
    header, sums = viewed_as(node, np.uint8), shifted(pointer(space.scratch), 2 * ROW)
    for word in range(POSITIONS_WORD):
        node[word] = 0
    for cell in range(space.lookup.cells):
        header[BOARD_BYTE + cell] = state[cell]
        if state[cell] == 0:
            header[BLANK_BYTE] = cell
            viewed_as(node, np.int32)[0] = cell + 1
    bound = estimate(space.lookup, state, shifted(node, POSITIONS_WORD), sums, pointer(space.scratch))
    for number in range(space.lookup.sum_count):
        header[8 * COSTS_WORD + number] = sums[number]
    return bound


@implements(steps.keep_within_bound, TileSearch)
def keep_within_bound(space: TileSearch, work: Workspace, children: int, bound: int) -> int:
    first, stop = 0, _start_children(space, work, children, bound)
    while first < stop:
        _rank(space, work, first, stop)
        _address(space, first, stop)
        first, stop = stop, _read(space, first, stop, bound)
    space.probe_count[0] = stop

    survivors = 0
    for number in range(children):
        child = space.children[number]
        is_alive = lanes_above(load_lanes(pointer(child.costs[:])), bound) == 0
        pointer(work.survivors)[survivors] = number
        # A pruned child's positions are written where no survivor can be.
        child.node = select(is_alive, survivors, MAX_CHILDREN) * work.width
        survivors += is_alive
    return survivors


@helper
def _start_children(space: TileSearch, work: Workspace, children: int, bound: int) -> int:
    """Updates the sums that count the moved tile's Manhattan distance, and queues the first round."""
    lookup, queued = space.lookup, 0
    for number in range(children):
        child, offset = space.children[number], pointer(work.parent_of)[number]
        parent = shifted(pointer(work.parents), offset)
        source, target = pointer(work.move_of)[number] & CELL_MASK, viewed_as(parent, np.uint8)[BLANK_BYTE]
        tile = viewed_as(parent, np.uint8)[BOARD_BYTE + source]
        distances = shifted(pointer(lookup.manhattan), tile * ROW)
        before = load_lanes(shifted(parent, COSTS_WORD))
        costs = add_where(before, lookup.loose_sums[tile], 1 + distances[target] - distances[source])
        store_lanes(pointer(child.costs[:]), costs)
        child.pending, child.tight = lookup.tabled_sums[tile], lanes_above(before, bound - 1)
        child.parent, child.tile, child.source, child.target = offset, tile, source, target
        space.probes[np.uint64(queued)].child = number
        queued += (child.pending != 0) & (lanes_above(costs, bound) == 0)
    return queued


@helper
def _rank(space: TileSearch, work: Workspace, first: int, stop: int) -> None:
    lookup = space.lookup
    for number in range(np.uint64(first), np.uint64(stop)):
        probe = space.probes[number]
        child = space.children[probe.child]
        promising = child.pending & child.tight
        chosen = lowest_bit(select(promising != 0, promising, child.pending))
        probe.view_number = pointer(lookup.view_of)[chosen * ROW + child.tile]
        view = lookup.views[probe.view_number]
        source, target = view.cell_map[child.source], view.cell_map[child.target]
        before = pointer(work.parents)[child.parent + POSITIONS_WORD + probe.view_number]
        position = slide(view, pointer(lookup.lane_products), before, source, target)
        combination = combination_of(view, position)
        prefetch(shifted(pointer_at(view.regions, np.int64), 2 * combination))
        probe.position, probe.index, probe.blank = position, combination, source


@helper
def _address(space: TileSearch, first: int, stop: int) -> None:
    for number in range(np.uint64(first), np.uint64(stop)):
        probe = space.probes[number]
        view = space.lookup.views[probe.view_number]
        entry = entry_of(view, probe.position, probe.index, probe.blank)
        prefetch(byte_of(view, entry))
        probe.index = entry


@helper
def _read(space: TileSearch, first: int, stop: int, bound: int) -> int:
    """Finishes a round's lookups, and queues the next round after them. Returns where that ends."""
    queued = stop
    for number in range(np.uint64(first), np.uint64(stop)):
        probe = space.probes[number]
        view, child = space.lookup.views[probe.view_number], space.children[probe.child]
        change = distance_change(view, probe.index, probe.position >> DISTANCE_SHIFT)
        probe.position += change << DISTANCE_SHIFT
        costs, pending = add_where(load_lanes(pointer(child.costs[:])), view.sums, 1 + change), child.pending & ~view.sums
        store_lanes(pointer(child.costs[:]), costs)
        child.pending = pending
        space.probes[np.uint64(queued)].child = probe.child
        queued += (pending != 0) & (lanes_above(costs, bound) == 0)
    return queued


@implements(steps.apply_moves, TileSearch)
def apply_moves(space: TileSearch, work: Workspace, survivors: int, nodes: Pointer) -> None:
    for survivor in range(survivors):
        number, node = pointer(work.survivors)[survivor], shifted(nodes, survivor * work.width)
        child, header = space.children[np.uint64(number)], viewed_as(node, np.uint8)
        depth, move = header[DEPTH_BYTE], pointer(work.move_of)[number] >> MOVE_SHIFT & 3
        header[DEPTH_BYTE], header[BLANK_BYTE] = depth + 1, child.source
        header[BOARD_BYTE + child.target] = child.tile  # the blank's own cell is never read
        store_lanes(shifted(node, COSTS_WORD), load_lanes(pointer(child.costs[:])))
        node[PATH_WORD + (depth >> 5)] |= move << 2 * (depth & 31)
    for number in range(space.probe_count[0]):
        probe = space.probes[number]
        nodes[space.children[probe.child].node + POSITIONS_WORD + probe.view_number] = probe.position


@implements(steps.is_goal, TileSearch)
def is_goal(space: TileSearch, node: Pointer, bound: int) -> bool:
    """At the bound every sum is zero, and each sum covers every tile."""
    at_bound: bool = viewed_as(node, np.uint8)[DEPTH_BYTE] == bound
    return at_bound


@implements(steps.next_bound, TileSearch)
def next_bound(space: TileSearch, bound: int) -> int:
    """All of a board's solutions, and all sums, have the parity of its Manhattan distance."""
    return bound + 2


@implements(steps.write_moves, TileSearch)
def write_moves(space: TileSearch, node: Pointer, moves: Pointer) -> None:
    for depth in range(viewed_as(node, np.uint8)[DEPTH_BYTE]):
        moves[depth] = LETTERS[node[PATH_WORD + (depth >> 5)] >> 2 * (depth & 31) & 3]
