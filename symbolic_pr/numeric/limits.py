"""Limits and infinite sums. One that has not settled is undefined, and never passes for a value."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from ..errors import Unsupported
from ..expr.build import INFINITY, MINUS_INFINITY
from ..expr.nodes import Expr, Operator, Reduce, Rel, Sym, Trait
from .arithmetic import Value, long_floats
from .samples import Undefined

if TYPE_CHECKING:
    from .evaluate import Evaluator

_MAX_TERMS, _PATIENCE, _NEGLIGIBLE_TERMS = 2000, 100, 4
# Not whole, so that sin(πx) does not seem to settle.
_OFFSETS = (Fraction(137, 100), Fraction(2719, 10))


def series(evaluator: Evaluator, expr: Reduce) -> Value:
    if expr.op != "sum" or expr.conditions or expr.lower is None:
        raise Unsupported("of infinite ranges, only plain sums are evaluated")
    first, outer, tolerance = evaluator.integer(expr.lower), evaluator.bound, evaluator.arithmetic.step**4
    total, sizes = 0, []
    for position in range(first, first + _MAX_TERMS):
        evaluator.bound = {**outer, expr.index: position}
        term = evaluator.value(expr.body)
        total = total + term
        sizes.append(np.max(abs(term)))
        if len(sizes) % (3 * _NEGLIGIBLE_TERMS) == 0:
            recent, largest = max(sizes[-_NEGLIGIBLE_TERMS:]), max(sizes)
            if recent <= largest * tolerance:
                evaluator.bound = outer
                return total
            if len(sizes) > _PATIENCE and recent > largest / 100_000:
                break
    raise Undefined


def limit(evaluator: Evaluator, expr: Operator) -> Value:
    """Of a limit, or of the value at a point."""
    match expr.name, expr.under:
        case "at" | "lim", (Rel(_, Sym() as variable, target),) if not variable.traits & {Trait.INDEX, Trait.COUNT}:
            if expr.name == "at":
                return evaluator.value_with(variable, evaluator.value(target), expr.body)
            return _approached(evaluator, variable, target, expr.body)
    raise Unsupported("this limit or extremum is not evaluated")


def _approached(evaluator: Evaluator, variable: Sym, target: Expr, body: Expr) -> Value:
    """The variable goes so near that what is left lies below the caller's precision, with digits to spare."""
    digits = evaluator.arithmetic.digits
    fine = evaluator.in_arithmetic(long_floats(10 * digits))
    far = [fine.arithmetic.number(offset * 10 ** (2 * digits)) for offset in _OFFSETS]
    if target in (INFINITY, MINUS_INFINITY):
        sides = [[distance if target == INFINITY else -distance for distance in far]]
    else:
        sides = [[fine.value(target) + sign / distance for distance in far] for sign in (1, -1)]
    values = []
    for side in sides:
        try:
            values += [fine.value_with(variable, point, body) for point in side]
        except Undefined:
            continue  # x ln x has only one side.
    if not values or max(np.max(abs(v - values[0])) for v in values) * 10 ** (digits - 2) > 1:
        raise Undefined
    evaluator.inputs |= {
        key: evaluator.arithmetic.taken(v) for key, v in fine.inputs.items() if key not in evaluator.inputs
    }
    return evaluator.arithmetic.taken(values[0] * (np.max(abs(values[0])) * 10**digits > 1))
