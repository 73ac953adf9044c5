"""What `pdbgen.load` returns."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.errors import InputError
from pdbgen.puzzle import Recipe, words_in
from pdbgen.tables import TableSet
from storage.cache import NodeCache, cache_for_nodes
from storage.files import Location
from storage.tables import TableStore


class Heuristic(ABC):
    """A lower bound on what a state costs to solve. It is read-only, and threads may share it.

    It pickles as a reference, so another process or node opens the tables from the store, through its own cache.
    """

    consistent: bool
    """Whether no move lowers it by more than its cost. If not, A* must reopen closed states."""
    memory: int
    """The bytes that it maps, once on a machine however many processes use it."""
    address: int
    """For `pdbgen.estimate` in your own Numba code. It is good in this process while the handle lives."""

    def __init__(self, tables: TableSet, store: TableStore, cache: Location | None) -> None:
        self.name, self._reference = tables.name, (type(self), tables, str(store.root), cache_for_nodes(cache))

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, self._reference

    @abstractmethod
    def __call__(self, states: Any, /) -> Any:
        """An int for one state; an int64 array for an array or a list of states.

        Raises:
            InputError: If one is not a state of the puzzle.
        """

    @abstractmethod
    def encode(self, state: Any) -> NDArray[np.int64]:
        """The state as `pdbgen.estimate` takes it."""


@functools.lru_cache(8)
def _reopened(kind: type[Heuristic], tables: TableSet, store: str, cache: Location | None) -> Heuristic:
    """A worker that is sent the same handle with every task checks its tables once."""
    return kind(tables, TableStore(store), cache)


class PuzzleHeuristic(Heuristic):
    """For any puzzle but the sliding tiles. A state from which a table shows that there is no path gives 2**40."""

    def __init__(self, recipe: Recipe, store: TableStore, cache: Location | None) -> None:
        super().__init__(recipe, store, cache)
        self._puzzle, self._estimator = recipe.puzzle, recipe.puzzle.estimator(recipe, store, NodeCache(cache))
        self.address = self._estimator.head.address
        self.memory = self._estimator.memory
        self.consistent = self._estimator.is_consistent

    def __repr__(self) -> str:
        return f"<Heuristic {self.name} for {self._puzzle.title}>"

    def encode(self, state: Any) -> NDArray[np.int64]:
        return np.array(self._puzzle.cells_of(self._puzzle.parse(state)))

    def __call__(self, states: Any, /) -> Any:
        if (
            isinstance(states, np.ndarray)
            and states.shape[1:] == (self._estimator.head.cells,)
            and states.dtype.kind in "iu"
            and self._puzzle.takes_arrays
        ):
            estimates = self._estimator(states)
        elif self._are_many(states):
            estimates = np.full(len(states), -1)
        else:
            return int(self._estimator(self.encode(states))[0])
        unread = []
        for row in np.flatnonzero(estimates < 0).tolist():  # such as tokens that count from 1
            try:
                unread.append(self.encode(states[row]))
            except InputError as error:
                raise InputError(f"state {row}: {error}") from None
        estimates[estimates < 0] = self._estimator(np.array(unread, np.int64))
        return estimates

    def _are_many(self, states: Any) -> bool:
        """A list of words is one state, and a list of texts of several words each is many."""
        if isinstance(states, str | bytes | Mapping) or not isinstance(states, Sequence | np.ndarray):
            return False
        if getattr(states, "ndim", 1) == 0:
            return False
        if not len(states):
            return True
        return (
            any(len(words_in(each)) > 1 or len(each) >= 24 for each in states)
            if isinstance(states[0], str)
            else hasattr(states[0], "__len__")
        )
