"""From what a user asks for to a catalogue."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pdbgen.errors import InputError, unknown_name
from pdbgen.notation import Pattern
from pdbgen.repertoire import Repertoire, spelling_of
from pdbgen.tables import AUTO, BEST, EXACT
from pdbgen.tiles.catalogue import WEAK_NAMES, Catalogue
from pdbgen.tiles.classic import ClassicCatalogue, classic_names
from pdbgen.tiles.patterns import Partition, format_partition, parse_partition, read_partitions
from pdbgen.tiles.presets import presets
from pdbgen.tiles.puzzle import TilePuzzle
from storage.files import StorePath
from storage.tables import TableStore


@dataclass(frozen=True)
class Catalogues(Repertoire[Catalogue]):
    puzzle: TilePuzzle
    blank: str = "region"
    mirror: bool = True

    def __post_init__(self) -> None:
        self.of(AUTO, ())  # checks the options

    def of(self, name: str, partitions: tuple[Partition, ...]) -> Catalogue:
        return Catalogue(self.puzzle, name, partitions, self.blank, self.mirror)

    def _of_patterns(self, patterns: Sequence[Pattern]) -> Catalogue:
        partition = parse_partition(patterns, self.puzzle)
        return self.of(format_partition(partition), (partition,))

    def _of_name(self, heuristic: str) -> Catalogue:
        name, known = spelling_of(heuristic), presets(self.puzzle)
        if name == EXACT:
            return self.of(name, ((tuple(range(1, self.puzzle.grid.cells)),),))
        if name in known or name in WEAK_NAMES:
            return self.of(name, known.get(name, ((),)))
        if name in classic_names(self.puzzle):
            if self.blank != "region":
                raise InputError(f"the {name} tables include the blank, so they cannot ignore it")
            return ClassicCatalogue(self.puzzle, name, (), mirror=self.mirror)
        if (file := self.file_of(heuristic)) is not None:
            return self.of(str(file), read_partitions(file, self.puzzle))
        names = [*known, *WEAK_NAMES, *classic_names(self.puzzle), AUTO, BEST, EXACT, "a catalogue file"]
        raise unknown_name(f"heuristic for {self.puzzle.title}", heuristic, names)

    def file_of(self, heuristic: str | None) -> Path | None:
        """The catalogue file, if the name stands for one."""
        known = AUTO, BEST, EXACT, *WEAK_NAMES, *presets(self.puzzle), *classic_names(self.puzzle)
        is_known = spelling_of(heuristic) in known
        return None if is_known or not Path(str(heuristic)).is_file() else Path(str(heuristic))

    def presets(self) -> list[Catalogue]:
        return [self.of(name, partitions) for name, partitions in presets(self.puzzle).items()]

    def selection_file(self, store: TableStore) -> StorePath:
        goal = self.puzzle.goal_name.replace(" ", ".")
        return store.root / "catalogues" / f"tiles-{self.puzzle.grid}-{goal}-{self.blank}.txt"

    def ladder(self, store: TableStore) -> list[Catalogue]:
        """The presets, and what a search has selected for this store, which is ranked by the size of its tables."""
        ladder = self.presets()
        if (file := self.selection_file(store)).is_file():
            selected = self.of(str(file), read_partitions(file, self.puzzle))
            ladder.insert(sum(each.search_bytes <= selected.search_bytes for each in ladder), selected)
        return ladder
