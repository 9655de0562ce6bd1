"""The cross-check at random values. It shares nothing with the algebra but the tree."""
