"""What random games look like."""

import math
import re
from dataclasses import dataclass

from pdbgen.errors import InputError

MAX_NODES, MAX_DEGREE, MAX_WEIGHT = 10**8, 1000, 10**6
_MAX_ARCS = 10**9


@dataclass(frozen=True)
class Shape:
    """The last two nodes are the sinks, worth 0 and 1. Only random nodes lead to them."""

    max_nodes: int
    min_nodes: int
    random_nodes: int
    degree: int
    weights: int
    exit_percent: int
    is_stopping: bool

    @property
    def nodes(self) -> int:
        return self.max_nodes + self.min_nodes + self.random_nodes + 2

    @classmethod
    def of(
        cls,
        nodes: int = 32,
        shares: str = "1,1,1",
        random_nodes: int | None = None,
        degree: int = 2,
        weights: int = 1,
        exit_percent: int = 10,
        stopping: bool = False,
    ) -> Shape:
        words = re.split(r"[\s,:;/]+", shares.strip())
        if len(words) != 3 or not all(re.fullmatch(r"[0-9]{1,9}(\.[0-9]*)?|\.[0-9]+", word) for word in words):
            raise InputError(f"shares are three numbers, for MAX, MIN and random nodes, such as 1,1,2; not {shares!r}")
        for name, value, most in (
            ("nodes", nodes, min(MAX_NODES, _MAX_ARCS // degree)),
            ("degree", degree, MAX_DEGREE),
            ("weights", weights, MAX_WEIGHT),
            ("exit_percent", exit_percent, 100),
        ):
            if value > most:
                raise InputError(f"{name} is at most {most:,}, not {value:,}")
        of_max, of_min, of_random = map(float, words)
        moving = nodes - 2
        if random_nodes is None:
            random_nodes = max(math.floor(moving * of_random / (of_max + of_min + of_random or 1) + 0.5), 2)
        if random_nodes > moving:
            raise InputError(f"{nodes} nodes leave no room for {random_nodes} random nodes and the two sinks")
        if random_nodes < moving and not of_max + of_min:
            raise InputError("the shares give the nodes that are not random to neither player")
        max_nodes = round((moving - random_nodes) * of_max / (of_max + of_min or 1))
        return cls(max_nodes, moving - random_nodes - max_nodes, random_nodes, degree, weights, exit_percent, stopping)
