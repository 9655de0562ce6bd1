"""The two number systems that a formula is evaluated in: NumPy's floats and mpmath's long ones."""

import math
import operator
from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import cache, reduce
from typing import Any, Protocol

import mpmath
import numpy as np

from ..work import spend
from .samples import Exact, Undefined

Value = Any
"""A number, or a two-dimensional array of numbers."""

_SINGULAR = 1e10
# mpmath never overflows, so exp(exp(x)) would not end.
MAX_ARGUMENT = 1e300


class Arithmetic(Hashable, Protocol):
    step: Value
    """Of finite differences."""
    nodes: int
    """Of an integral, for each unit of the transformed variable."""
    digits: int

    def number(self, value: Fraction) -> Value: ...
    def taken(self, value: Value) -> Value: ...
    def array(self, values: Exact) -> Value: ...
    def constant(self, name: str) -> Value: ...
    def function(self, name: str, value: Value) -> Value: ...
    def inverse(self, matrix: Value) -> Value: ...
    def determinant(self, matrix: Value) -> Value: ...
    def eigen(self, matrix: Value, *, symmetric: bool) -> tuple[Value, Value]: ...


class Floats:
    step, nodes, digits = 1e-5, 64, 15

    def taken(self, value: Value) -> Value:
        """From another arithmetic."""
        converted = np.asarray(value, dtype=complex)
        return (converted if converted.imag.any() else converted.real)[()]

    def number(self, value: Fraction) -> Value:
        return float(value)

    def array(self, values: Exact) -> Value:
        return values.astype(float)

    def constant(self, name: str) -> Value:
        return {"pi": np.pi, "e": np.e, "i": 1j}[name]

    def function(self, name: str, value: Value) -> Value:
        if name not in {"gamma", "erf", "erfc"}:
            return getattr(np, name)(value)
        return np.vectorize(getattr(math, name))(value) if np.ndim(value) else getattr(math, name)(value)

    def inverse(self, matrix: Value) -> Value:
        inverse = np.linalg.inv(matrix)
        if abs(matrix).max() * abs(inverse).max() > _SINGULAR:
            raise Undefined
        return inverse

    def determinant(self, matrix: Value) -> Value:
        # Rounding must not make a singular matrix look regular to a logarithm.
        return np.linalg.det(matrix) if np.linalg.matrix_rank(matrix) == len(matrix) else 0.0

    def eigen(self, matrix: Value, *, symmetric: bool) -> tuple[Value, Value]:
        values, vectors = np.linalg.eigh(matrix) if symmetric else np.linalg.eig(matrix)
        return values, vectors


class LongFloats:
    """mpmath in a context of its own, since its default precision is global."""

    def __init__(self, digits: int) -> None:
        self.context = mpmath.mp.clone()
        self.context.dps = self.digits = digits
        self.nodes = 64 + 2 * digits
        self.step = self.context.mpf(10) ** -(digits // 4)

    def number(self, value: Fraction) -> Value:
        return self.context.mpf(value.numerator) / value.denominator

    def taken(self, value: Value) -> Value:
        return np.frompyfunc(self.context.convert, 1, 1)(value)

    def array(self, values: Exact) -> Value:
        return np.vectorize(self.number, otypes=[object])(values)

    def constant(self, name: str) -> Value:
        return +{"pi": self.context.pi, "e": self.context.e, "i": self.context.j}[name]

    def function(self, name: str, value: Value) -> Value:
        if name not in {"log", "sqrt"} and not isinstance(value, np.ndarray) and abs(value) > MAX_ARGUMENT:
            raise Undefined
        return np.frompyfunc(getattr(self.context, name.replace("arc", "a")), 1, 1)(value)

    def inverse(self, matrix: Value) -> Value:
        return np.array(self.context.inverse(self._matrix(matrix, 8)).tolist(), dtype=object)

    def determinant(self, matrix: Value) -> Value:
        return self.context.mpf(1) * self.context.det(self._matrix(matrix, 3))

    def eigen(self, matrix: Value, *, symmetric: bool) -> tuple[Value, Value]:
        values, vectors = (self.context.eigsy if symmetric else self.context.eig)(self._matrix(matrix, 100))
        return np.array(list(values), dtype=object), np.array(vectors.tolist(), dtype=object)

    def _matrix(self, matrix: Value, cost: int) -> Value:
        spend(cost * len(matrix) ** 3)
        return self.context.matrix(matrix.tolist())


def collapsed(array: Value) -> Value:
    return array[0, 0] if array.shape == (1, 1) else array


def multiply(left: Value, right: Value) -> Value:
    if isinstance(left, np.ndarray):
        if left.dtype == object and isinstance(right, np.ndarray):
            spend(left.size * right.shape[1])
        return collapsed(left @ right) if isinstance(right, np.ndarray) else left * right
    return right * left


def combined(
    op: str, terms: list[Value], arithmetic: Arithmetic, times: Callable[[Value, Value], Value] = multiply
) -> Value:
    if op in {"max", "min"}:
        return reduce(np.maximum if op == "max" else np.minimum, terms)
    return reduce(operator.add if op == "sum" else times, terms, arithmetic.number(Fraction(op == "prod")))


FLOATS = Floats()
long_floats = cache(LongFloats)
