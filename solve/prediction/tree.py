"""The tree that textbook IDA* searches, for any graph: its exact size within a bound, and its levels one by one.

Unless pruning is off, it leaves out the move back and the puzzle's redundant pairs of moves. Every other child of a
node within the bound is *generated*.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.entries import NO_PATH
from pdbgen.errors import InputError
from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, pointer, shifted
from pdbgen.kernels.structs import Int64s, Struct, UInt8s, struct, struct_at
from solve.graphs.steps import COST, LINK, STATE, Query, estimate, is_goal, list_successors

MAX_DEPTH = 1 << 16
TOO_DEEP = (
    f"its tree is over {MAX_DEPTH:,} moves deep, the limit; is the bound too high, or do some moves cost nothing?"
)
NO_MOVE = -1
_NODES_PER_CALL, _MOST_ROOM = 1 << 16, 1 << 20
Numbers = NDArray[np.int64]


@struct
class _Walk(Struct):
    node_words: int
    memo_start: int
    most_successors: int
    prunes: int
    redundant: UInt8s
    """`[last move, move]`, with rows of `most_successors`."""
    has_pairs: int
    bound: int
    stack: Int64s
    """The root, and then each depth's siblings."""
    capacity: int
    frames: Int64s
    """By depth: the next sibling to generate, and the end of them."""
    depth: int
    nodes: int
    leaves: int
    nodes_to_goal: int
    """-1 until it meets one."""
    goal_cost: int


@dataclass(frozen=True)
class Count:
    nodes: int
    leaves: int
    """The nodes within the bound whose cost is the bound itself."""
    nodes_to_goal: int | None
    goal_cost: int
    """The least that it met."""


class Level(NamedTuple):
    nodes: Numbers
    """`[node, word]`: a node, and then its parent's state."""
    estimates: Numbers
    is_goal: NDArray[np.bool_]
    parents: Numbers

    def only(self, chosen: Numbers | slice) -> Level:
        """`take` copies rows several times as fast as indexing."""
        return Level._make(each[chosen] if isinstance(chosen, slice) else each.take(chosen, 0) for each in self)

    @staticmethod
    def joined(levels: Sequence[Level]) -> Level:
        return Level._make(map(np.concatenate, zip(*levels, strict=True)))


class Tree:
    def __init__(self, query: Query, prunes: bool, check: Callable[[], None]) -> None:
        """`check` is called now and then, and may raise to stop the work."""
        self._space, self.check, self.most_successors = query.space, check, query.most_successors
        root, self.state_words = [0, NO_MOVE, *query.start, *query.memo], slice(STATE, STATE + len(query.start))
        self._walk = _Walk.of(
            node_words=len(root),
            memo_start=self.state_words.stop,
            most_successors=query.most_successors,
            prunes=prunes,
            redundant=0 if query.redundant is None else query.redundant,
            has_pairs=query.redundant is not None,
        )
        nodes, estimates, goals = np.array([root + list(query.start)]), np.zeros(1, np.int64), np.zeros(1, np.bool_)
        _judge_root(self._space, nodes, estimates, goals)
        self.root, self.generated = Level(nodes, estimates, goals, np.zeros(1, np.int64)), 0
        self.first_bound = int(estimates[0])

    def count(self, bound: int, most: float = np.inf, stops_at_goal: bool = False) -> Count | None:
        """None if there are over about `most` nodes."""
        walk, frames = self._walk, np.empty((MAX_DEPTH + 1, 2), np.int64)
        stack = self.root.nodes[:, : walk.node_words].copy()
        frames[0], walk.frames, walk.bound, walk.goal_cost = (0, 1), frames.ctypes.data, bound, NO_PATH
        walk.depth, walk.nodes, walk.leaves, walk.nodes_to_goal = 0, -1, 0, -1  # the root is not generated
        while walk.depth >= 0 and not (stops_at_goal and walk.nodes_to_goal >= 0) and walk.nodes <= most:
            self.check()
            if walk.depth == MAX_DEPTH:
                raise InputError(TOO_DEEP)
            if frames[walk.depth, 1] + walk.most_successors >= len(stack):
                stack = np.resize(stack, (2 * len(stack) + 64 * walk.most_successors, walk.node_words))
            walk.stack, walk.capacity = stack.ctypes.data, len(stack)
            _walk_on(self._space, walk.address, walk.nodes + _NODES_PER_CALL)
        self.generated += walk.nodes
        to_goal = walk.nodes_to_goal if walk.nodes_to_goal >= 0 else None
        return None if walk.nodes > most else Count(walk.nodes, walk.leaves, to_goal, walk.goal_cost)

    def below(self, level: Level, bound: int = NO_PATH) -> tuple[Level, Numbers]:
        """The children within the bound, and how many each parent generates."""
        size = max(_MOST_ROOM // max(self.most_successors, 1), 1)  # each parent needs room for every move
        if len(level.nodes) <= size:
            return self._children(level, bound)
        parts, counts = [], []
        for first in range(0, len(level.nodes), size):
            children, own = self._children(level.only(slice(first, first + size)), bound)
            parts.append(children._replace(nodes=children.nodes.copy(), parents=children.parents + first))
            counts.append(own)
        return Level.joined(parts), np.concatenate(counts)

    def _children(self, level: Level, bound: int) -> tuple[Level, Numbers]:
        self.check()
        room, counts = (len(level.nodes) + 1) * self.most_successors, np.empty(len(level.nodes), np.int64)
        nodes = np.empty((room, level.nodes.shape[1]), np.int64)
        children = Level(nodes, np.empty(room, np.int64), np.empty(room, np.bool_), np.empty(room, np.int64))
        scratch = np.zeros(
            (self.most_successors + 1, self._walk.node_words), np.int64
        )  # a state leaves its padding alone
        size = _expand(self._space, self._walk.address, bound, level.nodes, scratch, children, counts)
        self.generated += int(counts.sum())
        return children.only(slice(size)), counts


@helper
def _is_pruned(walk: _Walk, child: Pointer, parent: Pointer, earlier_state: Pointer) -> bool:
    if not walk.prunes or parent[LINK] == NO_MOVE:
        return False
    differences = 0
    for word in range(STATE, walk.memo_start):
        differences |= child[word] ^ earlier_state[word - STATE]
    return differences == 0 or bool(
        walk.has_pairs and walk.redundant[parent[LINK] * walk.most_successors + child[LINK]]
    )


@kernel
def _judge_root(space: Any, nodes: Numbers, estimates: Numbers, goals: NDArray[np.bool_]) -> None:
    state = shifted(pointer(nodes), STATE)
    estimates[0], goals[0] = estimate(space, state, state, NO_PATH), is_goal(space, state)


@kernel
def _walk_on(space: Any, address: int, stop: int) -> None:
    """Depth first. It pauses at its first goal, and where the stack must grow."""
    walk = struct_at(_Walk, address)
    stack, frames, words, depth = walk.stack, walk.frames, walk.node_words, walk.depth
    while 0 <= depth < MAX_DEPTH and walk.nodes < stop:
        place, end = frames[2 * depth], frames[2 * depth + 1]
        if place == end:
            depth -= 1
            continue
        if end + walk.most_successors >= walk.capacity:
            break
        frames[2 * depth], node = place + 1, shifted(stack, place * words)
        parent = shifted(stack, (frames[2 * depth - 2] - 1) * words) if depth else node
        if depth > 1 and _is_pruned(walk, node, parent, shifted(stack, (frames[2 * depth - 4] - 1) * words + STATE)):
            continue
        walk.nodes, node[COST] = walk.nodes + 1, node[COST] + parent[COST]
        room = walk.bound - node[COST]
        if room < 0:
            continue
        left = estimate(space, shifted(node, STATE), shifted(parent, STATE), room)
        if left > room:
            continue
        walk.leaves += room == 0
        if left == 0 and is_goal(space, shifted(node, STATE)):
            walk.goal_cost = min(walk.goal_cost, node[COST])
            if walk.nodes_to_goal < 0:
                walk.nodes_to_goal = stop = walk.nodes
        depth += 1
        frames[2 * depth] = end
        frames[2 * depth + 1] = end + list_successors(space, shifted(node, STATE), shifted(stack, end * words), words)
    walk.depth = depth


@kernel
def _expand(
    space: Any, address: int, bound: int, parents: Numbers, scratch: Numbers, children: Level, counts: Numbers
) -> int:
    walk, size = struct_at(_Walk, address), 0
    words = walk.node_words
    for number in range(len(parents)):
        parent, counts[number] = pointer(parents[number]), 0
        for successor in range(list_successors(space, shifted(parent, STATE), pointer(scratch), words)):
            child = pointer(scratch[successor])
            if _is_pruned(walk, child, parent, shifted(parent, words)):
                continue
            counts[number], child[COST] = counts[number] + 1, child[COST] + parent[COST]
            left = estimate(space, shifted(child, STATE), shifted(parent, STATE), bound - child[COST])
            if left <= bound - child[COST] and left < NO_PATH:
                for word in range(children.nodes.shape[1]):
                    children.nodes[size, word] = child[word] if word < words else parent[word - words + STATE]
                children.estimates[size], children.parents[size] = left, number
                children.is_goal[size] = left == 0 and is_goal(space, shifted(child, STATE))
                size += 1
    return size
