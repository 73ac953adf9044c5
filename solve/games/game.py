"""A game as arrays. Endless play pays 0."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.errors import InputError

MAX, MIN, RANDOM, SINK = range(4)
KIND_NAMES = ("max", "min", "random", "sink")
MAX_ARCS = 1 << 30
NO_CHOICE = -1


@dataclass(frozen=True)
class Game:
    kinds: NDArray[np.uint8]
    first_arcs: NDArray[np.int32]
    """A node's arcs end where the next node's begin. Only a sink has none."""
    targets: NDArray[np.int32]
    weights: NDArray[Any]
    """A random node takes its arcs in proportion to these positive integers: int64, or objects if any is large."""
    ranks: NDArray[np.int32]
    """For a sink, its place in `payoffs`."""
    payoffs: Sequence[Fraction]
    """0, and then the other values of sinks in ascending order."""
    start: int = 0
    first_name: int = 0
    """What the file calls node 0."""
    states: int | None = None
    """In a model with actions: how many nodes are its states. The rest stand for each state's actions in turn."""

    @classmethod
    def lone_sink(cls) -> Game:
        none, zeros = np.zeros(0, np.int32), np.zeros(2, np.int32)
        return cls(np.array([SINK], np.uint8), zeros, none, none.astype(np.int64), zeros[:1], [Fraction(0)])

    def __len__(self) -> int:
        return len(self.kinds)

    @property
    def shown(self) -> int:
        """How many nodes a result speaks of."""
        return len(self) if self.states is None else self.states

    @property
    def degrees(self) -> NDArray[np.int32]:
        return np.diff(self.first_arcs)

    @property
    def sources(self) -> NDArray[np.int32]:
        return np.repeat(np.arange(len(self), dtype=np.int32), self.degrees)

    @property
    def grain(self) -> float:
        """The least common denominator of the payoffs; infinite if it is large."""
        common = 1
        for payoff in self.payoffs:
            if (common := math.lcm(common, payoff.denominator)) >> 64:
                return math.inf
        return float(common)

    def chances(self) -> NDArray[np.float64]:
        """For each arc, within three roundings of its probability."""
        moving = np.flatnonzero(self.degrees)
        if not len(moving):
            return np.zeros(0)
        totals = np.repeat(np.add.reduceat(self.weights, self.first_arcs[moving]), self.degrees[moving])
        return np.asarray(self.weights / totals, np.float64)

    def node_named(self, name: int, what: str) -> int:
        if not 0 <= name - self.first_name < self.shown:
            raise InputError(
                f"{what} is {name}, but the nodes are {self.first_name} to {self.first_name + self.shown - 1}"
            )
        return name - self.first_name

    def choice_offsets(self) -> NDArray[np.int32]:
        """For each shown node: a successor less this is how a result names that choice."""
        if self.states is None:
            return np.full(len(self), -self.first_name, np.int32)
        return np.append(self.targets, np.int32(0))[self.first_arcs[: self.states]]

    def without_idling(self) -> Game:
        """A random node's arcs to itself change no value, unless it has no other. They only make the play longer."""
        sources = self.sources
        is_loop = (self.targets == sources) & (self.kinds[sources] == RANDOM)
        return self.keeping(~is_loop | (np.bincount(sources[is_loop], minlength=len(self)) == self.degrees)[sources])

    def keeping(self, arcs: NDArray[np.bool_]) -> Game:
        first_arcs = np.append(0, np.cumsum(arcs))[self.first_arcs].astype(np.int32)
        return replace(self, first_arcs=first_arcs, targets=self.targets[arcs], weights=self.weights[arcs])
