"""The files that games come in."""
