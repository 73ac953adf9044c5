"""What long jobs tell their caller while they run."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """A choice or an assumption that the user should know of."""

    text: str


@dataclass(frozen=True)
class Progress:
    """`done` of about `total` units of a task; the total is None where it is not known."""

    task: str
    done: int
    total: int | None
    seconds_left: float | None = None
    """Where it is predicted from the work that remains."""


Listener = Callable[[Notice | Progress], None]


def ignore(event: Notice | Progress) -> None:
    """The listener of a caller who does not listen."""
