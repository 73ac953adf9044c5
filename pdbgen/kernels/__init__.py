"""What every compiled kernel is made with: the decorators, and machine instructions that Numba lacks."""
