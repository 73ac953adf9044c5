"""The step of stratified sampling in which a few nodes come to stand for all that are like them."""

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import kernel

_Numbers = NDArray[np.int64]
_Weights = NDArray[np.float64]


def thinned(
    strata: _Numbers, weights: _Weights, quota: int, generator: np.random.Generator
) -> tuple[_Numbers, _Weights]:
    """Keeps at most `quota` of each stratum. Returns their numbers, and weights that leave every sum unbiased.

    The draws are evenly spaced along a stratum's weights. Nodes with the same ancestors are neighbours, so each family
    gets nearly its fair share, which random draws would not give it.
    """
    strata = strata - strata.min(initial=0)
    strata = strata.astype(np.min_scalar_type(strata.max(initial=0)))  # NumPy sorts up to 16 bits in linear time
    order = np.argsort(strata, kind="stable")
    ends = np.append(np.flatnonzero(np.diff(strata.take(order))) + 1, len(order))
    weights = weights.take(order)
    count = _draw(order, weights, ends, generator.random(len(ends)), quota)
    return order[:count], weights[:count]


@kernel
def _draw(numbers: _Numbers, weights: _Weights, ends: _Numbers, offsets: _Weights, quota: int) -> int:
    """Moves the nodes that are drawn to the front of `numbers` and `weights`, and returns how many they are."""
    first = count = 0
    for stratum in range(len(ends)):
        end, total, reach = ends[stratum], 0.0, offsets[stratum]
        for place in range(first, end):
            total += weights[place]
        for place in range(first, end):
            weight = weights[place]
            if end - first > quota:
                passed = int(reach)
                reach += weight / total * quota
                weight = (int(reach) - passed) * (total / quota)
            numbers[count], weights[count] = numbers[place], weight
            count += weight > 0
        first = end
    return count
