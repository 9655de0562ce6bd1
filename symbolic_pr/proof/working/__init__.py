"""The operations of a derivation that take several steps and choose them themselves."""
