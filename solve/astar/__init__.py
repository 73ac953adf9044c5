"""A*, for puzzles where IDA* would meet the same states without end, or where moves have costs."""
