"""What is asked of a prediction, and what it gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pdbgen.errors import InputError, unknown_name

if TYPE_CHECKING:
    from solve.graphs.steps import Graph

FITTED = ("textbook", "korf", "hybrid", "damped")
MODELS = ("auto", "exact", *FITTED, "kre", "sampling")
MAX_BOUND = 1 << 39
USUAL_BUDGET = 20_000_000


@dataclass(frozen=True)
class Question:
    bound: int | None = None
    model: str = MODELS[0]
    pruning: bool = True
    whole: bool = False
    compare: bool = False
    ahead: int = 1
    budget: int = USUAL_BUDGET
    seed: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "model", str(self.model).strip().lower())
        if self.model not in MODELS:
            raise unknown_name("model", self.model, MODELS)
        limits = {"ahead": (1, 1000), "budget": (1000, 10**12), "seed": (0, 1 << 64), "bound": (0, MAX_BOUND)}
        for name, (least, most) in limits.items():
            value = getattr(self, name)
            if not (isinstance(value, int) and least <= value <= most) and (name, value) != ("bound", None):
                raise InputError(f"{name} is a whole number from {least:,} to {most:,}, not {value!r:.40}")


@dataclass(frozen=True)
class Subject:
    """A puzzle with one heuristic. It is sent to workers."""

    graph: Callable[[], Graph]
    solver: Callable[[], Any]
    """The one whose time is predicted."""
    step: int
    """Between the bounds of two iterations."""
    goal: bytes
    random_states: Sequence[bytes]
    states: float | None
    """How many there are, if a random one is about as far from the goal as brute force takes to meet them all."""


@dataclass(frozen=True)
class Figure:
    """One model's word on one iteration."""

    bound: int
    model: str
    nodes: int | float
    """A float beyond 2^63."""
    nodes_low: int | float | None = None
    nodes_high: int | float | None = None
    """From sampling: an interval of 95%."""
    leaves: int | None = None
    """From counting a whole iteration: the nodes within the bound whose cost is the bound."""
    branching_factor: float | None = None
    """Of brute force."""
    branching_reduction: float | None = None
    depth_reduction: float | None = None
    effort: int = 0
    """The nodes that it generated itself."""
    true_nodes: int | None = None
    """In a comparison."""


@dataclass(frozen=True)
class Prediction:
    id: str
    bound: int | None = None
    """The one that was asked for; otherwise the estimated cost."""
    nodes: int | float | None = None
    """What the iteration at that bound generates. Beside an estimated cost it is None if it is beyond measure."""
    figure: Figure | None = None
    """More on those nodes."""
    cost_range: tuple[int, int] | None = None
    seconds: float | None = None
    """To solve it on one worker."""
    seconds_range: tuple[float, float] | None = None
    comparison: Sequence[Figure] | None = None
    status: str | None = None
    """That of a result, where there is no prediction."""
    message: str | None = None
    """Why there are no nodes."""

    def as_record(self) -> dict[str, Any]:
        """Flat, and without the fields that do not apply."""
        record = {**(vars(self.figure) if self.figure else {}), "seconds": self.seconds}
        for name, limits in (("cost", self.cost_range), ("seconds", self.seconds_range)):
            record |= {"cost": self.bound, f"{name}_low": limits[0], f"{name}_high": limits[1]} if limits else {}
        record["comparison"] = self.comparison and [_filled(vars(each)) for each in self.comparison]
        record |= {"status": self.status, "message": self.message}
        return {"id": self.id, "bound": self.bound, "nodes": self.nodes, **_filled(record)}


def _filled(record: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in record.items() if value is not None}
