"""Mates and near misses from random play. Each belief is all that White can infer from a known, sparse start."""

import itertools
import random
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from pdbgen.errors import InputError, unknown_name
from solve.belief.deepening import Planner, Progress
from solve.belief.problem import DEFAULT_ALGORITHM, Allowance
from solve.belief.search import RUNNING
from solve.kriegspiel.notation import BLACK, SIDES, WHITE, format_fen, parse_fen
from solve.kriegspiel.referee import Positions, Referee
from solve.kriegspiel.world import model_of

MATES, NEAR_MISSES = "mates", "near-misses"
MAX_MOVES, MAX_POSITIONS = 6, 100_000
MAX_GAMES = 200_000
"""For one problem, before the request is taken to be out of reach."""
_NODE_LIMIT = 200_000_000
"""A belief that takes more is passed over. Unlike a time limit, it keeps a seed's problems the same."""
_MEMORY = 2 << 30
_GAME_LENGTH = 12
_LARGE_BELIEF, _MOST_KING_SQUARES = 1000, 3
"""A belief above this size is hardly ever a mate unless the king is hemmed in, so other games are dropped early."""


def generate(
    seed: int, moves: int = 2, positions: str = "1-100", board: str = "8x8", only: str | None = None
) -> Iterator[Mapping[str, Any]]:
    """A mate needs exactly `moves`. In a near miss each position alone is a mate within them, and the belief is not."""
    sizes, shape = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", positions), re.fullmatch(r"(\d)x(\d)", board.lower())
    if sizes is None or not 1 <= int(sizes[1]) <= int(sizes[2] or sizes[1]) <= MAX_POSITIONS:
        raise InputError(
            f"positions is a number or a range, such as 10-1000, up to {MAX_POSITIONS:,}; not {positions!r}"
        )
    if shape is None or int(shape[1]) not in SIDES or int(shape[2]) not in SIDES:
        raise InputError(f"a board is from 4x4 to 8x8, not {board!r}")
    if moves > MAX_MOVES:
        raise InputError(f"mates of up to {MAX_MOVES} moves can be generated, not {moves}")
    if only not in (None, MATES, NEAR_MISSES):
        raise unknown_name("sort of problem", str(only), (MATES, NEAR_MISSES))
    least, most = int(sizes[1]), int(sizes[2] or sizes[1])
    if most == 1 and only == NEAR_MISSES:
        raise InputError("a near miss needs at least two positions")
    finder = _Finder(random.Random(seed), int(shape[1]), int(shape[2]), moves)
    sorts = [only] if only else [MATES] if most == 1 else [MATES, NEAR_MISSES]
    return (finder.find(sort == MATES, least, most) for sort in itertools.cycle(sorts))


def _king_squares(belief: Positions) -> int:
    """On how many Black's king may stand."""
    movers, straight, _, leapers, _ = belief.T
    return len(np.unique(straight & leapers & ~movers))


class _Finder:
    def __init__(self, generator: random.Random, files: int, ranks: int, moves: int) -> None:
        self._random, self._files, self._ranks, self._moves = generator, files, ranks, moves
        self._referee, self._planner = Referee(files, ranks, Allowance()), Planner(DEFAULT_ALGORITHM, True, _MEMORY)
        self._world = model_of(np.empty((0, 0), np.int64), files, ranks).world

    def find(self, wants_mate: bool, least: int, most: int) -> Mapping[str, Any]:
        least = round(least * max(most / 2 / least, 1) ** self._random.random())  # or nearly all would be small
        for _ in range(MAX_GAMES):
            for belief in self._beliefs_of_game(least):
                if len(belief) > most:
                    break
                if len(belief) >= least and self._is_wanted(belief, wants_mate):
                    fens = sorted(format_fen(position, self._files, self._ranks) for position in belief.tolist())
                    return {"max_moves": self._moves, "expected": self._moves if wants_mate else None, "fens": fens}
        raise InputError(f"{MAX_GAMES:,} games gave no such problem; allow a wider range of positions, or fewer moves")

    def _is_wanted(self, belief: Positions, wants_mate: bool) -> bool:
        """Most beliefs are hopeless, and short searches of a few positions show it soonest."""
        sample = belief[self._random.sample(range(len(belief)), min(len(belief), 6))]
        if len(belief) > 1 and not self._are_mates_alone(sample, max(self._moves - 1, min(self._moves, 2))):
            return False
        whole = self._search(belief, self._moves)
        if wants_mate:
            return whole.plan > 0 and whole.need == self._moves
        return whole.status == RUNNING and not whole.plan and self._are_mates_alone(belief, self._moves)

    def _are_mates_alone(self, positions: Positions, moves: int) -> bool:
        return all(self._search(position[None], moves).plan for position in positions)

    def _search(self, belief: Positions, moves: int) -> Progress:
        return self._planner.run(self._world, belief, moves, Progress(1), node_limit=_NODE_LIMIT)

    def _beliefs_of_game(self, size: int) -> Iterator[Positions]:
        """At each of White's turns. White tries moves that are legal in some position of its belief."""
        referee, belief = self._referee, self._start(size)
        truth, is_large = belief[0], size > _LARGE_BELIEF
        for _ in range(_GAME_LENGTH):
            yield belief
            moves, announcements, following = referee.moves_from(truth, WHITE)
            if not moves:
                return
            while (move := self._random_try(belief)) not in moves:
                belief = referee.after_try(belief, move, None)
            belief = referee.after_try(belief, move, announcements[moves.index(move)])
            moves, announcements, following = referee.moves_from(following[moves.index(move)], BLACK)
            if not moves:
                return
            reply = self._random.randrange(len(moves))
            truth, belief = following[reply], referee.after_reply(belief, announcements[reply])
            if not len(belief) or (is_large and _king_squares(belief) > _MOST_KING_SQUARES):
                return

    def _random_try(self, belief: Positions) -> int:
        return self._random.choice(self._referee.moves_from(belief[self._random.randrange(len(belief))], WHITE)[0])

    def _start(self, size: int) -> Positions:
        """White is far ahead. Black has more men where the belief is to be larger."""
        squares, choose = self._files * self._ranks, self._random
        while True:
            white = choose.choices("QQRRRBBNNP", k=choose.randint(2, 3 + squares // 32))
            black = choose.choices("ppppppnnbr", k=min(choose.randint(0, 1) + size.bit_length() // 3, squares // 5))
            cells = ["K", "k", *white, *black, *"1" * (squares - 2 - len(white) - len(black))]
            choose.shuffle(cells)
            ranks = ("".join(cells[first : first + self._files]) for first in range(0, squares, self._files))
            try:
                start = np.array([parse_fen("/".join(ranks)).words], np.uint64).view(np.int64)
            except InputError:
                continue
            if self._referee.first_impossible(start, WHITE) is None:
                return start
