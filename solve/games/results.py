"""The result of a game."""

from dataclasses import dataclass
from typing import Any, ClassVar

from solve.results import Result, Status

_FIELDS = (
    *("id", "status", "value", "values", "error_bound", "above_half"),
    *("optimal", "solution", "steps", "seconds", "message"),
)


@dataclass(frozen=True, init=False)
class GameResult(Result):
    """`solution` has for each node the successor that its owner takes, or None; in a model with actions, the action's
    number. `optimal` says that each player's strategy is proved to secure the values, to within `error_bound`."""

    value: float | str | None = None
    """Of the start node. Exact values are fractions, as text."""
    values: list[Any] | None = None
    error_bound: float | None = None
    """No value is further than this from the truth."""
    above_half: bool | None = None
    """Whether the start node is worth strictly more than 1/2. This is always exact."""
    steps: int = 0

    WRITTEN: ClassVar[tuple[str, ...]] = _FIELDS
    TABLE: ClassVar[tuple[str, ...]] = (
        "id",
        "status",
        "value",
        "error_bound",
        "above_half",
        "steps",
        "seconds",
        "message",
    )
    EFFORT: ClassVar[str] = "steps"

    def __init__(
        self,
        id: str,
        status: Status,
        value: float | str | None = None,
        values: list[Any] | None = None,
        error_bound: float | None = None,
        above_half: bool | None = None,
        optimal: bool | None = None,
        solution: Any = None,
        steps: int = 0,
        seconds: float = 0.0,
        message: str | None = None,
    ) -> None:
        """Only these fields are set, so only they are written."""
        own = id, status, value, values, error_bound, above_half, optimal, solution, steps, seconds, message
        vars(self).update(zip(_FIELDS, own, strict=True))

    def __reduce__(self) -> tuple[Any, ...]:
        return GameResult, tuple(vars(self).values())
