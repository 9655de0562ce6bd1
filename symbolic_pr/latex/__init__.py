"""LaTeX to tree and back: tokens, groups, chains of relations, the parser and the printer."""
