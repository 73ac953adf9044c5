"""Abstractions from groups of pieces, and the choice of pieces for a puzzle that has no presets of its own."""

import math
from collections.abc import Iterable, Sequence

from pdbgen.permutations.mechanism import Mechanism
from pdbgen.permutations.table import MAX_SLOTS, Abstraction, PermutationTable, PieceClass
from pdbgen.permutations.views import renamings_of

_MOST_TABLES = 4


def like_pieces(mechanism: Mechanism) -> list[list[int]]:
    """The pieces, as their slots in the goal, with those that look alike together."""
    groups: dict[int, list[int]] = {}
    for number, slot in enumerate(mechanism.slots):
        groups.setdefault(min(mechanism.colours[point] for point in slot), []).append(number)
    return list(groups.values())


def abstraction_of(mechanism: Mechanism, groups: Iterable[Iterable[int]]) -> Abstraction:
    """Each group is a class, widened by any pieces that look like its own. The rest of its orbit is one more."""
    alike = {piece: frozenset(group) for group in like_pieces(mechanism) for piece in group}
    classes: list[frozenset[int]] = []
    for group in groups:
        merged = frozenset[int]().union(*map(alike.__getitem__, group))
        merged = merged.union(*(each for each in classes if each & merged))
        classes = [*(each for each in classes if not each & merged), merged]
    abstraction = []
    for orbit in range(len(mechanism.orbits)):
        pieces = {mechanism.slot_of[slot[0]] for slot in mechanism.slots_in(orbit)}
        own = sorted(sorted(each & pieces) for each in classes if each & pieces)
        rest = sorted(pieces.difference(*own))
        # A lone last piece costs nothing to track, as its twist usually follows from the others'.
        listed = [_class_of(mechanism, each, True) for each in own] + [
            _class_of(mechanism, rest, len(rest) == 1)
        ] * bool(rest)
        if len(listed) > 1 or (own and listed[0].twists > 1):
            abstraction.append(tuple(listed))
    return tuple(abstraction)


def _class_of(mechanism: Mechanism, pieces: Sequence[int], wants_twists: bool) -> PieceClass:
    slots = [mechanism.slots[piece] for piece in pieces]
    modulus = math.gcd(*(len({mechanism.colours[point] for point in slot}) for slot in slots)) if wants_twists else 1
    return PieceClass(tuple(min(slot, key=mechanism.colours.__getitem__) for slot in slots), modulus)


def tables_within(label: str, mechanism: Mechanism, entries: int) -> list[PermutationTable]:
    """Runs of pieces, each as long as fits, until they and their images under the symmetries cover the puzzle."""
    left, tables = like_pieces(mechanism), list[PermutationTable]()
    states = entries * len(mechanism.free_turns or [1])
    while left and len(tables) < _MOST_TABLES:
        table, taken = None, 0
        for count in range(1, len(left) + 1):
            larger = PermutationTable(label, mechanism, abstraction_of(mechanism, left[:count]))
            if larger.states > states or larger.lanes > MAX_SLOTS:
                break
            table, taken = larger, count
        covered = {mechanism.slots[piece][0] for group in left[: max(taken, 1)] for piece in group}
        if table is not None and table.abstraction and not table.excess:
            tables.append(table)
            images = (renaming.index(point) for renaming in renamings_of(table) for point in covered)
            covered = {mechanism.slots[mechanism.slot_of[point]][0] for point in images}
        left = [group for group in left if mechanism.slots[group[0]][0] not in covered]
    return tables
