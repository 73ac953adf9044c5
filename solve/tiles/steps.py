"""The search kernel's steps for sliding tiles.

A node's columns are the tile that it moved, each tile's cell (the blank's first), the depth plus each of the
catalogue's sums, and each view's distance.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.buffers import Records
from pdbgen.kernels.compiling import helper, implements
from pdbgen.kernels.intrinsics import Pointer, lowest_bit, pointer, shifted
from pdbgen.kernels.vectors import LANES, Vector, filled, load, where
from pdbgen.tiles.lookup import NEVER_ENOUGH, ROW, OpenCatalogue, TileLookup, estimate, estimate_scratch
from solve.ida import steps
from solve.ida.nodes import (
    CHILD_STRIDE,
    DEPTH,
    FIRST_PUZZLE_COLUMN,
    LIMIT,
    MOVE,
    STATE,
    VECTORS,
    Workspace,
    child_vector,
    close_ranks,
    read,
    write,
)
from solve.tiles.stages import (
    NO_VIEW,
    WORDS,
    ProbesRecord,
    StageRecord,
    Stages,
    address,
    fetch,
    locate_regions,
    look_up,
    plan_stages,
    rank,
)

MOVED_TILE, CELLS = FIRST_PUZZLE_COLUMN, FIRST_PUZZLE_COLUMN + 1
BOUND_STEP = 2
"""All of a board's solutions, and all sums, have the parity of its Manhattan distance."""
_GEOMETRY = np.dtype([(field, np.uint8, ROW) for field in ("step", "row", "column", "home")])
"""`step` is by move, `row` and `column` by cell, and `home` by tile."""


class TileSearch(NamedTuple):
    lookup: TileLookup
    plan: Stages
    first_cost_column: int
    first_distance_column: int
    geometry: Records
    sums_with_loose_tiles: int
    counts_manhattan: NDArray[np.uint8]
    """`[sum, tile]`"""
    has_unstaged_views: bool
    board: NDArray[np.uint8]
    scratch: NDArray[np.int64]

    @property
    def column_count(self) -> int:
        return self.first_distance_column + len(self.lookup.views) - FIRST_PUZZLE_COLUMN


def new_tile_search(tables: OpenCatalogue) -> TileSearch:
    lookup, puzzle = tables.lookup, tables.catalogue.puzzle
    geometry, width = np.zeros(1, _GEOMETRY), puzzle.grid.width
    geometry["step"][0, :4] = np.array([-width, -1, 1, width]) % 256
    geometry["row"], geometry["column"] = np.divmod(np.arange(ROW), width)
    geometry["home"][0, : lookup.cells] = puzzle.homes
    return TileSearch(
        lookup,
        plan_stages(tables),
        first_cost_column=CELLS + lookup.cells,
        first_distance_column=CELLS + lookup.cells + lookup.sum_count,
        geometry=geometry,
        sums_with_loose_tiles=int(np.bitwise_or.reduce(lookup.loose_sums[1 : lookup.cells])),
        counts_manhattan=(lookup.loose_sums >> np.arange(lookup.sum_count)[:, None] & 1).astype(np.uint8),
        has_unstaged_views=not all(table.is_additive for table in tables.entries),
        board=np.zeros(lookup.cells, np.uint8),
        scratch=estimate_scratch(lookup),
    )


@implements(steps.move_count, TileSearch)
def move_count(space: TileSearch) -> int:
    return 4


@implements(steps.start_node, TileSearch)
def start_node(space: TileSearch, state: Pointer, root: Pointer) -> int:
    bound, values = (
        estimate(space.lookup, state, pointer(space.scratch), NEVER_ENOUGH),
        space.lookup.sum_count + len(space.lookup.views),
    )
    for number in range(values):
        depth = root[DEPTH] if number < space.lookup.sum_count else 0
        root[space.first_cost_column + number] = space.scratch[number] + depth
    for tile in range(space.lookup.cells):
        root[CELLS + tile] = space.scratch[values + tile]
    root[STATE] = root[CELLS] + 1
    return bound


@implements(steps.apply_moves, TileSearch)
def apply_moves(space: TileSearch, children: Pointer) -> None:
    geometry, target = space.geometry[0], read(children, CELLS)
    source, moved = target + look_up(geometry.step, read(children, MOVE)), filled(np.uint8, LANES, 0)
    for tile in range(1, space.lookup.cells):
        cells = read(children, CELLS + tile)
        write(children, CELLS + tile, where(cells == source, target, cells))
        moved = where(cells == source, tile, moved)
    write(children, CELLS, source)
    write(children, MOVED_TILE, moved)

    sums = space.sums_with_loose_tiles
    if sums:
        homes = look_up(geometry.home, moved)
        rise = 1 + _distances(space, target, homes) - _distances(space, source, homes)
        while sums:
            column, counts_manhattan = (
                space.first_cost_column + lowest_bit(sums),
                space.counts_manhattan[lowest_bit(sums)],
            )
            write(children, column, read(children, column) + where(look_up(counts_manhattan, moved) != 0, rise, 0))
            sums &= sums - 1


@helper
def _distances(space: TileSearch, cells: Vector, others: Vector) -> Vector:
    geometry = space.geometry[0]
    down = look_up(geometry.row, cells) - look_up(geometry.row, others)
    across = look_up(geometry.column, cells) - look_up(geometry.column, others)
    return where(down > 127, 0 - down, down) + where(across > 127, 0 - across, across)


@implements(steps.prune, TileSearch)
def prune(space: TileSearch, work: Workspace, columns: int) -> None:
    plan = space.plan
    for vector in range(VECTORS):
        work.alive[vector] &= ~_over_limit(space, child_vector(work, vector), space.sums_with_loose_tiles)
    for number in range(len(plan.stages)):
        stage = plan.stages[number]
        close_ranks(work, columns)
        # Each vector is ranked while the regions of the one before it, and the entries before that, are on their way.
        for vector in range(VECTORS + 1):
            if vector < VECTORS and work.alive[vector]:
                children = child_vector(work, vector)
                views = where(work.alive[vector], look_up(stage.view_of_tile, read(children, MOVED_TILE)), NO_VIEW)
                rank(space.lookup, plan, stage, plan.probes[vector], views, shifted(children, CELLS * CHILD_STRIDE))
            for first in range(0, LANES, WORDS):
                if vector < VECTORS and _any_alive(work, vector * LANES + first):
                    locate_regions(plan, stage, plan.probes[vector], first)
                if vector and _any_alive(work, (vector - 1) * LANES + first):
                    address(plan, stage, plan.probes[vector - 1], first)
        for lane in range(0, VECTORS * LANES, WORDS):
            if _any_alive(work, lane):
                fetch(plan.probes[lane // LANES], lane % LANES)
        for vector in range(VECTORS):
            if work.alive[vector]:
                work.alive[vector] &= ~_update(space, stage, plan.probes[vector], child_vector(work, vector))
    if space.has_unstaged_views:
        _prune_one_by_one(space, work)


@helper
def _prune_one_by_one(space: TileSearch, work: Workspace) -> None:
    """For tables that count every move. Any move changes all their views, so stages would not help."""
    for vector in range(VECTORS):
        lanes = work.alive[vector]
        while lanes:
            child = shifted(child_vector(work, vector), lowest_bit(lanes))
            for tile in range(space.lookup.cells):
                space.board[child[(CELLS + tile) * CHILD_STRIDE]] = tile
            room = np.int64(child[LIMIT * CHILD_STRIDE]) - child[DEPTH * CHILD_STRIDE]
            if estimate(space.lookup, pointer(space.board), pointer(space.scratch), room) > room:
                work.alive[vector] ^= lanes & -lanes
            lanes &= lanes - 1


@helper
def _any_alive(work: Workspace, lane: int) -> bool:
    found: bool = work.alive[lane // LANES] >> lane % LANES & ((1 << WORDS) - 1) != 0
    return found


@helper
def _update(space: TileSearch, stage: StageRecord, probes: ProbesRecord, children: Pointer) -> int:
    """Takes a stage's values into the distances and costs. Returns a mask of the children that it prunes."""
    views, values, pruned = load(pointer(probes.local_view), LANES), load(pointer(probes.value), LANES), 0
    for local in range(stage.view_count):
        view, column = space.lookup.views[stage.views[local]], space.first_distance_column + stage.views[local]
        before = read(children, column)
        # One more and one less than `before` differ in bit 1, which is the bit that the table holds.
        after = where((values + values ^ before + 1) & 2 == 0, before + 1, before - 1) if view.is_bits else values
        write(children, column, where(views == local, after, before))
        rise, sums = where(views == local, 1 + after - before, 0), view.sums
        while sums:
            column = space.first_cost_column + lowest_bit(sums)
            costs = read(children, column) + rise
            write(children, column, costs)
            pruned |= costs > read(children, LIMIT)
            sums &= sums - 1
    return pruned


@helper
def _over_limit(space: TileSearch, children: Pointer, sums: int) -> int:
    over = 0
    while sums:
        over |= read(children, space.first_cost_column + lowest_bit(sums)) > read(children, LIMIT)
        sums &= sums - 1
    return over


@implements(steps.goals, TileSearch)
def goals(space: TileSearch, children: Pointer) -> int:
    """The first sum covers every tile, so it is zero only at the goal."""
    at_goal: int = read(children, DEPTH) == read(children, space.first_cost_column)
    return at_goal


@implements(steps.is_solved, TileSearch)
def is_solved(space: TileSearch, root: Pointer, bound: int) -> bool:
    return bound == 0


@implements(steps.next_bound, TileSearch)
def next_bound(space: TileSearch, bound: int) -> int:
    return bound + BOUND_STEP
