"""Expands a permutation puzzle's nodes with tables, a batch at a time so that the cache misses overlap.

A *lookup* is a view of one end. Each round makes one more for every child that is left, so a child costs two or three.

A lookup is *tight* if its value is all that the bound leaves. That end's last move must then change the view's goal,
or the view would be solved a move sooner; and that move is the other end's first. So tight lookups rule out moves,
and a node is expanded at the end that has fewer left (Rokicki's method for the cube).
"""

from typing import NamedTuple

import numpy as np

from pdbgen.entries import value_at, write_places
from pdbgen.kernels.buffers import aligned_zeros
from pdbgen.kernels.compiling import helper, implements
from pdbgen.kernels.intrinsics import (
    Pointer,
    count_bits,
    lowest_bit,
    pointer_at,
    prefetch,
    shifted,
    widened,
)
from pdbgen.kernels.structs import Int64s, Struct, UInt8s, struct, struct_at
from pdbgen.kernels.vectors import LANES, store
from pdbgen.permutations.lookup import OpenViews, View, greatest_value
from pdbgen.permutations.mechanism import Mechanism
from pdbgen.permutations.puzzle import uses_inverses
from pdbgen.permutations.ranking import FOLD_BITS, FRAME_BYTES, Index, add_ranks, codes_of
from pdbgen.puzzle import Recipe
from solve.ida import steps
from solve.ida.nodes import DEPTH
from solve.ida.records import Terms
from solve.ida.rows import (
    ESTIMATE,
    MOST_CHILDREN,
    ROW_BATCH,
    Moves,
    RowSolver,
    copy_node,
    end_of,
    expand,
    first_bound,
    moves_of,
    own_words,
    transitions_from,
    write_child,
    write_end,
    write_root,
)
from solve.puzzles.automaton import cached_automaton
from storage.cache import NodeCache
from storage.tables import TableStore

_MOST_PARENTS = 128
_FIRST_ENDS = 0x155555555555
"""Lookups are numbered twice the view plus the end, and a set of them is a mask."""
_MOVE_SHIFT, _TIGHT_SHIFT = 8, 16
"""A child is a word: its parent's number in the batch, its move, and its tight lookups."""
_ORDER, _END, _ROOM = 0, 62, 63
"""A parent's plan is 64 bytes: its children's lookups in order, the end that moves, and what the bound leaves them."""


@struct
class _Search(Struct):
    view_count: int
    views: Int64s
    round_count: int
    lookups_in_round: Int64s
    """Those of the round's table."""
    has_inverses: int
    keeping_goal: Int64s
    """By move: the lookups of the first end to whose goal it changes nothing."""
    ruling_all: int
    """The lookups of the first end that, if tight, leave the other no move; or a mask that is never met."""
    frames: Int64s
    """By view."""
    parents: UInt8s
    plans: UInt8s
    children: Int64s
    states: UInt8s
    """This and the rest are by child, within a round."""
    codes: UInt8s
    own_frames: Int64s
    rows: Int64s
    slots: Int64s


class _Space(NamedTuple):
    moves: int
    search: int


def table_solver(mechanism: Mechanism, recipe: Recipe, store: TableStore, cache: NodeCache, terms: Terms) -> RowSolver:
    views = OpenViews(recipe, store, cache, for_search=True)
    moves = moves_of(mechanism, cached_automaton(mechanism, terms.wants_all, cache))
    has_inverses = uses_inverses(recipe, mechanism)

    def lookups(mask: int) -> int:
        return sum(1 << 2 * view for view in range(len(views.views)) if mask >> view & 1)

    tables = [table for table, _ in views.readings]
    of_table = [
        lookups(sum(1 << view for view, own in enumerate(tables) if own == table)) * (1 + 2 * has_inverses)
        for table in tables
    ]
    keeping_goal = np.array([lookups(views.keeping_goal(move)) * has_inverses for move in mechanism.moves])
    search = _Search.of(
        view_count=len(views.views),
        views=views,
        round_count=len(tables) * (1 + has_inverses),
        lookups_in_round=np.array(of_table, np.int64).repeat(1 + has_inverses),
        has_inverses=has_inverses,
        keeping_goal=keeping_goal,
        ruling_all=int(np.bitwise_or.reduce(keeping_goal)) if keeping_goal.all() else -1,
        frames=np.array([view.frames for view in views.views], np.int64),
        parents=aligned_zeros(np.uint8, _MOST_PARENTS, moves.row_bytes),
        plans=aligned_zeros(np.uint8, _MOST_PARENTS, LANES),
        states=aligned_zeros(np.uint8, MOST_CHILDREN, moves.vectors * LANES),
        codes=aligned_zeros(np.uint8, MOST_CHILDREN, LANES),
        **{
            name: aligned_zeros(np.int64, MOST_CHILDREN + LANES) for name in ("children", "own_frames", "rows", "slots")
        },
    )
    return RowSolver(_Space(moves.address, search.address), moves, terms, search)


@implements(steps.start_node, _Space)
def _start_node(space: _Space, state: Pointer, root: Pointer) -> int:
    moves, search, estimate = struct_at(Moves, space.moves), struct_at(_Search, space.search), 0
    write_root(moves, state, root)
    for end in range(1 + search.has_inverses):
        estimate = max(estimate, greatest_value(search.views, search.view_count, end_of(moves, root, end)))
    return first_bound(moves, state, estimate)


@implements(expand, _Space)
def _expand(space: _Space, stack: Pointer, size: int, bound: int) -> tuple[int, int]:
    moves, search, parents, count = struct_at(Moves, space.moves), struct_at(_Search, space.search), 0, 0
    while size and count < ROW_BATCH and parents < _MOST_PARENTS:
        size, parent = size - 1, shifted(search.parents, parents * moves.row_bytes)
        copy_node(moves, parent, shifted(stack, size * moves.row_bytes))
        plan = shifted(search.plans, parents * LANES)
        plan[_END], plan[_ROOM] = _choose_end(moves, search, parent), bound - parent[DEPTH] - 1
        _order_lookups(search, own_words(parent)[0], plan)
        parents, count = parents + 1, _list_children(moves, search, parent, plan[_END], parents, count)
    generated = count
    for number in range(search.round_count):
        if count:
            count = _look_up(moves, search, number, count)
    for number in range(count - 1, -1, -1):
        child, node = search.children[number], shifted(stack, size * moves.row_bytes)
        parent, end = (
            shifted(search.parents, (child & 255) * moves.row_bytes),
            widened(search.plans[(child & 255) * LANES + _END]),
        )
        write_child(moves, node, parent, end, child >> _MOVE_SHIFT & 255)
        own_words(node)[0], node[ESTIMATE], size = child >> _TIGHT_SHIFT, count_bits(child >> _TIGHT_SHIFT), size + 1
    return size, generated


@helper
def _choose_end(moves: Moves, search: _Search, parent: Pointer) -> int:
    first, second, surplus = transitions_from(moves, parent, 0), transitions_from(moves, parent, 1), 0
    tight, keeping_goal = own_words(parent)[0], search.keeping_goal
    for move in range(moves.count * search.has_inverses):
        surplus += widened((first[move] != 0) & (keeping_goal[move] & tight >> 1 == 0))
        surplus -= widened((second[move] != 0) & (keeping_goal[move] & tight == 0))
    return widened(surplus > 0)


@helper
def _order_lookups(search: _Search, tight: int, plan: Pointer) -> None:
    """Likeliest to prune are those that were tight at the moving end. Next come the other end's, which change most."""
    own, place = _FIRST_ENDS << plan[_END], 0
    while place < search.round_count:
        left = search.lookups_in_round[place]
        for preferred in (tight & own, own * (tight & own & left != 0) * (search.ruling_all > 0), ~own, own):
            chosen, left = left & preferred, left & ~preferred
            while chosen:
                plan[_ORDER + place], place, chosen = lowest_bit(chosen), place + 1, chosen & chosen - 1


@helper
def _list_children(moves: Moves, search: _Search, parent: Pointer, end: int, number: int, count: int) -> int:
    transitions, ruling = transitions_from(moves, parent, end), own_words(parent)[0] >> 1 - end
    children, keeping_goal = search.children, search.keeping_goal
    for move in range(moves.count):
        children[count] = move << _MOVE_SHIFT | number
        count += (transitions[move] != 0) & (keeping_goal[move] & ruling == 0)
    return count


@helper
def _look_up(moves: Moves, search: _Search, number: int, count: int) -> int:
    """Makes each child's lookup for a round, and returns how many children are left."""
    view = struct_at(View, search.views[lowest_bit(search.lookups_in_round[number]) >> 1])
    if moves.vectors == 1:
        _locate(moves, search, view.index, number, count, 1)
    else:
        _locate(moves, search, view.index, number, count, moves.vectors)
    entries, places, slots = view.entries, search.rows, search.slots
    write_places(entries, places, slots, count)
    # A loop of its own: a page walk holds up all that follows it, so only reads that are close together overlap.
    for each in range(count):
        prefetch(pointer_at(places[each] >> 2, np.uint8))
    children, plans, ruling_all, kept = search.children, search.plans, search.ruling_all << _TIGHT_SHIFT, 0
    for each in range(count):
        plan = shifted(plans, (children[each] & 255) * LANES)
        value, lookup = value_at(entries, places[each]), plan[_ORDER + number]
        child = children[kept] = children[each] | widened((value == plan[_ROOM]) & (value > 0)) << _TIGHT_SHIFT + lookup
        kept += (value <= plan[_ROOM]) & (~child >> (lookup & 1) & ruling_all != 0)
    return kept


@helper
def _locate(moves: Moves, search: _Search, index: Index, number: int, count: int, vectors: int) -> None:
    """As `ranking.locate`, a step at a time for all the children."""
    states, codes, frames, rows, slots = search.states, search.codes, search.own_frames, search.rows, search.slots
    for each in range(count):
        child, state = search.children[each], shifted(states, each * vectors * LANES)
        plan, parent = (
            shifted(search.plans, (child & 255) * LANES),
            shifted(search.parents, (child & 255) * moves.row_bytes),
        )
        lookup = widened(plan[_ORDER + number])
        write_end(moves, state, parent, widened(plan[_END]), child >> _MOVE_SHIFT & 255, lookup & 1, vectors)
        frames[each], rows[each], slots[each] = search.frames[lookup >> 1], 0, 0
        store(shifted(codes, each * LANES), codes_of(state, vectors, pointer_at(frames[each], np.uint8)))
    add_ranks(index.block_terms, codes, count, rows)
    folded = index.folded
    for each in range(count * (index.fold_count > 1)):
        rows[each] = folded[rows[each]]
    for each in range(count * (index.fold_count > 1)):
        frame, rows[each] = frames[each] + (rows[each] & (1 << FOLD_BITS) - 1) * FRAME_BYTES, rows[each] >> FOLD_BITS
        store(
            shifted(codes, each * LANES),
            codes_of(shifted(states, each * vectors * LANES), vectors, pointer_at(frame, np.uint8)),
        )
    add_ranks(index.slot_terms, codes, count, slots)
