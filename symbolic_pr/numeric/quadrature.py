"""Integrals by the trapezoid rule, after a change of variable that makes the integrand vanish at both ends.

The integrand is evaluated on the whole grid at once, in floats or in mpmath. A library routine would walk the
tree once for every point, which is a hundred times slower.
"""

from __future__ import annotations

import math
import operator
from fractions import Fraction
from functools import lru_cache, reduce
from typing import TYPE_CHECKING

import numpy as np

from ..errors import Unsupported
from ..expr.build import INFINITY, MINUS_INFINITY, ln
from ..expr.nodes import Add, Call, Div, Expr, Func, Integral, Mul, Neg, Pow, Reduce, Rel, Transpose
from ..expr.shapes import shape_of
from ..expr.walk import mentions, rational, walk
from ..work import spend
from .arithmetic import FLOATS, Arithmetic, Value, combined
from .samples import Undefined

if TYPE_CHECKING:
    from .evaluate import Evaluator

_REACH, _THINNING = 4, 4
_SMOOTH, _KINKED = 1e-9, 1e-2
_POINTWISE = {"ln": "log"} | {name: name for name in ("log", "exp", "sqrt", "sin", "cos", "tanh", "arctan", "erf")}


@lru_cache(maxsize=12)
def _rule(arithmetic: Arithmetic, infinite_ends: int) -> tuple[Value, Value]:
    """Nodes and weights for the whole line, for (0, ∞) and for (-1, 1)."""
    steps = np.array(
        [Fraction(n, arithmetic.nodes) for n in range(-_REACH * arithmetic.nodes, _REACH * arithmetic.nodes + 1)]
    )
    t, apply = arithmetic.array(steps), arithmetic.function
    if infinite_ends == 2:
        nodes, slopes = apply("sinh", t) * 2, apply("cosh", t) * 2
    elif infinite_ends == 1:
        nodes = apply("exp", t - apply("exp", -t))
        slopes = nodes * (apply("exp", -t) + 1)
    else:
        nodes, slopes = apply("tanh", apply("sinh", t)), apply("cosh", t) / apply("cosh", apply("sinh", t)) ** 2
    return nodes, slopes / arithmetic.nodes


class Quadrature:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self.arithmetic = evaluator, evaluator.arithmetic
        # Each variable of integration has an axis of its own, the innermost first.
        self.grids: dict[Expr, Value] = {}

    def integral(self, expr: Integral) -> Value:
        nodes, weights = self._grid(expr)
        if self.arithmetic is not FLOATS:
            # In long floats the full grid of a double integral takes minutes. The test of convergence still holds.
            if self.grids or any(isinstance(node, Integral) for node in walk(expr.body)):
                nodes, weights = nodes[::_THINNING], weights[::_THINNING] * _THINNING
            spend(len(nodes) * math.prod(grid.size for grid in self.grids.values()) * len(walk(expr.body)))
        axis = (-1, *[1] * len(self.grids))
        outer, self.grids = self.grids, {**self.grids, expr.variable: nodes.reshape(axis)}
        terms = weights.reshape(axis) * self._value(expr.body)
        self.grids = outer
        if not self.evaluator.allow_complex and any(term.imag for term in np.ravel(terms)[:: len(nodes) // 16]):
            raise Undefined
        fine, coarse = terms.sum(axis=0), terms[::2].sum(axis=0) * 2
        has_kink = any(getattr(n, "name", getattr(n, "op", "")) in {"max", "min"} for n in walk(expr.body))
        size = np.max(abs(terms).sum(axis=0))
        # An integral that has not converged must not pass for a value.
        if np.max(abs(fine - coarse) + abs(terms[0]) + abs(terms[-1])) > size * (_KINKED if has_kink else _SMOOTH):
            raise Undefined
        return fine

    def _grid(self, expr: Integral) -> tuple[Value, Value]:
        if expr.lower is None or expr.upper is None or len(self.grids) > 1 or not shape_of(expr.variable).is_scalar:
            raise Unsupported("only definite integrals in one or two variables are evaluated")
        ends = [self._limit(end) for end in (expr.lower, expr.upper) if end not in (MINUS_INFINITY, INFINITY)]
        nodes, weights = _rule(self.arithmetic, 2 - len(ends))
        if len(ends) == 2:
            radius = (ends[1] - ends[0]) / 2
            return nodes * radius + (ends[0] + radius), weights * radius
        return (nodes * (1 if expr.upper == INFINITY else -1) + ends[0] if ends else nodes), weights

    def _limit(self, end: Expr) -> Value:
        if any(mentions(end, variable) for variable in self.grids):
            raise Unsupported("the limits of an inner integral depend on the outer variable")
        return self.evaluator.value(end)

    def _value(self, expr: Expr) -> Value:
        if expr in self.grids:
            return self.grids[expr]
        if not any(mentions(expr, variable) for variable in self.grids):
            if isinstance(value := self.evaluator.value(expr), np.ndarray):
                raise Unsupported("integrals of vectors and matrices are not evaluated")
            return value
        match expr:
            case Add(terms):
                return reduce(np.add, map(self._value, terms))
            case Mul(factors):
                return reduce(np.multiply, map(self._value, factors))
            case Neg(arg):
                return -self._value(arg)
            case Div(top, bottom):
                # Far out, a posterior is 0/0 in floats; the weight that multiplies it vanishes there too.
                below = self._value(bottom)
                return np.divide(self._value(top), np.where(abs(below) < 1e-300, 1, below))
            case Pow(base, exponent):
                power = rational(exponent)
                return np.power(
                    self._value(base), int(power) if power and power.denominator == 1 else self._value(exponent)
                )
            case Transpose(arg):
                return self._value(arg)
            case Call(_, args) if not any(isinstance(arg, Rel) for arg in args):
                return self.evaluator.apply(expr, [self._value(arg) for arg in args])
            case Reduce(op):
                values = [self._value(expr.body) for _ in self.evaluator.terms(expr)]
                return combined(op, values, self.arithmetic, operator.mul)
            case Integral():
                return self.integral(expr)
            case Func("max" | "min" as op, args):
                return combined(op, [self._value(arg) for arg in args], self.arithmetic)
            case Func("abs" | "conj" as name, (arg,)):
                return abs(self._value(arg)) if name == "abs" else np.conj(self._value(arg))
            case Func("log", (arg, base)):
                return self._value(ln(arg) / ln(base))
            case Func(name, (arg,)) if name in _POINTWISE:
                return self.arithmetic.function(_POINTWISE[name], self._value(arg))
        raise Unsupported("an integrand is not evaluated")
