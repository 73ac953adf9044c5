"""Memory for kernels to work in."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from storage.cache import HUGE_PAGE

Records = Any
"""An array of a structured type. Kernels read its fields as attributes, and Python by name."""

CACHE_LINE = 64


def aligned_zeros[Element: np.generic](dtype: type[Element], *shape: int) -> NDArray[Element]:
    """Starts on a cache line, so that no vector lies across two. Pages that are never touched take no memory."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % CACHE_LINE :][:size].view(dtype).reshape(shape)


def in_huge_pages[Element: np.generic](array: NDArray[Element]) -> NDArray[Element]:
    """A copy for reading at random. NumPy asks for huge pages from 4 MB on, and gets them where they are aligned."""
    memory = np.empty(array.nbytes + 2 * HUGE_PAGE, np.uint8)
    copy = memory[-memory.ctypes.data % HUGE_PAGE :][: array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy
