"""Sets runs side by side on the instances that they share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from solve.reporting.runs import Numbers, Run

Places = NDArray[np.int64]
_VALUE_TOLERANCE = 2e-9
"""The error that two games' results may have together."""


@dataclass
class Pairing:
    base: Run
    other: Run
    in_base: Places
    in_other: Places

    @cached_property
    def both_solved(self) -> NDArray[np.bool_]:
        return self.base.solved[self.in_base] & self.other.solved[self.in_other]

    def values(self, measure: str) -> tuple[Numbers, Numbers]:
        """The base's and the other's, for each shared instance. NaN unless both solved it and have the measure."""
        if measure not in self.base.measures.keys() & self.other.measures.keys():
            return (missing := np.full(len(self.in_base), np.nan)), missing
        first, second = self.base.measures[measure][self.in_base], self.other.measures[measure][self.in_other]
        lacking = ~self.both_solved | np.isnan(first + second)
        first[lacking] = second[lacking] = np.nan
        return first, second

    @cached_property
    def differing(self) -> NDArray[np.bool_]:
        (first, second), (low, high) = self.values("cost"), np.sort(self.values("value"), axis=0)
        return np.asarray((abs(first - second) > 0) | (high - low > _VALUE_TOLERANCE * np.maximum(high, 1)))

    @property
    def is_contradictory(self) -> bool:
        return bool((self.differing & self.base.optimal[self.in_base] & self.other.optimal[self.in_other]).any())


def pairings(runs: Sequence[Run]) -> tuple[list[Pairing], list[str]]:
    """Each run with the first before it that has some of its instances; and why any seeming pairs are none."""
    pairs, remarks, keys = [], [], list(map(_keys, runs if len(runs) > 1 else ()))
    for number, other in enumerate(runs):
        doubts = []
        for base, base_keys in zip(runs[:number], keys, strict=False):
            pairing = Pairing(base, other, *np.intersect1d(base_keys, keys[number], True, True)[1:])
            if len(pairing.in_base) and (doubt := _why_unlike(pairing)) is not None:
                doubts.append(f"{other.name} is not compared with {base.name}: they share ids, but {doubt}.")
            elif len(pairing.in_base):
                pairs.append(pairing)
                break
        else:
            remarks += doubts[:1]
    return pairs, remarks


def _keys(run: Run) -> Places:
    """An id that comes again, as in a batch of several numbered files, matches the other run's repeat of it."""
    order = np.argsort(run.hashes, kind="stable")
    ordered, keys = run.hashes[order], np.empty_like(run.hashes)
    keys[order] = ordered + np.arange(len(order)) - np.searchsorted(ordered, ordered)
    return keys


def _why_unlike(pairing: Pairing) -> str | None:
    first, second = pairing.base.stamp, pairing.other.stamp
    if not first or not second:
        return None
    if first["kind"] != second["kind"]:
        return f"one is of {second['kind']} and the other of {first['kind']}"
    if any(first.get(key) != second.get(key) for key in ("input", "seed")) and pairing.is_contradictory:
        return "come from other input and have other optimal answers"
    return None
