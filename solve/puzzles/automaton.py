"""Learns which sequences of a permutation puzzle's moves are redundant, as the automaton that the search follows.

A sequence is redundant if a shorter one, or an equally long one that is earlier in the order of the moves, has the same
effect. A solution that always takes the first move that can lead to one holds none, at either end. To keep every
optimal solution, only those with a strictly shorter equal count.
"""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from pdbgen.permutations.groups import IDENTITY
from pdbgen.permutations.mechanism import Mechanism
from storage.cache import NodeCache
from storage.tables import digest_of

_MOST_SEQUENCES, _LONGEST = 60_000, 16
_LEARNER_VERSION = 2


def cached_automaton(mechanism: Mechanism, keeps_ties: bool, cache: NodeCache) -> NDArray[np.int32]:
    name = f"moves-{digest_of(mechanism.definition)}{'-ties' * keeps_ties}-v{_LEARNER_VERSION}"
    return cache.derived(name, lambda: learn_automaton(mechanism, keeps_ties).view(np.uint8).reshape(-1)).view(np.int32)


def learn_automaton(mechanism: Mechanism, keeps_ties: bool, most_sequences: int = _MOST_SEQUENCES) -> NDArray[np.int32]:
    """`[state, move]`: the next state, or 0 to forbid the move. It starts in 1."""
    matcher = _matcher(_redundant(mechanism, keeps_ties, most_sequences), len(mechanism.moves))
    return np.pad(matcher + 1, ((1, 0), (0, 0)))


def _redundant(mechanism: Mechanism, keeps_ties: bool, most_sequences: int) -> set[bytes]:
    """Those of which no part is redundant."""
    moves = [(bytes([number]), move[: mechanism.points]) for number, move in enumerate(mechanism.moves)]
    level, lengths, found = {b"": IDENTITY[: mechanism.points]}, {IDENTITY[: mechanism.points]: 0}, set()
    for length in range(1, _LONGEST + 1):
        if length > 2 and len(level) * len(moves) > most_sequences:
            break
        longer = {}
        for word, effect in level.items():
            table = effect.ljust(256)
            for letter, move in moves:
                if (word + letter)[1:] in level:
                    first = lengths.get(after := move.translate(table))
                    if first is None or (keeps_ties and first == length):
                        longer[word + letter], lengths[after] = after, length
                    else:
                        found.add(word + letter)
        level = longer
    return found


def _matcher(forbidden: Collection[bytes], count: int) -> NDArray[np.int32]:
    """Aho and Corasick's. A state is the longest end of the moves so far that starts a forbidden word; -1 forbids."""
    prefixes = sorted(
        {b"", *(word[:length] for word in forbidden for length in range(len(word)))}, key=lambda each: (len(each), each)
    )
    numbers = {prefix: number for number, prefix in enumerate(prefixes)} | dict.fromkeys(forbidden, -1)
    table, fallbacks = np.zeros((len(prefixes), count), np.int32), [0] * len(prefixes)
    for number, prefix in enumerate(prefixes):
        table[number] = table[fallbacks[number]]
        for move in range(count):
            if (following := numbers.get(prefix + bytes([move]))) is not None:
                if following > 0:
                    fallbacks[following] = table[number, move]
                table[number, move] = following
    return table
