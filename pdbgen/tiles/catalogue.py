"""A heuristic for one puzzle: which tables it reads, and how their values are combined."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

from pdbgen.errors import InputError, unknown_name
from pdbgen.tiles.grid import CellMap
from pdbgen.tiles.presets import Partition, presets
from pdbgen.tiles.puzzle import TilePuzzle
from pdbgen.tiles.table import BLANK_MODES, TileTable

Pattern = str | Iterable[int]


@dataclass(frozen=True)
class View:
    """A stored table, turned to serve one pattern."""

    table: TileTable
    tiles: tuple[int, ...]
    """The puzzle's tile for each of the table's labels."""
    cell_map: CellMap
    """The table's cell for each of the puzzle's cells."""


@dataclass(frozen=True)
class Catalogue:
    """The greatest of some sums. Each adds the tables of a partition, and the Manhattan distance of other tiles."""

    puzzle: TilePuzzle
    name: str
    partitions: tuple[Partition, ...]
    blank: str = "region"

    def __post_init__(self) -> None:
        if self.blank not in BLANK_MODES:
            raise unknown_name("way to treat the blank", self.blank, BLANK_MODES)

    @classmethod
    def preset(cls, puzzle: TilePuzzle, name: str, blank: str = "region") -> "Catalogue":
        known, spelling = presets(puzzle.grid), name.strip().lower()
        if spelling not in known:
            raise unknown_name(f"heuristic for {puzzle.name}", name, known)
        tile_for = _preset_tiles(puzzle)
        partition = tuple(tuple(sorted(tile_for[tile] for tile in pattern)) for pattern in known[spelling])
        return cls(puzzle, spelling, (partition,), blank)

    @classmethod
    def of_patterns(cls, puzzle: TilePuzzle, patterns: Sequence[Pattern], blank: str = "region") -> "Catalogue":
        partition = parse_partition(patterns, puzzle)
        return cls(puzzle, " + ".join(",".join(map(str, pattern)) for pattern in partition), (partition,), blank)

    @classmethod
    def named(
        cls, puzzle: TilePuzzle, heuristic: str | None, patterns: Sequence[Pattern] | None, blank: str
    ) -> "Catalogue | None":
        """What a user asked for, or None if they left the choice to us."""
        name = None if heuristic is None or heuristic.strip().lower() == "auto" else heuristic
        has_patterns = patterns is not None and len(patterns) > 0
        if has_patterns and name:
            raise InputError("give a heuristic's name or patterns, not both")
        if patterns is not None and has_patterns:
            return cls.of_patterns(puzzle, patterns, blank)
        return None if name is None else cls.preset(puzzle, name, blank)

    @classmethod
    def ladder(cls, puzzle: TilePuzzle, blank: str = "region") -> list["Catalogue"]:
        """Every preset, weakest first."""
        return [cls.preset(puzzle, name, blank) for name in presets(puzzle.grid)]

    @cached_property
    def sums(self) -> tuple[Partition, ...]:
        """The partitions and their distinct mirror images. A symmetry must keep the blank's goal cell in place."""
        grid, homes, goal = self.puzzle.grid, self.puzzle.homes, self.puzzle.goal
        symmetries = [cell_map for cell_map in grid.maps_onto(grid) if cell_map[homes[0]] == homes[0]]
        images = (
            tuple(sorted(tuple(sorted(goal[cell_map[homes[tile]]] for tile in pattern)) for pattern in partition))
            for partition in self.partitions
            for cell_map in symmetries
        )
        return tuple(dict.fromkeys(images))

    @cached_property
    def views(self) -> dict[tuple[int, ...], View]:
        """By pattern, in the order in which the partitions name them and then their images."""
        patterns = (pattern for partition in (*self.partitions, *self.sums) for pattern in partition)
        return {pattern: self._view(pattern) for pattern in dict.fromkeys(patterns)}

    @property
    def tables(self) -> list[TileTable]:
        return list(dict.fromkeys(view.table for view in self.views.values()))

    def _view(self, pattern: tuple[int, ...]) -> View:
        homes = self.puzzle.homes
        table, cell_map = TileTable.canonical(self.puzzle.grid, [homes[tile] for tile in pattern], homes[0], self.blank)
        return View(table, tuple(sorted(pattern, key=lambda tile: cell_map[homes[tile]])), cell_map)


def _preset_tiles(puzzle: TilePuzzle) -> list[int]:
    """The puzzle's tile for each of a preset's: turn the goal to bring its blank near cell 0, and slide it there."""
    upright, blank = puzzle.grid.upright, puzzle.homes[0]
    cell_map = min(puzzle.grid.maps_onto(upright), key=lambda cell_map: cell_map[blank])
    turned = bytes(puzzle.goal[cell_map.index(cell)] for cell in range(upright.cells))
    row, column = divmod(cell_map[blank], upright.width)
    return list(TilePuzzle(upright, turned).play(turned, "l" * column + "u" * row))


def parse_partition(patterns: Sequence[Pattern], puzzle: TilePuzzle) -> Partition:
    if isinstance(patterns, str):
        patterns = [patterns]
    partition = tuple(_parse_pattern(pattern, puzzle) for pattern in patterns)
    tiles = [tile for pattern in partition for tile in pattern]
    if repeated := sorted({tile for tile in tiles if tiles.count(tile) > 1}):
        listed = ", ".join(map(str, repeated))
        raise InputError(f"patterns overlap or repeat a tile ({listed}); their sum would overestimate")
    return partition


def _parse_pattern(pattern: Pattern, puzzle: TilePuzzle) -> tuple[int, ...]:
    if not isinstance(pattern, Iterable):
        raise InputError(f"each pattern is text such as '1-7' or a list of tiles, not {pattern!r}")
    spans = []
    for part in pattern.replace(",", " ").split() if isinstance(pattern, str) else pattern:
        if isinstance(part, Integral):
            spans.append((int(part), int(part)))
        elif match := re.fullmatch(r"(\d{1,9})(?:[-\u2013](\d{1,9}))?", str(part)):
            spans.append((int(match[1]), int(match[2] or match[1])))
        else:
            raise InputError(f"pattern {pattern!r}: {part!r} is not a tile or a range; write 1-7 or 2,3,4,7,8,9")
    last = puzzle.grid.cells - 1
    for low, high in spans:
        if low > high:
            raise InputError(f"pattern {pattern!r}: the range {low}-{high} runs backwards")
        if low < 1 or high > last:
            stray = low if low < 1 else high
            raise InputError(f"pattern {pattern!r}: {puzzle.name} has no tile {stray}; its tiles are 1 to {last}")
    tiles = tuple(sorted(tile for low, high in spans for tile in range(low, high + 1)))
    if not tiles:
        raise InputError("a pattern needs at least one tile")
    return tiles
