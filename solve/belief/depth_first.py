"""Wolfe and Russell's DFS: actions in turn, and whole beliefs in turn.

A shortest plan never passes through a belief that includes an earlier one, so such a belief fails. That failure holds
only below that ancestor. `search.relied_on` gives the least level of an ancestor that the last failure rested on, and a
failure is stored only if it rests on none above itself.
"""

from pdbgen.kernels.compiling import helper, kernel, stage, subroutine
from pdbgen.kernels.intrinsics import address_of
from pdbgen.kernels.structs import Struct, struct, struct_at
from solve.belief.expanding import actions_for, branch_at, release_branches, split
from solve.belief.heap import allocate, release
from solve.belief.plans import DONE, make_plan
from solve.belief.search import SUBSET, Search
from solve.belief.sets import IntSet, insert, is_subset, member, new_set, place_of, release_set
from solve.belief.tables import PROOF, Entry, known_need, known_proof, store_disproof, store_proof
from solve.belief.world import ILLEGAL, NEVER

_FRAME_BYTES = 32


@struct
class Frame(Struct):
    parent: Frame
    belief: IntSet
    level: int
    relied_on: int


@kernel
def search_depth_first(address: int, depth: int) -> int:
    search = struct_at(Search, address)
    return _solve(search, search.root, depth, struct_at(Frame, 0))


@subroutine
def _solve(search: Search, belief: IntSet, depth: int, parent: Frame) -> int:
    search.relied_on = NEVER
    need = known_need(search, belief, depth, 0)
    if need == 0 or need > depth:
        return -need if need else DONE
    proof = known_proof(search, belief, depth)
    if proof:
        return proof.plan
    if _repeats_ancestor(search, belief, parent):
        return -depth - 1

    frame = struct_at(Frame, allocate(search.work, _FRAME_BYTES))
    frame.parent, frame.belief, frame.level, frame.relied_on = parent, belief, parent.level + 1 if parent else 0, NEVER
    actions, verdict = actions_for(search, belief, depth), 0
    for place in range(actions.size):
        branches = split(search, belief, member(actions, place), depth, search.world.most_rows)
        if branches:
            verdict = _solve_branches(search, frame, member(actions, place), branches, depth)
            release_branches(search, branches)
        if verdict or search.status:
            break
    if verdict > 0:
        store_proof(search, belief, verdict, PROOF, struct_at(Entry, 0))
    elif frame.relied_on >= frame.level:
        store_disproof(search, belief, depth + 1)
    search.relied_on = frame.relied_on if frame.relied_on < frame.level else NEVER
    release_set(search.work, actions)
    release(search.work, address_of(frame), _FRAME_BYTES)
    return verdict if verdict > 0 else -depth - 1


@stage
def _solve_branches(search: Search, frame: Frame, action: int, branches: IntSet, depth: int) -> int:
    """A plan; 0 if the action fails; or less if the belief does.

    The states that refuse a try come last. They are a subset, so if they fail, no other action can succeed.
    """
    plans, verdict, refused = new_set(search.work), 1, place_of(branches, ILLEGAL)
    for place in range(branches.size):
        if place != refused and verdict > 0:
            verdict = max(_solve(search, branch_at(search, branches, place), depth - 1, frame), 0)
            insert(search.work, plans, member(branches, place), verdict)
    if refused >= 0 and verdict > 0:
        verdict = _solve(search, branch_at(search, branches, refused), depth, frame)
        insert(search.work, plans, member(branches, refused), verdict)
    if verdict > 0:
        verdict = make_plan(search, action, plans)
    else:
        frame.relied_on = min(frame.relied_on, search.relied_on)
    release_set(search.work, plans)
    return verdict


@helper
def _repeats_ancestor(search: Search, belief: IntSet, ancestor: Frame) -> bool:
    while ancestor:
        if (search.lookups == SUBSET or ancestor.belief.hash == belief.hash) and is_subset(ancestor.belief, belief):
            search.relied_on = ancestor.level
            return True
        ancestor = ancestor.parent
    return False
