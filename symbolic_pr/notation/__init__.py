"""LaTeX as typed trees, under what a derivation has declared."""
