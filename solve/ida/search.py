"""The search kernel. It runs until a deadline and can be resumed, because a kernel does not see signals."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.buffers import aligned_zeros
from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, nanoseconds, pointer, shifted, viewed_as
from pdbgen.kernels.lanes import load_lanes, store_lanes
from solve.ida import steps
from solve.ida.steps import BATCH, STATE_SHIFT, Workspace

MAX_COST = 222
"""Costs and estimates are bytes, with room for one move to raise an estimate."""
VECTOR_WORDS = 4
NODES_PER_CLOCK_READ = 20_000

PAUSED, SOLVED, TIMED_OUT, TOO_DEEP = range(4)
SEARCH = np.dtype(
    [(field, np.int64) for field in ("status", "bound", "nodes", "nanoseconds", "stack_size")]
    + [("moves", np.uint8, MAX_COST + 2)]
)
"""One instance's search. No solution costs less than `bound`. A paused search has its nodes on the stack."""


def new_workspace(width: int, automaton: NDArray[np.int32]) -> Workspace:
    """The stack stays sorted by depth, and holds at most one batch's children at each depth."""
    children = BATCH * automaton.shape[1]
    parent_of, move_of, survivors = (np.zeros(children + 1, np.int32) for _ in range(3))
    root, stack, parents = (aligned_zeros(np.int64, nodes * width) for nodes in (1, (MAX_COST + 2) * children, BATCH))
    return Workspace(width, automaton, root, stack, parents, parent_of, move_of, survivors)


@kernel
def search_all(
    space: Any, work: Workspace, states: NDArray[np.uint8], searches: Any, period: int, timeout: int, node_limit: int
) -> int:
    """Advances searches in order for `period` nanoseconds or `node_limit` nodes. Returns how many it touched.

    A new search is all zeros. Only the first may be under way beforehand, and only the last touched afterwards.
    """
    now = nanoseconds()
    deadline = now + period
    for number in range(len(searches)):
        search, state = searches[number], shifted(pointer(states), number * states.shape[1])
        search.bound = max(search.bound, steps.start_node(space, state, pointer(work.root)))
        while search.status == PAUSED:
            nodes = _advance(space, work, search)
            before, now = now, nanoseconds()
            search.nodes += nodes
            search.nanoseconds += now - before
            node_limit -= nodes
            if search.status == PAUSED and search.nanoseconds >= timeout:
                search.status = TIMED_OUT
            if now >= deadline or node_limit <= 0:
                return number + 1
    return len(searches)


@helper
def _advance(space: Any, work: Workspace, search: Any) -> int:
    """Searches a little further, starting an iteration if none is under way. Returns the nodes generated."""
    if search.stack_size == 0:
        if search.bound > MAX_COST:
            search.status = TOO_DEEP
            return 0
        _copy_words(pointer(work.stack), pointer(work.root), work.width)
        search.stack_size = 1
        if steps.is_goal(space, pointer(work.root), search.bound):
            search.status = SOLVED
            return 0
    size, bound, generated = search.stack_size, search.bound, 0
    while size and generated < NODES_PER_CLOCK_READ:
        # Parents are copied off the stack because their children take their place.
        taken = min(size, BATCH)
        size -= taken
        top = shifted(pointer(work.stack), size * work.width)
        _copy_words(pointer(work.parents), top, taken * work.width)
        children = _list_children(space, work, taken)
        generated += children
        survivors = steps.keep_within_bound(space, work, children, bound)
        _push_parents(work, survivors, top)
        steps.apply_moves(space, work, survivors, top)
        size += survivors
        for survivor in range(survivors):
            if steps.is_goal(space, shifted(top, survivor * work.width), bound):
                steps.write_moves(space, shifted(top, survivor * work.width), pointer(search.moves[:]))
                search.status = SOLVED
                return generated
    search.stack_size = size
    if not size:
        search.bound = steps.next_bound(space, bound)
    return generated


@helper
def _list_children(space: Any, work: Workspace, parents: int) -> int:
    parent_of, move_of, moves = pointer(work.parent_of), pointer(work.move_of), steps.move_count(space)
    count = 0
    for parent in range(0, parents * work.width, work.width):
        state = viewed_as(shifted(pointer(work.parents), parent), np.int32)[0]
        for move in range(moves):
            entry = pointer(work.automaton)[state * moves + move]
            parent_of[count], move_of[count] = parent, entry
            count += entry != 0
    return count


@helper
def _push_parents(work: Workspace, survivors: int, top: Pointer) -> None:
    for survivor in range(survivors):
        child, node = pointer(work.survivors)[survivor], shifted(top, survivor * work.width)
        _copy_words(node, shifted(pointer(work.parents), pointer(work.parent_of)[child]), work.width)
        viewed_as(node, np.int32)[0] = pointer(work.move_of)[child] >> STATE_SHIFT


@helper
def _copy_words(target: Pointer, source: Pointer, words: int) -> None:
    for word in range(0, words, VECTOR_WORDS):
        store_lanes(shifted(target, word), load_lanes(shifted(source, word)))
