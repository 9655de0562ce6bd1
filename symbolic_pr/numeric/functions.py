"""Unknown functions: smooth ones with random coefficients, of the kind that their traits ask for."""

from fractions import Fraction
from random import Random

from ..expr.nodes import Trait
from .arithmetic import Arithmetic, Value


def unknown_function(
    traits: frozenset[Trait], base: Value, inputs: list[Value], random: Random, arithmetic: Arithmetic
) -> Value:
    """`base` is the sample of the function's name, and gives it its sign. Inputs may be whole grids."""

    def wave(values: list[Value]) -> Value:
        """Between -1 and 1."""
        phase = sum(value * arithmetic.number(Fraction(random.randint(9, 63), 64)) for value in (1, *values))
        return arithmetic.function("sin", phase * 3 if len(values) < len(inputs) else phase)

    def bell() -> Value:
        """A normal density in the first input, whose place and width depend on the others."""
        centre, width = wave(inputs[1:]), wave(inputs[1:]) / 4 + 1
        height = arithmetic.function("sqrt", 2 * arithmetic.constant("pi")) * width
        return arithmetic.function("exp", -(((inputs[0] - centre) / width) ** 2) / 2) / height

    if Trait.DENSITY in traits:
        return (bell() + bell() * 2) / 3
    if Trait.DECAYING in traits:
        return bell() * base + bell() * inputs[0]
    return (wave(inputs) + 2) * base / 3
