"""A long search, kept by the driver as subtrees of the current iteration that it deals out to the workers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solve.ida.nodes import BATCH, DEPTH, MAX_COST
from solve.ida.records import SEARCH, SOLVED, TIMED_OUT, TOO_DEEP, Terms
from solve.results import Result

LEAST_TURNS, MOST_TURNS, TURNS_PER_SECOND = 0.05, 5, 0.5
"""How many of the runner's turns a piece lasts. A young iteration has few subtrees, and idle workers wait for them
to come back. In an old one, the time goes on sending stacks to and fro."""


@dataclass(frozen=True)
class Subtrees:
    """The roots of some subtrees, sorted by depth. Each carries its state in the move automaton."""

    columns: NDArray[np.uint8]
    """`[column, node]`, as on the kernel's stack."""
    promise: NDArray[np.int64]
    """For each node, the total of its estimated costs. A solution is likeliest below the lowest."""
    first_path_column: int
    move_bits: int

    def __len__(self) -> int:
        return len(self.promise)

    def halves(self) -> list[Subtrees]:
        """Of like size and depth. Within a depth, the most promising nodes come last, and so are searched first."""
        order = np.lexsort((-self.promise, self.columns[DEPTH]))
        return [
            replace(self, columns=self.columns[:, half], promise=self.promise[half])
            for half in (order[::2], order[1::2])
        ]

    def paths(self) -> list[bytes]:
        depths, per_column = self.columns[DEPTH].astype(np.int64), 8 // self.move_bits
        steps = np.arange(depths.max())[:, None]
        later_in_column = np.minimum((steps // per_column + 1) * per_column, depths) - 1 - steps
        packed = self.columns[self.first_path_column + steps[:, 0] // per_column]
        moves = (packed >> self.move_bits * later_in_column.clip(0) & (1 << self.move_bits) - 1).astype(np.uint8)
        return [path.tobytes()[:depth] for path, depth in zip(moves.T, depths, strict=True)]


Work = Subtrees | Sequence[bytes]
"""Or just the paths to the roots, which mean the same to any heuristic and any version."""


@dataclass(frozen=True)
class Piece:
    """Part of an iteration, on its way to a worker or back."""

    number: int
    state: bytes
    search: NDArray[np.void]
    """One record of `SEARCH`."""
    work: Work
    solutions: Sequence[bytes] = ()
    turns: float = 1


class SharedSearch:
    """See `solve.kind.Unfinished`. An iteration ends only when all its pieces have, so the cost is always least."""

    is_resident = False

    def __init__(self, name: str, state: bytes, terms: Terms, bound: int) -> None:
        self._name, self._state, self._terms, self._bound = name, state, terms, bound
        self._waiting: list[Work] = []
        self._out: dict[int, Work] = {}
        self._dealt = self._nodes = self._nanoseconds = self._earlier_nanoseconds = self._iteration_began = 0
        self._incumbent: bytes | None = None
        self._solutions: list[bytes] = []

    def take(self, parts: int, seat: int = 0) -> Piece | None:
        while self._waiting and len(self._waiting) + len(self._out) < parts:
            largest = max(range(len(self._waiting)), key=lambda number: len(self._waiting[number]))
            if not isinstance(work := self._waiting[largest], Subtrees) or len(work) < 2:
                break
            self._waiting[largest : largest + 1] = work.halves()
        if not self._waiting:
            return None
        self._waiting.sort(key=lambda work: -work.promise.min() if isinstance(work, Subtrees) else -np.inf)
        self._dealt += 1
        work = self._out[self._dealt] = self._waiting.pop()
        search = np.zeros(1, SEARCH)
        search["bound"], search["is_piece"], search["wants_all"] = self._bound, True, self._terms.wants_all
        search["incumbent_cost"] = len(self._incumbent or b"")
        search["nanoseconds"] = self._nanoseconds  # so that the worker sees the timeout coming
        age = (self._nanoseconds - self._iteration_began) / 1e9
        turns = min((1 if parts == 1 else LEAST_TURNS) + TURNS_PER_SECOND * age, MOST_TURNS)
        return Piece(self._dealt, self._state, search, work, turns=turns)

    def give_back(self, outcome: Piece) -> Result | None:
        """The outcome's nodes and time are those of its turn alone."""
        search = outcome.search[0]
        self._out.pop(outcome.number, None)
        self._nodes += int(search["nodes"])
        self._nanoseconds += int(search["nanoseconds"])
        self._solutions += outcome.solutions
        if search["status"] == SOLVED:
            return self._result(SOLVED, search["moves"].tobytes())
        if search["incumbent_cost"] and self._incumbent is None:
            self._incumbent = search["moves"].tobytes()[: search["incumbent_cost"]]
        if len(outcome.work):
            self._waiting.append(outcome.work)
        if not self._waiting and not self._out:
            if self._solutions:
                return self._result(SOLVED, self._solutions[0])
            self._bound += self._terms.bound_step
            if self._incumbent is not None or self._bound > MAX_COST:
                return self._result(TOO_DEEP if self._incumbent is None else SOLVED, self._incumbent or b"")
            self._waiting.append([b""])
            self._iteration_began = self._nanoseconds
        return self._result(TIMED_OUT, b"") if self._nanoseconds >= self._terms.timeout else None

    def saved(self) -> dict[str, Any]:
        """Pieces that are out are saved as they were dealt."""
        unfinished = (*self._waiting, *self._out.values())
        paths = [path for work in unfinished for path in (work.paths() if isinstance(work, Subtrees) else work)]
        return {
            "bound": self._bound,
            "nodes": self._nodes,
            "nanoseconds": self._earlier_nanoseconds + self._nanoseconds,
            "incumbent": self._incumbent and self._incumbent.hex(),
            "solutions": [solution.hex() for solution in self._solutions],
            "subtrees": [path.hex() for path in sorted(paths)],
        }

    @classmethod
    def restored(cls, name: str, state: bytes, terms: Terms, saved: Mapping[str, Any]) -> SharedSearch:
        """The timeout starts afresh."""
        search = cls(name, state, terms, saved["bound"])
        search._nodes, search._earlier_nanoseconds = saved["nodes"], saved["nanoseconds"]
        search._incumbent = saved["incumbent"] and bytes.fromhex(saved["incumbent"])
        search._solutions = list(map(bytes.fromhex, saved["solutions"]))
        paths = sorted(map(bytes.fromhex, saved["subtrees"]), key=len)
        search._waiting = [paths[first : first + BATCH] for first in range(0, len(paths), BATCH)]
        return search

    def _result(self, status: int, moves: bytes) -> Result:
        nanoseconds = self._earlier_nanoseconds + self._nanoseconds
        return self._terms.result(self._name, status, self._bound, self._nodes, nanoseconds, moves, self._solutions)
