"""Exact algebra in symbolic dimension. It says "proved" or "don't know", and never refutes."""
