"""The one result that each instance gets."""

import dataclasses
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, ClassVar, Literal

Status = Literal["solved", "unsolvable", "timeout", "gave-up", "invalid", "failed"]
ANSWERS = ("solved", "unsolvable")
RETRIED = ("timeout", "failed", "gave-up", "invalid")
"""What a rerun tries again. More memory may end a `gave-up`, and naming the goal can make an instance valid."""


@dataclass(frozen=True)
class Result:
    id: str
    """The input's own name or number; else the file's stem where a file is one instance; else the position."""
    status: Status
    cost: int | None = None
    optimal: bool | None = None
    """Whether the cost is proved least."""
    solution: Any = None
    """For tiles, a string of `l r u d`: the way the blank moves."""
    nodes: int = 0
    """Nodes generated."""
    seconds: float = 0.0
    """The workers' time on this instance."""
    goal: str | None = None
    message: str | None = None
    """Why there is no solution."""
    lower_bound: int | None = None
    """What was proved before giving up: no solution costs less."""
    solutions: list[Any] | None = None
    """Every optimal solution, sorted, if all were asked for."""
    iterations: list[dict[str, int]] | None = None
    """From the textbook algorithm: the `bound` and the `nodes` of each iteration."""

    WRITTEN: ClassVar[tuple[str, ...]]
    """The fields of its records."""
    TABLE: ClassVar[tuple[str, ...]] = ("id", "status", "cost", "nodes", "seconds", "solution")
    EFFORT: ClassVar[str] = "nodes"

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, _values(self)  # half the size of the default, which names every field


Result.WRITTEN = tuple(field.name for field in dataclasses.fields(Result))
_values = attrgetter(*Result.WRITTEN)
