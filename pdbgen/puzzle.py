"""What every puzzle but the sliding tiles supplies: its notation, its moves, and the tables that it can have."""

import dataclasses
import functools
import random
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pdbgen.errors import InputError, unknown_name
from pdbgen.notation import Pattern, pattern_texts, split_words
from pdbgen.repertoire import Repertoire, spelling_of
from pdbgen.tables import AUTO, BEST, EXACT, Table
from storage.cache import NodeCache
from storage.forms import Form
from storage.tables import TableStore

if TYPE_CHECKING:
    from pdbgen.estimating import Estimator

ZERO, HUGE = "zero", "huge"
MAX_COMPRESSION = 1 << 12


class ImpossibleError(InputError):
    """A state is written correctly, but no moves lead from it to a goal."""


@dataclass(frozen=True)
class Recipe:
    """A heuristic: the greatest of its tables' values, unless the puzzle says otherwise."""

    puzzle: Puzzle
    name: str
    tables: tuple[Table, ...] = ()
    sums: tuple[tuple[tuple[int, ...], ...], ...] = ()
    """Where tables add up: partitions of the pieces."""
    mirror: bool = True

    @property
    def is_compressed(self) -> bool:
        return any(table.definition["lossy_compression"] for table in self.tables)

    @property
    def is_exact(self) -> bool:
        return self.tables == self.puzzle.exact().tables

    def form_of(self, table: Table) -> Form:
        return self.puzzle.search_form(table, self)


class Puzzle(ABC):
    """A state is a `bytes`. Its *cells* are the numbers that a handle takes in an array."""

    name: str
    identity: str
    """It tells apart any two puzzles whose answers may differ."""
    file: Path | None = None
    notices: Sequence[str] = ()
    takes_arrays = True
    """Whether the numbers that users write are the cells."""
    goal: bytes
    """One of its goals."""
    frame_style = "tokens"
    """What `rows_of` gives. See `solve.frames.Framed`."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Puzzle) and other.identity == self.identity

    def __hash__(self) -> int:
        return hash(self.identity)

    @property
    def title(self) -> str:
        return self.name

    @abstractmethod
    def parse(self, value: Any) -> bytes:
        """From text, a sequence or a mapping. Raises InputError, which may be an ImpossibleError."""

    @abstractmethod
    def format(self, state: bytes) -> str: ...

    def rows_of(self, state: bytes) -> Sequence[Sequence[str]]:
        """A picture, of the same shape for every state."""
        return [tuple(self.format(state).split())]

    @abstractmethod
    def cells_of(self, state: bytes) -> Sequence[int]: ...

    def why_unsolvable(self, state: bytes) -> str | None:
        """If that shows without a search."""
        return None

    @abstractmethod
    def is_goal(self, state: bytes) -> bool: ...

    @abstractmethod
    def moves_from(self, state: bytes) -> Iterator[tuple[str, bytes, int]]:
        """Each legal move's name, the state after it, and its cost."""

    def move(self, state: bytes, name: str) -> tuple[bytes, int]:
        for own_name, after, cost in self.moves_from(state):
            if own_name == name:
                return after, cost
        raise InputError(f"{name!r:.40} is not a legal move there")

    def random_state(self, generator: random.Random) -> bytes:
        """Every solvable state is equally likely, where the puzzle allows."""
        return self.walk(generator, 1000)

    def walk(self, generator: random.Random, moves: int) -> bytes:
        """From a goal, and not straight back where there is a choice."""
        previous, state = None, self.goal
        for _ in range(moves):
            options = self.predecessors(state)
            previous, state = (
                state,
                generator.choice([each for each in options if each != previous] or options or [state]),
            )
        return state

    def own_tables(self, state: bytes) -> Sequence[Table] | None:
        """For a state that is searched with these in place of the heuristic's."""
        return None

    def predecessors(self, state: bytes) -> list[bytes]:
        return [after for _, after, _ in self.moves_from(state)]

    @abstractmethod
    def ladder(self) -> list[Recipe]:
        """The presets that `auto` chooses among, weakest first. The first needs no table."""

    def _ladder_of(self, sized: Iterable[Recipe]) -> list[Recipe]:
        """From ever larger presets: those that differ, as far as the exact one."""
        ladder, exact = [Recipe(self, ZERO)], self.exact()
        for recipe in sized:
            if recipe.tables == exact.tables:
                return [*ladder, exact]
            ladder += [recipe] * (recipe.tables != ladder[-1].tables)
        return ladder

    def other_presets(self) -> Mapping[str, Callable[[], Recipe]]:
        return {}

    @abstractmethod
    def exact(self) -> Recipe: ...

    @abstractmethod
    def of_patterns(self, name: str, patterns: Sequence[str]) -> Recipe: ...

    def preset(self, name: str) -> Recipe:
        others = {EXACT: self.exact, ZERO: lambda: Recipe(self, ZERO), **self.other_presets()}
        if name in others:
            return others[name]()
        ladder = {recipe.name: recipe for recipe in self.ladder()}
        if name not in ladder:
            raise unknown_name(f"heuristic for {self.name}", name, dict.fromkeys([*ladder, *others, AUTO, BEST]))
        return ladder[name]

    def search_form(self, table: Table, recipe: Recipe) -> Form:
        return table.search_form

    @abstractmethod
    def estimator(self, recipe: Recipe, store: TableStore, cache: NodeCache) -> Estimator: ...


@dataclass(frozen=True)
class Recipes(Repertoire[Recipe]):
    puzzle: Puzzle
    mirror: bool = True
    compression: int = 1

    def __post_init__(self) -> None:
        if not isinstance(self.compression, int) or not 1 <= self.compression <= MAX_COMPRESSION:
            raise InputError(f"compress is a whole number from 1 to {MAX_COMPRESSION:,}, not {self.compression!r:.40}")

    def _of_patterns(self, patterns: Sequence[Pattern]) -> Recipe:
        texts = pattern_texts(patterns)
        return self._finished(self.puzzle.of_patterns(" | ".join(texts), texts))

    def _of_name(self, heuristic: str) -> Recipe:
        return self._finished(self.puzzle.preset(spelling_of(heuristic)))

    def ladder(self, store: TableStore | None) -> list[Recipe]:
        """With a store, it ends in the exact table if that is there."""
        ladder = list(map(self._finished, self.puzzle.ladder()))
        if store is not None and ladder[-1].name != EXACT:
            exact = self._finished(self.puzzle.exact())
            ladder += [exact] * all(not table.excess and table.name in store for table in exact.tables)
        return ladder

    def presets(self) -> list[Recipe]:
        """Short of `huge`, which takes minutes to build."""
        return [recipe for recipe in self.ladder(None) if recipe.name != HUGE]

    def _finished(self, recipe: Recipe) -> Recipe:
        tables: list[Any] = list(recipe.tables)
        if self.compression > 1:
            tables = [dataclasses.replace(table, compression=self.compression) for table in tables]
        return dataclasses.replace(recipe, tables=tuple(tables), mirror=self.mirror)


def words_in(value: Any) -> list[str]:
    """Of text, or of a flat or nested sequence."""
    if isinstance(value, str):
        return split_words(value.replace("\u2212", "-"))
    items = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(items, Sequence):
        raise InputError(f"a state is a list or text, not {type(value).__name__}")
    return [str(each) for item in items for each in (item if isinstance(item, list | tuple) else [item])]


def numbers_in(value: Any, count: int, what: str) -> list[int]:
    """One digit each may run together, and a number may be written as a spreadsheet or NumPy would."""
    words = words_in(value)
    if len(words) == 1 < count == len(words[0]) and words[0].isdecimal():
        words = list(words[0])
    if len(words) != count:
        raise InputError(f"it needs {count} {what}, and has {len(words)}")
    return list(map(_whole_number, words))


@functools.lru_cache(1024)
def _whole_number(word: str) -> int:
    if not re.fullmatch(r"[-+]?[0-9]{1,9}(\.0*|\.[0-9]+e\+0[0-2])?", word) or float(word) % 1:
        raise InputError(f"{word!r:.40} is not a whole number")
    return int(float(word))
