"""A handle for sliding tiles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.entries import NOT_A_STATE
from pdbgen.errors import InputError
from pdbgen.estimating import estimate, estimates_of
from pdbgen.heuristic import Heuristic
from pdbgen.tiles.catalogue import Catalogue
from pdbgen.tiles.lookup import OpenCatalogue
from pdbgen.tiles.notation import board_from
from pdbgen.tiles.reader import reader_of
from storage.cache import NodeCache
from storage.files import Location
from storage.tables import TableStore


class TileHeuristic(Heuristic):
    """A board may be flat or in rows. A table of all the tiles, or all but one, may give 254 for the wrong parity."""

    def __init__(self, catalogue: Catalogue, store: TableStore, cache: Location | None) -> None:
        super().__init__(catalogue, store, cache)
        self.goal = catalogue.puzzle.goal_name
        self.consistent = catalogue.is_consistent
        self._grid = catalogue.puzzle.grid
        self._tables = OpenCatalogue(catalogue, store, NodeCache(cache), for_search=False)
        self._reader = reader_of(self._tables.lookup)
        self.address, self.memory = self._reader.address, sum(each.nbytes for each in self._tables.entries.values())

    def encode(self, state: Any) -> NDArray[np.int64]:
        return np.array(list(board_from(state, self._grid)))

    def __repr__(self) -> str:
        return f"<Heuristic {self.name} for {self._grid} tiles, goal {self.goal}>"

    def __call__(self, boards: Any) -> Any:
        kind = type(boards)
        if kind is list or kind is tuple or kind is bytes or (kind is np.ndarray and boards.ndim == 1):
            try:
                value = estimate(self.address, bytes(boards.tolist() if kind is np.ndarray else boards))
            except TypeError, ValueError:
                value = NOT_A_STATE
            if value != NOT_A_STATE:
                return value
        return self._of_any_form(boards)

    def _of_any_form(self, boards: Any) -> Any:
        grid = self._grid
        try:
            array = np.asarray(list(boards) if isinstance(boards, bytes) else boards)
        except ValueError:
            raise InputError(f"boards differ in length; each needs {grid.cells} tiles") from None
        if array.ndim <= 1 or array.shape == (grid.height, grid.width):
            return estimate(self.address, board_from(boards, grid))
        if array.shape[1:] not in ((grid.cells,), (grid.height, grid.width)) or array.dtype.kind not in "iu":
            raise InputError(f"boards must be integers of shape (n, {grid.cells}), not {array.dtype} {array.shape}")
        return self._estimates(array.reshape(-1, grid.cells))

    def _estimates(self, boards: NDArray[Any]) -> NDArray[np.int64]:
        estimates = estimates_of(self.address, boards)
        for row in np.flatnonzero(estimates == NOT_A_STATE)[:1]:
            try:
                board_from(boards[row], self._grid)
            except InputError as error:
                raise InputError(f"board {row}: {error}") from None
        return estimates
