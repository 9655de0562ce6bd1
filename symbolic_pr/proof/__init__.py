"""Verdicts, the one function that gives them, and derivations made of judged steps."""
