"""Puzzles given by rules over variables, which may have conditions and costs, and need not have inverses."""
