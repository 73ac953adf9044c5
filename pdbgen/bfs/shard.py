"""One part of a build. The same object runs in a thread or in a Ray actor."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from storage.checkpoints import Checkpoints
from storage.chunks import write_chunk
from storage.tables import ArrayLayout


@dataclass(frozen=True)
class LayerReport:
    found: int
    tickets: dict[int, Any]
    """By the shard that must get it: a ticket for the offers to its states."""
    nearest: int | None = None
    """Where moves have costs: the least distance of a state that is yet to be expanded."""


class Shard(ABC):
    """Owns a range of the table's chunks. Rounds count from 0; where every move costs one, a round is a depth."""

    @abstractmethod
    def accept(self, number: int, tickets: Sequence[Any]) -> None:
        """Takes in other shards' offers for this round."""

    @abstractmethod
    def expand(self, number: int, tickets: Sequence[Any], nearest: int) -> LayerReport: ...

    @abstractmethod
    def greatest_distance(self, rounds: int) -> int: ...

    @abstractmethod
    def _state_of(self, chunk: int, rounds: int) -> list[NDArray[Any]]:
        """Views of all that it knows of a chunk."""

    @abstractmethod
    def _distances(self, layout: ArrayLayout, chunk: int, greatest: int, step: int) -> tuple[NDArray[Any], Any]:
        """A chunk's rows; and if the rounds do not give it, its histogram, with `step` distances to a count."""

    def save(self, checkpoints: Checkpoints, rounds: int, chunks: Sequence[int]) -> None:
        """After `accept`. The state is kept by chunk, so that any number of shards can take it up."""
        for chunk in chunks:
            checkpoints.write(rounds, chunk, self._state_of(chunk, rounds))

    def restore(self, checkpoints: Checkpoints, rounds: int, chunks: Sequence[int]) -> None:
        for chunk in chunks:
            checkpoints.read_into(rounds, chunk, self._state_of(chunk, rounds))

    def write(
        self, layout: ArrayLayout, chunks: Sequence[int], greatest: int, step: int, factor: int
    ) -> tuple[list[str], Any]:
        """Stores the least of every `factor` entries in a row. Returns the digests, and the sum of any histograms."""
        digests, total = [], None
        for chunk in chunks:
            distances, counts = self._distances(layout, chunk, greatest, step)
            if factor > 1:
                distances = np.minimum.reduceat(distances, np.arange(0, distances.shape[1], factor), axis=1)
            digests.append(write_chunk(layout, chunk, distances))
            total = counts if total is None else total + counts
        return digests, total
