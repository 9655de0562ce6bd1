"""Named formulas, taken from the results of derivations, and how to recognise them by meaning."""
