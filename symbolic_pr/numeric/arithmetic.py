"""The two number systems that a formula is evaluated in: NumPy's floats and mpmath's long ones.

A value is an array whose last three axes are worlds, rows and columns. Each bound variable adds an axis in front.
Outside its domain a value is NaN, so one bad world does not spoil the batch.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ..work import spend

Value = Any
_SINGULAR = 1e10
# mpmath never overflows, so exp(exp(x)) would not end.
_MAX_ARGUMENT = 1e300


def _or_nan(function: Callable[[float], float]) -> Callable[[Value], Value]:
    def guarded(number: float) -> float:
        try:
            return function(number)
        except (ValueError, OverflowError, TypeError):
            return math.nan

    return np.vectorize(guarded, otypes=[float])


@lru_cache(maxsize=1024)
def _float_of(top: int, bottom: int) -> Value:
    return np.full((1, 1, 1), top / bottom if abs(top) < int(_MAX_ARGUMENT) * bottom else math.nan)


_SPECIAL = {name: _or_nan(getattr(math, name)) for name in ("gamma", "erf", "erfc")}


class Arithmetic:
    """NumPy's floats."""

    # Of finite differences.
    step: Value = 2e-4
    cost = 1

    def number(self, value: Fraction | int) -> Value:
        return _float_of(*value.as_integer_ratio())

    def constant(self, name: str) -> Value:
        return np.full((1, 1, 1), {"pi": np.pi, "e": np.e, "i": 1j}[name])

    def lifted(self, floats: Value) -> Value:
        return floats

    def floats(self, value: Value) -> Value:
        return value

    def function(self, name: str, value: Value, *, is_complex: bool = False) -> Value:
        if name in _SPECIAL:
            return _SPECIAL[name](np.where(np.imag(value) == 0, np.real(value), np.nan))
        return getattr(np, name)(value + 0j if is_complex and name in {"log", "sqrt"} else value)

    def power(self, base: Value, exponent: Value, *, is_complex: bool = False) -> Value:
        return (base + 0j if is_complex else base) ** exponent

    def quotient(self, top: Value, bottom: Value) -> Value:
        return top / (bottom if np.count_nonzero(bottom) == bottom.size else np.where(bottom == 0, np.nan, bottom))

    def inverse(self, matrices: Value) -> Value:
        is_bad = self.determinant(matrices) == 0
        inverse = np.linalg.inv(np.where(is_bad | ~_finite(matrices), np.eye(matrices.shape[-1]), matrices))
        return np.where(is_bad | ~(largest(matrices) * largest(inverse) < _SINGULAR), np.nan, inverse)

    def determinant(self, matrices: Value) -> Value:
        found = np.linalg.det(matrices)[..., None, None]
        # Rounding must not make a singular matrix look regular to a logarithm.
        bound = np.linalg.norm(matrices, axis=-1, keepdims=True).prod(axis=-2, keepdims=True)
        return np.where(abs(found) < 1e-14 * bound, 0, found)

    def eigen(self, matrices: Value, *, is_symmetric: bool) -> tuple[Value, Value]:
        """Eigenvalues in a row, ascending if the matrices are symmetric, and eigenvectors in columns."""
        is_usable = _finite(matrices)
        values, vectors = (np.linalg.eigh if is_symmetric else np.linalg.eig)(np.where(is_usable, matrices, 0))
        return np.where(is_usable, values[..., None, :], np.nan), vectors


class LongFloats(Arithmetic):
    """mpmath in a context of its own, since its default precision is global."""

    cost = 200

    def __init__(self, digits: int) -> None:
        import mpmath

        self.context = mpmath.mp.clone()
        self.context.dps = digits
        self._converted = np.frompyfunc(self.context.convert, 1, 1)
        self.step = self.context.mpf(10) ** -(digits // 6)

    def number(self, value: Fraction | int) -> Value:
        return np.full((1, 1, 1), self.context.mpf(value.numerator) / value.denominator, dtype=object)

    def constant(self, name: str) -> Value:
        return np.full((1, 1, 1), +getattr(self.context, "j" if name == "i" else name), dtype=object)

    def lifted(self, floats: Value) -> Value:
        return self._converted(np.asarray(floats).astype(object))

    def floats(self, value: Value) -> Value:
        converted = value.astype(complex)
        return converted if converted.imag.any() else converted.real

    def function(self, name: str, value: Value, *, is_complex: bool = False) -> Value:
        return self._each(getattr(self.context, name.replace("arc", "a")), is_complex or name == "exp", value)

    def power(self, base: Value, exponent: Value, *, is_complex: bool = False) -> Value:
        return self._each(self.context.power, is_complex, base, exponent)

    def quotient(self, top: Value, bottom: Value) -> Value:
        return top / np.where(bottom == 0, self.context.nan, bottom)

    def _each(self, function: Callable[..., Value], is_complex: bool, *values: Value) -> Value:
        def guarded(*numbers: Value) -> Value:
            try:
                result = function(*numbers) if abs(numbers[-1]) < _MAX_ARGUMENT else self.context.nan
            except (ArithmeticError, ValueError):
                return self.context.nan
            return result if is_complex or not result.imag or numbers[0].imag else self.context.nan

        return np.frompyfunc(guarded, len(values), 1)(*values)

    def inverse(self, matrices: Value) -> Value:
        # Counterexamples are mostly 2×2, where mpmath's general routines take far longer than the formula.
        if matrices.shape[-1] == 2:
            adjugate = transposed(matrices[..., ::-1, ::-1]) * np.array([[1, -1], [-1, 1]], dtype=object)
            return self.quotient(adjugate, self.determinant(matrices))
        return self._each_matrix(lambda matrix: (matrix**-1).tolist(), matrices, matrices.shape[-2:])

    def determinant(self, matrices: Value) -> Value:
        if matrices.shape[-1] == 2:
            return matrices[..., :1, :1] * matrices[..., 1:, 1:] - matrices[..., :1, 1:] * matrices[..., 1:, :1]
        return self._each_matrix(lambda matrix: self.context.mpf(1) * self.context.det(matrix), matrices, (1, 1))

    def eigen(self, matrices: Value, *, is_symmetric: bool) -> tuple[Value, Value]:
        def stacked(matrix: Value) -> list[Value]:
            values, vectors = (self.context.eigsy if is_symmetric else self.context.eig)(matrix)
            return [list(values), *vectors.tolist()]

        size = matrices.shape[-1]
        spend(30 * matrices.size * size)
        both = self._each_matrix(stacked, matrices, (size + 1, size))
        return both[..., :1, :], both[..., 1:, :]

    def _each_matrix(self, function: Callable[[Value], Value], matrices: Value, shape: tuple[int, ...]) -> Value:
        spend(8 * matrices.size * matrices.shape[-1])
        results = np.full((*matrices.shape[:-2], *shape), self.context.nan, dtype=object)
        # A finite difference changes one matrix of many.
        first_places: dict[tuple[object, ...], tuple[int, ...]] = {}
        for place in np.ndindex(matrices.shape[:-2]):
            if (first := first_places.setdefault(tuple(matrices[place].flat), place)) != place:
                results[place] = results[first]
            elif _finite(self.floats(matrices[place])):
                with suppress(ZeroDivisionError):
                    results[place] = function(self.context.matrix(matrices[place].tolist()))
        return results


def largest(value: Value) -> Value:
    return abs(value) if value.shape[-2:] == (1, 1) else np.maximum.reduce(abs(value), (-2, -1), keepdims=True)


def is_number(value: Value) -> bool:
    return bool(value.shape[-2:] == (1, 1))


def transposed(value: Value) -> Value:
    return value.swapaxes(-2, -1)


def _finite(matrices: Value) -> Value:
    return np.isfinite(matrices).all(axis=(-2, -1), keepdims=True)


FLOATS = Arithmetic()
long_floats = cache(LongFloats)
