"""A solution as a picture of each state along it."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from solve.dot import digraph, quoted
from solve.kind import Instance
from solve.results import Result


class Frame(NamedTuple):
    move: str
    """That led here. The first frame has none."""
    rows: Sequence[Sequence[str]]
    """Of cells. Each row is a tuple, or text with a cell for each letter."""


@runtime_checkable
class Framed(Protocol):
    @property
    def frame_style(self) -> str:
        """`board`, `maze`, `cube` or `tokens`: how a page colours the cells."""

    def frames_of(self, instance: Instance, result: Result) -> Iterator[Frame]: ...


@runtime_checkable
class Retracing(Protocol):
    def instance_behind(self, result: Result) -> Instance:
        """By undoing its solution from the goal. Raises InputError if that cannot be done."""


@functools.lru_cache(1 << 12)
def _row_text(row: Sequence[str], cell_width: int, gap: str) -> str:
    """Most rows stay as they were from one frame to the next."""
    return gap.join([cell.rjust(cell_width) for cell in row]).rstrip()


def _grid_text(frame: Frame, cell_width: int, gap: str) -> str:
    return "\n".join([_row_text(row, cell_width, gap) for row in frame.rows])


def frames_text(frames: Iterable[Frame], cell_width: int = 1, gap: str = "") -> str:
    """A state of one row stands beside its move, and any other below it."""
    moves, grids = zip(*((frame.move, _grid_text(frame, cell_width, gap)) for frame in frames), strict=True)
    headings = ["start", *(f"{number}. {move}" for number, move in enumerate(moves[1:], 1))]
    if "\n" in grids[0]:
        return "\n\n".join(map("\n".join, zip(headings, grids, strict=True)))
    width = max(map(len, headings))
    return "\n".join(f"{heading:<{width}}  {grid}" for heading, grid in zip(headings, grids, strict=True))


def frames_dot(name: str, frames: Iterable[Frame], cell_width: int = 1, gap: str = "") -> str:
    nodes, arcs = [], []
    for number, frame in enumerate(frames):
        nodes.append(f"{number} [label={quoted(_grid_text(frame, cell_width, gap))}]")
        arcs.append(f"{number - 1} -> {number} [label={quoted(frame.move)}]")
    return digraph(name, ["node [shape=box, fontname=monospace]", *nodes, *arcs[1:]])
