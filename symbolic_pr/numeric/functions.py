"""Unknown functions: smooth ones with random coefficients, of the kind that their traits ask for."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from random import Random

import numpy as np

from ..expr.nodes import Trait
from .arithmetic import Arithmetic, Value

_MOST_WAVES = 4


def unknown_function(
    traits: frozenset[Trait], base: Value, inputs: list[Value], seed: str, arithmetic: Arithmetic
) -> Value:
    """`base` is the sample of the function's name, and gives it its shape and sign. Inputs may be whole grids."""
    weights = iter(_weights(seed, _MOST_WAVES * (len(inputs) + 1) * np.size(base), arithmetic))
    if isinstance(base, np.ndarray):
        return np.array([[_entry(traits, entry, inputs, weights, arithmetic) for entry in row] for row in base])
    return _entry(traits, base, inputs, weights, arithmetic)


@lru_cache(maxsize=256)
def _weights(seed: str, count: int, arithmetic: Arithmetic) -> tuple[Value, ...]:
    """Remembered, because a derivative by a matrix calls the same function thousands of times."""
    random = Random(seed)
    return tuple(arithmetic.number(Fraction(random.randint(9, 63), 64)) for _ in range(count))


def _entry(
    traits: frozenset[Trait], base: Value, inputs: list[Value], weights: Iterator[Value], arithmetic: Arithmetic
) -> Value:
    def wave(values: list[Value]) -> Value:
        """Between -1 and 1."""
        phase = sum(value * next(weights) for value in (1, *values))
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
