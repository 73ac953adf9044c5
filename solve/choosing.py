"""`--heuristic auto`: the best stored preset, or a stronger one if building it will repay itself on this batch."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from pdbgen.building import build_missing
from pdbgen.capacity import Capacity
from pdbgen.events import Notice
from pdbgen.packing import search_sizes
from pdbgen.tables import TableSet
from solve.kind import Setting

TRIAL_STATES, MOST_RIVALS = 32, 2
_SHARE_IN_TRIAL = 0.1
_WITNESSES = 4
_DOUBT = 100
"""The guess of the usual nodes is wrong if one takes so many times more, as where many paths lead to one state."""


class Searcher(Protocol):
    def solves_within(self, states: Sequence[bytes], nodes: int) -> bool: ...


@dataclass(frozen=True)
class Costs:
    """In the time that it takes to generate a node."""

    build: float
    """The fixed cost of building anything."""
    entry: float
    most_in_trial: float = math.inf
    """A trial runs on one core and is thrown away, so it stops here, or at a tenth of what a build would cost."""
    usual_nodes: Callable[[Any], float] = lambda tables: math.inf
    """For a random instance with these tables, if that can be guessed."""


def climb[Tables: TableSet](
    ladder: Sequence[Tables],
    searcher: Callable[[Tables], Searcher],
    states: Sequence[bytes],
    count: int,
    costs: Costs,
    setting: Setting,
) -> Tables:
    """Climbs the presets while a trial shows that the batch would take longer than the next build.

    The trial counts nodes and not time, so the same batch and store always give the same choice.
    """
    capacity = setting.capacity
    ladder = capacity.fitting(ladder)
    rung = max(rung for rung, tables in enumerate(ladder) if not capacity.missing(tables.tables))
    trial = states[:: max(len(states) // TRIAL_STATES, 1)][:TRIAL_STATES]
    reason = "the strongest that is stored and fits"
    while trial and rung + 1 < len(ladder):
        stronger = ladder[rung + 1]
        price = costs.build + costs.entry * sum(table.searched_entries for table in capacity.missing(stronger.tables))
        if _suffices(partial(searcher, ladder[rung]), costs.usual_nodes(ladder[rung]), trial, count, price, costs):
            reason = f"building {stronger.name} would take longer than it saves"
            break
        build_missing(stronger.tables, capacity, setting.pool, setting.listener)
        rung, reason = rung + 1, "building it repays itself on this batch"
    setting.listener(Notice(f"heuristic auto chose {ladder[rung].name}: {reason}"))
    return ladder[rung]


def _suffices(
    searcher: Callable[[], Searcher], usual: float, trial: Sequence[bytes], count: int, price: float, costs: Costs
) -> bool:
    """Whether the batch takes fewer nodes than `price`. Where the guess says so, a few states can confirm it."""
    share = price * len(trial) / max(count, len(trial))
    allowance = min(share, max(costs.most_in_trial, _SHARE_IN_TRIAL * price))
    is_guessed = count * usual < price
    if is_guessed and allowance < min(share, _DOUBT * usual):
        return True  # no trial that is cheap enough could refute it
    solves_within = searcher().solves_within
    # Files are often sorted by depth, so both ends are among the witnesses.
    witnesses = dict.fromkeys(trial[(len(trial) - 1) * step // (_WITNESSES - 1)] for step in range(_WITNESSES))
    most = round(min(_DOUBT * usual, allowance))
    is_confirmed = is_guessed and all(solves_within([state], most) for state in witnesses)
    return is_confirmed or solves_within(trial, round(allowance))


def rivals_of[Tables: TableSet](chosen: Tables, ladder: Sequence[Tables], capacity: Capacity) -> list[Tables]:
    """The next strongest heuristics that are stored, and fit in memory beside it. Their nodes may be cheaper."""
    rivals, held = list[Tables](), set(search_sizes(chosen, capacity.store).items())
    for rival in ladder[: ladder.index(chosen)][::-1]:
        if len(rivals) < MOST_RIVALS and rival.tables and not capacity.missing(rival.tables):
            together = held.union(search_sizes(rival, capacity.store).items())  # a table in two forms counts twice
            if sum(size for _, size in together) <= capacity.memory:
                rivals, held = [*rivals, rival], together
    return rivals
