"""The distinct ways in which a puzzle's symmetries let one table be read."""

import numpy as np

from pdbgen.permutations.mechanism import partition_of
from pdbgen.permutations.table import PermutationTable

_VIEWS_OF_TABLE = 8


def renamings_of(table: PermutationTable) -> list[bytes]:
    """Symmetries under which the table sees a state differently. Those that overlap least come first."""
    points = table.mechanism.points
    distinct: dict[tuple[int, ...], bytes] = {}
    for renaming in table.mechanism.symmetries:
        distinct.setdefault(partition_of([table.colours[sticker] for sticker in renaming[:points]]), renaming)
    # A sticker counts as seen if few others share its colour.
    seen = {
        renaming: np.array([1 / partition.count(first) for first in partition])
        for partition, renaming in distinct.items()
    }
    chosen, coverage = list[bytes](), np.zeros(points)
    while seen and len(chosen) < _VIEWS_OF_TABLE:
        chosen.append(min(seen, key=lambda renaming: round(float(coverage @ seen[renaming]), 9)))
        coverage = 0.9 * coverage + seen.pop(chosen[-1])
    return chosen
