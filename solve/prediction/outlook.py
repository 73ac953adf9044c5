"""What a solution will cost, and how long the real search will take to prove that."""

import math
from dataclasses import dataclass

import numpy as np

from solve.prediction.beam import beam_cost
from solve.prediction.models import damped_growth
from solve.prediction.sampling import brute_force_levels
from solve.prediction.tree import MAX_DEPTH, Tree
from solve.trials import Trial

_GAP_SHARE, _GAP_PER_ROOT, _LEAST_GAP_SHARE = 0.75, 1.7, 0.3
"""The least cost lies a gap above the proved bound. In steps, that is likely a share of the beam's lead over the bound,
but no more than a multiple of the lead's square root, as a long lead mostly shows a poor beam. On Korf and Felner's
boards, leads of 6, 12 and 36 moves had gaps of about 5, 8 and 14. On the 15-puzzle some were a third of that."""
_EARLY, _USUAL, _LATE = 0.01, 0.25, 1.0
"""How far into its last iteration a search meets the goal."""
_TIMING_DOUBT = 1.5


@dataclass(frozen=True)
class Outlook:
    """Each is a low, a likely and a high figure."""

    costs: tuple[int, int, int]
    seconds: tuple[float, float, float]


def outlook(tree: Tree, trial: Trial, branching: float, states: float | None, budget: int) -> Outlook:
    """`branching` is the factor that the work grows by in the end, for each unit of cost."""
    if trial.cost is not None:
        return Outlook((trial.cost,) * 3, (trial.seconds / _TIMING_DOUBT, trial.seconds, trial.seconds * _TIMING_DOUBT))
    least = trial.last_bound + trial.step
    costs = _costs(tree, least, trial.step, states, budget)
    low, likely, high = (least + max(round((cost - least) / trial.step), 0) * trial.step for cost in costs)

    def seconds_to(cost: int, share: float) -> float:
        done, ahead = (trial.last_bound - trial.first_bound) // trial.step + 1, (cost - least) // trial.step
        before, after = (damped_growth(trial.growth, done, branching**trial.step, ahead + more) for more in (0, 1))
        return max(trial.finished_seconds * (before + share * (after - before)), trial.seconds)

    seconds = (
        seconds_to(low, _EARLY) / _TIMING_DOUBT,
        seconds_to(likely, _USUAL),
        seconds_to(high, _LATE) * _TIMING_DOUBT,
    )
    return Outlook((low, likely, high), seconds)


def _costs(tree: Tree, least: int, step: int, states: float | None, budget: int) -> tuple[float, float, float]:
    """Where the heuristic cannot lead a beam to the goal, the state is taken for a random one."""
    levels = zip(range(MAX_DEPTH), brute_force_levels(tree, np.random.default_rng(0)), strict=False)
    depth = next((depth for depth, (cost, _) in levels if cost >= least), 0) * 4 // 3 + 8
    if (found := beam_cost(tree, budget, depth)) is not None:
        lead = max(found - least, 0) / step
        gap = min(_GAP_SHARE * lead, _GAP_PER_ROOT * math.sqrt(lead))
        return least + int(_LEAST_GAP_SHARE * gap) * step, least + gap * step, found
    if states is not None:
        for _, (cost, size) in zip(range(MAX_DEPTH), brute_force_levels(tree, np.random.default_rng(0)), strict=False):
            if size >= states and cost >= least:
                return least, cost, cost + 1
    return least, 1.2 * least + 1, 2 * least + 2
