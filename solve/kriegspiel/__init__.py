"""Guaranteed mates in Kriegspiel, by the Berkeley rules."""
