"""The step of stratified sampling in which a few nodes come to stand for all that are like them."""

import numpy as np
from numpy.typing import NDArray


def thinned(
    strata: NDArray[np.int64], weights: NDArray[np.float64], quota: int, generator: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Keeps at most `quota` of each stratum. Returns their numbers, and weights that leave every sum unbiased.

    The draws are evenly spaced along a stratum's weights. Nodes with the same ancestors are neighbours, so each family
    gets nearly its fair share, which random draws would not give it.
    """
    order = np.argsort(strata, kind="stable")
    is_first = np.diff(strata[order], prepend=-(1 << 62)) != 0
    stratum, weights = np.cumsum(is_first) - 1, weights[order]
    totals, sizes = np.bincount(stratum, weights), np.bincount(stratum)
    ends = np.cumsum(weights / totals[stratum]) * quota + generator.random(len(totals))[stratum]
    draws = np.floor(ends) - np.floor(ends - weights / totals[stratum] * quota)
    weights = np.where(sizes[stratum] <= quota, weights, draws * totals[stratum] / quota)
    return order[weights > 0], weights[weights > 0]
