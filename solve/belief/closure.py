"""Decides whether a plan of any depth exists, which deepening alone never would.

Beliefs are *suspected* of having none. A suspect is cleared when one of its actions leads only to cleared beliefs.
Until then, each of its actions must lead to a belief that includes a suspect, and new ones are named to make it so. If
a whole pass clears none, none has a plan: the one with the shortest would lead to one with a shorter. Small suspects
cover the most, so single states are named first.

A suspicion is stored as a disproof and withdrawn later, so this needs a workspace of its own.
"""

from pdbgen.kernels.compiling import helper, kernel, subroutine
from pdbgen.kernels.structs import Struct, struct, struct_at
from solve.belief.expanding import actions_for, branch_at, release_branches, split
from solve.belief.heap import take
from solve.belief.plans import DONE
from solve.belief.search import OUT_OF_MEMORY, Search
from solve.belief.sets import IntSet, insert, insert_all, member, new_set, release_set
from solve.belief.states import state_at
from solve.belief.tables import (
    DISPROOF,
    PROOF,
    Entry,
    equal_entry,
    known_need,
    known_proof,
    store_disproof,
    store_proof,
)
from solve.belief.world import NEVER

_ANY_DEPTH = NEVER - 1
_SUSPECT_BYTES = 16


@struct
class Suspect(Struct):
    next: Suspect
    belief: IntSet


@kernel
def has_any_plan(address: int) -> bool:
    search = struct_at(Search, address)
    if known_need(search, search.root, _ANY_DEPTH, 0) == NEVER:
        return False
    pending, generation, has_cleared = _suspect(search, search.root, struct_at(Suspect, 0)), search.generation, True
    while has_cleared and not _is_cleared(search, search.root) and not search.status:
        upheld, has_cleared = struct_at(Suspect, 0), False
        while pending and not search.status:
            suspect = pending
            pending, is_upheld = _examine(search, suspect.belief, suspect.next)
            if is_upheld:
                suspect.next, upheld = upheld, suspect  # the next pass runs the other way, from the leaves
            else:
                _clear(search, suspect.belief)
                has_cleared = True
            if search.generation != generation:
                search.status = OUT_OF_MEMORY
        pending = upheld
    return _is_cleared(search, search.root)


@helper
def _examine(search: Search, belief: IntSet, pending: Suspect) -> tuple[Suspect, bool]:
    actions, is_upheld = actions_for(search, belief, _ANY_DEPTH), True
    for choice in range(actions.size):
        branches = split(search, belief, member(actions, choice), _ANY_DEPTH, search.world.most_rows)
        if branches:
            doubtful, is_covered = struct_at(IntSet, 0), False
            for place in range(branches.size):
                branch = branch_at(search, branches, place)
                if not is_covered and not _is_cleared(search, branch):
                    doubtful = branch if not doubtful or branch.size < doubtful.size else doubtful
                    is_covered = known_need(search, branch, _ANY_DEPTH, 0) == NEVER
            is_upheld = bool(doubtful)
            if doubtful and not is_covered:
                pending = _suspect(search, _small_part(search, doubtful), pending)
            release_branches(search, branches)
        if not is_upheld:
            break
    release_set(search.work, actions)
    return pending, is_upheld


@helper
def _small_part(search: Search, belief: IntSet) -> IntSet:
    """A new set: one of the states if it is not cleared alone, and otherwise all."""
    for place in range(belief.size):
        alone = new_set(search.work)
        insert(search.work, alone, member(belief, place), 0)
        if not _is_cleared(search, alone):
            return alone
        release_set(search.work, alone)
    whole = new_set(search.work)
    insert_all(search.work, whole, belief, 0)
    return whole


@subroutine
def _suspect(search: Search, belief: IntSet, pending: Suspect) -> Suspect:
    suspect = struct_at(Suspect, take(search.work, _SUSPECT_BYTES))
    suspect.next, suspect.belief = pending, belief
    store_disproof(search, belief, NEVER)
    if known_need(search, belief, _ANY_DEPTH, 0) != NEVER and not search.status:
        search.status = OUT_OF_MEMORY
    return suspect


@helper
def _clear(search: Search, belief: IntSet) -> None:
    entry = equal_entry(search, belief, DISPROOF)
    if entry:
        entry.depth = 1
    elif belief.size == 1:
        state_at(search, member(belief, 0)).need = 1
    if not store_proof(search, belief, DONE, PROOF, struct_at(Entry, 0)) and not search.status:
        search.status = OUT_OF_MEMORY


@subroutine
def _is_cleared(search: Search, belief: IntSet) -> bool:
    for place in range(belief.size):
        if state_at(search, member(belief, place)).need:
            return bool(known_proof(search, belief, _ANY_DEPTH))
    return True
