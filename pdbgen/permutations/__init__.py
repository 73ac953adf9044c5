"""Puzzles whose moves permute and twist pieces, whatever the state: cubes, pancakes, TopSpin, users' own."""
