"""Learns which sequences of the blank's moves are redundant, as the automaton that the search kernel follows.

A breadth-first search from each cell finds every sequence that ends on the same board as a shorter one, or as an
equally long one that comes earlier in the order of the moves. The first solution in that order contains no such
sequence, so forbidding them all keeps it (Taylor and Korf, 1993). To keep every optimal solution, only the
sequences with a strictly shorter equal are forbidden.

A *word* is a sequence in an int64: a leading 1, then two bits for each move.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, pointer, prefetch, shifted
from pdbgen.tiles.grid import MOVES, OFF_BOARD, Grid
from solve.ida.automaton import Automaton, forbidding, remembered
from storage.cache import NodeCache
from workers.resources import usable_cores

MAX_LENGTH = 30
_CELLS_PER_WORD = 12
_IS_OLD = 1 << 62
_LOOKAHEAD = 16
_LEARNER_VERSION = 1


class _Paths(NamedTuple):
    words: NDArray[np.int64]
    boards: NDArray[np.int64]
    """`[path, 2]`: the tiles on the first 24 cells, 5 bits each. They imply the 25th."""
    blanks: NDArray[np.int8]

    @classmethod
    def room_for(cls, count: int) -> _Paths:
        return cls(np.empty(count, np.int64), np.empty((count, 2), np.int64), np.empty(count, np.int8))

    def part(self, chosen: slice | NDArray[np.bool_]) -> _Paths:
        return _Paths(self.words[chosen], self.boards[chosen], self.blanks[chosen])


def cached_automaton(grid: Grid, length: int, keeps_ties: bool, cache: NodeCache) -> Automaton:
    name = f"{grid}-length-{length}{'-ties' * keeps_ties}-v{_LEARNER_VERSION}"
    return remembered(name, len(MOVES), lambda: learn_automaton(grid, length, keeps_ties), cache)


def length_within(grid: Grid, paths: int) -> int:
    """The longest sequences of which there are no more than about this many from one cell."""
    ways = {(cell, OFF_BOARD): 1 / grid.cells for cell in range(grid.cells)}
    for length in range(MAX_LENGTH):
        longer: dict[tuple[int, int], float] = {}
        for (cell, previous), count in ways.items():
            for target in set(grid.neighbours[cell]) - {OFF_BOARD, previous}:
                longer[target, cell] = longer.get((target, cell), 0) + count
        if sum((ways := longer).values()) > paths:
            return max(length, 2)
    return MAX_LENGTH


def learn_automaton(grid: Grid, length: int, keeps_ties: bool = False) -> Automaton:
    """Forbids the redundant sequences of up to `length` moves. With the blank on cell c, it starts in state c + 1.

    An entry that is not 0 is the next state `<< 8 |` the move.
    """
    neighbours = np.array(grid.neighbours, np.int8)
    with ThreadPoolExecutor(min(usable_cores(), 4)) as threads:
        redundant = list(threads.map(lambda cell: _redundant(neighbours, cell, length, keeps_ties), range(grid.cells)))

    groups = [(cell, moves, words) for cell in range(grid.cells) for moves, words in _rules(grid, cell, redundant)]
    cells, lengths = np.repeat([group[:2] for group in groups], [len(group[2]) for group in groups], axis=0).T
    aligned = np.concatenate([words << 2 * (MAX_LENGTH - moves) for _, moves, words in groups])
    letters = np.array([(aligned >> 2 * (MAX_LENGTH - 1 - at)).astype(np.uint8) & 3 for at in range(lengths.max())])
    table = forbidding(np.pad(neighbours.astype(np.int32) + 1, ((1, 0), (0, 0))), cells + 1, letters.T, lengths)
    assert len(table) < 1 << 23, "a state must fit in three bytes, and a transition in an int32"
    return np.where(table, table << 8 | np.arange(len(MOVES)), 0).astype(np.int32)


def _rules(
    grid: Grid, cell: int, redundant: Sequence[Sequence[NDArray[np.int64]]]
) -> Iterator[tuple[int, NDArray[np.int64]]]:
    """Lengths, with the words to forbid from a cell. One that ends in a shorter redundant word needs no rule."""
    for first, target in enumerate(grid.neighbours[cell]):
        if target != OFF_BOARD:
            yield 2, np.array([(4 | first) << 2 | 3 - first])  # a move and its undoing
            for moves, words in list(enumerate(redundant[cell]))[2:]:
                own = words[words >> 2 * (moves - 1) == 4 | first]
                tails = own & ((1 << 2 * (moves - 1)) - 1) | 1 << 2 * (moves - 1)
                yield moves, own[~np.isin(tails, redundant[target][moves - 1], assume_unique=True)]


def _redundant(neighbours: NDArray[np.int8], start: int, length: int, keeps_ties: bool) -> list[NDArray[np.int64]]:
    """By length, the redundant words whose every prefix is not."""
    level = _Paths.room_for(1)
    level.words[0], level.blanks[0] = 1, start
    for half, cells in enumerate((range(_CELLS_PER_WORD), range(_CELLS_PER_WORD, 2 * _CELLS_PER_WORD))):
        level.boards[0, half] = sum((cell + 1) << 5 * (cell % _CELLS_PER_WORD) for cell in cells if cell != start)
    earlier, found = level.part(slice(0)), [np.empty(0, np.int64)]
    for _ in range(length):
        longer = _Paths.room_for(4 * len(level.words))
        longer = longer.part(slice(_extend(neighbours, level, start, longer)))
        # A move changes the distance from the start by one, so only the level before the last can be met again.
        seen = np.zeros((1 << (3 * (len(longer.words) + len(earlier.words)) // 2).bit_length(), 2), np.int64)
        is_new = np.empty(max(len(longer.words), len(earlier.words)), np.bool_)
        _mark_new(seen, earlier.boards, _IS_OLD, keeps_ties, is_new)
        _mark_new(seen, longer.boards, 0, keeps_ties, is_new)
        is_new = is_new[: len(longer.words)]
        found.append(longer.words[~is_new])
        earlier, level = level, longer.part(is_new)
    return found


@kernel
def _extend(neighbours: NDArray[np.int8], paths: _Paths, start: int, longer: _Paths) -> int:
    """Writes each path with each move that does not undo its last, in order. Returns their number."""
    count, last_cell = 0, 2 * _CELLS_PER_WORD
    for path in range(len(paths.words)):
        blank, board = paths.blanks[path], shifted(pointer(paths.boards), 2 * path)
        for move in range(4):
            source = neighbours[blank, move]
            if source == OFF_BOARD or (paths.words[path] > 1 and paths.words[path] & 3 == 3 - move):
                continue
            tile = _tile_on(board, source) if source < last_cell else _missing_tile(board, start)
            after = shifted(pointer(longer.boards), 2 * count)
            after[0], after[1] = board[0], board[1]
            for cell in (blank, source):
                if cell < last_cell:
                    after[cell // _CELLS_PER_WORD] ^= tile << 5 * (cell % _CELLS_PER_WORD)
            longer.words[count], longer.blanks[count] = paths.words[path] << 2 | move, source
            count += 1
    return count


@helper
def _tile_on(board: Pointer, cell: int) -> int:
    tile: int = board[cell // _CELLS_PER_WORD] >> 5 * (cell % _CELLS_PER_WORD) & 31
    return tile


@helper
def _missing_tile(board: Pointer, start: int) -> int:
    """The tile on the 25th cell. Tiles are named 1 to 25 by their first cells, and the blank took the start's."""
    tile = 25 * 26 // 2 - (start + 1)
    for cell in range(2 * _CELLS_PER_WORD):
        tile -= _tile_on(board, cell)
    return tile


@helper
def _home_row(board: Pointer, rows: int) -> int:
    row: int = ((board[0] * 0x2545F4914F6CDD1D >> 29 ^ board[1]) * 0x5851F42D4C957F2D >> 32) & (rows - 1)
    return row


@kernel
def _mark_new(
    seen: NDArray[np.int64], boards: NDArray[np.int64], age: int, keeps_ties: bool, is_new: NDArray[np.bool_]
) -> None:
    """Adds boards to an open hash table. `age` is 0 or _IS_OLD, and is kept in a spare bit."""
    table, rows = pointer(seen), len(seen)
    for number in range(len(boards)):
        ahead = shifted(pointer(boards), 2 * min(number + _LOOKAHEAD, len(boards) - 1))
        prefetch(shifted(table, 2 * _home_row(ahead, rows)))
        board = shifted(pointer(boards), 2 * number)
        row = _home_row(board, rows)
        while table[2 * row] and (table[2 * row] != board[0] or table[2 * row + 1] & ~_IS_OLD != board[1]):
            row = (row + 1) & (rows - 1)
        is_new[number] = not table[2 * row] or (keeps_ties and not table[2 * row + 1] & _IS_OLD)
        if not table[2 * row]:
            table[2 * row], table[2 * row + 1] = board[0], board[1] | age
