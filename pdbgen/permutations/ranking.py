"""The index of `pdbgen.permutations.table`, in kernels.

A table looks at up to 64 slots, its *lanes*. So the classes and twists on them are one vector of *codes*, and a rank
is a sum of terms that each come from two masks.
"""

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import helper, kernel, subroutine
from pdbgen.kernels.intrinsics import (
    Pointer,
    address_of,
    count_bits,
    extract_bits,
    highest_bit,
    lowest_bit,
    on_stack,
    pointer,
    pointer_at,
    shifted,
    widened,
)
from pdbgen.kernels.structs import Int32s, Int64s, Struct, UInt8s, struct, struct_at
from pdbgen.kernels.vectors import LANES, Vector, load, permute, store, where
from pdbgen.permutations.groups import MAX_POINTS

FOLD_BITS = 8
FRAME_BYTES = LANES + MAX_POINTS
"""A *frame* is one way to look at a state: the point to read for each lane, and then each sticker's code."""
LISTED, SINGLE, SUMMED = range(3)
_CODE_WORDS = LANES // 8


@struct
class Term(Struct):
    """It reads the lanes whose codes lie in a range, and which of those pass a test. A rank has a list."""

    following: Term
    form: int
    """LISTED: `values` by the bits of those that pass. SINGLE: the place of the one. SUMMED: their combination rank."""
    lanes: int
    least_code: int
    code_span: int
    """The greatest code, less the least."""
    tested_bits: int
    wanted_bits: int
    weight: int
    values: Int32s


@struct
class Place(Struct):
    """A digit, for unranking. The block's, and the slot's, are a list."""

    following: Place
    lanes: int
    """A mask of its orbit's."""
    piece_class: int
    """Classes are numbered through all the orbits. It is -1 for the twists of a whole orbit."""
    count: int
    twists: int
    radix: int
    binomials: Int64s
    """`[chosen, lanes]`"""
    twist_sum: int
    """-1 unless it gives the last twist."""


@struct
class Index(Struct):
    vectors: int
    """How many make a state."""
    lanes: int
    block_terms: Term
    slot_terms: Term
    block_digits: Place
    slot_digits: Place
    fold_count: int
    folded: Int32s
    """By block, if it is folded: its row `<< FOLD_BITS |` a fold that takes it to that row's block."""
    lane_points: UInt8s
    lane_twists: UInt8s
    last_classes: UInt8s
    """By lane: the last class of its orbit."""
    stickers: UInt8s
    """`[class, twist]`: one that has them."""


@helper
def looked_up(table: Pointer, vectors: int, indices: Vector) -> Vector:
    found = permute(table, indices)
    for part in range(1, vectors):
        found = where(indices > part * LANES - 1, permute(shifted(table, part * LANES), indices), found)
    return found


@helper
def write_composed(out: Pointer, first: Pointer, second: Pointer, vectors: int) -> None:
    """`out` is neither of the others."""
    store(out, looked_up(first, vectors, load(second, LANES)))
    for part in range(1, vectors):
        store(shifted(out, part * LANES), looked_up(first, vectors, load(shifted(second, part * LANES), LANES)))


@helper
def codes_of(state: Pointer, vectors: int, frame: Pointer) -> Vector:
    return looked_up(shifted(frame, LANES), vectors, looked_up(state, vectors, load(frame, LANES)))


@helper
def _value_of(form: int, read: int, passing: int, weight: int, values: Pointer) -> int:
    if form == LISTED:
        return int(values[extract_bits(passing, read)])
    if form == SINGLE:
        return int(weight * count_bits(read & passing - 1))
    among, value = extract_bits(passing, read), 0
    while among:
        values = shifted(values, LANES)
        value, among = value + values[lowest_bit(among)], among & among - 1
    return weight * value


@helper
def _add_term(form: int, term: Term, codes: Pointer, width: int, count: int, numbers: Pointer) -> None:
    lanes, least, span, tested, wanted = term.lanes, term.least_code, term.code_span, term.tested_bits, term.wanted_bits
    weight, values = term.weight, term.values
    for state in range(count):
        own = load(shifted(codes, state * width), width)
        read = lanes & ~(own - least > span)
        numbers[state] += _value_of(form, read, read & (own & tested == wanted), weight, values)


@helper
def add_ranks(term: Term, codes: Pointer, width: int, count: int, numbers: Pointer) -> None:
    """For many states' codes, a term at a time, which keeps the loops short and free of branches.

    Each state has `width` codes, a constant.
    """
    while term:
        if term.form == LISTED:
            _add_term(LISTED, term, codes, width, count, numbers)
        elif term.form == SINGLE:
            _add_term(SINGLE, term, codes, width, count, numbers)
        else:
            _add_term(SUMMED, term, codes, width, count, numbers)
        term = term.following


@helper
def rank(term: Term, state: Pointer, vectors: int, frame: Pointer) -> int:
    codes, number = pointer_at(address_of(on_stack(_CODE_WORDS)), np.uint8), on_stack(1)
    store(codes, codes_of(state, vectors, frame))
    number[0] = 0
    add_ranks(term, codes, LANES, 1, number)
    return int(number[0])


@subroutine
def unrank(index: Index, block: int, slot: int, state: Pointer) -> None:
    """Writes a state that has this place in the index, at the points that the table looks at."""
    classes, twists = on_stack(LANES), on_stack(LANES)
    for lane in range(index.lanes):
        classes[lane], twists[lane] = index.last_classes[lane], 0
    free = _set_digits(index.block_digits, block, -1, classes, twists)
    _set_digits(index.slot_digits, slot, free, classes, twists)
    for lane in range(index.lanes):
        count, own = widened(index.lane_twists[lane]), shifted(index.stickers, classes[lane] * MAX_POINTS)
        for step in range(count):
            state[index.lane_points[lane] + step] = own[twists[lane] + step - count * (twists[lane] + step >= count)]


@helper
def _set_digits(first: Place, number: int, free: int, classes: Pointer, twists: Pointer) -> int:
    """Returns the lanes that are still free."""
    weight, digit = 1, first
    while digit:
        weight, digit = weight * digit.radix, digit.following
    digit = first
    while digit:
        weight //= digit.radix
        value, number = divmod(number, weight)
        if digit.twists:
            _set_twists(digit, value, classes, twists)
        else:
            free = _set_places(digit, value, free, classes)
        digit = digit.following
    return free


@helper
def _set_places(digit: Place, value: int, free: int, classes: Pointer) -> int:
    lanes, left = free & digit.lanes, digit.count
    while left:
        lane = highest_bit(lanes)
        lanes ^= 1 << lane
        below = digit.binomials[left * LANES + count_bits(lanes)]
        if below <= value:
            classes[lane] = digit.piece_class
            value -= below
            left -= 1
            free ^= 1 << lane
    return free


@helper
def _set_twists(digit: Place, value: int, classes: Pointer, twists: Pointer) -> None:
    lanes, total = digit.lanes, 0
    while lanes:
        lane, lanes = lowest_bit(lanes), lanes & lanes - 1
        if not lanes and digit.twist_sum >= 0:
            twists[lane] = (digit.twist_sum - total) % digit.twists
        elif digit.piece_class < 0 or classes[lane] == digit.piece_class:
            value, twists[lane] = divmod(value, digit.twists)
            total += twists[lane]


@kernel
def fold_blocks(
    address: int,
    frames: NDArray[np.uint8],
    blocks: NDArray[np.int32],
    weights: NDArray[np.int64],
    state: NDArray[np.uint8],
) -> int:
    """Lists the least block of each set of images, and counts those images. `frames` has the folds' inverses."""
    index, rows = struct_at(Index, address), 0
    for block in range(len(blocks)):
        if index.folded[block] < 0:
            unrank(index, block, 0, pointer(state))
            blocks[rows], weights[rows] = block, 0
            for fold in range(index.fold_count):
                image = rank(index.block_terms, pointer(state), index.vectors, pointer(frames[fold]))
                if index.folded[image] < 0:
                    index.folded[image], weights[rows] = rows << FOLD_BITS | fold, weights[rows] + 1
            rows += 1
    return rows


@helper
def locate(index: Index, state: Pointer, frames: Pointer) -> tuple[int, int]:
    """The row and the slot. `frames` has one for each fold."""
    row, fold = rank(index.block_terms, state, index.vectors, frames), 0
    if index.fold_count > 1:
        row, fold = index.folded[row] >> FOLD_BITS, index.folded[row] & (1 << FOLD_BITS) - 1
    return row, rank(index.slot_terms, state, index.vectors, shifted(frames, fold * FRAME_BYTES))
