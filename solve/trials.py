"""The first moments of an instance's real search, which hint at how long all of it will take."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable


class Trial(NamedTuple):
    first_bound: int
    last_bound: int
    """Of the last iteration that it finished."""
    step: int
    finished_seconds: float
    """Until the end of that iteration."""
    seconds: float
    growth: float
    """By what factor that iteration raised the work so far."""
    cost: int | None
    """If it found the solution; NO_PATH if it found that there is none."""
    rival: str | None = None
    """A heuristic that is expected to be faster than the usual one, by the factor `gain`."""
    gain: float = 1

    @classmethod
    def of_nodes(
        cls, bound: int, step: int, finished: int, nodes: Sequence[int], nanoseconds: int, is_solved: bool
    ) -> Trial:
        """From IDA* at `bound`. `nodes` are those so far at the ends of the last two `finished` iterations, and now."""
        earlier, last, now = (max(each, 1) for each in nodes)
        seconds, cost = max(nanoseconds, 1) / 1e9, bound if is_solved else None
        return cls(
            bound - finished * step, bound - step, step, seconds * last / now, seconds, max(last / earlier, 2), cost
        )

    @property
    def reach(self) -> float:
        """The last bound, and a part of the step to the next."""
        return self.last_bound + self.step * min(math.log(self.seconds / self.finished_seconds, self.growth), 1)


@runtime_checkable
class Trying(Protocol):
    def trials(self, states: Sequence[Any], seconds: float) -> list[Trial]:
        """Searches each for about so long, and throws that work away."""
