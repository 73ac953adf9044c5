"""Instances in, results out: `batch` solves any number of them."""

from solve.batches import batch
from solve.results import Result

__all__ = ["Result", "batch"]
