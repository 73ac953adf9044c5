"""The kernels of a handle. They take one address, so Python and users' own Numba code call them quickly."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from pdbgen.entries import NOT_A_STATE
from pdbgen.kernels.compiling import Routine, kernel
from pdbgen.kernels.intrinsics import on_stack, pointer, shifted
from pdbgen.kernels.structs import Struct, function_pointer, struct, struct_at
from pdbgen.puzzles import MAX_CELLS
from pdbgen.tiles.reader import GROUP, Reader, estimate_group

ESTIMATE = types.int64(types.int64, types.CPointer(types.int64))
"""From a puzzle's own context and a state's cells, to the estimate, or to NOT_A_STATE."""


@struct
class Head(Struct):
    """A tile `Reader` starts with the same two fields, and has no context."""

    context: int
    cells: int
    estimate: Annotated[Any, function_pointer(ESTIMATE)]


@dataclass(frozen=True)
class Estimator:
    head: Head
    memory: int
    is_consistent: bool

    @classmethod
    def of(cls, routine: Routine, context: Struct, cells: int, memory: int, is_consistent: bool) -> Estimator:
        return cls(Head.of(context=context, cells=cells, estimate=routine), memory, is_consistent)

    def __call__(self, rows: Any) -> NDArray[np.int64]:
        return estimates_of(self.head.address, np.asarray(rows).reshape(-1, self.head.cells))


def estimates_of(address: int, rows: NDArray[Any]) -> NDArray[np.int64]:
    estimates, piece = np.empty(len(rows), np.int64), 1 << 14  # bounds the copy, and lets Ctrl-C through
    kind = np.uint8 if rows.dtype == np.uint8 else np.int64
    for first in range(0, len(rows), piece):
        _estimate_rows(address, np.array(rows[first : first + piece], kind, order="C"), estimates[first:])
    return estimates


@kernel
def estimate(address: int, board: Any) -> int:
    """What the handle at `heuristic.address` gives for a flat array of integers, or -1 if that is not a state."""
    head, cells = struct_at(Head, address), on_stack(MAX_CELLS)
    if len(board) != head.cells:
        return NOT_A_STATE
    for cell in range(head.cells):
        cells[cell] = board[cell]
    if head.context:
        return int(head.estimate(head.context, cells))
    estimate_group(struct_at(Reader, address), cells, 1, cells)
    return int(cells[0])


@kernel
def _estimate_rows(address: int, rows: NDArray[np.integer[Any]], estimates: NDArray[np.int64]) -> None:
    head, cells = struct_at(Head, address), on_stack(MAX_CELLS)
    for first in range(0, len(rows), 1 if head.context else GROUP):
        if head.context:
            for cell in range(head.cells):
                cells[cell] = rows[first, cell]
            estimates[first] = head.estimate(head.context, cells)
        else:
            count = min(GROUP, len(rows) - first)
            estimate_group(struct_at(Reader, address), pointer(rows[first]), count, shifted(pointer(estimates), first))
