"""Learns which sequences of a permutation puzzle's moves are redundant, as the automaton that the search follows.

A sequence is redundant if a shorter one, or an equally long one that is earlier in the order of the moves, has the same
effect. A solution that always takes the first move that can lead to one holds none, at either end. To keep every
optimal solution, only those with a strictly shorter equal count.
"""

import numpy as np

from pdbgen.permutations.groups import IDENTITY
from pdbgen.permutations.mechanism import Mechanism
from solve.ida.automaton import Automaton, forbidding, remembered
from storage.cache import NodeCache
from storage.tables import digest_of

_MOST_SEQUENCES, _LONGEST = 60_000, 16
_LEARNER_VERSION = 2


def cached_automaton(mechanism: Mechanism, keeps_ties: bool, cache: NodeCache) -> Automaton:
    name = f"{digest_of(mechanism.definition)}{'-ties' * keeps_ties}-v{_LEARNER_VERSION}"
    return remembered(name, len(mechanism.moves), lambda: learn_automaton(mechanism, keeps_ties), cache)


def learn_automaton(mechanism: Mechanism, keeps_ties: bool, most_sequences: int = _MOST_SEQUENCES) -> Automaton:
    """It starts in state 1."""
    found = _redundant(mechanism, keeps_ties, most_sequences)
    words = np.frombuffer(b"".join(word.ljust(_LONGEST) for word in found), np.uint8).reshape(-1, _LONGEST)
    unpruned = np.indices((2, len(mechanism.moves)), np.int32)[0]
    return forbidding(unpruned, np.ones(len(found), np.int64), words, np.array(list(map(len, found)), np.int64))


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
