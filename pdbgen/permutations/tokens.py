"""Pancakes, burnt pancakes and TopSpin: a row of numbered tokens, and moves that reverse a run of them."""

import math
import random
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pdbgen.errors import InputError
from pdbgen.permutations.groups import permutation
from pdbgen.permutations.picture import Picture
from pdbgen.permutations.puzzle import GAP, PermutationPuzzle
from pdbgen.puzzle import Recipe, numbers_in, words_in

MAX_PANCAKES, MAX_RING = 128, 64
_NUMERALS = [str(token) for token in range(MAX_PANCAKES)]


def _from_zero(tokens: Sequence[int]) -> list[int]:
    first = int(0 not in tokens)
    if sorted(tokens) != list(range(first, first + len(tokens))):
        token, count = Counter(tokens).most_common(1)[0]
        stray = next((each for each in tokens if not first <= each < first + len(tokens)), None)
        cause = f"{token} stands {count} times" if count > 1 else f"there is a {stray}"
        raise InputError(f"{cause}; the tokens are 0 to {len(tokens) - 1} or 1 to {len(tokens)}, each once")
    return [token - first for token in tokens]


class _Tokens(PermutationPuzzle):
    def __init__(
        self, name: str, size: int, faces: int, moves: Mapping[str, Sequence[int]], goals: Sequence[Sequence[int]]
    ) -> None:
        self.size = size
        slots = [range(token * faces, (token + 1) * faces) for token in range(size)]
        names = {str(token): [token] for token in range(size)}
        super().__init__(
            name,
            Picture(
                slots, {key: tuple(move) for key, move in moves.items()}, goals, names, list(map(tuple, goals[1:2]))
            ),
        )

    def colours_in(self, value: Any) -> Sequence[int]:
        return _from_zero(numbers_in(value, self.size, "tokens"))

    def text_of(self, colours: Sequence[int]) -> str:
        return " ".join([_NUMERALS[colour] for colour in colours])

    def of_patterns(self, name: str, patterns: Sequence[str]) -> Recipe:
        """Tokens count from 0, unless the last one's number from 1 is among them."""
        if any(int(number) == self.size for pattern in patterns for number in re.findall(r"\d{1,9}", pattern)):
            patterns = [re.sub(r"\d{1,9}", lambda number: str(int(number[0]) - 1), each) for each in patterns]
        return super().of_patterns(name, patterns)


class Pancakes(_Tokens):
    """A move is named by the number of pancakes that it flips."""

    family, faces = "pancake", 1

    def __init__(self, size: int) -> None:
        if not 2 // self.faces <= size <= MAX_PANCAKES:
            raise InputError(f"a stack has {2 // self.faces} to {MAX_PANCAKES} pancakes, not {size}")
        cells = range(size * self.faces)
        flips = {
            str(count): [*cells[: count * self.faces][::-1], *cells[count * self.faces :]]
            for count in range(2 // self.faces, size + 1)
        }
        super().__init__(f"{self.family}:{size}", size, self.faces, flips, [list(cells)])

    def why_unsolvable(self, state: bytes) -> None:
        return None

    @property
    def order(self) -> int:
        return int(math.factorial(self.size) * self.faces**self.size)

    def random_state(self, generator: random.Random) -> bytes:
        slots = (self.mechanism.slots[token] for token in generator.sample(range(self.size), self.size))
        return permutation(point for slot in slots for point in slot[:: generator.choice((1, -1))])

    def ladder(self) -> list[Recipe]:
        return [Recipe(self, GAP)]

    def other_presets(self) -> Mapping[str, Callable[[], Recipe]]:
        return {GAP: lambda: Recipe(self, GAP), **super().other_presets()}


class BurntPancakes(Pancakes):
    """A minus sign marks a pancake whose burnt side is up."""

    family, faces, takes_arrays = "burnt-pancake", 2, False

    def colours_in(self, value: Any) -> Sequence[int]:
        numbers = numbers_in(value, self.size, "tokens")
        words = words_in(value)  # a number cannot hold the sign of -0
        is_flipped = [word.startswith("-") for word in words] if len(words) == self.size else [False] * self.size
        tokens = _from_zero(list(map(abs, numbers)))
        return [
            2 * token + (face ^ flipped) for token, flipped in zip(tokens, is_flipped, strict=True) for face in (0, 1)
        ]

    def text_of(self, colours: Sequence[int]) -> str:
        return " ".join(f"{'-' * (top % 2)}{top // 2 + 1}" for top in colours[::2])


class TopSpin(_Tokens):
    """A move is named by the place, from 0, at which its run starts. The ring is solved however it is turned."""

    def __init__(self, size: int, run: int) -> None:
        if not 2 <= run < size <= MAX_RING:
            raise InputError(f"topspin:N,K needs 2 <= K < N <= {MAX_RING}, not N = {size} and K = {run}")
        moves = {
            str(start): [
                (2 * start + run - 1 - place) % size if (place - start) % size < run else place for place in range(size)
            ]
            for start in range(size)
        }
        turns = [[(place + turn) % size for place in range(size)] for turn in range(size)]
        super().__init__(f"topspin:{size},{run}", size, 1, moves, turns)

    def why_unsolvable(self, state: bytes) -> str | None:
        return (
            super().why_unsolvable(state)
            and "these reversals keep the parity of the ring's order, or of each token's place, and the goal's differs"
        )
