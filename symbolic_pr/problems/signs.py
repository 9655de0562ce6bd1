"""Comparisons of exact values that may hold symbols.

Where the declared ranges do not settle one, it is settled at a reference point, and the inequality is kept as a
condition that the solution states.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray

from ..errors import InputError
from .formulas import Exact

DIGITS = 40
Array = NDArray[np.float64]


class Signs:
    def __init__(self, ranges: Mapping[Exact, str], reference: Mapping[Exact, Exact]) -> None:
        self.ranges, self.reference = ranges, dict(reference)
        # Each of these is assumed to be positive.
        self.conditions: list[Exact] = []

    def precise(self, value: Exact) -> Exact:
        return sympy.N(sympy.sympify(value).xreplace(self.reference), DIGITS, chop=sympy.Float(10) ** -300)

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
        factors = sympy.Mul.make_args(sympy.factor(positive))
        open_factors = [f for f in factors if f.free_symbols and not self._is_evident(f) and not self._is_evident(-f)]
        condition = sympy.Mul(*(f.base if f.is_Pow and f.exp == -1 else f for f in open_factors))
        condition *= 1 if self.precise(condition) > 0 else -1
        if open_factors and condition not in self.conditions:
            self.conditions.append(condition)

    def _is_evident(self, value: Exact) -> bool:
        shares = {s: s / (1 + s) for s, kind in self.ranges.items() if kind == "probability"}
        return bool(value.is_positive or sympy.factor(value.xreplace(shares)).is_positive)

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


def _radicals(value: Exact) -> set[Exact]:
    return {power.base for power in value.atoms(sympy.Pow) if not power.exp.is_Integer}


def tidy(value: Any) -> Any:
    """The shortest of a few cheap rewritings. `simplify` is avoided, because it can run without end."""
    if isinstance(value, sympy.MatrixBase):
        return value.applyfunc(tidy)
    value = sympy.sympify(value)
    if value.is_Atom or sympy.count_ops(value) > 250:
        return value
    if value.has(sympy.Float):
        return value.evalf(DIGITS)
    value = value.func(*map(tidy, value.args)) if value.is_Function or value.is_Pow else value
    value = value.replace(lambda e: e.is_Function and e is not value, lambda e: e.func(*map(tidy, e.args)))
    options = [value, sympy.expand(value, power_exp=False, log=False)]
    if value.free_symbols or any(p.exp.is_negative for p in value.atoms(sympy.Pow)):
        hidden = {f: sympy.Dummy() for f in value.atoms(sympy.Function)}
        options.append(sympy.factor(value.xreplace(hidden)).xreplace({d: f for f, d in hidden.items()}))
    if not value.free_symbols and not value.atoms(sympy.Function) and len(_radicals(value)) < 3:
        options.append(sympy.expand(sympy.radsimp(sympy.expand(value))))
    return min(options, key=lambda option: len(str(option)))
