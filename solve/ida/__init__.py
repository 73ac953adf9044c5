"""IDA* that expands a batch of nodes at a time, for any puzzle that supplies the steps in `steps`."""
