"""Plans as a graph in which equal subplans are one. A handle stays good while it stands in the work heap."""

import numpy as np

from pdbgen.kernels.compiling import helper, subroutine
from pdbgen.kernels.intrinsics import Pointer, address_of, highest_bit, pointer_at, scrambled
from pdbgen.kernels.structs import Int32, Struct, struct, struct_at
from solve.belief.heap import (
    GRAIN,
    add_link,
    address_at,
    allocate,
    empty,
    handle_of,
    has_room,
    release,
    start_chains,
    take,
)
from solve.belief.search import Search
from solve.belief.sets import IntSet, member, place_of, tag
from solve.belief.world import ILLEGAL

PLAN_HEADER_BYTES = 32
DONE = 64 // GRAIN
"""The plan that does nothing. It is the first block of its heap."""


@struct
class Plan(Struct):
    """A `heap.Link`. Its branches follow, each two 32-bit integers: a percept and a plan."""

    next: int
    hash: int
    action: Int32
    height: Int32
    branch_count: Int32
    is_marked: Int32


@helper
def start_plans(search: Search) -> None:
    empty(search.plans)
    done = struct_at(Plan, take(search.plans, PLAN_HEADER_BYTES))
    done.height, done.is_marked, search.plan_bytes = 0, 1, 0
    start_chains(search.plans, search.distinct_plans)


@helper
def plan_at(search: Search, plan: int) -> Plan:
    return struct_at(Plan, address_at(search.plans, plan))


@helper
def _branches_of(plan: Plan) -> Pointer:
    return pointer_at(address_of(plan) + PLAN_HEADER_BYTES, np.int32)


@helper
def _block_bytes(branch_count: int) -> int:
    return 2 << int(highest_bit(PLAN_HEADER_BYTES + 8 * branch_count - 1))


@subroutine
def make_plan(search: Search, action: int, branches: IntSet) -> int:
    """`branches` holds percepts, each tagged with the plan that follows it."""
    hashed, height = scrambled(action), 1
    for place in range(branches.size):
        hashed += scrambled(member(branches, place) << 32 | tag(branches, place))
        height = max(height, plan_at(search, tag(branches, place)).height + (member(branches, place) != ILLEGAL))
    plan = struct_at(Plan, search.distinct_plans.heads[hashed & search.distinct_plans.mask])
    while plan:
        if plan.hash == hashed and plan.action == action and _has_branches(plan, branches):
            return handle_of(search.plans, plan)
        plan = struct_at(Plan, plan.next)
    size = _block_bytes(branches.size)
    if not has_room(search.plans, size) and not search.plans.released[highest_bit(size)]:
        search.plans.is_full = 1
        return DONE  # void, as the search ends out of memory
    plan = struct_at(Plan, allocate(search.plans, size))
    plan.is_marked, search.plan_bytes = 0, search.plan_bytes + size
    plan.hash, plan.action, plan.height, plan.branch_count = hashed, action, height, branches.size
    for cell in range(2 * branches.size):
        _branches_of(plan)[cell] = branches.cells[cell]
    add_link(search.plans, search.distinct_plans, address_of(plan))
    return handle_of(search.plans, plan)


@helper
def _has_branches(plan: Plan, branches: IntSet) -> bool:
    for branch in range(plan.branch_count):
        place = place_of(branches, _branches_of(plan)[2 * branch] + 0)
        if place < 0 or tag(branches, place) != _branches_of(plan)[2 * branch + 1]:
            return False
    return plan.branch_count == branches.size


@subroutine
def forget_plans(search: Search) -> None:
    """Keeps each plan whose handle stands anywhere in the work heap, even by chance. It ruins the tables' heap."""
    extent, chains = (search.plans.top - search.plans.start) // GRAIN, search.distinct_plans
    is_mentioned, cells = pointer_at(search.tables.start, np.uint8), pointer_at(search.work.start, np.int32)
    for handle in range(extent):
        is_mentioned[handle] = 0
    for cell in range((search.work.top - search.work.start) // 4):
        if 0 <= cells[cell] < extent:
            is_mentioned[cells[cell]] = 1
    for chain in range(chains.mask + 1):
        plan = struct_at(Plan, chains.heads[chain])
        while plan:
            if is_mentioned[handle_of(search.plans, plan)]:
                _mark(search, plan)
            plan = struct_at(Plan, plan.next)
    for chain in range(chains.mask + 1):
        plan, chains.heads[chain] = struct_at(Plan, chains.heads[chain]), 0
        while plan:
            following = struct_at(Plan, plan.next)
            if plan.is_marked:
                plan.is_marked, plan.next, chains.heads[chain] = 0, chains.heads[chain], address_of(plan)
            else:
                chains.count, search.plan_bytes = chains.count - 1, search.plan_bytes - _block_bytes(plan.branch_count)
                release(search.plans, address_of(plan), _block_bytes(plan.branch_count))
            plan = following


@subroutine
def _mark(search: Search, plan: Plan) -> bool:
    if plan.is_marked:
        return False
    plan.is_marked = 1
    for branch in range(plan.branch_count):
        _mark(search, plan_at(search, _branches_of(plan)[2 * branch + 1]))
    return True
