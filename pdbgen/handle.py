"""`pdbgen.load`: stored tables as a function of a state."""

import shlex
from collections.abc import Sequence

from pdbgen.heuristic import Heuristic, PuzzleHeuristic
from pdbgen.notation import Pattern, pattern_texts
from pdbgen.puzzle import ZERO, Recipe
from pdbgen.puzzles import heuristics_of
from pdbgen.tiles.handle import TileHeuristic
from pdbgen.tiles.presets import MANHATTAN
from pdbgen.tiles.puzzle import Goal
from storage.errors import MissingTableError
from storage.files import Location
from storage.tables import TableStore


def load(
    puzzle: str,
    heuristic: str | None = None,
    *,
    patterns: Sequence[Pattern] | None = None,
    goal: Goal | None = None,
    blank: str = "region",
    mirror: bool = True,
    metric: str | None = None,
    moves: str | None = None,
    compress: int | None = None,
    store: Location | None = None,
    cache: Location | None = None,
) -> Heuristic:
    """Opens stored tables as a heuristic. It never builds, and never writes to the store.

    The arguments are those of `pdbgen.build`; without a name or patterns it takes the strongest stored preset.
    `mirror=False` leaves out the symmetric and inverse lookups.
    `cache` is the folder for this machine's unpacked copies: by default `PDBGEN_CACHE`, or else one in the
    user's cache folder.

    Raises:
        MissingTableError: If a table is not in the store. The message has the command that builds it.
        DamagedError: If a table fails its checksum. The message has the command that mends it.
    """
    choices = {
        "goal": goal,
        "blank": None if blank == "region" else blank,
        "metric": metric,
        "moves": moves,
        "compress": compress,
    }
    catalogues = heuristics_of(
        puzzle, patterns, goal=goal, blank=blank, mirror=mirror, metric=metric, moves=moves, compress=compress
    )
    wanted, tables = catalogues.named(heuristic, patterns), TableStore(store)
    catalogue = catalogues.strongest_stored(tables) if isinstance(wanted, str) else wanted
    if all(table.name in tables for table in catalogue.tables) and (
        catalogue.name not in (MANHATTAN, ZERO) or catalogue is wanted
    ):
        return (
            PuzzleHeuristic(catalogue, tables, cache)
            if isinstance(catalogue, Recipe)
            else TileHeuristic(catalogue, tables, cache)
        )
    command = ["pdbgen", "build", str(puzzle), "--store", str(tables.root)]
    for name, value in choices.items():
        command += (
            []
            if value is None
            else [f"--{name}", str(value) if isinstance(value, str | int) else " ".join(map(str, value))]
        )
    if catalogue is wanted:
        command += (
            ["--heuristic", catalogue.name]
            if patterns is None
            else [f"--pattern={each}" for each in pattern_texts(patterns)]
        )
    missing = catalogue.name if catalogue is wanted else "any preset"
    raise MissingTableError(f"the store lacks tables for {missing}. To build them, run: {shlex.join(command)}")
