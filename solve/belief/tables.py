"""What has been proved and refuted, found by equality or through inverted files.

A smaller belief or a greater depth never hurts. So a proof serves every subset of its belief, and a disproof every
superset. The inverted files list under each state the entries that hold it. Anything here may be forgotten at any
store, so an entry's address is good only while `search.generation` stays the same.
"""

from pdbgen.kernels.compiling import helper, subroutine
from pdbgen.kernels.intrinsics import address_of
from pdbgen.kernels.structs import Int32, Struct, struct, struct_at
from solve.belief.heap import add_link, empty, has_room, start_chains, take
from solve.belief.plans import plan_at
from solve.belief.search import EQUAL, NO_TABLE, SUBSET, Search
from solve.belief.sets import BYTES_PER_PLACE, IntSet, includes, insert_all, member, new_set
from solve.belief.states import state_at

DISPROOF, PROOF, SKETCH = range(3)
"""The kinds of entry. Sketches are those of `guided`, and are found by equality only."""
_ENTRY_BYTES, _POSTING_BYTES = 48, 24


@struct
class Entry(Struct):
    """A `heap.Link`. Its belief is the first `size` members of a set that later entries may add to."""

    next: int
    hash: int
    members: IntSet
    signature: int
    size: Int32
    kind: Int32
    depth: Int32
    """For a disproof, the depth that the belief is known to need. Otherwise the plan's height."""
    plan: Int32


@struct
class Posting(Struct):
    next: Posting
    entry: Entry
    signature: int
    """The entry's when it was posted, which spares most visits to it."""


@subroutine
def forget_entries(search: Search) -> None:
    search.generation += 1
    empty(search.tables)
    start_chains(search.tables, search.entries)
    for state in range(search.state_extent):
        known = state_at(search, state)
        known.proof_count, known.proofs, known.disproofs = 0, 0, 0


@subroutine
def equal_entry(search: Search, belief: IntSet, kind: int) -> Entry:
    hashed = belief.hash + kind
    entry = struct_at(Entry, search.entries.heads[hashed & search.entries.mask])
    while entry:
        is_alike = entry.hash == hashed and entry.kind == kind and entry.size == belief.size
        if is_alike and includes(entry.members, entry.size, belief, belief.size):
            break
        entry = struct_at(Entry, entry.next)
    return entry


@helper
def need_of(search: Search, state: int) -> int:
    """What one member shows of a belief's need, to an algorithm that may use it."""
    need = state_at(search, state).need
    return need if search.lookups == SUBSET else min(need, 1)


@subroutine
def known_need(search: Search, belief: IntSet, depth: int, first: int) -> int:
    """A depth that the belief is known to need: one above `depth` if any such is found, and 0 if it is all goals.

    Subsets are sought only under the members from the place `first` on.
    """
    need = search.disproof = 0
    for place in range(first, belief.size):
        need = max(need, need_of(search, member(belief, place)))
    if need > depth or search.lookups == NO_TABLE:
        return need
    if belief.size == 1:
        return state_at(search, member(belief, 0)).need
    if search.lookups == EQUAL or not search.is_incremental:
        entry = equal_entry(search, belief, DISPROOF)
        need = max(need, entry.depth) if entry else need
    if need > depth or search.lookups == EQUAL:
        return need
    for place in range(first, belief.size):
        posting, left = struct_at(Posting, state_at(search, member(belief, place)).disproofs), search.scan_length
        while posting and left:
            if not posting.signature & ~belief.signature:
                entry = posting.entry
                is_useful = entry.depth > depth and entry.size <= belief.size
                if is_useful and includes(belief, belief.size, entry.members, entry.size):
                    search.disproof = address_of(entry)
                    return entry.depth
            posting, left = posting.next, left - 1
    return need


@subroutine
def known_proof(search: Search, belief: IntSet, depth: int) -> Entry:
    if search.lookups == EQUAL or (search.is_guided and not search.is_incremental):
        entry = equal_entry(search, belief, PROOF)
        if entry and entry.depth <= depth:
            return entry
    if search.lookups == SUBSET:
        rarest = state_at(search, member(belief, belief.size - 1))
        for place in range(belief.size - 1):
            if not rarest.proof_count:
                break
            if state_at(search, member(belief, place)).proof_count < rarest.proof_count:
                rarest = state_at(search, member(belief, place))
        posting, left = struct_at(Posting, rarest.proofs), search.scan_length
        while posting and left:
            entry = posting.entry
            is_useful = entry.depth <= depth and entry.size >= belief.size and not belief.signature & ~entry.signature
            if is_useful and includes(entry.members, entry.size, belief, belief.size):
                return entry
            posting, left = posting.next, left - 1
    return struct_at(Entry, 0)


@subroutine
def store_disproof(search: Search, belief: IntSet, need: int) -> None:
    if search.status or search.lookups == NO_TABLE:
        return
    if belief.size == 1:
        known = state_at(search, member(belief, 0))
        known.need = max(known.need, need)
        return
    entry = equal_entry(search, belief, DISPROOF)
    if not entry:
        entry = _new_entry(search, belief, DISPROOF, struct_at(Entry, 0))
        if not entry:
            return
        if search.lookups == SUBSET:
            _post_disproof(search, entry)
    entry.depth = max(entry.depth, need)


@helper
def _post_disproof(search: Search, entry: Entry) -> None:
    """A whole belief is looked up under all its members, so one posting will do: under the newest, which is rare."""
    newest = 0
    for place in range(entry.size):
        newest = max(newest, member(entry.members, place))
    for place in range(entry.size):
        if search.is_incremental or member(entry.members, place) == newest:
            known = state_at(search, member(entry.members, place))
            known.disproofs = _new_posting(search, entry, known.disproofs)


@subroutine
def store_proof(search: Search, belief: IntSet, plan: int, kind: int, earlier: Entry) -> Entry:
    """`earlier` is what this returned for the same belief when it was smaller, if that is not yet forgotten."""
    height = plan_at(search, plan).height
    if search.status or search.lookups == NO_TABLE:
        return struct_at(Entry, 0)
    is_posted = search.lookups == SUBSET and kind == PROOF
    if is_posted and earlier and earlier.depth == height and has_room(search.tables, _most_bytes(belief)):
        entry, first = earlier, earlier.size  # the new proof makes the earlier one useless, and takes its place
        insert_all(search.tables, entry.members, belief, first)
        entry.size, entry.signature = belief.size, belief.signature
    else:
        entry, first = _new_entry(search, belief, kind, earlier), 0
    if entry:
        entry.depth, entry.plan = height, plan
        for place in range(first, belief.size if is_posted else 0):
            known = state_at(search, member(belief, place))
            known.proofs = _new_posting(search, entry, known.proofs)
            known.proof_count += 1
    return entry


@helper
def _most_bytes(belief: IntSet) -> int:
    """For an entry, its postings and a set that has doubled its way to this size."""
    return 4096 + belief.size * (_POSTING_BYTES + 6 * BYTES_PER_PLACE)


@subroutine
def _new_entry(search: Search, belief: IntSet, kind: int, earlier: Entry) -> Entry:
    """It hides any equal one. None, if the belief is too large to keep."""
    heap = search.tables
    if 2 * _most_bytes(belief) > heap.end - heap.start:
        return struct_at(Entry, 0)
    if not has_room(heap, _most_bytes(belief)):
        forget_entries(search)
        earlier = struct_at(Entry, 0)
    entry = struct_at(Entry, take(heap, _ENTRY_BYTES))
    entry.members = earlier.members if earlier else new_set(heap)
    insert_all(heap, entry.members, belief, entry.members.size)
    entry.hash, entry.signature, entry.size = belief.hash + kind, belief.signature, belief.size
    entry.kind, entry.depth = kind, 0
    older = equal_entry(search, belief, kind) if kind != DISPROOF else struct_at(Entry, 0)
    if older:
        older.kind = -1
    add_link(heap, search.entries, address_of(entry))
    return entry


@helper
def _new_posting(search: Search, entry: Entry, following: int) -> int:
    if not has_room(search.tables, _POSTING_BYTES):  # a larger hash table may have taken it
        return following
    posting = struct_at(Posting, take(search.tables, _POSTING_BYTES))
    posting.next, posting.entry, posting.signature = struct_at(Posting, following), entry, entry.signature
    return int(address_of(posting))
