"""Rubik's cube and the pocket cube. The pocket cube's DBL corner stays still, so it turns only U, R and F."""

import itertools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from operator import itemgetter
from typing import Any

from pdbgen.errors import InputError
from pdbgen.permutations.facelets import FACES, facelets, pieces, scrambled, turn
from pdbgen.permutations.groups import cycle_type, permutation
from pdbgen.permutations.picture import Picture
from pdbgen.permutations.puzzle import PermutationPuzzle
from pdbgen.permutations.table import Abstraction, PieceClass
from pdbgen.puzzle import HUGE, ZERO, Recipe, words_in

_CORNERS, _EDGES = 0, 1


class Cube(PermutationPuzzle):
    frame_style = "cube"

    def __init__(self, name: str, *, is_quarter_turn: bool) -> None:
        self._size = size = 3 if name == "rubik" else 2
        self._metric = "quarter-turn" if is_quarter_turn else "half-turn"
        powers = {"": 1, "'": 3} if is_quarter_turn else {"": 1, "2": 2, "'": 3}
        moves = {
            face + mark: turn(size, face, quarters)
            for face in FACES[: 6 if size == 3 else 3]
            for mark, quarters in powers.items()
        }
        goal, slots = [FACES.index(face) for _, face in facelets(size)], pieces(size)
        names = {
            kind: [n for n, slot in enumerate(slots) if len(slot) == faces]
            for kind, faces in (("corners", 3), ("edges", 2))
        }
        for number, slot in enumerate(slots[:20]):
            names |= {
                "".join(FACES[goal[cell]] for cell in order).lower(): [number] for order in itertools.permutations(slot)
            }
        super().__init__(name, Picture(slots, moves, [goal], names))

    @property
    def title(self) -> str:
        return f"{self.name}, {self._metric} metric"

    @property
    def label(self) -> str:
        return f"{self.name}-{self._metric}"

    def colours_in(self, value: Any) -> Sequence[int]:
        goal, words = self.picture.goals[0], words_in(value)
        text = value.replace('"', " ").strip() if isinstance(value, str) else " ".join(words)
        marks = words if len(words) == len(goal) else list("".join(words).upper())
        counts = Counter(marks)
        is_even = len(marks) == len(goal) and len(counts) == 6 and len(set(counts.values())) == 1
        is_compact = len(marks) > 0.8 * len(goal) and len(words) <= 18 and min(map(len, words)) >= self._size
        has_marks_of_moves = any(mark in text for mark in "'\u2019") or (
            "2" in counts and not all(map(str.isdigit, counts))
        )
        # A scramble of as many plain turns as there are facelets has spaces between them, and is hardly ever so even.
        if has_marks_of_moves or not (is_even or is_compact):
            try:
                return self._upright(scrambled(self._size, text, goal))
            except InputError:
                if has_marks_of_moves or len(marks) != len(goal):
                    raise
        if len(marks) != len(goal):
            raise InputError(f"it has {len(marks)} facelets, and needs {len(goal)}; a scramble needs spaces")
        if not is_even:
            listed = ", ".join(f"{count} of {mark:.12}" for mark, count in counts.most_common(8))
            raise InputError(f"each of six colours must stand {len(goal) // 6} times, but there are {listed}")
        return self._upright(marks)

    def _upright(self, marks: Sequence[Any]) -> list[int]:
        """Each colour is named for the face that it belongs on, however the cube is held."""
        goal, slots = self.picture.goals[0], self.picture.slots
        if self._size == 3:
            faces = {marks[slot[0]]: goal[slot[0]] for slot in slots[20:]}
        else:
            faces = {marks[cell]: goal[cell] for cell in slots[self.picture.names["dbl"][0]]}
            for mark, face in list(faces.items()):
                beside = {marks[cell] for slot in slots if mark in [marks[each] for each in slot] for cell in slot}
                faces |= dict.fromkeys(set(marks) - beside, (face + 3) % 6)
        if sorted(faces.values()) != list(range(6)):
            raise InputError(
                "two centres have one colour"
                if self._size == 3
                else "its corners do not show three pairs of opposite colours"
            )
        return [faces[mark] for mark in marks]

    def parse(self, value: Any) -> bytes:
        colours, goal = self.colours_in(value), self.picture.goals[0]
        if (state := self.reader.state_of(colours)) is not None:
            return state

        def piece_in(cells: Sequence[int], slot: Sequence[int]) -> str:
            letters = "".join(FACES[cells[cell]] for cell in slot)
            return min(letters[step:] + letters[:step] for step in range(len(slot)))

        unused = {piece_in(goal, slot) for slot in self.picture.slots}
        for slot in self.picture.slots:
            if piece_in(colours, slot) not in unused:
                place, shown = ("".join(FACES[cells[cell]] for cell in slot) for cells in (goal, colours))
                raise InputError(f"the piece at {place} shows {shown}, which no piece does, or another does too")
            unused.remove(piece_in(colours, slot))
        raise AssertionError

    def text_of(self, colours: Sequence[int]) -> str:
        return "".join([FACES[colour] for colour in colours])

    def rows_of(self, state: bytes) -> list[tuple[str, ...]]:
        cells = [*self.format(state), ""]
        return [row_in(cells) for row_in in self._net]

    @cached_property
    def _net(self) -> list[Callable[[Sequence[str]], tuple[str, ...]]]:
        """For each row, what picks its cells. An empty one is the last."""
        size = self._size

        def line(face: str, row: int) -> Sequence[int]:
            return [-1] * size if face == " " else range((FACES.index(face) * size + row) * size, 6 * size**2)[:size]

        bands = " U  ", "LFRB", " D  "
        return [
            itemgetter(*(cell for face in band for cell in line(face, row))) for band in bands for row in range(size)
        ]

    def why_unsolvable(self, state: bytes) -> str | None:
        mechanism, swaps = self.mechanism, 0
        for orbit, fault in zip(
            range(len(mechanism.orbits)), ("a corner is twisted", "an edge is flipped"), strict=False
        ):
            slots = mechanism.slots_in(orbit)
            pieces, twists = zip(*(divmod(state[slot[0]] - slots[0][0], len(slot)) for slot in slots), strict=True)
            if sum(twists) % len(slots[0]):
                return fault
            swaps += sum(length - 1 for length in cycle_type(permutation(pieces), len(slots)))
        return "two pieces are swapped" if swaps % 2 and self._size == 3 else None

    def ladder(self) -> list[Recipe]:
        if self._size == 2:
            return [Recipe(self, ZERO), self.exact()]
        return [Recipe(self, ZERO), *(self.sized(name) for name in ("small", "medium", "large", HUGE))]

    def sized(self, name: str) -> Recipe:
        """Rokicki's abstractions. Each keeps its shape under 16 symmetries, and so is read along all three axes."""
        if self._size == 2:
            return super().sized(name)
        edges, corners = (tuple(slot[0] for slot in self.mechanism.slots_in(orbit)) for orbit in (_EDGES, _CORNERS))
        layers = (corners[:4], corners[4:]) if name in ("large", HUGE) else (corners,)
        abstraction: Abstraction = (
            (PieceClass(edges[8:], 2 if name in ("medium", HUGE) else 1), PieceClass(edges[:8], 2)),
            tuple(PieceClass(layer, 3) for layer in layers),
        )
        return self.recipe(name, abstraction)

    def other_presets(self) -> Mapping[str, Callable[[], Recipe]]:
        named = {"corners": ["corners"]} | (
            {"korf": ["corners", "ub,ul,ur,uf,fl,fr", "db,dl,dr,df,bl,br"]} if self._size == 3 else {}
        )
        return {
            **super().other_presets(),
            **{name: partial(self.of_patterns, name, each) for name, each in named.items()},
        }
