"""Random games. Each follows from the seed and its own number alone, so any worker can make any of them."""

from fractions import Fraction

import numpy as np
import xxhash
from numpy.typing import NDArray

from pdbgen.kernels.compiling import helper, kernel, subroutine
from pdbgen.kernels.intrinsics import scrambled
from pdbgen.kernels.structs import Struct, struct, struct_at
from solve.games.floats.pipeline import FROM_SWEEPS, PROVED, prove
from solve.games.floats.settling import settle
from solve.games.floats.workspace import OPEN, Work, Workspace
from solve.games.game import MAX, MIN, RANDOM, SINK, Game
from solve.games.shapes import Shape
from solve.resident import NO_DEADLINE

OUTCOME = np.dtype([("above_half", "i8"), ("steps", "i8"), ("error_bound", "f8")])
"""`above_half` is negative for a game that needs fractions."""
_MOST_DRAWS, _MOST_REDRAWN_NODES = 30, 2000
"""A small game is drawn again while most of its values are 0 or 1. A large one is like any other of its shape."""


@struct
class Dice(Struct):
    max_nodes: int
    min_nodes: int
    random_nodes: int
    degree: int
    weights: int
    exit_percent: int
    is_stopping: int
    seed: int
    state: int


class RandomGames:
    def __init__(self, shape: Shape, seed: int) -> None:
        self._size, self._arcs = shape.nodes, (shape.nodes - 2) * shape.degree
        self._dice = Dice.of(**vars(shape), seed=xxhash.xxh3_64_intdigest(str(seed).encode()) >> 1)
        self._workspace = Workspace(self._size, self._arcs)
        self._workspace.work.deadline = NO_DEADLINE

    def game(self, number: int) -> Game:
        _draw_game(self._workspace.work.address, self._dice.address, number)
        size, arcs = self._size, self._arcs
        lengths = {"kinds": size, "first_arcs": size + 1, "targets": arcs, "weights": arcs, "sink_ranks": size}
        kinds, first_arcs, targets, weights, ranks = (
            self._workspace.arrays[key][:end].copy() for key, end in lengths.items()
        )
        return Game(kinds, first_arcs, targets, weights, ranks, (Fraction(0), Fraction(1)))

    def solved(self, numbers: range, start: int) -> tuple[NDArray[np.void], NDArray[np.float64], NDArray[np.int32]]:
        """A row of `OUTCOME`, of values and of choices for each."""
        work, outcomes = self._workspace.work, np.empty(len(numbers), OUTCOME)
        values, choices = np.empty((len(numbers), self._size)), np.empty((len(numbers), self._size), np.int32)
        work.start = start
        _solve_games(
            work.address, self._dice.address, np.arange(numbers.start, numbers.stop), outcomes, values, choices
        )
        return outcomes, values, choices


@kernel
def _draw_game(work_address: int, dice_address: int, number: int) -> None:
    _draw(struct_at(Work, work_address), struct_at(Dice, dice_address), number)


@kernel
def _solve_games(
    work_address: int,
    dice_address: int,
    numbers: NDArray[np.int64],
    outcomes: NDArray[np.void],
    values: NDArray[np.float64],
    choices: NDArray[np.int32],
) -> None:
    work = struct_at(Work, work_address)
    for place in range(len(numbers)):
        _draw(work, struct_at(Dice, dice_address), numbers[place])
        outcome = outcomes[place]
        outcome["above_half"] = work.above_half if prove(work, FROM_SWEEPS) == PROVED else -1
        outcome["steps"], outcome["error_bound"] = work.steps, work.error_bound
        for node in range(work.size):
            values[place, node], choices[place, node] = work.values[node], work.choices[node]


@helper
def _below(dice: Dice, end: int) -> int:
    dice.state += 1
    return int((scrambled(scrambled(dice.state)) >> 32 & 0xFFFFFFFF) * end >> 32)


@subroutine
def _draw(work: Work, dice: Dice, number: int) -> None:
    dice.state = scrambled(scrambled(number) + dice.seed)
    moving = dice.max_nodes + dice.min_nodes + dice.random_nodes
    work.size, work.payoff_count, work.grain, work.payoffs[0], work.payoffs[1] = moving + 2, 2, 1.0, 0.0, 1.0
    for node in range(moving + 3):
        work.first_arcs[node], work.kinds[node], work.sink_ranks[node] = (
            min(node, moving) * dice.degree,
            SINK,
            node > moving,
        )
    for _ in range(_MOST_DRAWS):
        _draw_kinds(work, dice, moving)
        for node in range(moving):
            _draw_arcs(work, dice, node, moving)
        if work.size > _MOST_REDRAWN_NODES:
            return
        settle(work)
        between = 0
        for node in range(work.size):
            between += work.ranks[node] == OPEN
        if 2 * between > work.size:
            return


@helper
def _draw_kinds(work: Work, dice: Dice, moving: int) -> None:
    """The two nodes before the sinks are random."""
    for node in range(moving):
        kind = MAX if node < dice.max_nodes else MIN if node < dice.max_nodes + dice.min_nodes else RANDOM
        other = _below(dice, node + 1) if node < moving - 2 else node
        work.kinds[node] = work.kinds[other]
        work.kinds[other] = kind


@helper
def _draw_arcs(work: Work, dice: Dice, node: int, moving: int) -> None:
    """In a stopping game, a player's arcs and a random node's first all lead to later nodes."""
    first, is_random, total = node * dice.degree, work.kinds[node] == RANDOM, 0
    for arc in range(first, first + dice.degree):
        least = node + 1 if dice.is_stopping and (arc == first or not is_random) else 0
        work.targets[arc] = least + _below(dice, moving - least)
        work.weights[arc] = 1 + _below(dice, dice.weights) if is_random and dice.weights > 1 else 1
        total += work.weights[arc]
    for arc in range(first, first + dice.degree):
        work.chances[arc] = work.weights[arc] / total
    if node >= moving - 2:
        work.targets[first] = node + 2
    elif is_random and _below(dice, 100) < dice.exit_percent:
        work.targets[first] = moving + _below(dice, 2)
