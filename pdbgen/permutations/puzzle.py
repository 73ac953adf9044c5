"""A permutation puzzle with its names and notation. Subclasses say how a state is written."""

import functools
import random
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pdbgen.errors import InputError
from pdbgen.notation import classes_of
from pdbgen.permutations.abstracting import abstraction_of, like_pieces, tables_within
from pdbgen.permutations.groups import IDENTITY, compose, conjugate, inverse, permutation
from pdbgen.permutations.isomorphisms import isomorphisms
from pdbgen.permutations.mechanism import Mechanism
from pdbgen.permutations.picture import Picture, StateReader, layout_of
from pdbgen.permutations.reachability import Colourings, UndecidedError
from pdbgen.permutations.table import Abstraction, PermutationTable
from pdbgen.puzzle import HUGE, ImpossibleError, Puzzle, Recipe
from pdbgen.tables import EXACT, PACKED_FROM, Table
from storage.cache import NodeCache
from storage.forms import Form
from storage.tables import TableStore, digest_of

if TYPE_CHECKING:
    from pdbgen.estimating import Estimator

GAP = "gap"
SIZES = {"small": 1 << 20, "medium": 1 << 25, "large": 1 << 29, HUGE: 1 << 33}
"""The most entries of each table in a preset."""


class PermutationPuzzle(Puzzle):
    """A state is a permutation, as in `pdbgen.permutations.mechanism`."""

    goal = IDENTITY
    twin: PermutationPuzzle | None = None
    """A built-in puzzle that this one is, under other names. They share the mechanism, and so the tables."""

    def __init__(self, name: str, picture: Picture) -> None:
        layout = layout_of(picture)
        self.name, self.picture, self.mechanism = name, picture, layout.mechanism
        self.cells, self.move_names = layout.cells, layout.move_names
        self.identity = digest_of([list(picture.moves.items()), picture.goals])

    def become_twin_of(self, other: PermutationPuzzle) -> bool:
        own, target = self.mechanism, other.mechanism
        if (own.points, len(own.moves), len(own.goals)) != (target.points, len(target.moves), len(target.goals)):
            return False
        for renaming in isomorphisms(own.moves, target.moves, own.points, functools.partial(own.maps_onto, target)):
            names = {conjugate(move, renaming): name for move, name in zip(own.moves, self.move_names, strict=True)}
            self.cells = [self.cells[point] for point in inverse(renaming)[: own.points]]
            self.twin, self.mechanism, self.move_names = other, target, [names[move] for move in target.moves]
            return True
        return False

    @functools.cached_property
    def reader(self) -> StateReader:
        return StateReader(self.mechanism, self.cells, self.picture.goals[0])

    @abstractmethod
    def colours_in(self, value: Any) -> Sequence[int]: ...

    @abstractmethod
    def text_of(self, colours: Sequence[int]) -> str: ...

    def parse(self, value: Any) -> bytes:
        if (state := self.reader.state_of(self.colours_in(value))) is None:
            raise ImpossibleError(
                "its pieces are not the goal's, or one is in a place that it can never leave for home"
            )
        return state

    def format(self, state: bytes) -> str:
        return self.text_of(self.cells_of(state))

    def cells_of(self, state: bytes) -> Sequence[int]:
        return self.reader.colours_of(state)

    def why_unsolvable(self, state: bytes) -> str | None:
        if self.twin is not None:
            return self.twin.why_unsolvable(state)
        if self.is_solvable(state) is False:
            return "it is not in the group that the moves generate, so no sequence of them reaches a goal"
        return None

    def is_solvable(self, state: bytes) -> bool | None:
        """None if only a search can tell."""
        mechanism = self.mechanism
        if mechanism.is_distinct:
            return any(compose(inverse(goal), state) in mechanism.group for goal in mechanism.goals)
        try:
            return any(compose(mechanism.colours, state) in each for each in self._colourings)
        except UndecidedError:
            return None

    @functools.cached_property
    def _colourings(self) -> list[Colourings]:
        """Those of each goal, short of the goals that an earlier one reaches."""
        mechanism, found = self.mechanism, list[Colourings]()
        for goal in (compose(mechanism.colours, goal) for goal in mechanism.goals):
            with suppress(UndecidedError):
                if any(goal in each for each in found):
                    continue
            found.append(Colourings(mechanism.group, goal))
        return found

    @property
    def order(self) -> int:
        """How many states lead to the first goal, at most."""
        if self.twin is not None:
            return self.twin.order
        return self.mechanism.group.order if self.mechanism.is_distinct else self._colourings[0].count

    def is_goal(self, state: bytes) -> bool:
        return self.mechanism.is_goal(state)

    @functools.cached_property
    def _named_moves(self) -> dict[str, bytes]:
        point_of = {cell: point for point, own in enumerate(self.cells) for cell in own}
        return {
            name: permutation(point_of[move[own[0]]] for own in self.cells) for name, move in self.picture.moves.items()
        }

    def moves_from(self, state: bytes) -> Iterator[tuple[str, bytes, int]]:
        return ((name, compose(state, move), 1) for name, move in self._named_moves.items())

    def move(self, state: bytes, name: str) -> tuple[bytes, int]:
        move = self._named_moves.get(name)
        return super().move(state, name) if move is None else (compose(state, move), 1)

    def predecessors(self, state: bytes) -> list[bytes]:
        return [compose(state, inverse(move)) for move in self.mechanism.moves]

    def random_state(self, generator: random.Random) -> bytes:
        return compose(generator.choice(self.mechanism.goals), self.mechanism.group.random_element(generator))

    @property
    def label(self) -> str:
        """It starts the names of its tables."""
        return self.name if self.twin is None else self.twin.label

    def recipe(self, name: str, *abstractions: Abstraction) -> Recipe:
        return Recipe(
            self,
            name,
            tuple(PermutationTable(self.label, self.mechanism, each) for each in dict.fromkeys(abstractions)),
        )

    def ladder(self) -> list[Recipe]:
        if self.twin is not None:
            return [Recipe(self, each.name, each.tables) for each in self.twin.ladder()]
        return self._ladder_of(map(self.sized, SIZES))

    def sized(self, name: str) -> Recipe:
        return Recipe(self, name, tuple(tables_within(self.label, self.mechanism, SIZES[name])))

    def other_presets(self) -> Mapping[str, Callable[[], Recipe]]:
        if self.twin is None:
            return {name: functools.partial(self.sized, name) for name in SIZES}
        return {name: functools.partial(self._from_twin, make) for name, make in self.twin.other_presets().items()}

    def _from_twin(self, make: Callable[[], Recipe]) -> Recipe:
        recipe = make()
        return Recipe(self, recipe.name, recipe.tables)

    def exact(self) -> Recipe:
        return self.recipe(EXACT, abstraction_of(self.mechanism, like_pieces(self.mechanism)))

    def of_patterns(self, name: str, patterns: Sequence[str]) -> Recipe:
        return self.recipe(name, *map(self.abstraction_named, patterns))

    def abstraction_named(self, pattern: str) -> Abstraction:
        """Pieces that are joined by `=` are merged."""
        piece_at = {cell: self.mechanism.slot_of[point] for point, own in enumerate(self.cells) for cell in own}
        classes = classes_of(pattern.removeprefix("values:"), self.picture.names, "piece")
        cells = ([self.picture.slots[slot][0] for slot in slots] for slots in classes)
        groups = [pieces for own in cells if (pieces := [piece_at[cell] for cell in own if cell in piece_at])]
        if not (abstraction := abstraction_of(self.mechanism, groups)):
            raise InputError(f"the pattern {pattern!r:.80} tells no two states apart")
        return abstraction

    def search_form(self, table: Table, recipe: Recipe) -> Form:
        """Residues lose nothing, but need a neighbour's value, which an inverse lookup lacks."""
        is_relative = self.mechanism.is_undirected and not (
            uses_inverses(recipe, self.mechanism) or recipe.is_compressed
        )
        return Form.RESIDUES if is_relative and table.stored_entries >= PACKED_FROM else table.search_form

    def estimator(self, recipe: Recipe, store: TableStore, cache: NodeCache) -> Estimator:
        from pdbgen.permutations.reader import estimator_of

        return estimator_of(self, recipe, store, cache)


def uses_inverses(recipe: Recipe, mechanism: Mechanism) -> bool:
    return recipe.mirror and mechanism.has_inverse_lookups and not recipe.is_exact
