"""What the words around formulas say: sentences, declarations, and the mood of a formula."""
