"""Fresh numbers for the variants of a problem."""
