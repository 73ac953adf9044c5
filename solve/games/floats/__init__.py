"""Values in floating point, between bounds that are proved."""
