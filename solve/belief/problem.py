"""A belief problem as it is read, and as a worker models it. Reading needs no Numba."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from solve.belief.world import World

DEFAULT_ALGORITHM = "guided"
ALGORITHMS = (DEFAULT_ALGORITHM, "dfs", "dbu", "dfs-equal", "dbu-equal", "dfs-subset", "dbu-subset")
MAX_DEPTH = 100_000
"""The deepest plan that is sought. The search recurses, and its stack is sized for this."""
MAX_STATES = 1 << 23
"""In the initial belief."""


@dataclass(frozen=True)
class Allowance:
    """What working out the initial belief may take."""

    is_stopped: Callable[[], bool] = lambda: False
    states: int = MAX_STATES


@dataclass(frozen=True)
class Model:
    world: World
    initial: NDArray[np.int64]
    """`[state, word]`, with the hardest first."""
    action_name: Callable[[int], str]
    action_code: Callable[[str], int | None]
    percept_name: Callable[[int], str]
    state_name: Callable[[NDArray[np.int64]], str]
    why_unsolvable: str = "there is no plan of any depth"


class Problem(Protocol):
    @property
    def limit(self) -> int | None:
        """The greatest depth of plan that is wanted."""

    @property
    def place(self) -> str:
        """Where it was read."""

    def model(self, allowance: Allowance) -> Model:
        """Raises InputError if the problem proves invalid only now; TimeoutError or MemoryError past its allowance."""
