"""A permutation puzzle as its author drew it, and the `Mechanism` that is left once all that cannot matter is gone."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter

from pdbgen.errors import InputError
from pdbgen.permutations.groups import IDENTITY, MAX_POINTS, orbits_of, permutation
from pdbgen.permutations.isomorphisms import spread
from pdbgen.permutations.mechanism import MAX_MOVES, Mechanism, partition_of

Move = tuple[int, ...]
"""For each cell, the cell whose colour it gets."""


class UnfitError(InputError):
    """The definition is sound, but beyond what a `Mechanism` can be."""


@dataclass(frozen=True)
class Picture:
    """Its *cells* are every place that has a colour, moving or not."""

    slots: Sequence[Sequence[int]]
    """The cells of each, in the order in which a twist passes colours round."""
    moves: Mapping[str, Move]
    goals: Sequence[Sequence[int]]
    """The colour of each cell."""
    names: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """For patterns: the slots, in the first goal, of the pieces that each name means."""
    turns: Sequence[Move] = ()
    """Between goals, where they take pieces to slots that no move does."""


@dataclass(frozen=True)
class Layout:
    mechanism: Mechanism
    cells: Sequence[Sequence[int]]
    """For each point, its cell; or all of a slot's, if no piece there shows its twist."""
    move_names: Sequence[str]


def played(colours: Sequence[int], move: Move) -> Move:
    return tuple(map(colours.__getitem__, move))


def slots_implied_by(moves: Sequence[Move], cells: int) -> list[list[int]]:
    """Cells are one piece's if some twist of all the pieces commutes with every move."""
    slots = []
    for orbit in orbits_of(moves, range(cells)):
        twists = (spread(moves, moves, orbit[0], image) for image in orbit)
        fewest = min([_cycles(twist) for twist in twists if twist], key=len)
        slots += fewest
    return slots


def _cycles(twist: Mapping[int, int]) -> list[list[int]]:
    cycles, left = [], dict(twist)
    for start in sorted(twist):
        if start in left:
            cycles.append(cycle := [start])
            while (following := left.pop(cycle[-1])) != start:
                cycle.append(following)
    return cycles


def layout_of(picture: Picture) -> Layout:
    moves, goal = list(picture.moves.values()), picture.goals[0]
    slot_of = {cell: number for number, slot in enumerate(picture.slots) for cell in slot}
    slot_moves = [[slot_of[move[slot[0]]] for slot in picture.slots] for move in (*moves, *picture.turns)]
    orbits, cells = [], list[Sequence[int]]()
    for members in orbits_of(slot_moves, range(len(picture.slots))):
        slots = [picture.slots[number] for number in members]
        own = list(itertools.chain(*slots))
        if len({goal[cell] for cell in own}) > 1 and any(move[cell] != cell for move in moves for cell in own):
            shows_twists = any(goal[cell] != goal[slot[0]] for slot in slots for cell in slot)
            orbits.append((len(slots), len(slots[0]) if shows_twists else 1))
            cells += [[cell] for cell in own] if shows_twists else slots
    if not 0 < len(cells) <= MAX_POINTS:
        raise UnfitError(f"the moves change {len(cells):,} stickers, and that must be from 1 to {MAX_POINTS}")
    point_of = {cell: point for point, own in enumerate(cells) for cell in own}
    named: dict[bytes, str] = {}
    for name, move in picture.moves.items():
        named.setdefault(permutation(point_of[move[own[0]]] for own in cells), name)
    named.pop(IDENTITY, None)
    if len(named) > MAX_MOVES:
        raise UnfitError(f"it has {len(named):,} moves, and the limit is {MAX_MOVES}; choose some with --moves")
    bare = Mechanism(tuple(orbits), tuple(named))
    reader = StateReader(bare, cells, goal)
    mechanism = Mechanism(bare.orbits, bare.moves, permutation(partition_of(reader.looks)))
    goals = [reader.state_of(each) for each in picture.goals]
    if any(each is None for each in goals):
        raise UnfitError("its goals do not all have the same pieces")
    return Layout(
        Mechanism(bare.orbits, bare.moves, mechanism.colours, tuple(dict.fromkeys(filter(None, goals)))),
        cells,
        list(named.values()),
    )


class StateReader:
    """Between the colours of a picture's cells and a state."""

    def __init__(self, mechanism: Mechanism, cells: Sequence[Sequence[int]], goal: Sequence[int]) -> None:
        self._goal, self.sticker_colours = goal, [goal[own[0]] for own in cells]
        self.looks: list[tuple[int, ...]] = []
        """For each sticker: its orbit, and the colours round its piece."""
        self._fitting: dict[tuple[int, ...], list[tuple[int, bytes]]] = {}
        """By look: each piece that has it, and its stickers in that order."""
        orbits = [orbit for orbit, (count, _) in enumerate(mechanism.orbits) for _ in range(count)]
        for piece, (orbit, slot) in enumerate(zip(orbits, mechanism.slots, strict=True)):
            for sticker in slot:
                around = bytes(mechanism.turned(sticker, step) for step in range(len(slot)))
                self.looks.append(look := (orbit, *(self.sticker_colours[each] for each in around)))
                self._fitting.setdefault(look, []).append((piece, around))
        # Each getter picks from the colours of the cells, or of the points, followed by constants.
        self._orbit_numbers = range(len(mechanism.orbits))
        self._look_getters = [
            itemgetter(len(goal) + orbit, *(cells[point][0] for point in slot))
            for orbit, slot in zip(orbits, mechanism.slots, strict=True)
        ]
        point_of = {cell: point for point, own in enumerate(cells) for cell in own}
        self._cells_getter = itemgetter(*(point_of.get(cell, len(cells) + cell) for cell in range(len(goal))))

    def state_of(self, colours: Sequence[int]) -> bytes | None:
        """None if these are not the puzzle's pieces, each where it can be."""
        state, used, source = b"", set[int](), (*colours, *self._orbit_numbers)
        for look_in in self._look_getters:
            for piece, stickers in self._fitting.get(look_in(source), ()):
                if piece not in used:
                    used.add(piece)
                    state += stickers
                    break
            else:
                return None
        return permutation(state) if self.colours_of(state) == tuple(colours) else None

    def colours_of(self, state: bytes) -> Sequence[int]:
        colours = self.sticker_colours
        return tuple(self._cells_getter([colours[sticker] for sticker in state[: len(colours)]] + [*self._goal]))
