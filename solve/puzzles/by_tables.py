"""Expands a permutation puzzle's nodes with tables, a batch at a time so that the cache misses overlap.

A *lookup* is a view of one end. Each round makes one more for every child that is left, so a child costs two or three.

A lookup is *tight* if its value is all that the bound leaves. That end's last move must then change the view's goal,
or the view would be solved a move sooner; and that move is the other end's first. So tight lookups rule out moves,
and a node is expanded at the end that has fewer left (Rokicki's method for the cube).

Without inverse lookups a table may be relative. A row then ends in each view's value, from which its children's follow.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.entries import NO_PATH, byte_at, value_at, value_near, write_places
from pdbgen.kernels.buffers import aligned_zeros
from pdbgen.kernels.compiling import helper, implements, subroutine
from pdbgen.kernels.intrinsics import (
    Pointer,
    address_of,
    count_bits,
    lowest_bit,
    on_stack,
    pointer_at,
    prefetch,
    scrambled,
    shifted,
    widened,
)
from pdbgen.kernels.structs import Int64s, Struct, UInt8s, struct, struct_at
from pdbgen.kernels.vectors import LANES, leading, load, store
from pdbgen.permutations.lookup import OpenViews, View, greatest_value, walked_distance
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
    automaton_states,
    copy_node,
    end_of,
    expand,
    first_bound,
    moves_of,
    own_words,
    write_child,
    write_end,
    write_root,
)
from solve.puzzles.automaton import cached_automaton
from storage.cache import NodeCache
from storage.tables import TableStore

_MOST_PARENTS = 128
_FEW_LANES = 32
"""Enough for most tables. It is one register of AVX2, where 64 take twice the work."""
_FIRST_ENDS = 0x155555555555
"""Lookups are numbered twice the view plus the end, and a set of them is a mask."""
_MOVE_SHIFT, _TIGHT_SHIFT = 8, 16
"""A child is a word: its parent's number in the batch, its move, and its tight lookups."""
_ORDER, _END, _ROOM = 0, 62, 63
"""A parent's plan is 64 bytes: its children's lookups in order, the end that moves, and what the bound leaves them."""
_DEPTH_OF_VALUES = 1
"""Among a node's own words. A node that is made again from its path still has its root's values."""
_MOVE_WORDS, _BOTH_ENDS = 2, 4
"""The words of a set of moves, and of one for each end."""
_TIGHT, _RULED_OUT, _ADVICE_WORDS, _MOST_ADVICE = 0, 1, 24, 1024
"""Advice is three cache lines: a set of tight lookups with the moves that it rules out, and each end's plan."""


@struct
class _Search(Struct):
    view_count: int
    views: Int64s
    round_count: int
    lookups_in_round: Int64s
    """Those of the round's table."""
    has_inverses: int
    has_relative: int
    keeping_goal: Int64s
    """By view: the moves that change nothing at its goal."""
    allowed: Int64s
    """By the automaton's state."""
    advice: Int64s
    ruling_all: int
    """The lookups of the first end that, if tight, leave the other no move; or a mask that is never met."""
    frames: Int64s
    """By view."""
    parents: UInt8s
    plans: UInt8s
    children: Int64s
    values: UInt8s
    """`[parent, move, view]`, of the relative views."""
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
    automaton = cached_automaton(mechanism, terms.wants_all, cache)
    moves = moves_of(mechanism, automaton, int(views.has_relative))
    advice = aligned_zeros(np.int64, _MOST_ADVICE, _ADVICE_WORDS)
    advice[:, _TIGHT] = -1
    has_inverses = uses_inverses(recipe, mechanism)

    def lookups(is_chosen: Any) -> int:
        return sum(1 << 2 * view for view, chosen in enumerate(is_chosen) if chosen)

    tables = [table for table, _ in views.readings]
    of_table = [lookups(own is table for own in tables) * (1 + 2 * has_inverses) for table in tables]
    keeping_goal = views.keeping_goal(mechanism.moves) & has_inverses
    search = _Search.of(
        view_count=len(views.views),
        views=views,
        round_count=len(tables) * (1 + has_inverses),
        lookups_in_round=np.array(of_table, np.int64).repeat(1 + has_inverses),
        has_inverses=has_inverses,
        has_relative=views.has_relative,
        values=aligned_zeros(np.uint8, _MOST_PARENTS * moves.count * len(views.views) + LANES),
        keeping_goal=_as_sets(keeping_goal),
        allowed=_as_sets(automaton != 0),
        advice=advice,
        ruling_all=lookups(keeping_goal.any(axis=1)) if keeping_goal.any(axis=0).all() else -1,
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


def _as_sets(is_member: NDArray[np.bool_]) -> NDArray[np.uint8]:
    return np.packbits(
        np.pad(is_member, ((0, 0), (0, 64 * _MOVE_WORDS - is_member.shape[1]))), axis=1, bitorder="little"
    )


@implements(steps.start_node, _Space)
def _start_node(space: _Space, state: Pointer, root: Pointer) -> int:
    moves, search = struct_at(Moves, space.moves), struct_at(_Search, space.search)
    write_root(moves, state, root)
    estimate = _find_values(moves, search, root)
    for end in range(1 + search.has_inverses):
        estimate = max(estimate, greatest_value(search.views, search.view_count, end_of(moves, root, end), NO_PATH))
    return first_bound(moves, state, estimate)


@implements(expand, _Space)
def _expand(space: _Space, stack: Pointer, size: int, bound: int) -> tuple[int, int]:
    moves, search, parents, count = struct_at(Moves, space.moves), struct_at(_Search, space.search), 0, 0
    while size and count < ROW_BATCH and parents < _MOST_PARENTS:
        size, parent = size - 1, shifted(search.parents, parents * moves.row_bytes)
        copy_node(moves, parent, shifted(stack, size * moves.row_bytes))
        if search.has_relative and own_words(parent)[_DEPTH_OF_VALUES] != parent[DEPTH]:
            _find_values(moves, search, parent)
        parents, count = parents + 1, _list_children(search, parent, bound, parents, count)
    generated = count
    for number in range(search.round_count):
        if count:
            count = _look_up(moves, search, number, count)
    for number in range(count - 1, -1, -1):
        child, node = search.children[number], shifted(stack, size * moves.row_bytes)
        parent = shifted(search.parents, (child & 255) * moves.row_bytes)
        end = widened(search.plans[(child & 255) * LANES + _END])
        write_child(moves, node, parent, end, child >> _MOVE_SHIFT & 255)
        own_words(node)[0], node[ESTIMATE], size = child >> _TIGHT_SHIFT, count_bits(child >> _TIGHT_SHIFT), size + 1
        if search.has_relative:
            store(_values_in(moves, node), load(_values_of(moves, search, child), LANES))
            own_words(node)[_DEPTH_OF_VALUES] = node[DEPTH]
    return size, generated


@helper
def _values_in(moves: Moves, node: Pointer) -> Pointer:
    return shifted(node, moves.row_bytes - LANES)


@helper
def _values_of(moves: Moves, search: _Search, child: int) -> Pointer:
    return shifted(search.values, ((child & 255) * moves.count + (child >> _MOVE_SHIFT & 255)) * search.view_count)


@subroutine
def _find_values(moves: Moves, search: _Search, node: Pointer) -> int:
    """Of the relative views, and returns the greatest. One that passes a byte passes every bound too."""
    greatest = 0
    for number in range(search.view_count):
        view = struct_at(View, search.views[number])
        if view.entries.is_relative:
            distance = walked_distance(view, end_of(moves, node, 0), moves.elements, moves.count)
            _values_in(moves, node)[number], greatest = min(distance, 255), max(greatest, distance)
    return greatest


@helper
def _list_children(search: _Search, parent: Pointer, bound: int, number: int, count: int) -> int:
    advice = _advice_for(search, own_words(parent)[0])
    allowed = on_stack(_BOTH_ENDS)
    states = automaton_states(parent)
    surplus = 0
    for word in range(_MOVE_WORDS):
        for end in range(2):
            place = end * _MOVE_WORDS + word
            allowed[place] = search.allowed[states[end] * _MOVE_WORDS + word] & ~advice[_RULED_OUT + place]
        surplus += count_bits(allowed[word]) - count_bits(allowed[_MOVE_WORDS + word])
    end, plan = widened(surplus > 0) & search.has_inverses, shifted(search.plans, number * LANES)
    store(plan, load(pointer_at(address_of(advice) + (1 + end) * LANES, np.uint8), LANES))
    plan[_ROOM] = bound - parent[DEPTH] - 1
    for word in range(_MOVE_WORDS):
        left = allowed[end * _MOVE_WORDS + word]
        while left:
            search.children[count] = 64 * word + lowest_bit(left) << _MOVE_SHIFT | number
            count, left = count + 1, left & left - 1
    return count


@helper
def _advice_for(search: _Search, tight: int) -> Pointer:
    """Few sets of tight lookups occur, so what follows from each is remembered."""
    advice = shifted(search.advice, (scrambled(tight) & _MOST_ADVICE - 1) * _ADVICE_WORDS)
    if advice[_TIGHT] != tight:
        advice[_TIGHT] = tight
        for end in range(2):
            ruled_out = shifted(advice, _RULED_OUT + end * _MOVE_WORDS)
            for word in range(_MOVE_WORDS):
                ruled_out[word], ruling = 0, tight & _FIRST_ENDS << 1 - end
                while ruling:
                    ruled_out[word] |= search.keeping_goal[(lowest_bit(ruling) >> 1) * _MOVE_WORDS + word]
                    ruling &= ruling - 1
            _write_plan(search, tight, end, pointer_at(address_of(advice) + (1 + end) * LANES, np.uint8))
    return advice


@helper
def _write_plan(search: _Search, tight: int, end: int, plan: Pointer) -> None:
    """Likeliest to prune are those that were tight at the moving end. Next come the other end's, which change most.

    Where all of one end's can kill a node between them, they stay together.
    """
    plan[_END], own, place = end, _FIRST_ENDS << end, 0
    while place < search.round_count:
        left = search.lookups_in_round[place]
        for preferred in (tight & own, own * (tight & own & left != 0) * (search.ruling_all > 0), ~own, own):
            chosen, left = left & preferred, left & ~preferred
            while chosen:
                plan[_ORDER + place], place, chosen = lowest_bit(chosen), place + 1, chosen & chosen - 1


@helper
def _look_up(moves: Moves, search: _Search, number: int, count: int) -> int:
    """Makes each child's lookup for a round, and returns how many children are left."""
    view = struct_at(View, search.views[lowest_bit(search.lookups_in_round[number]) >> 1])
    if moves.vectors == 1 and view.index.lanes <= _FEW_LANES:
        _locate(moves, search, view.index, number, count, 1, _FEW_LANES)
    else:
        _locate(moves, search, view.index, number, count, moves.vectors, LANES)
    entries, is_relative, places, slots = view.entries, view.entries.is_relative, search.rows, search.slots
    write_places(entries, places, slots, count)
    # A loop of its own: a page walk holds up all that follows it, so only reads that are close together overlap.
    for each in range(count):
        prefetch(pointer_at(places[each] >> 2, np.uint8))
    for each in range(count):  # Zen 3 leaves many of those undone, and loads overlap only in so short a loop
        slots[each] = byte_at(places[each])
    children, plans, ruling_all, kept = search.children, search.plans, search.ruling_all << _TIGHT_SHIFT, 0
    for each in range(count):
        child = children[each]
        plan = shifted(plans, (child & 255) * LANES)
        lookup, room = plan[_ORDER + number], plan[_ROOM]
        if is_relative:
            near = _values_in(moves, shifted(search.parents, (child & 255) * moves.row_bytes))[lookup >> 1]
            value = _values_of(moves, search, child)[lookup >> 1] = value_near(places[each], widened(near))
        else:
            value = value_at(entries, places[each])
        child = children[kept] = child | widened((value == room) & (value > 0)) << _TIGHT_SHIFT + lookup
        kept += (value <= room) & (~child >> (lookup & 1) & ruling_all != 0)
    return kept


@helper
def _locate(moves: Moves, search: _Search, index: Index, number: int, count: int, vectors: int, width: int) -> None:
    """As `ranking.locate`, a step at a time for all the children. Each has `width` codes, a constant."""
    states, codes, frames, rows, slots = search.states, search.codes, search.own_frames, search.rows, search.slots
    # Fields are read ahead of the loops, as any store in them might change one for all that the compiler knows.
    children, plans, parents, view_frames = search.children, search.plans, search.parents, search.frames
    elements, row_bytes = moves.elements, moves.row_bytes
    for each in range(count):
        child, state = children[each], shifted(states, each * vectors * LANES)
        plan, parent = shifted(plans, (child & 255) * LANES), shifted(parents, (child & 255) * row_bytes)
        lookup = widened(plan[_ORDER + number])
        frames[each] = frame = view_frames[lookup >> 1]
        rows[each] = slots[each] = 0
        write_end(elements, state, parent, widened(plan[_END]), child >> _MOVE_SHIFT & 255, lookup & 1, vectors)
        store(shifted(codes, each * width), leading(codes_of(state, vectors, pointer_at(frame, np.uint8)), width))
    add_ranks(index.block_terms, codes, width, count, rows)
    folded = index.folded
    for each in range(count * (index.fold_count > 1)):
        rows[each] = folded[rows[each]]
    for each in range(count * (index.fold_count > 1)):
        frame, rows[each] = frames[each] + (rows[each] & (1 << FOLD_BITS) - 1) * FRAME_BYTES, rows[each] >> FOLD_BITS
        own = codes_of(shifted(states, each * vectors * LANES), vectors, pointer_at(frame, np.uint8))
        store(shifted(codes, each * width), leading(own, width))
    add_ranks(index.slot_terms, codes, width, count, slots)
