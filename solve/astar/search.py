"""The kernel. A state is some words. It pauses when its arrays are full, and its caller makes them larger."""

from typing import Any

from pdbgen.entries import NO_PATH
from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, prefetch, scrambled, shifted
from pdbgen.kernels.structs import Int64s, Struct, struct, struct_at

PAUSED, FULL, FOUND, EXHAUSTED = range(4)
COST, LINK, STATE = range(3)
"""A node's words. The link is its parent `<< PARENT_SHIFT |` twice the move `|` whether it has been expanded."""
PARENT_SHIFT = 24
MAX_NODES = (1 << 31) - 1
_LOW_HALF = (1 << 32) - 1


def list_successors(space: Any, state: Pointer, found: Pointer) -> int:
    """Writes a node for each move, with the move's cost, and the move as its link. Returns how many."""
    raise NotImplementedError


def estimate(space: Any, state: Pointer) -> int:
    raise NotImplementedError


def is_goal(space: Any, state: Pointer) -> bool:
    raise NotImplementedError


@struct
class Search(Struct):
    node_words: int
    most_successors: int
    successors: Int64s
    nodes: Int64s
    count: int
    capacity: int
    """Of the nodes and of the queue."""
    slots: Int64s
    """A hash table: the high half of a state's hash, and its node plus one."""
    slot_mask: int
    queue: Int64s
    """A heap of pairs: the estimated cost, and then what puts first the nearest to a goal and the latest."""
    queued: int
    generated: int
    bound: int
    """No solution costs less."""
    last: int
    """The node that was taken last."""


@kernel
def begin(space: Any, address: int) -> None:
    """The start is the first of the successors."""
    search = struct_at(Search, address)
    _offer(space, search, search.successors)


@kernel
def advance(space: Any, address: int, nodes: int) -> int:
    search = struct_at(Search, address)
    stop, words = search.generated + nodes, search.node_words
    while search.queued:
        if max(search.count, search.queued) + search.most_successors > search.capacity:
            return FULL
        if search.generated >= stop:
            return PAUSED
        search.bound, search.last = max(search.bound, search.queue[0]), _LOW_HALF - (search.queue[1] & _LOW_HALF)
        node = shifted(search.nodes, search.last * words)
        prefetch(node)
        _pop(search)
        if node[LINK] & 1:
            continue
        node[LINK] |= 1
        if is_goal(space, shifted(node, STATE)):
            return FOUND
        count = list_successors(space, shifted(node, STATE), search.successors)
        search.generated += count
        for number in range(count):
            prefetch(
                shifted(search.slots, _hash_of(search, shifted(search.successors, number * words)) & search.slot_mask)
            )
        for number in range(count):
            child = shifted(search.successors, number * words)
            child[COST], child[LINK] = child[COST] + node[COST], search.last << PARENT_SHIFT | child[LINK] << 1
            _offer(space, search, child)
    return EXHAUSTED


@kernel
def rehash(address: int) -> None:
    """Into empty slots."""
    search = struct_at(Search, address)
    for number in range(search.count):
        key = _hash_of(search, shifted(search.nodes, number * search.node_words))
        slot = key & search.slot_mask
        while search.slots[slot]:
            slot = slot + 1 & search.slot_mask
        search.slots[slot] = key & ~_LOW_HALF | number + 1


@helper
def _hash_of(search: Search, node: Pointer) -> int:
    key = 0
    for word in range(STATE, search.node_words):
        key = scrambled(key + node[word])
    return key


@helper
def _offer(space: Any, search: Search, child: Pointer) -> None:
    """A state that is reached more cheaply is opened again, so the estimates need not be consistent."""
    key, words, number = _hash_of(search, child), search.node_words, search.count
    slot = key & search.slot_mask
    while search.slots[slot] and number == search.count:
        known = (search.slots[slot] & _LOW_HALF) - 1
        if (search.slots[slot] ^ key) & ~_LOW_HALF == 0 and _is_same(
            shifted(search.nodes, known * words), child, words
        ):
            number = known
        else:
            slot = slot + 1 & search.slot_mask
    node = shifted(search.nodes, number * words)
    if number < search.count and node[COST] <= child[COST]:
        return
    left = estimate(space, shifted(child, STATE))
    if left < NO_PATH:
        for word in range(words):
            node[word] = child[word]
        search.slots[slot], search.count = key & ~_LOW_HALF | number + 1, max(search.count, number + 1)
        _push(search, child[COST] + left, min(left, MAX_NODES) << 32 | _LOW_HALF - number)


@helper
def _is_same(node: Pointer, other: Pointer, words: int) -> bool:
    differences = 0
    for word in range(STATE, words):
        differences |= node[word] ^ other[word]
    return differences == 0


@helper
def _precedes(cost: int, tie: int, other_cost: int, other_tie: int) -> bool:
    return (cost < other_cost) | (cost == other_cost) & (tie < other_tie)


@helper
def _rise(queue: Pointer, place: int, cost: int, tie: int) -> None:
    while place and _precedes(cost, tie, queue[(place - 1 >> 1) * 2], queue[(place - 1 >> 1) * 2 + 1]):
        above = place - 1 >> 1
        queue[2 * place], queue[2 * place + 1], place = queue[2 * above], queue[2 * above + 1], above
    queue[2 * place], queue[2 * place + 1] = cost, tie


@helper
def _push(search: Search, cost: int, tie: int) -> None:
    _rise(search.queue, search.queued, cost, tie)
    search.queued += 1


@helper
def _pop(search: Search) -> None:
    """The hole sinks to a leaf, which takes no branch that is hard to predict, and the last entry rises from there."""
    queue, place, size = search.queue, 0, search.queued - 1
    while 2 * place + 1 < size:
        below = 2 * place + 1
        prefetch(shifted(queue, 8 * below + 6))
        below += (below + 1 < size) & _precedes(
            queue[2 * below + 2], queue[2 * below + 3], queue[2 * below], queue[2 * below + 1]
        )
        queue[2 * place], queue[2 * place + 1], place = queue[2 * below], queue[2 * below + 1], below
    _rise(queue, place, queue[2 * size], queue[2 * size + 1])
    search.queued = size
