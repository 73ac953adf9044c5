"""Plain depth-first IDA*, whose node counts compare with the literature.

The blank tries up, left, right and down. Each generated child is counted, and the start once, in the first
iteration. The move back to the parent is not generated. One worker searches an instance, so the counts never vary.
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import kernel
from pdbgen.kernels.intrinsics import pointer
from pdbgen.tiles.catalogue import Catalogue
from pdbgen.tiles.grid import OFF_BOARD, Grid
from pdbgen.tiles.lookup import ROW, OpenCatalogue, TileLookup, estimate, estimate_boards, estimate_scratch
from solve.ida.nodes import MAX_COST, MAX_MOVES
from solve.ida.records import EXHAUSTED, PAUSED, SOLVED, TIMED_OUT, TOO_DEEP, Terms
from solve.results import Result
from solve.trials import Trial
from storage.cache import NodeCache
from storage.files import Location
from storage.tables import TableStore

NODES_PER_CALL = 200_000
_NO_MOVE, _END = 4, -1
_OPTIONS_ROW = 8


@dataclass
class Walk:
    """Where a search stands. See `solve.kind.Unfinished`."""

    is_resident = False

    name: str
    board: bytes
    terms: Terms
    heuristic: str
    """The path and the counts mean nothing under another."""
    bounds: list[int] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    path: list[int] = field(default_factory=list)
    """The moves to the node that is expanded next."""
    nanoseconds: int = 0
    earlier_nanoseconds: int = 0
    status: int = PAUSED
    is_out: bool = False

    def take(self, parts: int, seat: int = 0) -> Walk | None:
        was_out, self.is_out = self.is_out, True
        return None if was_out else replace(self, bounds=[*self.bounds], counts=[*self.counts], is_out=False)

    def give_back(self, outcome: Walk) -> Result | None:
        vars(self).update(vars(outcome))
        return self.result()

    def result(self) -> Result | None:
        if self.status == PAUSED:
            return None
        nanoseconds, counts = self.earlier_nanoseconds + self.nanoseconds, self.counts
        result = self.terms.result(self.name, self.status, self.bounds[-1], sum(counts), nanoseconds, bytes(self.path))
        return replace(result, iterations=[{"bound": b, "nodes": n} for b, n in zip(self.bounds, counts, strict=True)])

    def saved(self) -> dict[str, Any]:
        earlier = self.earlier_nanoseconds + self.nanoseconds
        return {
            "heuristic": self.heuristic,
            "bounds": self.bounds,
            "counts": self.counts,
            "path": self.path,
            "earlier_nanoseconds": earlier,
        }

    @classmethod
    def restored(cls, name: str, board: bytes, terms: Terms, saved: Mapping[str, Any]) -> Walk:
        return cls(name, board, terms, **saved)


class TextbookSolver:
    """See `solve.kind.Solver`."""

    def __init__(self, catalogue: Catalogue, store: TableStore, cache: Location | None, terms: Terms) -> None:
        self._tables, self._terms = OpenCatalogue(catalogue, store, NodeCache(cache), for_search=False), terms
        self._heuristic, self._puzzle, self._is_weak = catalogue.identity, catalogue.puzzle, catalogue.is_weak
        self._options, self._scratch = _move_options(catalogue.puzzle.grid), estimate_scratch(self._tables.lookup)
        self.start([("", catalogue.puzzle.goal)], 0)  # loads the kernels, so that no instance is charged for it

    def start(self, instances: Sequence[tuple[str, bytes]], seconds: float) -> list[Result | Walk]:
        outcomes: list[Result | Walk] = []
        deadline = time.monotonic() + seconds
        for name, board in instances:
            walk = self.resume(self._new_walk(name, board), deadline - time.monotonic())
            outcomes.append(walk.result() or walk)
            if walk.status == PAUSED or time.monotonic() >= deadline:
                break
        return outcomes

    def trials(self, states: Sequence[bytes], seconds: float) -> list[Trial]:
        """See `solve.trials.Trying`."""
        walks = (self.resume(self._new_walk("", board), seconds) for board in states)
        return [
            Trial.of_nodes(
                walk.bounds[-1],
                self._terms.bound_step,
                len(walk.bounds) - 1,
                [sum(walk.counts[:-2]), sum(walk.counts[:-1]), sum(walk.counts)],
                walk.nanoseconds,
                walk.status == SOLVED,
            )
            for walk in walks
        ]

    def _new_walk(self, name: str, board: bytes) -> Walk:
        bounds = np.empty(1, np.int64)
        estimate_boards(self._tables.lookup, np.frombuffer(board, np.uint8), bounds, self._scratch)
        bounds += (bounds + self._puzzle.manhattan(board)) % 2 * self._is_weak  # every solution has that parity
        return Walk(name, board, self._terms, self._heuristic, bounds.tolist(), [1])

    def resume(self, piece: Walk, seconds: float) -> Walk:
        walk = piece if piece.heuristic == self._heuristic else self._new_walk(piece.name, piece.board)
        path, frames = np.zeros(MAX_MOVES, np.int64), np.empty((MAX_MOVES, 2), np.int64)
        path[: len(walk.path)], depth = walk.path, len(walk.path)
        deadline = (now := time.monotonic_ns()) + seconds * 1e9
        walk.status = TOO_DEEP if walk.bounds[-1] > MAX_COST else PAUSED
        while walk.status == PAUSED:
            board = np.array(list(walk.board), np.uint8)
            walk.status, depth, nodes = _search(
                self._tables.lookup,
                self._is_weak,
                self._options,
                board,
                walk.bounds[-1],
                path,
                depth,
                frames,
                self._scratch,
            )
            walk.counts[-1] += nodes
            if walk.status == EXHAUSTED:
                walk.bounds.append(walk.bounds[-1] + self._terms.bound_step)
                walk.counts.append(0)
                walk.status = TOO_DEEP if walk.bounds[-1] > MAX_COST else PAUSED
            before, now = now, time.monotonic_ns()
            walk.nanoseconds += now - before
            if walk.status == PAUSED and walk.nanoseconds >= self._terms.timeout:
                walk.status = TIMED_OUT
            if now >= deadline:
                break
        walk.path = path[:depth].tolist()
        return walk


def _move_options(grid: Grid) -> NDArray[np.int16]:
    """`[blank, last move, option]`: `cell << 2 | move` for each move to try, then _END."""
    options = np.full((grid.cells, _NO_MOVE + 1, _OPTIONS_ROW), _END, np.int16)
    for blank, cells in enumerate(grid.neighbours):
        for last in range(_NO_MOVE + 1):
            moves = [cell << 2 | move for move, cell in enumerate(cells) if cell != OFF_BOARD and move != 3 - last]
            options[blank, last, : len(moves)] = moves
    return options


@kernel
def _search(
    lookup: TileLookup,
    is_weak: bool,
    move_options: NDArray[np.int16],
    tiles: NDArray[np.uint8],
    bound: int,
    moves: NDArray[np.int64],
    resume_depth: int,
    frame_rows: NDArray[np.int64],
    scratch: NDArray[np.int64],
) -> tuple[int, int, int]:
    """Goes on from the node at the end of a path. Returns the status, the length of the new path, and the nodes.

    `tiles` starts as the instance. A frame is the option to try next at its depth, and the blank's cell.
    """
    board, path, frames, options = pointer(tiles), pointer(moves), pointer(frame_rows), pointer(move_options)
    distances, blank, manhattan, nodes, depth = pointer(lookup.manhattan), 0, 0, 0, 0
    for cell in range(lookup.cells):
        manhattan += distances[board[cell] * ROW + cell]
        blank = cell if board[cell] == 0 else blank
    option = (blank * (_NO_MOVE + 1) + _NO_MOVE) * _OPTIONS_ROW
    while manhattan:
        choice = options[option]
        option += 1
        if choice == _END:
            if depth == 0:
                return EXHAUSTED, 0, nodes
            depth -= 1
            option, source = frames[2 * depth], frames[2 * depth + 1]
            tile = board[source]
            manhattan += distances[tile * ROW + blank] - distances[tile * ROW + source]
            board[blank], board[source], blank = tile, 0, source
            continue
        source, move = choice >> 2, choice & 3
        tile = board[source]
        nearer = manhattan + distances[tile * ROW + blank] - distances[tile * ROW + source]
        if resume_depth:  # retracing the path, which has been counted
            if move != path[depth]:
                continue
            resume_depth -= 1
        else:
            nodes += 1
            if depth + 1 + nearer > bound and not is_weak:  # any other heuristic is at least the Manhattan distance
                continue
        board[blank], board[source] = tile, 0
        room = bound - depth - 1
        if (is_weak or len(lookup.views)) and estimate(lookup, board, pointer(scratch), room) > room:
            board[blank], board[source] = 0, tile
            continue
        frames[2 * depth], frames[2 * depth + 1], path[depth] = option, blank, move
        depth, blank, manhattan = depth + 1, source, nearer
        option = (blank * (_NO_MOVE + 1) + move) * _OPTIONS_ROW
        if nodes >= NODES_PER_CALL and manhattan:
            return PAUSED, depth, nodes
    return SOLVED, depth, nodes
