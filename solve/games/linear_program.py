"""A Markov decision process as a linear program, solved by HiGHS."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import linprog

from solve.games.game import MIN, RANDOM, Game


def lp_values(game: Game, ranks: NDArray[np.int32], seconds: float) -> tuple[NDArray[np.float64] | None, int]:
    """Unproved values, and the number of iterations. `ranks` has the payoff of each settled node, and -1 for others.

    For MAX they are the least that are at least each successor's; for MIN the greatest that are at most each.
    """
    payoffs, sources, is_open = np.array([float(each) for each in game.payoffs]), game.sources, ranks < 0
    scale = payoffs[-1] or 1.0
    sign = -1 if np.any((game.kinds == MIN) & (game.degrees > 1)) else 1
    is_random, same = game.kinds == RANDOM, sparse.eye_array(len(game), format="csr")
    means = sparse.csr_array((game.chances(), game.targets, game.first_arcs), shape=same.shape)
    equations = (same - means)[np.flatnonzero(is_open & (is_random | (game.degrees == 1)))]
    options = (is_open & ~is_random & (game.degrees > 1))[sources]
    gains = sign * (same[game.targets[options]] - same[sources[options]])
    fixed = payoffs[ranks] / scale
    solved = linprog(
        sign * is_open.astype(float),
        gains,
        np.zeros(gains.shape[0]),
        equations,
        np.zeros(equations.shape[0]),
        np.column_stack([np.where(is_open, 0, fixed), np.where(is_open, 1, fixed)]),
        options={"time_limit": seconds},
    )
    return solved.x * scale if solved.success else None, int(solved.nit)
