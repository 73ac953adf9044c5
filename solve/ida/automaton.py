"""The automaton that keeps a search from redundant sequences of moves. Each puzzle finds its own sequences.

It is a table `[state, move]` of next states, in which 0 forbids the move.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from storage.cache import NodeCache

Automaton = NDArray[np.int32]


def remembered(name: str, moves: int, learn: Callable[[], Automaton], cache: NodeCache) -> Automaton:
    """The name must change whenever what is learnt does."""
    return cache.derived(f"moves-{name}", lambda: learn().view(np.uint8).reshape(-1)).view(np.int32).reshape(-1, moves)


def forbidding(
    unpruned: Automaton, starts: NDArray[np.int64], words: NDArray[np.uint8], lengths: NDArray[np.int64]
) -> Automaton:
    """Also forbids each of `words`, which is `[word, move]`, from its start. No word is a part of another.

    It is Aho and Corasick's automaton, made a depth at a time. A new state is a start and a prefix of some words, and
    its row begins as that of its longest proper suffix that is a state. The states of `unpruned` keep their numbers.
    """
    table, moves = unpruned.copy(), unpruned.shape[1]
    states, left = starts, np.arange(len(words))
    for depth in range(lengths.max(initial=0)):
        edges, ends = states * moves + words[left, depth], lengths[left] == depth + 1
        table.reshape(-1)[edges[ends]] = 0
        branches, numbers = np.unique(edges[~ends], return_inverse=True)
        first, suffixes = len(table), table.reshape(-1)[branches]
        table.reshape(-1)[branches] = first + np.arange(len(branches))
        table = np.concatenate([table, table[suffixes]])
        states, left = first + numbers, left[~ends]
    return table
