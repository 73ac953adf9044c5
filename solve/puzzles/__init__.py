"""Cubes, pancakes, TopSpin, Hanoi and users' own puzzles as kinds of instance."""
