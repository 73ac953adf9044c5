"""Sliding-tile puzzles: boards, patterns, and the index of their tables."""
