"""When a build can afford a checkpoint. One is about as large as the table, so that depends on the store's speed."""

import os
import time
from collections.abc import Callable

from pdbgen.errors import InputError

INTERVAL_VARIABLE = "PDBGEN_CHECKPOINT_SECONDS"
LEAST_SECONDS, SHARE = 20, 0.08
"""One is made once the search since the last has taken this long, and the last took at most this share of that."""
_TRIAL_STRIDE = 32
_TRIAL_OPTIMISM = 2
"""A short write may go no further than the system's buffers."""


class CheckpointPace:
    def __init__(self) -> None:
        given = os.environ.get(INTERVAL_VARIABLE)
        try:
            self._fixed_interval = float(given) if given else None
        except ValueError:
            raise InputError(f"{INTERVAL_VARIABLE} is a number of seconds, not {given!r}") from None
        self._last_saved, self._cost = time.monotonic(), 0.0

    def offer(self, save: Callable[[], None], try_saving: Callable[[int], float]) -> None:
        """Saves if it is time. `try_saving` writes every so many chunks, and returns the share that those are."""
        elapsed = (began := time.monotonic()) - self._last_saved
        if self._fixed_interval is None and not self._cost and elapsed >= LEAST_SECONDS:
            share = try_saving(_TRIAL_STRIDE)
            self._cost = _TRIAL_OPTIMISM * (time.monotonic() - began) / share
        if elapsed >= (
            max(LEAST_SECONDS, self._cost / SHARE) if self._fixed_interval is None else self._fixed_interval
        ):
            began = time.monotonic()
            save()
            self._last_saved, self._cost = time.monotonic(), time.monotonic() - began
