"""A permutation puzzle, less its names and notation.

A piece with k orientations has k *stickers*, and a slot has k *points*, numbered orbit by orbit and slot by slot. A
sticker has the number of its point in the first goal. A *state* lists the sticker at each point, and a move turns it
into `compose(state, move)`.
"""

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pdbgen.permutations.groups import IDENTITY, Group, closure, compose, conjugate, inverse, orbits_of, permutation
from pdbgen.permutations.isomorphisms import isomorphisms

MAX_MOVES = 128
_MOST_SYMMETRIES = 1024


@dataclass(frozen=True)
class Mechanism:
    orbits: tuple[tuple[int, int], ...]
    """The slots of each, and the orientations of its pieces."""
    moves: tuple[bytes, ...]
    colours: bytes = IDENTITY
    """For each sticker, the lowest that cannot be told from it."""
    goals: tuple[bytes, ...] = (IDENTITY,)

    @classmethod
    def from_definition(cls, record: Mapping[str, Any]) -> Mechanism:
        moves, goals = (tuple(map(permutation, record[key])) for key in ("moves", "goals"))
        return cls(tuple(map(tuple, record["orbits"])), moves, permutation(record["colours"]), goals)

    @property
    def definition(self) -> dict[str, Any]:
        lists = {key: [list(each[: self.points]) for each in getattr(self, key)] for key in ("moves", "goals")}
        return {"family": "permutations", "orbits": self.orbits, "colours": list(self.colours[: self.points]), **lists}

    @functools.cached_property
    def slots(self) -> tuple[range, ...]:
        """The points of each."""
        sizes = [twists for count, twists in self.orbits for _ in range(count)]
        return tuple(itertools.starmap(range, itertools.pairwise(itertools.accumulate(sizes, initial=0))))

    @property
    def points(self) -> int:
        return sum(count * twists for count, twists in self.orbits)

    @functools.cached_property
    def slot_of(self) -> bytes:
        """By point."""
        return bytes(number for number, slot in enumerate(self.slots) for _ in slot)

    def slots_in(self, orbit: int) -> Sequence[range]:
        first = sum(count for count, _ in self.orbits[:orbit])
        return self.slots[first : first + self.orbits[orbit][0]]

    def turned(self, point: int, steps: int) -> int:
        """So many places further round its slot."""
        slot = self.slots[self.slot_of[point]]
        return slot[(point - slot.start + steps) % len(slot)]

    def is_goal(self, state: bytes) -> bool:
        return compose(self.colours, state) in self._goal_colours

    @functools.cached_property
    def _goal_colours(self) -> set[bytes]:
        return {compose(self.colours, goal) for goal in self.goals}

    @property
    def is_distinct(self) -> bool:
        return self.colours == IDENTITY

    @functools.cached_property
    def free_turns(self) -> tuple[bytes, ...] | None:
        """The goals, if turning the whole puzzle from one to another changes no distance. One goal always does."""
        if len(self.goals) > 1 and not (self.is_distinct and all(map(self._keeps_moves, self.goals))):
            return None
        return self.goals if closure(self.goals, len(self.goals)) is not None else None

    @property
    def is_undirected(self) -> bool:
        return set(map(inverse, self.moves)) == set(self.moves)

    @property
    def has_inverse_lookups(self) -> bool:
        """Whether a state and its inverse are always equally far from a goal. A solution can then grow at both ends."""
        return self.is_distinct and self.is_undirected and self.free_turns is not None

    @functools.cached_property
    def odd_points(self) -> Sequence[int]:
        """An orbit's, if every move permutes them oddly. A state's parity there is then that of its distance."""
        for orbit in range(len(self.orbits) * (self.is_distinct and len(self.goals) == 1)):
            slots = self.slots_in(orbit)
            points = range(slots[0].start, slots[-1].stop)
            if all((len(points) - len(orbits_of([move], points))) % 2 for move in self.moves):
                return points
        return ()

    @property
    def group(self) -> Group:
        return _group_of(self)

    @property
    def symmetries(self) -> Sequence[bytes]:
        """A group, with the identity first. Conjugating a state by one leaves its distance as it is."""
        return _symmetries_of(self)

    def action_of(self, renaming: bytes) -> bytes:
        """Two renamings with the same action agree on every state that can be solved."""
        undone = inverse(renaming)
        return (
            b"".join(compose(renaming, each, undone) for each in (*self.moves, *self.goals))
            if self.is_distinct
            else renaming
        )

    def _keeps_moves(self, renaming: bytes) -> bool:
        return {conjugate(move, renaming) for move in self.moves} == set(self.moves)

    def maps_onto(self, other: Mechanism, renaming: bytes) -> bool:
        """Whether a renaming of points keeps slots whole, stickers alike, and the goals."""
        for slot in self.slots:
            image = [renaming[point] for point in slot]
            if image not in ([other.turned(image[0], step * way) for step in range(len(slot))] for way in (1, -1)):
                return False
            if len(other.slots[other.slot_of[image[0]]]) != len(slot):
                return False
        is_alike = partition_of(compose(other.colours, renaming)) == partition_of(self.colours)
        return (
            is_alike
            and len(self.goals) == len(other.goals)
            and all(other.is_goal(conjugate(goal, renaming)) for goal in self.goals)
        )


def partition_of(labels: Sequence[Any]) -> tuple[int, ...]:
    """For each place, the first that has the same label."""
    firsts: dict[Any, int] = {}
    return tuple(firsts.setdefault(label, place) for place, label in enumerate(labels))


@functools.lru_cache(8)
def _group_of(mechanism: Mechanism) -> Group:
    return Group(mechanism.moves, mechanism.points)


@functools.lru_cache(8)
def _symmetries_of(mechanism: Mechanism) -> Sequence[bytes]:
    moves, group, generators = mechanism.moves, [IDENTITY], list[bytes]()
    actions = {mechanism.action_of(IDENTITY)}
    for renaming in isomorphisms(moves, moves, mechanism.points, functools.partial(mechanism.maps_onto, mechanism)):
        if mechanism.action_of(renaming) not in actions and (
            larger := closure([*generators, renaming], _MOST_SYMMETRIES)
        ):
            group, generators, actions = larger, [*generators, renaming], set(map(mechanism.action_of, larger))
    return sorted(group)
