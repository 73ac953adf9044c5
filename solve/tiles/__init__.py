"""Sliding-tile instances: reading, solving, checking and generating them."""
