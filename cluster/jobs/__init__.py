"""Builds and batches that run on a standing cluster by themselves, and that any machine can follow."""

from cluster.jobs.job import Job, JobStatus, find, stored
from cluster.jobs.submitting import submit_batch, submit_build

__all__ = ["Job", "JobStatus", "find", "stored", "submit_batch", "submit_build"]
