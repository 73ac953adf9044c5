"""The vector instructions that differ by processor, against NumPy."""

import os
import platform
import subprocess
import sys

import numba
import numpy as np
import pytest
from llvmlite.binding import get_host_cpu_features

from pdbgen.kernels.intrinsics import pointer
from pdbgen.kernels.vectors import LANES, lanes_in, leading, load, permute, store


@numba.njit
def look_up_and_list(table, indices, mask, found, first_half, listed):
    looked_up = permute(pointer(table), load(pointer(indices), LANES))
    store(pointer(found), looked_up)
    store(pointer(first_half), leading(looked_up, 32))
    store(pointer(listed), lanes_in(mask))


def agree_with_numpy():
    generator = np.random.default_rng(4)
    for share in np.linspace(0, 1, 200):
        table, indices = generator.integers(256, size=(2, LANES), dtype=np.uint8)
        flags, (found, first_half, listed) = generator.random(LANES) < share, np.zeros((3, LANES), np.uint8)
        mask = np.packbits(flags, bitorder="little").view("<i8")[0]
        look_up_and_list(table, indices, mask, found, first_half, listed)
        assert found.tolist() == table[indices % LANES].tolist()
        assert first_half.tolist() == [*found[:32], *[0] * 32]
        assert listed[: flags.sum()].tolist() == np.flatnonzero(flags).tolist() and listed.max() < LANES


def test_on_this_processor():
    agree_with_numpy()


@pytest.mark.parametrize("feature", ["", "avx2"])
def test_on_a_lesser_processor(feature):
    if feature and not get_host_cpu_features().get(feature):
        pytest.skip(f"this {platform.machine()} processor has no {feature}")
    lesser = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": feature and f"+{feature}"}
    subprocess.run([sys.executable, __file__], env=lesser, check=True)


if __name__ == "__main__":
    agree_with_numpy()
