"""The search kernel. It runs until a deadline and can be resumed, because a kernel does not see signals."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import kernel
from pdbgen.kernels.intrinsics import nanoseconds, pointer, shifted
from solve.ida import steps
from solve.ida.records import PAUSED, TIMED_OUT

NODES_PER_CLOCK_READ = 20_000


def advance(work: Any, space: Any, search: Any) -> int:
    """Searches a little further, starting an iteration if none is under way. Returns the nodes generated.

    Each layout of nodes, in `columns` and in `rows`, gives it a body.
    """
    raise NotImplementedError


@kernel
def search_all(
    space: Any, work: Any, states: NDArray[np.uint8], searches: Any, period: int, timeout: int, node_limit: int
) -> int:
    """Advances searches in order for `period` nanoseconds or `node_limit` nodes. Returns how many it touched.

    Only the first may be under way beforehand, and only the last touched afterwards. It also stops after a
    search that has written to `work.solutions`.
    """
    now = nanoseconds()
    deadline = now + period
    for number in range(len(searches)):
        search, state = searches[number], shifted(pointer(states), number * states.shape[1])
        estimate = steps.start_node(space, state, pointer(work.root))
        if not search.is_piece:  # a piece keeps the driver's bound, which may come from a weaker heuristic
            search.bound = max(search.bound, estimate)
        while search.status == PAUSED:
            bound = search.bound
            nodes = advance(work, space, search)
            before, now = now, nanoseconds()
            search.nodes += nodes
            search.nanoseconds += now - before
            node_limit -= nodes
            if search.bound != bound:
                search.earlier_nodes, search.finished_nodes = search.finished_nodes, search.nodes
                search.iterations += 1
            if search.status == PAUSED and search.nanoseconds >= timeout:
                search.status = TIMED_OUT
            if now >= deadline or node_limit <= 0 or search.solution_count:
                return number + 1
    return len(searches)


@kernel
def start_nodes(space: Any, states: NDArray[np.uint8], nodes: NDArray[np.uint8]) -> None:
    """Runs `steps.start_node` for each row of `nodes`, which is `[node, column]`."""
    for number in range(len(states)):
        steps.start_node(space, pointer(states[number]), pointer(nodes[number]))
