"""Instances in, results out: `batch` solves any number of them."""

# ruff: noqa: E402 (a module in the way is named before it causes an obscure error)
from pdbgen.shadowing import require_unshadowed

require_unshadowed("solve")

from solve.batches import batch
from solve.belief.plan_graph import plan_dot, plan_text
from solve.predicting import predict
from solve.prediction.records import Prediction
from solve.reporting.reports import report
from solve.results import Result
from solve.selecting import select

__all__ = ["Prediction", "Result", "batch", "plan_dot", "plan_text", "predict", "report", "select"]
