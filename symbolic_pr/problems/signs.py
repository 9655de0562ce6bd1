"""Comparisons of exact values that may hold symbols.

Where the declared ranges do not settle one, it is settled at a reference point, and the inequality is kept as a
condition that the solution states.
"""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import sympy
from numpy.typing import NDArray

from ..errors import InputError
from .tidy import DIGITS, factored
from .values import Exact

Array = NDArray[np.float64]


class Signs:
    def __init__(self, ranges: Mapping[Exact, str], reference: Mapping[Exact, Exact]) -> None:
        self.ranges, self.reference = ranges, dict(reference)
        # Each of these is assumed to be positive.
        self.conditions: list[Exact] = []

    def precise(self, value: Exact) -> Exact:
        value = sympy.sympify(value)
        # With exact numbers put in, SymPy would try to take high roots of them.
        near = {s: sympy.N(self.reference[s], 2 * DIGITS) for s in value.free_symbols & self.reference.keys()}
        return sympy.N(value.xreplace(near), DIGITS)

    def number(self, value: Exact) -> float:
        return float(value) if getattr(value, "is_Rational", True) else float(self.precise(value))

    def array(self, matrix: Exact) -> Array:
        if isinstance(matrix, np.ndarray):
            return matrix
        return np.array([self.number(entry) for entry in matrix.flat()]).reshape(matrix.shape)

    def of(self, value: Exact) -> int:
        """-1, 0 or 1."""
        if not isinstance(value, sympy.Basic) or value.is_Rational:
            return bool(value > 0) - bool(value < 0)
        terms = [self.precise(term) for term in sympy.Add.make_args(value)]
        if sympy.oo in map(abs, terms):
            return 1 if sympy.oo in terms else -1
        if not all(term.is_real for term in terms):
            raise InputError("a value is not a real number")
        total = sum(terms)
        sign = 0 if abs(total) <= max(map(abs, terms)) * 1e-25 else 1 if total > 0 else -1
        if value.free_symbols and sign:
            self._assume(sign * value)
        return sign

    def _assume(self, positive: Exact) -> None:
        """Each factor keeps the sign that it has at the reference point, which is a simpler thing to state."""
        for factor in _deciding_factors(positive):
            condition = sympy.expand(factor * (1 if self.precise(factor) > 0 else -1), log=False)
            if condition not in self.conditions and not self._is_evident(condition):
                self.conditions.append(condition)

    def _is_evident(self, value: Exact) -> bool:
        shares = {s: s / (1 + s) for s, kind in self.ranges.items() if kind == "probability"}
        if value.is_positive or sympy.factor(value.xreplace(shares)).is_positive:
            return True
        symbol, *others = value.free_symbols
        is_quadratic = not others and value.is_polynomial(symbol) and sympy.degree(value, symbol) == 2
        return bool(is_quadratic and sympy.discriminant(value, symbol).is_negative)

    def hold_at(self, point: Mapping[Exact, Exact]) -> bool:
        values = (sympy.N(condition.xreplace(point)) for condition in self.conditions)
        return all(value.is_positive for value in values)

    def compare(self, first: Exact, second: Exact) -> int:
        return 0 if first == second else self.of(first - second)

    def ascending(self, values: Iterable[Exact]) -> list[Exact]:
        """Without repeats. Only neighbours are compared, so that few conditions arise."""
        ordered: list[Exact] = []
        for value in sorted(values, key=self.precise):
            if not ordered or self.compare(value, ordered[-1]):
                ordered.append(value)
        return ordered

    def least(self, values: list[Exact]) -> list[int]:
        """The places of the least value: more than one in a tie."""
        best = min(range(len(values)), key=lambda n: self.precise(values[n]))
        return [n for n, value in enumerate(values) if self.compare(value, values[best]) == 0]

    def require_positive(self, value: Exact, key: str) -> Exact:
        if self.of(value) <= 0:
            raise InputError(f"{key}: must be positive")
        return value

    def require_probability(self, value: Exact, key: str) -> Exact:
        if self.of(value) <= 0 or self.of(1 - value) <= 0:
            raise InputError(f"{key}: must lie between 0 and 1")
        return value


def _deciding_factors(value: Exact) -> Iterator[Exact]:
    """Simple expressions whose signs fix that of the value."""
    if not value.free_symbols:
        return
    if value.is_Mul:
        for factor in value.args:
            yield from _deciding_factors(factor)
    elif value.is_Pow or isinstance(value, sympy.Abs):
        yield from _deciding_factors(value.args[0])
    elif isinstance(value, sympy.log):
        yield from _deciding_factors(value.args[0] - 1)
    elif (ratio := _ratio_of_exponentials(value)) is not None:
        yield from _deciding_factors(sympy.expand_log(sympy.log(ratio), force=True))
    elif (
        value.is_Add
        and not (product := factored(sympy.logcombine(value, force=True) if _is_logs(value) else value)).is_Add
    ):
        yield from _deciding_factors(product)
    elif not isinstance(value, sympy.exp):
        yield value


def _ratio_of_exponentials(value: Exact) -> Exact:
    """a / b for the difference a - b of two positive multiples of exponentials, and otherwise None."""
    if not value.is_Add or len(value.args) != 2:
        return None
    ratio = sympy.powsimp(-value.args[0] / value.args[1])
    return ratio if ratio.is_positive and any(isinstance(f, sympy.exp) for f in sympy.Mul.make_args(ratio)) else None


def _is_logs(value: Exact) -> bool:
    return all(isinstance(term.as_coeff_Mul()[1], sympy.log) for term in value.args)
