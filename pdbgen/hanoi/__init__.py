"""The towers of Hanoi, with any number of pegs."""
