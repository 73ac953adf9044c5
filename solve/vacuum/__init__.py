"""Vacuum worlds whose moves may drop dirt."""
