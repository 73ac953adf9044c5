"""Values as fractions, by the classic algorithms."""
