"""Tells how large a search will be before it is run."""
