"""`solve.select`: finds and builds the heuristic that solves fastest within some memory."""

from typing import Any

from pdbgen.building import BuiltTable, build
from pdbgen.events import Listener, ignore
from pdbgen.tiles.puzzle import Goal
from solve.kind import Options, Setting
from solve.kinds import open_puzzle
from storage.files import Location
from workers.pool import Pool
from workers.threads import given_or_threads


def select(
    puzzle: str,
    *,
    goal: Goal | None = None,
    blank: str = "region",
    seed: int = 0,
    store: Location | None = None,
    pool: Pool | None = None,
    workers: int | None = None,
    memory: int | str | None = None,
    listener: Listener = ignore,
    **choices: Any,
) -> list[BuiltTable]:
    """Searches for the catalogue that solves random instances fastest within `memory`, and builds its tables.

    It takes up to a few minutes, and the same seed and memory give the same choice. The catalogue is saved in the
    store, where `solve.batch` and `pdbgen.load` find it. The other arguments are those of `pdbgen.build`.
    """
    kind = open_puzzle(puzzle, Options(goal=goal, blank=blank, choices=choices))
    with given_or_threads(pool, workers) as running:
        return kind.select(Setting.of(running, store, None, memory, None, listener), seed)


def build_or_select(
    puzzle: str, *, heuristic: str | None = None, patterns: Any = None, seed: int = 0, **options: Any
) -> list[BuiltTable]:
    """What `pdbgen build` does. There, a heuristic that is given as `auto` calls for a search."""
    if (heuristic or "").lower() == "auto" and not patterns:
        return select(puzzle, seed=seed, **options)
    return build(puzzle, heuristic, patterns=patterns, **options)
