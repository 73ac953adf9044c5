"""`--heuristic auto`: the best stored preset, or a stronger one if building it will repay itself on this batch."""

from collections.abc import Sequence

from pdbgen.building import build_missing
from pdbgen.events import Notice
from pdbgen.tiles.catalogue import Catalogue
from pdbgen.tiles.naming import Catalogues, fitting
from solve.kind import Setting
from solve.tiles.solver import tile_solver, tile_terms

TRIAL_BOARDS = 32
NODES_PER_BUILT_ENTRY = 0.4
"""Building and storing an entry takes about as long as generating this many nodes."""
NODES_PER_BUILD = 20_000_000
"""The fixed cost of building anything."""


def choose_catalogue(catalogues: Catalogues, boards: Sequence[bytes], count: int, setting: Setting) -> Catalogue:
    """Climbs the presets while a trial shows that the batch would take longer than the next build.

    The trial counts nodes and not time, so the same batch and store always give the same choice.
    """
    capacity = setting.capacity
    ladder = fitting(catalogues.ladder(capacity.store), capacity)
    rung = max(rung for rung, catalogue in enumerate(ladder) if not capacity.missing(catalogue.tables))
    terms = tile_terms(catalogues.puzzle)
    trial = boards[:: max(len(boards) // TRIAL_BOARDS, 1)][:TRIAL_BOARDS]
    reason = "the strongest that is stored and fits"
    while trial and rung + 1 < len(ladder):
        stronger = ladder[rung + 1]
        entries = sum(table.searched_entries for table in capacity.missing(stronger.tables))
        allowance = round((NODES_PER_BUILD + NODES_PER_BUILT_ENTRY * entries) * len(trial) / max(count, len(trial)))
        if tile_solver(ladder[rung], capacity.store, setting.cache, terms).solves_within(trial, allowance):
            reason = f"building {stronger.name} would take longer than it saves"
            break
        build_missing(stronger.tables, capacity, setting.pool, setting.listener)
        rung, reason = rung + 1, "building it repays itself on this batch"
    setting.listener(Notice(f"heuristic auto chose {ladder[rung].name}: {reason}"))
    return ladder[rung]
