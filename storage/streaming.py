"""Makes the pieces of a large file on several threads."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

_AHEAD_PER_THREAD = 4


def mapped_ahead[Piece](make: Callable[[int], Piece], numbers: Iterable[int], threads: int) -> Iterator[Piece]:
    """As `map`. Only a few pieces are made before they are asked for, so a slow disk fills no memory."""
    with ThreadPoolExecutor(threads) as executor:
        started = (executor.submit(make, number) for number in numbers)
        waiting = deque(itertools.islice(started, _AHEAD_PER_THREAD * threads))
        while waiting:
            yield waiting.popleft().result()
            waiting.extend(itertools.islice(started, 1))
