"""Depth-first search over whole beliefs, with bounds for each state, ordered actions, and sketches.

A *sketch* is a plan for an easier problem: the belief is cut to its antichain of most burdened states, and each action
has only its hardest outcome. A belief that has no sketch has no plan. Sketches are cheap, and usually right about the
action, so a large belief is seldom expanded in vain. Each of a sketch's states is first sketched alone, which gives
it a bound far above the domain's. Where a sketch shows that the agent can afford to ignore its percepts, it does,
and the plan stays one line where it could have forked at every step.

There are no cuts that rest on ancestors, so every failure can be stored. A failure carries the least need of any
action, which lets the deepening skip depths. The domain must have no tries.
"""

from pdbgen.kernels.compiling import helper, kernel, stage, subroutine
from pdbgen.kernels.intrinsics import shifted
from pdbgen.kernels.structs import struct_at
from solve.belief.expanding import actions_for, branch_at, expand, release_branches, split
from solve.belief.plans import DONE, make_plan, plan_at
from solve.belief.search import Search
from solve.belief.sets import IntSet, insert, insert_all, is_subset, member, new_set, release_set, set_tag, tag
from solve.belief.states import number_of, state_at, words_of
from solve.belief.tables import PROOF, SKETCH, Entry, equal_entry, known_need, known_proof, store_disproof, store_proof
from solve.belief.world import ANYTHING, LOSES, NEVER

_TRIED = (1 << 31) - 1
_TIE_BITS = 6
"""An action's rank is the depth that it is known to need, and below that its outcomes' mean need as a share of it."""


@kernel
def search_guided(address: int, depth: int) -> int:
    search = struct_at(Search, address)
    return _solve(search, search.root, depth, False)


@subroutine
def _solve(search: Search, belief: IntSet, depth: int, is_sketch: bool) -> int:
    need = known_need(search, belief, depth, 0)
    if need == 0 or need > depth:
        return -need if need else DONE
    known = equal_entry(search, belief, SKETCH) if is_sketch else known_proof(search, belief, depth)
    if known and known.depth <= depth:
        return known.plan

    verdict, core = DONE, belief
    if is_sketch:
        verdict = _sketch_each_state(search, belief, depth, is_sketch)
    elif search.world.has_burdens:
        core = _antichain(search, belief)
        verdict = _shortest_sketch(search, core, depth, not is_sketch)
    if verdict > 0:
        favourite = plan_at(search, verdict).action if verdict != DONE else -1
        verdict = _try_actions(
            search, belief, _ranked_actions(search, core, depth, is_sketch, favourite), depth, is_sketch
        )
        if verdict > 0:
            store_proof(search, belief, verdict, SKETCH if is_sketch else PROOF, struct_at(Entry, 0))
        else:
            store_disproof(search, belief, -verdict)
    if search.world.has_burdens and not is_sketch:
        release_set(search.work, core)
    return verdict


@stage
def _sketch_each_state(search: Search, belief: IntSet, depth: int, is_sketch: bool) -> int:
    """`DONE`, or the verdict on a state that fails alone."""
    verdict = DONE
    for place in range(belief.size if belief.size > 1 else 0):
        if verdict > 0 and state_at(search, member(belief, place)).sketch_height > depth:
            alone = new_set(search.work)
            insert(search.work, alone, member(belief, place), 0)
            verdict = _shortest_sketch(search, alone, depth, is_sketch)
            release_set(search.work, alone)
            if verdict > 0:
                state_at(search, member(belief, place)).sketch_height = plan_at(search, verdict).height
                verdict = DONE
    return verdict


@stage
def _shortest_sketch(search: Search, belief: IntSet, depth: int, is_sketch: bool) -> int:
    """Deepening keeps a branch with depth to spare from wandering."""
    verdict = 0
    while -depth <= verdict <= 0 and not search.status:
        verdict = _solve(search, belief, -verdict, is_sketch)
    return verdict


@stage
def _try_actions(search: Search, belief: IntSet, actions: IntSet, depth: int, is_sketch: bool) -> int:
    """Releases `actions`."""
    verdict = -NEVER
    while verdict <= 0 and not search.status:
        best = 0
        for place in range(actions.size):
            best = place if tag(actions, place) < tag(actions, best) else best
        if not actions.size or tag(actions, best) == _TRIED:
            break
        if tag(actions, best) >> _TIE_BITS > depth:
            verdict = max(verdict, -(tag(actions, best) >> _TIE_BITS))
            break
        set_tag(actions, best, _TRIED)
        branches = split(search, belief, member(actions, best), depth, 1 if is_sketch else search.world.most_rows)
        if branches:
            verdict = max(verdict, _solve_branches(search, belief, member(actions, best), branches, depth, is_sketch))
            release_branches(search, branches)
    release_set(search.work, actions)
    return verdict


@stage
def _solve_branches(search: Search, belief: IntSet, action: int, branches: IntSet, depth: int, is_sketch: bool) -> int:
    verdict = _known_failure(search, belief, branches, depth - 1)
    plans = new_set(search.work)
    if verdict > 0 and search.world.has_burdens and branches.size > 1 and not is_sketch:
        union = _union(search, branches)
        blind = _solve(search, union, depth - 1, is_sketch)
        release_set(search.work, union)
        if blind > 0:
            insert(search.work, plans, ANYTHING, blind)
    for place in range(0 if plans.size else branches.size):
        if verdict > 0:
            verdict = _solve(search, branch_at(search, branches, place), depth - 1, is_sketch)
            insert(search.work, plans, member(branches, place), verdict)
    verdict = make_plan(search, action, plans) if verdict > 0 else max(verdict - 1, -NEVER)
    release_set(search.work, plans)
    return verdict


@helper
def _known_failure(search: Search, belief: IntSet, branches: IntSet, depth: int) -> int:
    """`DONE`, or the verdict on a branch that needs no search. No shortest plan leads back to its own belief."""
    for place in range(branches.size):
        if is_subset(belief, branch_at(search, branches, place)):
            return -NEVER
        need = known_need(search, branch_at(search, branches, place), depth, 0) if branches.size > 1 else 0
        if need > depth:
            return -need
    return DONE


@subroutine
def _union(search: Search, branches: IntSet) -> IntSet:
    union = new_set(search.work)
    for place in range(branches.size):
        insert_all(search.work, union, branch_at(search, branches, place), 0)
    return union


@subroutine
def _ranked_actions(search: Search, belief: IntSet, depth: int, is_sketch: bool, favourite: int) -> IntSet:
    """Each is tagged with its rank."""
    actions, stride = actions_for(search, belief, depth), search.world.width + 1
    for choice in range(actions.size):
        most, total, outcomes = 0, 0, 1
        for place in range(0 if member(actions, choice) == favourite else belief.size):
            count = expand(search, member(belief, place), member(actions, choice), depth)
            most = NEVER if count == LOSES else most
            for outcome in range(min(count, 1) if is_sketch else count):
                need = 1 + state_at(search, number_of(search, shifted(search.rows, outcome * stride + 1))).need
                most, total, outcomes = max(most, need), total + need, outcomes + 1
            if most > depth:
                break
        set_tag(actions, choice, min(most, NEVER) << _TIE_BITS | (total << _TIE_BITS) // (outcomes * max(most, 1)))
    return actions


@helper
def _is_lighter(search: Search, state: int, other: int) -> bool:
    words, others, world = words_of(search, state), words_of(search, other), search.world
    for word in range(world.width):
        if (words[word] ^ others[word]) & ~(world.burdens[word] & others[word]):
            return False
    return True


@subroutine
def _antichain(search: Search, belief: IntSet) -> IntSet:
    """The states that are lighter than no other. Heavy ones tend to come first, so one pass leaves few others."""
    kept = new_set(search.work)
    for place in range(belief.size):
        if not _has_heavier(search, kept, member(belief, place)):
            insert(search.work, kept, member(belief, place), 0)
    heaviest = new_set(search.work)
    for place in range(kept.size):
        if not _has_heavier(search, kept, member(kept, place)):
            insert(search.work, heaviest, member(kept, place), 0)
    release_set(search.work, kept)
    return heaviest


@helper
def _has_heavier(search: Search, states: IntSet, state: int) -> bool:
    for place in range(states.size):
        if member(states, place) != state and _is_lighter(search, state, member(states, place)):
            return True
    return False
