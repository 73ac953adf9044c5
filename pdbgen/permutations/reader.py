"""A permutation puzzle's estimates, from the colours of its cells."""

import numpy as np

from pdbgen.entries import NO_PATH, NOT_A_STATE
from pdbgen.estimating import ESTIMATE, Estimator
from pdbgen.kernels.compiling import helper, routine, subroutine
from pdbgen.kernels.intrinsics import Pointer, address_of, on_stack, pointer_at
from pdbgen.kernels.structs import Int64s, Struct, struct, struct_at
from pdbgen.permutations.gaps import count_gaps
from pdbgen.permutations.groups import MAX_POINTS
from pdbgen.permutations.lookup import STATE_WORDS, OpenViews, greatest_value
from pdbgen.permutations.puzzle import GAP, PermutationPuzzle, uses_inverses
from pdbgen.puzzle import Recipe
from storage.cache import NodeCache
from storage.tables import TableStore


@struct
class _Context(Struct):
    points: int
    orbit_count: int
    orbits: Int64s
    """`[orbit]`: its slots, and their points."""
    cell_of_point: Int64s
    sticker_colours: Int64s
    fixed_count: int
    fixed: Int64s
    """`[number]`: a cell that no move changes, and its colour."""
    view_count: int
    views: Int64s
    has_inverses: int
    gap_faces: int
    """0 without the gap heuristic."""


def estimator_of(puzzle: PermutationPuzzle, recipe: Recipe, store: TableStore, cache: NodeCache) -> Estimator:
    mechanism, goal = puzzle.mechanism, puzzle.picture.goals[0]
    opened = OpenViews(recipe, store, cache, for_search=False)
    fixed = sorted(set(range(len(goal))).difference(*puzzle.cells))
    has_inverses = bool(recipe.tables) and uses_inverses(recipe, mechanism)
    context = _Context.of(
        points=mechanism.points,
        orbit_count=len(mechanism.orbits),
        orbits=np.array(mechanism.orbits),
        cell_of_point=np.array([own[0] for own in puzzle.cells]),
        sticker_colours=np.array(puzzle.reader.sticker_colours),
        fixed_count=len(fixed),
        fixed=np.array([(cell, goal[cell]) for cell in fixed], np.int64),
        view_count=len(opened.views),
        views=opened,
        has_inverses=has_inverses,
        gap_faces=mechanism.orbits[0][1] * (recipe.name == GAP),
    )
    return Estimator.of(_estimate, context, len(goal), opened.memory, not has_inverses and not recipe.is_compressed)


@routine(ESTIMATE)
def _estimate(address: int, cells: Pointer) -> int:
    state = pointer_at(address_of(on_stack(STATE_WORDS)), np.uint8)
    is_state = _read_state(struct_at(_Context, address), cells, state)
    return estimate_permutation(address, state, NO_PATH) if is_state else NOT_A_STATE


@subroutine
def estimate_permutation(address: int, state: Pointer, enough: int) -> int:
    """`address` is the context of an estimator. It may stop at any value that is over `enough`."""
    context, undone = struct_at(_Context, address), pointer_at(address_of(on_stack(STATE_WORDS)), np.uint8)
    if context.gap_faces:
        return count_gaps(state, context.points, context.gap_faces)
    greatest = greatest_value(context.views, context.view_count, state, enough)
    if context.has_inverses and greatest <= enough:
        for point in range(context.points):
            undone[state[point]] = point
        greatest = max(greatest, greatest_value(context.views, context.view_count, undone, enough))
    return greatest


@helper
def _read_state(context: _Context, cells: Pointer, state: Pointer) -> bool:
    is_used, first = on_stack(MAX_POINTS), 0
    for number in range(context.fixed_count):
        if cells[context.fixed[2 * number]] != context.fixed[2 * number + 1]:
            return False
    for orbit in range(context.orbit_count):
        faces = context.orbits[2 * orbit + 1]
        stop = first + context.orbits[2 * orbit] * faces
        for piece in range(first, stop, faces):
            is_used[piece] = 0
        for slot in range(first, stop, faces):
            piece = first
            while piece < stop and (is_used[piece] or not _place_piece(context, cells, state, slot, piece, faces)):
                piece += faces
            if piece == stop:
                return False
            is_used[piece] = 1
        first = stop
    return True


@helper
def _place_piece(context: _Context, cells: Pointer, state: Pointer, slot: int, piece: int, faces: int) -> bool:
    """Whether the slot shows this piece, in some twist."""
    for twist in range(faces):
        step = 0
        while step < faces:
            state[slot + step] = piece + twist + step - faces * (twist + step >= faces)
            if context.sticker_colours[state[slot + step]] != cells[context.cell_of_point[slot + step]]:
                break
            step += 1
        if step == faces:
            return True
    return False
