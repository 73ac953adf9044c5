"""The one struct that every algorithm works on, and how they answer.

A *verdict* is an integer. Above 0, it is the handle of a plan. Otherwise the belief has no plan within the depth that
was asked, and the verdict is minus a depth that it is known to need.
"""

from pdbgen.kernels.structs import Int64s, Struct, struct
from solve.belief.heap import Chains, Heap
from solve.belief.sets import IntSet
from solve.belief.world import World

RUNNING, TIMED_OUT, OUT_OF_NODES, OUT_OF_MEMORY = range(4)
NO_TABLE, EQUAL, SUBSET = range(3)


@struct
class Search(Struct):
    world: World
    root: IntSet

    lookups: int
    """`NO_TABLE`, `EQUAL` or `SUBSET`."""
    is_incremental: int
    """Whether beliefs grow a state at a time, and are looked up at each."""
    scan_length: int
    """How many of a state's postings a lookup reads, newest first; -1 for all."""
    is_guided: int
    """Whether the domain's bounds are used, and whatever else the six published algorithms do without."""

    status: int
    """Once it is not `RUNNING`, every verdict is void, and nothing more is stored."""
    nodes: int
    node_limit: int
    deadline: int
    """On the monotonic clock, in nanoseconds. Another thread may bring it forward."""
    steps: int

    states: int
    """The address of the first `states.State`."""
    state_bytes: int
    state_capacity: int
    state_extent: int
    """Numbers from this one on have never been used."""
    live_states: int
    spare_state: int
    """The first of a list of forgotten states, or -1."""
    slots: Int64s
    slot_mask: int

    work: Heap
    """Every belief that is being searched. A state or a plan that it does not mention may be forgotten."""
    rows: Int64s
    """The top of a stack of what the domain has listed."""
    rows_end: int
    tables: Heap
    entries: Chains
    generation: int
    """It changes whenever the entries are forgotten."""
    disproof: int
    """The address of the entry by which `tables.known_need` last refuted a belief, or 0 if it needed none."""
    plans: Heap
    distinct_plans: Chains
    plan_bytes: int
    plan_capacity: int
    """In bytes. It leaves room in the heap for the hash table, and for released blocks of the wrong size."""

    relied_on: int
    """See `depth_first`."""
