"""From a puzzle's name or definition file to its heuristics, and from a stored table back to its definition."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pdbgen.errors import InputError, unknown_name

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from pdbgen.notation import Pattern
    from pdbgen.puzzle import Puzzle, Recipes
    from pdbgen.tables import Table
    from pdbgen.tiles.naming import Catalogues
    from pdbgen.tiles.puzzle import Goal

TILE_NAMES = ("8-puzzle", "15-puzzle", "24-puzzle", "tiles:WxH")
NAMES = ("rubik", "pocket-cube", "pancake:N", "burnt-pancake:N", "topspin:N,K", "hanoi:PEGS,DISCS", "a definition file")
TILE_PATTERN = r"(8|15|24)-puzzle|tiles:.*"
PATTERN = r"rubik|pocket-cube|(pancake|burnt-pancake|topspin|hanoi)(:.*)?|.*\.(psvn|tws|ksolve|def|kpuzzle|json)"
METRICS = ("half-turn", "quarter-turn")
MAX_CELLS = 1024
"""In any puzzle's state. A handle's kernels size their buffer by it, so a reader must refuse more."""


def is_tiles(name: str) -> bool:
    return re.fullmatch(TILE_PATTERN, str(name).strip().lower()) is not None


def open_puzzle(
    name: str | Path, metric: str | None = None, moves: str | None = None, patterns: Sequence[Pattern] | None = None
) -> Puzzle:
    """Any but the sliding tiles. The patterns may call for a definition to be read as plain rules."""
    spelling = str(name).strip().lower()
    family, _, sizes = spelling.partition(":")
    if (
        metric is not None
        and (metric := {"htm": METRICS[0], "qtm": METRICS[1]}.get(metric.lower(), metric.lower())) not in METRICS
    ):
        raise unknown_name("metric", metric, METRICS)
    if spelling in ("rubik", "pocket-cube") and moves is None:
        from pdbgen.permutations.cubes import Cube

        return Cube(spelling, is_quarter_turn=metric == METRICS[1])
    if family not in ("rubik", "pocket-cube", "pancake", "burnt-pancake", "topspin", "hanoi"):
        if not os.path.isfile(name):  # noqa: PTH113 (it may be too long for a name)
            if re.fullmatch(PATTERN, spelling):
                raise InputError(f"there is no file {name}")
            raise unknown_name("puzzle", str(name), [*TILE_NAMES, *NAMES])
        from pdbgen.definitions.reading import read_definition

        return read_definition(Path(name), metric, moves, patterns)
    if moves is not None:
        raise InputError("moves is an option for definition files")
    if metric is not None:
        raise InputError(f"metric is an option for cubes and definition files, and does not apply to {family}")
    form = next(each for each in NAMES if each.startswith(family))
    numbers = re.split(r"\s*[,x]\s*", sizes.strip())
    if (
        ":" not in form
        or len(numbers) != form.count(",") + 1
        or not all(re.fullmatch(r"[0-9]{1,9}", each) for each in numbers)
    ):
        raise InputError(f"write {name} as {form}")
    if family == "hanoi":
        from pdbgen.hanoi.puzzle import Hanoi

        return Hanoi(*map(int, numbers))
    from pdbgen.permutations.tokens import BurntPancakes, Pancakes, TopSpin

    kinds: dict[str, Any] = {"pancake": Pancakes, "burnt-pancake": BurntPancakes, "topspin": TopSpin}
    puzzle: Puzzle = kinds[family](*map(int, numbers))
    return puzzle


def heuristics_of(
    name: str,
    patterns: Sequence[Pattern] | None,
    *,
    goal: Goal | None = None,
    blank: str = "region",
    mirror: bool = True,
    metric: str | None = None,
    moves: str | None = None,
    compress: int | None = None,
) -> Catalogues | Recipes:
    """Refuses the options that do not apply to the puzzle."""
    if is_tiles(name):
        from pdbgen.tiles.naming import Catalogues
        from pdbgen.tiles.puzzle import TilePuzzle

        if (metric, moves, compress) != (None, None, None):
            raise InputError("metric, moves and compress do not apply to sliding tiles")
        return Catalogues(TilePuzzle.parse(name, goal), blank, mirror)
    from pdbgen.puzzle import Recipes

    puzzle = open_puzzle(name, metric, moves, patterns)
    if goal is not None or blank != "region":
        raise InputError(f"goal and blank are options for sliding tiles, and do not apply to {puzzle.name}")
    return Recipes(puzzle, mirror, 1 if compress is None else compress)


def table_named(name: str, definition: Mapping[str, Any] | None) -> Table:
    """The name of a table of tiles or of Hanoi says all. Any other needs its stored definition."""
    from pdbgen.hanoi.table import HanoiTable
    from pdbgen.permutations.table import PermutationTable
    from pdbgen.rules.table import RuleTable
    from pdbgen.tiles.table import TileTable

    if re.match(r"tiles-\d+x\d+-cells-", name):
        return TileTable.from_name(name)
    if match := re.fullmatch(r"hanoi-(\d+)-pegs-(\d+)-discs(-to-middle)?(?:-least-of-(\d+))?", name):
        return HanoiTable(int(match[1]), int(match[2]), int(match[4] or 1), bool(match[3]))
    if definition is None:
        raise InputError(f"{name} has lost its definition; remove it with `pdbgen tables remove`, and build it again")
    return (RuleTable if definition["puzzle"]["family"] == "rules" else PermutationTable).from_definition(
        name, definition
    )
