"""Instances in, results out: `batch` solves any number of them."""

from solve.batches import batch
from solve.results import Result
from solve.selecting import select

__all__ = ["Result", "batch", "select"]
