"""From a game in a workspace to proved values and strategies."""

from pdbgen.kernels.compiling import helper, kernel, subroutine
from pdbgen.kernels.intrinsics import nanoseconds
from pdbgen.kernels.structs import struct_at
from solve.games.floats.chains import find_components, solve_chain
from solve.games.floats.forcing import force, sort_items
from solve.games.floats.improving import (
    MOST_MISFIT,
    cost_share,
    improve_in_turn,
    improve_jointly,
    misfit,
    start_sweeps,
    sweep,
    take_estimates,
)
from solve.games.floats.proof import (
    LEAST_COST,
    are_choices_exact,
    bound_values,
    compare_with_half,
    round_values,
    scale_of,
)
from solve.games.floats.settling import list_items, settle
from solve.games.floats.workspace import Work

FROM_SWEEPS, FROM_GUESS, BY_SWEEPS_ALONE = range(3)
"""How the estimates are found. A guess is given in `work.values`."""
UNPROVED, PROVED, TIED = range(3)
"""`TIED` is proved too, but the game is small, and only fractions can tell which of two moves is better."""
ERROR_LIMIT = 1e-9
_USUAL_COST = 8 * LEAST_COST
_FEW_ROWS = 40
_MOST_SWEPT_NODES, _MOST_SWEEPS = 10**10, 10**7
_FLOOR = -(2.0**-28)
"""Below any estimate that can be proved, so that sweeps only rise."""


@kernel
def settle_game(address: int) -> int:
    return settle(struct_at(Work, address))


@kernel
def prove_game(address: int, method: int) -> int:
    return prove(struct_at(Work, address), method)


@subroutine
def prove(work: Work, method: int) -> int:
    scale, work.steps, work.shuns_zero = scale_of(work), 0, method != BY_SWEEPS_ALONE
    limit = ERROR_LIMIT * max(scale, 1.0)
    list_items(work, settle(work))
    for attempt in range(2):
        cost = scale * (LEAST_COST if attempt else _USUAL_COST)
        for row in range(work.rows):
            work.costs[row] = cost * cost_share(work.first_terms[row + 1] - work.first_terms[row])
            work.total_costs[row] = 0
        if method == BY_SWEEPS_ALONE:
            is_found = _sweep_to_the_end(work, cost)
        else:
            if not attempt:
                _first_estimates(work, cost, method)
            is_found = improve_jointly(work, cost) or improve_in_turn(work, cost)
        if not is_found:
            return UNPROVED
        find_components(work)
        if not solve_chain(work, work.total_costs, 1.0, cost / 5) or not bound_values(work, cost):
            return UNPROVED
        if work.width <= (0.9 if attempt else 0.5) * limit:
            round_values(work, limit)
            is_tied = work.rows <= _FEW_ROWS and not are_choices_exact(work)
            work.above_half = compare_with_half(work)
            return TIED if is_tied else PROVED
    return UNPROVED


@helper
def _first_estimates(work: Work, cost: float, method: int) -> None:
    """A sweep costs a twentieth of a step of improvement. They go on while they converge fast enough to save one."""
    if method == FROM_SWEEPS:
        start_sweeps(work, _FLOOR * scale_of(work))
        rise = scale_of(work)
        for count in range(1, 5 if work.rows <= _FEW_ROWS else 200):
            latest = sweep(work, cost)
            if count % 10 == 0:
                if latest > 0.4 * rise or latest < 1e-7 * scale_of(work) or nanoseconds() > work.deadline:
                    break
                rise = latest
    take_estimates(work)


@helper
def _sweep_to_the_end(work: Work, cost: float) -> bool:
    start_sweeps(work, _FLOOR * scale_of(work))
    for count in range(min(_MOST_SWEPT_NODES // work.size, _MOST_SWEEPS)):
        work.steps += 1
        if sweep(work, cost) <= cost * MOST_MISFIT / 4:
            take_estimates(work)
            sort_items(work)
            force(work, False)
            return misfit(work) <= MOST_MISFIT
        if count % 16 == 0 and nanoseconds() > work.deadline:
            break
    return False
