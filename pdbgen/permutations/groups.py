"""Permutations of up to 256 points, and the groups that they generate.

A permutation is 256 bytes, so that `bytes.translate` composes two. `compose(a, b)[i]` is `a[b[i]]`.
"""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

MAX_POINTS = 256
IDENTITY = bytes(range(MAX_POINTS))


def permutation(images: Iterable[int]) -> bytes:
    """The points that are left out stay where they are."""
    given = bytes(images)
    return given + IDENTITY[len(given) :]


def compose(first: bytes, *others: bytes) -> bytes:
    for other in others:
        first = other.translate(first)
    return first


def inverse(element: bytes) -> bytes:
    return bytes.maketrans(element, IDENTITY)


def conjugate(element: bytes, by: bytes) -> bytes:
    """The same action, where each point p is called `by[p]`."""
    return compose(by, element, inverse(by))


def orbits_of(generators: Sequence[Sequence[int]], points: Iterable[int]) -> list[list[int]]:
    """Each is sorted, and they come in the order of the points."""
    orbits, seen = [], set()
    for start in points:
        if start not in seen:
            seen.add(start)
            orbits.append(orbit := [start])
            for point in orbit:
                found = {generator[point] for generator in generators} - seen
                seen |= found
                orbit += found
            orbit.sort()
    return orbits


def cycle_type(element: bytes, points: int) -> tuple[int, ...]:
    lengths, unseen = [], bytearray(b"\1" * points)
    for start in range(points):
        point, length = start, 0
        while unseen[point]:
            unseen[point], point, length = 0, element[point], length + 1
        lengths += [length] * (length > 1)
    return tuple(sorted(lengths))


def closure(generators: Iterable[bytes], most: int) -> list[bytes] | None:
    """The whole group with the identity first, or None if it is larger."""
    generators, elements = list(generators), [IDENTITY]
    seen = set(elements)
    for element in elements:
        for product in (compose(element, generator) for generator in generators):
            if product not in seen:
                seen.add(product)
                elements.append(product)
        if len(elements) > most:
            return None
    return elements


class Link(NamedTuple):
    """A level of a chain of stabilisers. Its elements fix the lower points."""

    point: int
    choices: Sequence[bytes]
    """One for each image of the point."""
    deeper_orbits: Sequence[int]
    """For each point, the lowest in its orbit under the deeper levels."""


class Group:
    """A chain of stabilisers, by Knuth's form of the Schreier-Sims method. Nothing in it is left to chance."""

    def __init__(self, generators: Iterable[bytes], points: int) -> None:
        self._generators: list[list[bytes]] = [[] for _ in range(points)]
        self._undoers = [{point: IDENTITY} for point in range(points)]
        """At level p, for each image q of p: an element that fixes the lower points, and takes q back to p."""
        for generator in generators:
            self._extend(generator)

    def __contains__(self, element: bytes) -> bool:
        return self._holds(element, 0)

    @property
    def order(self) -> int:
        return math.prod(map(len, self._undoers))

    def random_element(self, generator: random.Random) -> bytes:
        """Each is equally likely."""
        choices = (generator.choice(list(level.values())) for level in self._undoers if len(level) > 1)
        return compose(IDENTITY, *reversed(list(choices)))

    def chain(self) -> Iterator[Link]:
        points = range(len(self._undoers))
        for point, deeper in enumerate([*self._generators[1:], []]):
            if len(self._undoers[point]) > 1:
                lowest = {member: orbit[0] for orbit in orbits_of(deeper, points) for member in orbit}
                yield Link(point, list(map(inverse, self._undoers[point].values())), [lowest[each] for each in points])

    def _holds(self, element: bytes, level: int) -> bool:
        for point in range(level, len(self._undoers)):
            if (image := element[point]) != point:
                if (undoer := self._undoers[point].get(image)) is None:
                    return False
                element = element.translate(undoer)
        return element == IDENTITY

    def _extend(self, generator: bytes) -> None:
        """A stack stands in for the method's two recursive steps: a new generator, and a new product."""
        tasks = [(True, 0, generator)]
        while tasks:
            is_generator, level, element = tasks.pop()
            if is_generator:
                if not self._holds(element, level):
                    self._generators[level].append(element)
                    tasks += [(False, level, compose(element, inverse(each))) for each in self._undoers[level].values()]
            elif (undoer := self._undoers[level].get(element[level])) is not None:
                tasks.append((True, level + 1, compose(undoer, element)))
            else:
                self._undoers[level][element[level]] = inverse(element)
                tasks += [(False, level, compose(each, element)) for each in self._generators[level]]
