"""Formulas that carry the sizes of the first iterations forward.

Three fit a uniform tree, of G(b, D) = (b^(D+1) - 1) / (b - 1) nodes, whose branching factor b and depth D fall short of
the brute-force factor and of the bound. They are from the talk "Topological Analysis of Admissible Heuristics in IDA*".
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

LARGEST = 1e300


def tree_size(branching: float, depth: float) -> float:
    if abs(branching - 1) < 1e-9:
        return depth + 1
    return (_power(branching, depth + 1) - 1) / (branching - 1)


def _power(base: float, exponent: float) -> float:
    return math.exp(min(exponent * math.log(base), math.log(LARGEST)))


def _depth_for(branching: float, nodes: float) -> float:
    return nodes - 1 if abs(branching - 1) < 1e-9 else math.log1p(nodes * (branching - 1)) / math.log(branching) - 1


def _least_branching(is_enough: Callable[[float], bool]) -> float:
    low, high = 1.0, 1e9
    for _ in range(80):
        middle = math.sqrt(low * high)
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high


@dataclass(frozen=True)
class UniformTree:
    branching: float
    depth_reduction: float

    def size(self, bound: int) -> float:
        return tree_size(self.branching, bound - self.depth_reduction)

    @classmethod
    def textbook(cls, bound: int, nodes: float) -> UniformTree:
        """A heuristic lowers the branching factor."""
        return cls(_least_branching(lambda branching: tree_size(branching, bound) >= nodes), 0)

    @classmethod
    def korf(cls, bound: int, nodes: float, branching: float) -> UniformTree:
        """A heuristic lowers the depth."""
        return cls(branching, bound - _depth_for(branching, nodes))

    @classmethod
    def hybrid(cls, bound: int, nodes: float, step: int, earlier_nodes: float) -> UniformTree:
        """It lowers both, as G(b, D + s) = b^s G(b, D) + G(b, s - 1)."""
        branching = _least_branching(
            lambda each: _power(each, step) * earlier_nodes + tree_size(each, step - 1) >= nodes
        )
        return cls.korf(bound, nodes, branching)


def damped_growth(ratio: float, iterations: int, limit: float, ahead: int) -> float:
    """The factor over so many more iterations, if the last of `iterations` was `ratio` times the one before.

    The ratio falls towards that of brute force, `limit`. Its logarithm's excess is about inverse to the iterations.
    """
    done = max(iterations - 1, 1)
    harmonic = sum(1 / (done + number) for number in range(1, min(ahead, 1 << 16) + 1))
    return math.exp(min(ahead * math.log(limit) + done * harmonic * math.log(ratio / limit), math.log(LARGEST)))
