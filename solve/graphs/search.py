"""The kernel. It pauses when its arrays are full, and its caller makes them larger.

Workers share a search by a hash of the states (Kishimoto, Fukunaga and Botea, 2009). Each keeps whatever it generates.
When it comes to take a state that another owns, it posts a copy in place of expanding it.
"""

from typing import Any

from pdbgen.entries import NO_PATH
from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, prefetch, scrambled, shifted
from pdbgen.kernels.structs import Int64s, Struct, struct, struct_at
from solve.graphs.steps import COST, LINK, STATE, estimate, is_goal, list_successors

PAUSED, FULL, FOUND, EXHAUSTED = range(4)
PARENT_SHIFT, CROSSING = 24, 1 << 23
"""A link is the parent `<< PARENT_SHIFT |` twice the move `|` whether the node has been taken. A posted copy has
CROSSING, and has its original as the parent and that one's seat as the move."""
NO_CEILING = 1 << 62
MAX_NODES = (1 << 31) - 1
BUCKETS, POST_NODES = 1 << 12, 1 << 14
_LOW_HALF = (1 << 32) - 1


@struct
class Search(Struct):
    cost_weight: int
    """This and the next five are a `Strategy`."""
    estimate_weight: int
    time_weight: int
    is_informed: int
    is_exact: int
    climbs: int
    ceiling: int
    """Nodes whose estimated cost reaches it are pruned."""
    least_pruned: int
    node_words: int
    memo_start: int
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
    """A heap of pairs: the strategy's sum, and then what puts first the nearest to a goal and the latest."""
    queued: int
    generated: int
    expanded: int
    last: int
    """The node that was taken last."""
    seat: int
    is_shared: int
    slow_bits: Int64s
    owners: Int64s
    """By bucket: a seat."""
    post: Int64s
    """Nodes for other seats."""
    post_labels: Int64s
    """For each, the seat and the estimated cost."""
    posted: int


@kernel
def take_in(space: Any, address: int, nodes: Any) -> int:
    """The start, or other workers' post. There must be room. Returns the estimate of the last."""
    search, left = struct_at(Search, address), 0
    for number in range(len(nodes)):
        for word in range(search.node_words):
            search.successors[word] = nodes[number, word]
        left = _offer(space, search, search.successors, search.successors, NO_PATH - 1)
    return left


@kernel
def advance(space: Any, address: int, nodes: int) -> int:
    search = struct_at(Search, address)
    stop = search.generated + nodes
    while search.queued and (search.queue[0] < search.ceiling or not search.cost_weight):
        if max(search.count, search.queued) + search.most_successors > search.capacity:
            return FULL
        if search.generated >= stop or search.posted == POST_NODES:
            return PAUSED
        left, search.last = search.queue[1] >> 32, _LOW_HALF - (search.queue[1] & _LOW_HALF)
        node, total = shifted(search.nodes, search.last * search.node_words), search.queue[0]
        prefetch(node)
        _pop(search)
        if node[LINK] & 1 or node[COST] + left >= search.ceiling:
            continue
        node[LINK] |= 1
        if is_goal(space, shifted(node, STATE)):
            return FOUND
        if not (search.is_shared and _posts(search, node, total)):
            _expand(space, search, node, left)
    return EXHAUSTED


@helper
def _expand(space: Any, search: Search, node: Pointer, left: int) -> None:
    words, farthest = search.node_words, left if search.climbs else NO_PATH - 1
    count = list_successors(space, shifted(node, STATE), search.successors, words)
    search.generated, search.expanded = search.generated + count, search.expanded + 1
    search.queued *= not search.climbs
    for number in range(count):
        prefetch(shifted(search.slots, _hash_of(search, shifted(search.successors, number * words)) & search.slot_mask))
    for number in range(count):
        child = shifted(search.successors, number * words)
        child[COST], child[LINK] = child[COST] + node[COST], search.last << PARENT_SHIFT | child[LINK] << 1
        _offer(space, search, child, node, farthest)


@helper
def _posts(search: Search, node: Pointer, total: int) -> bool:
    key = 0
    for word in range(STATE, search.memo_start):
        key = scrambled(key + (node[word] & search.slow_bits[word - STATE]))
    owner = search.owners[key & BUCKETS - 1]
    if owner == search.seat:
        return False
    copy = shifted(search.post, search.posted * search.node_words)
    for word in range(search.node_words):
        copy[word] = node[word]
    copy[LINK] = search.last << PARENT_SHIFT | CROSSING | search.seat << 1
    search.post_labels[2 * search.posted], search.post_labels[2 * search.posted + 1] = owner, total
    search.posted += 1
    return True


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
    for word in range(STATE, search.memo_start):
        key = scrambled(key + node[word])
    return key


@helper
def _offer(space: Any, search: Search, child: Pointer, parent: Pointer, farthest: int) -> int:
    """An exact search opens a state again if it is reached more cheaply, so the estimates need not be consistent."""
    key, words, number = _hash_of(search, child), search.node_words, search.count
    slot = key & search.slot_mask
    while search.slots[slot] and number == search.count:
        known = (search.slots[slot] & _LOW_HALF) - 1
        if (search.slots[slot] ^ key) & ~_LOW_HALF == 0 and _is_same(
            shifted(search.nodes, known * words), child, search.memo_start
        ):
            number = known
        else:
            slot = slot + 1 & search.slot_mask
    node = shifted(search.nodes, number * words)
    if number < search.count and (node[COST] <= child[COST] or not search.is_exact):
        return 0
    left = estimate(space, shifted(child, STATE), shifted(parent, STATE), NO_PATH) if search.is_informed else 0
    if left <= farthest and child[COST] + left >= search.ceiling:
        search.least_pruned = min(search.least_pruned, child[COST] + left)
    elif left <= farthest:
        for word in range(words):
            node[word] = child[word]
        search.slots[slot], search.count = key & ~_LOW_HALF | number + 1, max(search.count, number + 1)
        total = search.cost_weight * child[COST] + search.estimate_weight * left + search.time_weight * search.expanded
        _push(search, total, min(left, MAX_NODES) << 32 | _LOW_HALF - number)
    return left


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
