"""Runs graph searches for one worker."""

import time
from collections.abc import Sequence
from typing import Any

from pdbgen.entries import NO_PATH
from solve.graphs.search import FULL, PAUSED
from solve.graphs.share import Report, Share
from solve.graphs.steps import Graph, whole_cost
from solve.graphs.strategies import Strategy
from solve.graphs.team import Order, Outcome, Team, Traced
from solve.results import Result
from solve.trials import Trial

SHARED_TURN = 0.2
"""Of the runner's. Post waits for the end of a turn, and a worker that lacks it expands nodes that may not matter."""


class GraphSolver:
    """See `solve.kind.Solver` and `solve.kind.Keeper`."""

    def __init__(
        self, graph: Graph, strategy: Strategy, memory: int, timeout: float | None, easy: Any, goal: str | None = None
    ) -> None:
        """Solving the `easy` problem loads the kernels, so that no instance is charged for that."""
        self._graph, self._strategy, self._memory, self._timeout = graph, strategy, memory, timeout
        self._goal = goal
        self._share: Share | None = None
        self.solves_within([easy], 1)

    def solves_within(self, states: Sequence[Any], nodes: int) -> bool:
        for state in states:
            share, status = Share(self._graph.query(state), self._strategy, self._memory), PAUSED
            while status == PAUSED and nodes > 0:
                report = share.work(0)
                status, nodes = report.status, nodes - report.generated
            if status in (PAUSED, FULL):
                return False
        return True

    def trials(self, states: Sequence[Any], seconds: float) -> list[Trial]:
        """See `solve.trials.Trying`. Each rise of the lower bound counts as an iteration."""
        return [self._trial(Share(self._graph.query(state), self._strategy, self._memory), seconds) for state in states]

    def _trial(self, share: Share, seconds: float) -> Trial:
        began, ends = time.monotonic(), {share.bound - 1: 0.0}
        while (report := share.work(0)).status == PAUSED and time.monotonic() < began + seconds:
            ends.setdefault(report.least - 1, time.monotonic() - began)
        spent, last = time.monotonic() - began, max(ends)
        earlier = max((bound for bound in ends if 0 < ends[bound] < ends[last] / 2), default=None)
        growth = 2.0 if earlier is None else (ends[last] / ends[earlier]) ** (1 / (last - earlier))
        step = 1 + share.query.is_half
        first, last = (whole_cost(bound, share.query.is_half) for bound in (share.bound, last))
        cost = NO_PATH if report.least >= NO_PATH else None
        cost = whole_cost(report.found[0], share.query.is_half) if report.found else cost
        return Trial(first, last, step, max(ends.values()) or spent, spent, growth, cost)

    def start(self, instances: Sequence[tuple[str, Any]], seconds: float) -> Sequence[Result | Team]:
        if self._share:
            return []
        outcomes, deadline = [], time.monotonic() + seconds
        for name, problem in instances:
            outcomes.append(self._start_one(name, problem, deadline))
            if isinstance(outcomes[-1], Team) or time.monotonic() > deadline:
                break
        return outcomes

    def _start_one(self, name: str, problem: Any, deadline: float) -> Result | Team:
        team = Team(name, problem, self._strategy, self._timeout, goal=self._goal)
        while True:
            order = team.take(1)
            assert order is not None
            if result := team.give_back(self.resume(order, deadline - time.monotonic())):
                self.release()
                return result
            if time.monotonic() > deadline:
                return team

    def resume(self, piece: Order, seconds: float) -> Outcome:
        began = time.monotonic()
        if piece.problem is not None:
            self._share = Share(self._graph.query(piece.problem), self._strategy, self._memory, piece.seat)
        share = self._share
        assert share is not None
        news: Report | Traced
        if piece.trace:
            moves, place = share.trace(piece.trace[0])
            moves[:0] = piece.trace[1]
            news = Traced(moves, place, None if place else share.query.answer(moves[::-1]))
        else:
            period = min(seconds * (SHARED_TURN if piece.seats > 1 else 1), piece.seconds_left)
            news = share.work(began + period, piece.ceiling, piece.seats, piece.post)
        return Outcome(piece.seat, time.monotonic() - began, news, share.query.has_equal_costs, share.query.is_half)

    def release(self) -> None:
        self._share = None
