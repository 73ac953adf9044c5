"""Gives each distinct state a number, and keeps what is known of it alone."""

import numpy as np

from pdbgen.kernels.compiling import helper, subroutine
from pdbgen.kernels.intrinsics import Pointer, pointer_at, scrambled
from pdbgen.kernels.structs import Int32, Struct, struct, struct_at
from solve.belief.search import Search
from solve.belief.world import NEVER

STATE_HEADER_BYTES = 32
FIRST_SLOTS = 256
_FORGOTTEN = -1


@struct
class State(Struct):
    """Its words follow."""

    need: Int32
    """It has no plan of less depth, so neither has a belief that holds it. 0 for a goal."""
    sketch_height: Int32
    """See `guided`."""
    proof_count: Int32
    spare: Int32
    """For a forgotten state, the next one. For any other, a mark while states are being forgotten."""
    proofs: int
    disproofs: int
    """The first of its postings in each inverted file of `tables`."""


@helper
def state_at(search: Search, state: int) -> State:
    return struct_at(State, search.states + state * search.state_bytes)


@helper
def words_of(search: Search, state: int) -> Pointer:
    return pointer_at(search.states + state * search.state_bytes + STATE_HEADER_BYTES, np.int64)


@helper
def hash_words(words: Pointer, width: int) -> int:
    """31 bits."""
    hashed = words[0]
    for word in range(1, width):
        hashed = scrambled(hashed) + words[word]
    return scrambled(hashed) >> 33 & 0x7FFFFFFF  # type: ignore[no-any-return]


@helper
def are_equal(words: Pointer, others: Pointer, width: int) -> bool:
    word = 0
    while word < width and words[word] == others[word]:
        word += 1
    return word == width


@helper
def number_of(search: Search, words: Pointer) -> int:
    """A slot holds a state's hash above its number plus one."""
    width = search.world.width
    hashed = hash_words(words, width)
    slot = hashed & search.slot_mask
    while search.slots[slot]:
        state: int = (search.slots[slot] & 0xFFFFFFFF) - 1
        if search.slots[slot] >> 32 == hashed and are_equal(words, words_of(search, state), width):
            return state
        slot = slot + 1 & search.slot_mask
    state = _new_state(search, words)
    search.slots[slot] = hashed << 32 | state + 1
    if 2 * search.live_states > search.slot_mask:
        fill_slots(search, 2 * search.slot_mask + 2)
    return state


@subroutine
def _new_state(search: Search, words: Pointer) -> int:
    state, world = search.spare_state, search.world
    if state < 0:
        state = search.state_extent
        search.state_extent += 1
    else:
        search.spare_state = state_at(search, state).spare
    search.live_states += 1
    for word in range(world.width):
        words_of(search, state)[word] = words[word]
    known, bound = state_at(search, state), world.bound(world.facts, words)
    known.need, known.sketch_height = bound if search.is_guided else min(bound, 1), NEVER
    known.proof_count, known.spare, known.proofs, known.disproofs = 0, 0, 0, 0
    return state


@subroutine
def fill_slots(search: Search, count: int) -> None:
    search.slot_mask = count - 1
    for slot in range(count):
        search.slots[slot] = 0
    for state in range(search.state_extent):
        if state_at(search, state).need != _FORGOTTEN:
            hashed = hash_words(words_of(search, state), search.world.width)
            slot = hashed & search.slot_mask
            while search.slots[slot]:
                slot = slot + 1 & search.slot_mask
            search.slots[slot] = hashed << 32 | state + 1


@subroutine
def forget_states(search: Search) -> None:
    """Keeps each state whose number stands anywhere in the work heap, even by chance. The tables must be empty."""
    cells = pointer_at(search.work.start, np.int32)
    for cell in range((search.work.top - search.work.start) // 4):
        state = cells[cell] + 0
        if 0 <= state < search.state_extent and state_at(search, state).need != _FORGOTTEN:
            state_at(search, state).spare = 1
    for state in range(search.state_extent):
        known = state_at(search, state)
        if known.need != _FORGOTTEN:
            if known.spare:
                known.spare = 0
            else:
                known.need, known.spare, search.spare_state = _FORGOTTEN, search.spare_state, state
                search.live_states -= 1
    fill_slots(search, search.slot_mask + 1)
