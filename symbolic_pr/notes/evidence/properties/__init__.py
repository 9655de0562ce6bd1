"""What an edit undoes may be true of the symbols: a law is symmetric, a matrix idempotent, a superscript a label.

Each such property is one function, which names the slips that it can explain.
"""

from . import of_calculus, of_chance, of_matrices, of_notation, of_problems
from .near_miss import NearMiss

_PROPERTIES = [
    each for topic in (of_notation, of_matrices, of_calculus, of_problems, of_chance) for each in topic.PROPERTIES
]


def may_be_a_property(miss: NearMiss) -> bool:
    return any(miss.edit.slip in slips and applies(miss) for slips, applies in _PROPERTIES)


__all__ = ["NearMiss", "may_be_a_property"]
