"""`pdbgen.load`: stored tables as a function of a board."""

import functools
import shlex
from collections.abc import Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from pdbgen.errors import InputError
from pdbgen.tiles.catalogue import Catalogue
from pdbgen.tiles.lookup import NOT_A_BOARD, OpenCatalogue
from pdbgen.tiles.naming import Catalogues
from pdbgen.tiles.notation import board_from
from pdbgen.tiles.patterns import Pattern
from pdbgen.tiles.puzzle import Goal, TilePuzzle
from pdbgen.tiles.reader import estimate, estimate_rows, reader_of
from storage.cache import NodeCache, cache_for_nodes
from storage.errors import MissingTableError
from storage.files import Location
from storage.tables import TableStore


class Heuristic:
    """A lower bound on the moves that a board needs. It is read-only, and threads may share it.

    It pickles as a reference, so another process or node opens the tables from the store, through its own cache.

    Attributes:
        consistent: Whether no move changes it by more than 1. If not, A* must reopen closed states.
        memory: The bytes that it maps, once on a machine however many processes use it.
        address: For `pdbgen.estimate` in your own Numba code. It is good in this process while the handle lives.
    """

    def __init__(self, catalogue: Catalogue, store: TableStore, cache: Location | None) -> None:
        self.name, self.goal, self.consistent = catalogue.name, catalogue.puzzle.goal_name, catalogue.is_consistent
        self._grid, self._reference = catalogue.puzzle.grid, (catalogue, str(store.root), cache_for_nodes(cache))
        self._tables = OpenCatalogue(catalogue, store, NodeCache(cache), for_search=False)
        self._reader = reader_of(self._tables.lookup)
        self.address, self.memory = self._reader.address, sum(each.nbytes for each in self._tables.entries.values())

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, self._reference

    def __repr__(self) -> str:
        return f"<Heuristic {self.name} for {self._grid} tiles, goal {self.goal}>"

    @overload
    def __call__(self, boards: str | Sequence[int]) -> int: ...
    @overload
    def __call__(self, boards: NDArray[np.integer[Any]] | Sequence[Sequence[int]]) -> Any: ...
    def __call__(self, boards: Any) -> Any:
        """An int for one board, flat or as rows; an int64 array for an `(n, cells)` array of boards.

        A table of all the tiles, or all but one, may give 254 for a board of the wrong parity.

        Raises:
            InputError: If a board does not hold each tile once.
        """
        kind = type(boards)
        if kind is list or kind is tuple or kind is bytes or (kind is np.ndarray and boards.ndim == 1):
            try:
                value = estimate(self.address, bytes(boards.tolist() if kind is np.ndarray else boards))
            except (TypeError, ValueError):
                value = NOT_A_BOARD
            if value != NOT_A_BOARD:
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
        estimates, piece = np.empty(len(boards), np.int64), 1 << 14  # bounds the copy, and lets Ctrl-C through
        kind = np.uint8 if boards.dtype == np.uint8 else np.int64
        for first in range(0, len(boards), piece):
            estimate_rows(self.address, np.array(boards[first : first + piece], kind, order="C"), estimates[first:])
        for row in np.flatnonzero(estimates == NOT_A_BOARD)[:1]:
            try:
                board_from(boards[row], self._grid)
            except InputError as error:
                raise InputError(f"board {row}: {error}") from None
        return estimates


@functools.lru_cache(8)
def _reopened(catalogue: Catalogue, store: str, cache: Location | None) -> Heuristic:
    """A worker that is sent the same handle with every task checks its tables once."""
    return Heuristic(catalogue, TableStore(store), cache)


def load(
    puzzle: str,
    heuristic: str | None = None,
    *,
    patterns: Sequence[Pattern] | None = None,
    goal: Goal | None = None,
    blank: str = "region",
    mirror: bool = True,
    store: Location | None = None,
    cache: Location | None = None,
) -> Heuristic:
    """Opens stored tables as a heuristic. It never builds, and never writes to the store.

    The arguments are those of `pdbgen.build`; without a name or patterns it takes the strongest stored preset.
    `mirror=False` leaves out the mirror images.
    `cache` is the folder for this machine's unpacked copies: by default `PDBGEN_CACHE`, or else one in the
    user's cache folder.

    Raises:
        MissingTableError: If a table is not in the store. The message has the command that builds it.
        DamagedError: If a table fails its checksum. The message has the command that mends it.
    """
    tiles, tables = TilePuzzle.parse(puzzle, goal), TableStore(store)
    catalogues = Catalogues(tiles, blank, mirror)
    wanted = catalogues.named(heuristic, patterns)
    catalogue = catalogues.strongest_stored(tables) if isinstance(wanted, str) else wanted
    if all(table.name in tables for table in catalogue.tables) and (catalogue.tables or catalogue is wanted):
        return Heuristic(catalogue, tables, cache)
    command = ["pdbgen", "build", tiles.name, "--goal", tiles.goal_name, "--blank", blank, "--store", str(tables.root)]
    if catalogue is wanted:
        command += ["--heuristic", catalogue.name] if patterns is None else ["--pattern", *catalogue.name.split(" | ")]
    missing = catalogue.name if catalogue is wanted else "any preset"
    raise MissingTableError(f"the store lacks tables for {missing}. To build them, run: {shlex.join(command)}")
