"""Breadth-first search of an abstract state space, in shards that each own a part of the index."""
