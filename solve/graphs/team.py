"""The driver's view of a search: what each worker that shares it has left, and the post between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.entries import NO_PATH, NO_PATH_MESSAGE
from solve.graphs.search import EXHAUSTED, FULL, NO_CEILING
from solve.graphs.share import Place, Post, Report
from solve.graphs.steps import whole_cost
from solve.graphs.strategies import Strategy
from solve.results import Result, Status

DEAD_END_MESSAGE = "no state that it leads to is a goal"
SECONDS_PER_SEAT = 0.1
"""A search takes on one more worker for each such time that it has run."""


@dataclass(frozen=True)
class Order:
    """For one turn of one seat."""

    seat: int
    seats: int
    problem: Any
    """None once the seat has it."""
    ceiling: int
    seconds_left: float
    post: NDArray[np.int64] | None = None
    trace: tuple[int, Sequence[int]] | None = None
    """In place of searching: a node, and the moves after it that are known, last first."""


@dataclass(frozen=True)
class Traced:
    moves: Sequence[int]
    place: Place | None
    """Where the path goes on. At the start there is the answer instead."""
    answer: tuple[str, int] | None


@dataclass(frozen=True)
class Outcome:
    seat: int
    seconds: float
    news: Report | Traced
    has_equal_costs: bool
    is_half: bool


@dataclass
class _Member:
    least: int
    """It counts the post that is waiting for it, or that it is taking in."""
    has_work: bool = False
    has_problem: bool = False
    is_out: bool = False
    post: list[Post] = field(default_factory=list)


class Team:
    """See `solve.kind.Unfinished`. A solution is optimal once no member, and no post, can lead to a better one."""

    is_resident = True

    def __init__(
        self,
        name: str,
        problem: Any,
        strategy: Strategy,
        timeout: float | None,
        earlier_seconds: float = 0,
        goal: str | None = None,
    ) -> None:
        self._name, self._problem, self._strategy, self._timeout, self._goal = name, problem, strategy, timeout, goal
        self._members = [_Member(0, has_work=True)]
        self._earlier_seconds, self._seconds, self._nodes, self._bound = earlier_seconds, 0.0, 0, 0
        self._ceiling = NO_CEILING
        self._path = Traced((), None, None)
        """Of the best solution, as far back as it is known."""
        self._ending: tuple[Status, str | None] | None = None

    def take(self, parts: int, seat: int = 0) -> Order | None:
        members = self._members
        if seat == len(members):
            if self._ending or not self._strategy.is_best_first or self._seconds < SECONDS_PER_SEAT * seat:
                return None
            members.append(_Member(NO_CEILING, has_work=True))
        member, post, trace = members[seat], None, None
        if member.is_out or not (self._path.place and self._path.place[0] == seat if self._ending else member.has_work):
            return None
        if self._ending and self._path.place:
            trace = self._path.place[1], self._path.moves
        elif member.post:
            post, member.post = np.concatenate([each.nodes for each in member.post]), []
        problem, member.has_problem, member.is_out = None if member.has_problem else self._problem, True, True
        left = np.inf if self._timeout is None else self._timeout - self._seconds
        return Order(seat, len(members), problem, self._ceiling, left, post, trace)

    def give_back(self, outcome: Outcome) -> Result | None:
        self._members[outcome.seat].is_out = False
        self._seconds += outcome.seconds
        if isinstance(outcome.news, Traced):
            self._path = outcome.news
        else:
            self._nodes += outcome.news.generated
            if not self._ending:
                self._take_in(outcome.seat, outcome.news)
                self._ending = self._ending_after(outcome.news, outcome.has_equal_costs)
        return None if self._ending is None or self._path.place else self._result(*self._ending, outcome.is_half)

    def saved(self) -> Mapping[str, Any]:
        """The states stay on the workers, so a search that is taken up again starts afresh."""
        return {"seconds": self._earlier_seconds + self._seconds}

    def _take_in(self, seat: int, report: Report) -> None:
        own = self._members[seat]
        own.least = min([report.least, *(each.least for each in own.post)])
        own.has_work = report.status != EXHAUSTED or bool(own.post)
        for owner, post in report.post.items():
            other = self._members[owner]
            other.least, other.has_work = min(other.least, post.least), True
            other.post.append(post)
        if report.found and report.found[0] < self._ceiling:
            self._ceiling, self._path = report.found[0], Traced((), (seat, report.found[1]), None)
        self._bound = max(self._bound, min(self._ceiling, *(member.least for member in self._members)))

    def _ending_after(self, report: Report, has_equal_costs: bool) -> tuple[Status, str | None] | None:
        strategy = self._strategy
        if self._path.place and strategy.time_weight > 0 and has_equal_costs:  # breadth first
            self._bound = self._ceiling
        if self._path.place and (self._bound >= self._ceiling or not strategy.is_exact):
            return "solved", None
        if self._bound >= NO_PATH:
            return "unsolvable", DEAD_END_MESSAGE if self._nodes else NO_PATH_MESSAGE
        if report.status == EXHAUSTED and strategy.climbs:
            return "gave-up", "hill climbing has reached a state from which every move is estimated to lead away"
        if report.status == FULL:
            return (
                "gave-up",
                "its states fill a worker's share of the memory; raise --memory, or for a puzzle use larger tables",
            )
        if self._timeout is not None and self._seconds >= self._timeout:
            return "timeout", f"not finished within {self._timeout:g} seconds"
        return None

    def _result(self, status: Status, message: str | None, is_half: bool) -> Result:
        solution, cost = self._path.answer or (None, None)
        is_proved = status == "unsolvable" or self._bound >= self._ceiling
        return Result(
            self._name,
            status,
            cost,
            None if solution is None else is_proved,
            solution,
            self._nodes,
            round(self._earlier_seconds + self._seconds, 6),
            self._goal,
            message,
            lower_bound=None if is_proved else whole_cost(self._bound, is_half),
        )
