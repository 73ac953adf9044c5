"""Whether a group can turn one colouring of its points into another, which is solvability where pieces are alike.

It is Sims's backtrack search along a chain of stabilisers: level by level, bring a point of the goal's colour to the
base point. Three facts keep it from branching on real puzzles.

1. The deeper levels keep each of their orbits, so each of those must already hold the goal's colours.
2. Colours that lead to the goal have just as many such choices as the goal has itself.
3. The ways to finish form a coset of the goal's own stabiliser. If that takes the base point to n places, then either
   no choice succeeds or n do, and so n - 1 need not be tried.

The problem is as hard as graph isomorphism, so a contrived group may use up the allowance of steps.
"""

import math
import operator
from collections.abc import Iterator, Sequence
from contextlib import suppress

from pdbgen.permutations.groups import IDENTITY, MAX_POINTS, Group, Link, compose, orbits_of

_MOST_STEPS = 20_000
"""For one colouring, and again for the stabiliser: about a second."""


class UndecidedError(Exception):
    pass


class _Level:
    def __init__(self, link: Link, goal: bytes) -> None:
        self.point, self._choices = link.point, link.choices
        self._orbit_keys = [MAX_POINTS * orbit for orbit in link.deeper_orbits]
        self._wanted, self._goal_census = goal[link.point], self._census(goal)
        self.goal_choices = list(self.fitting_choices(goal))
        self.equivalents = 1
        """The n above, or a lower bound on it."""

    def _census(self, colours: bytes) -> list[int]:
        return sorted(map(operator.add, self._orbit_keys, colours, strict=False))

    def fitting_choices(self, colours: bytes) -> Iterator[bytes]:
        for choice in self._choices:
            if (
                colours[choice[self.point]] == self._wanted
                and self._census(compose(colours, choice)) == self._goal_census
            ):
                yield choice

    def choices_to_try(self, colours: bytes) -> Iterator[bytes]:
        """The first usually succeeds, so the others are not looked at before it has failed."""
        choices = self.fitting_choices(colours)
        if first := next(choices, None):
            yield first
            others = list(choices)
            if 1 + len(others) == len(self.goal_choices):
                yield from others[self.equivalents - 1 :]


class _Search:
    """Its steps are counted, and it remembers its failures, since many choices lead to the same colours."""

    def __init__(self, goal: bytes) -> None:
        self._goal, self._steps, self._failures = goal, 0, set[tuple[int, bytes]]()

    def way_to_goal(self, colours: bytes, levels: Sequence[_Level]) -> bytes | None:
        if colours == self._goal:
            return IDENTITY
        if not levels or (len(levels), colours) in self._failures:
            return None
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise UndecidedError
        for choice in levels[0].choices_to_try(colours):
            if rest := self.way_to_goal(compose(colours, choice), levels[1:]):
                return compose(choice, rest)
        self._failures.add((len(levels), colours))
        return None


class Colourings:
    """Those that `group` reaches from `goal`."""

    def __init__(self, group: Group, goal: bytes) -> None:
        self._goal, self._levels = goal, [_Level(link, goal) for link in group.chain()]
        with suppress(UndecidedError):
            self._find_equivalents()
        self.count = group.order // math.prod(level.equivalents for level in self._levels)
        """At most, if the steps ran out."""

    def __contains__(self, colours: bytes) -> bool:
        """Raises UndecidedError if the steps run out."""
        return _Search(self._goal).way_to_goal(colours, self._levels) is not None

    def _find_equivalents(self) -> None:
        """The deepest level comes first, as its count prunes the searches of those above."""
        stabiliser, search = list[bytes](), _Search(self._goal)
        for depth, level in reversed(list(enumerate(self._levels))):
            images, deeper = [level.point], self._levels[depth + 1 :]
            for choice in level.goal_choices:
                if choice[level.point] in images:
                    continue
                if rest := search.way_to_goal(compose(self._goal, choice), deeper):
                    stabiliser.append(compose(choice, rest))
                    [images] = orbits_of(stabiliser, [level.point])
            level.equivalents = len(images)
