"""A heuristic for one puzzle: which tables it reads, and how their values are combined."""

from dataclasses import dataclass
from functools import cached_property

from pdbgen.errors import InputError, unknown_name
from pdbgen.tiles.grid import CellMap
from pdbgen.tiles.patterns import Partition, format_partition
from pdbgen.tiles.puzzle import TilePuzzle
from pdbgen.tiles.table import ADDITIVE_BLANKS, TileTable
from storage.forms import Form

MAX_SUMS = 62  # a set of sums is an int64
ZERO, OUT_OF_PLACE, RELAXED_ADJACENCY = WEAK_NAMES = ("zero", "out-of-place", "relaxed-adjacency")
"""Heuristics without tables that stay below the Manhattan distance."""


@dataclass(frozen=True)
class View:
    """A stored table, turned to serve one pattern."""

    table: TileTable
    tiles: tuple[int, ...]
    """The puzzle's tile for each of the table's labels."""
    cell_map: CellMap
    """The table's cell for each of the puzzle's cells."""
    correction: int = 0
    """What must be taken off the table's value."""

    @classmethod
    def of(cls, puzzle: TilePuzzle, pattern: tuple[int, ...], blank: str) -> View:
        homes = puzzle.homes
        table, cell_map = TileTable.canonical(puzzle.grid, [homes[tile] for tile in pattern], homes[0], blank)
        return cls(table, tuple(sorted(pattern, key=lambda tile: cell_map[homes[tile]])), cell_map)


Sum = tuple[View, ...]


@dataclass(frozen=True)
class Catalogue:
    """The greatest of some sums. Each adds the tables of a partition, and the Manhattan distance of other tiles."""

    puzzle: TilePuzzle
    name: str
    partitions: tuple[Partition, ...]
    """The most useful first: that is the order of the lookups."""
    blank: str = "region"
    mirror: bool = True

    def __post_init__(self) -> None:
        if self.blank not in ADDITIVE_BLANKS:
            raise unknown_name("way to treat the blank", self.blank, ADDITIVE_BLANKS)
        if len(self.images) > MAX_SUMS:
            raise InputError(
                f"{self.name} has {len(self.images)} partitions with their images; the limit is {MAX_SUMS}"
            )

    @property
    def identity(self) -> str:
        """What it computes, whatever its name."""
        return "; ".join(map(format_partition, self.partitions)) or self.name

    @property
    def is_weak(self) -> bool:
        return self.name in WEAK_NAMES and not self.tables

    @property
    def is_consistent(self) -> bool:
        """Whether no move changes it by more than 1."""
        return all(table.blank in ("region", "cell") for table in self.tables)

    @cached_property
    def images(self) -> tuple[Partition, ...]:
        """The partitions and their distinct mirror images."""
        images = (image for partition in self.partitions for image in self.images_of(partition))
        return tuple({frozenset(image): image for image in images}.values())

    def images_of(self, partition: Partition) -> list[Partition]:
        """A symmetry must keep the blank's goal cell in place."""
        grid, homes, goal = self.puzzle.grid, self.puzzle.homes, self.puzzle.goal
        symmetries = [cell_map for cell_map in grid.maps_onto(grid) if cell_map[homes[0]] == homes[0]]
        return [
            tuple(tuple(sorted(goal[cell_map[homes[tile]]] for tile in pattern)) for pattern in partition)
            for cell_map in (symmetries if self.mirror else symmetries[:1])
        ]

    @cached_property
    def sums(self) -> tuple[Sum, ...]:
        """The first covers every tile and is additive."""
        patterns = {pattern for image in self.images for pattern in image}
        views = {pattern: View.of(self.puzzle, pattern, self.blank) for pattern in patterns}
        return tuple(tuple(views[pattern] for pattern in image) for image in self.images)

    @cached_property
    def views(self) -> list[View]:
        """Each once, however many sums share it."""
        return list(dict.fromkeys(view for views in self.sums for view in views))

    @property
    def tables(self) -> list[TileTable]:
        return list(dict.fromkeys(view.table for view in self.views))

    @property
    def search_bytes(self) -> int:
        return sum(table.search_bytes for table in self.tables)

    def form_of(self, table: TileTable) -> Form:
        return table.search_form

    def stages(self, most_views: int) -> list[list[int]]:
        """Groups the additive views, by number, so that no two in a group share a tile and early ones stay early."""
        groups: list[list[int]] = []
        for number, view in enumerate(self.views):
            fitting = (
                group
                for group in groups
                if len(group) < most_views and all(set(view.tiles).isdisjoint(self.views[n].tiles) for n in group)
            )
            if (group := next(fitting, None)) is not None:
                group.append(number)
            elif view.table.is_additive:
                groups.append([number])
        return groups
