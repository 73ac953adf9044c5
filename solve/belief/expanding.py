"""Asks the domain what actions do, within the search's limits of time and memory."""

from pdbgen.kernels.compiling import helper, subroutine
from pdbgen.kernels.intrinsics import address_of, nanoseconds, shifted
from pdbgen.kernels.structs import struct_at
from solve.belief.heap import address_at, handle_of
from solve.belief.plans import forget_plans
from solve.belief.search import OUT_OF_MEMORY, OUT_OF_NODES, RUNNING, TIMED_OUT, Search
from solve.belief.sets import IntSet, fill_list, insert, member, new_set, place_of, release_set, tag
from solve.belief.states import forget_states, number_of, words_of
from solve.belief.tables import forget_entries
from solve.belief.world import ILLEGAL, LOSES, REFUSED

_STEPS_PER_CLOCK_READ = 1024


@helper
def carry_on(search: Search) -> bool:
    """Comes before each use of the domain, and makes room for it. What the work heap does not hold may be forgotten."""
    search.steps += 1
    is_crowded = search.live_states >= search.state_capacity or search.plan_bytes > search.plan_capacity
    is_full = search.work.is_full or address_of(search.rows) > search.rows_end
    if is_crowded or is_full or not search.steps & _STEPS_PER_CLOCK_READ - 1:
        check_limits(search)
    return search.status == RUNNING


@subroutine
def check_limits(search: Search) -> None:
    if search.status != RUNNING:
        return
    is_full = search.work.is_full or search.plans.is_full or address_of(search.rows) > search.rows_end
    if search.live_states >= search.state_capacity and not is_full:
        forget_entries(search)
        forget_states(search)
        is_full = search.live_states > search.state_capacity * 7 // 8
    if search.plan_bytes > search.plan_capacity and not is_full:
        forget_plans(search)
        forget_entries(search)
        is_full = search.plan_bytes > search.plan_capacity * 7 // 8
    if is_full:
        search.status = OUT_OF_MEMORY
    elif search.nodes >= search.node_limit:
        search.status = OUT_OF_NODES
    elif nanoseconds() >= search.deadline:
        search.status = TIMED_OUT


@helper
def expand(search: Search, state: int, action: int, depth: int) -> int:
    """Writes the outcomes at `search.rows`. Returns their number, `REFUSED` or `LOSES`; the last also when stopped."""
    if not carry_on(search):
        return LOSES
    world = search.world
    count: int = world.outcomes(world.facts, words_of(search, state), action, depth, search.rows)
    search.nodes += max(count, 1)
    return count


@helper
def list_actions(search: Search, state: int, depth: int, actions: IntSet) -> int:
    """Adds those that may serve a state. Returns how many there are, new or not."""
    world = search.world
    count = world.actions(world.facts, words_of(search, state), depth, search.rows) if carry_on(search) else 0
    if world.has_tries or not fill_list(actions, search.rows, count):  # only tries are gathered from several states
        for place in range(count):
            insert(search.work, actions, search.rows[place], 0)
    return count


@subroutine
def actions_for(search: Search, belief: IntSet, depth: int) -> IntSet:
    """An action must be allowed in every state, but a try need be legal in only one."""
    actions = new_set(search.work)
    for place in range(belief.size if search.world.has_tries else 1):
        if not list_actions(search, member(belief, place), depth, actions):
            release_set(search.work, actions)
            return new_set(search.work)
    return actions


@helper
def branch_at(search: Search, branches: IntSet, place: int) -> IntSet:
    return struct_at(IntSet, address_at(search.work, tag(branches, place)))


@helper
def _branch_for(search: Search, branches: IntSet, percept: int) -> IntSet:
    place = place_of(branches, percept)
    if place >= 0:
        return branch_at(search, branches, place)
    branch = new_set(search.work)
    insert(search.work, branches, percept, handle_of(search.work, branch))
    return branch


@subroutine
def split(search: Search, belief: IntSet, action: int, depth: int, most_outcomes: int) -> IntSet:
    """The beliefs after an action, as percepts tagged for `branch_at`; none at all if the action loses."""
    branches, stride = new_set(search.work), search.world.width + 1
    for place in range(belief.size):
        state = member(belief, place)
        count = expand(search, state, action, depth)
        if count == LOSES:
            release_branches(search, branches)
            return struct_at(IntSet, 0)
        if count == REFUSED:
            insert(search.work, _branch_for(search, branches, ILLEGAL), state, 0)
        for outcome in range(min(count, most_outcomes)):
            row = shifted(search.rows, outcome * stride)
            insert(search.work, _branch_for(search, branches, row[0]), number_of(search, shifted(row, 1)), 0)
    return branches


@subroutine
def release_branches(search: Search, branches: IntSet) -> None:
    for place in range(branches.size):
        release_set(search.work, branch_at(search, branches, place))
    release_set(search.work, branches)
