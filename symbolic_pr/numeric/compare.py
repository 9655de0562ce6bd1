"""Whether two formulas take the same values, and a small counterexample if they do not."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from ..errors import Unsupported
from ..expr.build import INFINITY
from ..expr.expectation import as_weighted_sums
from ..expr.nodes import Derivative, Expr, Integral, Num, Operator, Reduce, Sym
from ..expr.walk import free_symbols, is_complex, is_func, open_indices, walk
from .arithmetic import FLOATS, Arithmetic, Value, long_floats
from .evaluate import Evaluator
from .samples import Sample, Undefined

SAMPLES = 10
RECHECK_DIGITS = 60
# Plain arithmetic is evaluated only once, and can afford more.
ARITHMETIC_DIGITS = 400
INTEGRAL_DIGITS = 20
_FEWEST_SAMPLES = 3
# The first four samples cover every sign.
_SCREENED = 4
_TRIES, _HOPELESS = 90, 20
_FLOAT_TOLERANCE = 1e-7


@dataclass(frozen=True)
class Point:
    """Some formulas evaluated at one sample."""

    exprs: Sequence[Expr]
    evaluator: Evaluator
    values: list[Value]

    @property
    def gap(self) -> Value:
        return _size(self.values[0] - self.values[1])

    @property
    def scale(self) -> Value:
        return max(map(_size, self.values))

    @property
    def residual(self) -> float:
        return float(self.gap / max(self.scale, 1))

    @property
    def agrees(self) -> bool:
        return self.residual <= _FLOAT_TOLERANCE

    def at_precision(self, digits: int) -> "Point":
        return _point(self.exprs, self.evaluator.sample, long_floats(digits))


def _size(value: Value) -> Value:
    return abs(value).max() if isinstance(value, np.ndarray) else abs(value)


def _point(exprs: Sequence[Expr], sample: Sample, arithmetic: Arithmetic) -> Point:
    evaluator = Evaluator(sample, arithmetic, allow_complex=is_complex(*exprs))
    return Point(exprs, evaluator, [evaluator.evaluate(expr) for expr in exprs])


@lru_cache(maxsize=64)
def _float_point(exprs: tuple[Expr, ...], number: int) -> Point:
    """Remembered, because a verdict is asked for right after the same sides were screened."""
    return _point(exprs, Sample(exprs, number), FLOATS)


def points(*exprs: Expr, wanted: int = SAMPLES) -> Iterator[Point]:
    """The formulas at samples inside their domain. Too few such samples is `Unsupported`, never a pass."""
    exprs = tuple(map(as_weighted_sums, exprs))
    is_closed = not any(map(free_symbols, exprs))
    found = 0
    for number in range(1 if is_closed else _TRIES):
        with suppress(Undefined):
            yield _float_point(exprs, number)
            found += 1
        if found == wanted:
            return
        if number == _HOPELESS and not found:
            break
    if found < (1 if is_closed else min(wanted, _FEWEST_SAMPLES)):
        raise Unsupported("it is undefined or too large at the values that were tried")


def is_approximated(*exprs: Expr) -> bool:
    """Whether there is an integral, a limit or an infinite sum, for which many digits cost too much."""
    return any(
        isinstance(node, Integral | Operator) or (isinstance(node, Reduce) and node.upper == INFINITY)
        for node in walk(*exprs)
    )


def untried_case(tried: Sequence[Point]) -> bool:
    """Whether a formula by cases has one that no sample reached."""
    taken = {case for point in tried for case in point.evaluator.cases_taken}
    formulas = (node for node in walk(*tried[0].exprs) if is_func(node, "cases"))
    return any((node, number) not in taken for node in formulas for number in range(len(node.args[::2])))


def value_at(expr: Expr, values: Mapping[Any, Value], sizes: Mapping[Sym, int] | None = None) -> Value:
    """The value in floats at given values of all the symbols, which have numbers as indices."""
    evaluator = Evaluator(Sample([expr], 0), FLOATS, allow_complex=is_complex(expr))
    evaluator.inputs, evaluator.bound = dict(values), dict(sizes or {})
    result = evaluator.evaluate(expr)
    if missing := evaluator.inputs.keys() - values.keys():
        raise ValueError(f"no value is given for {missing}")
    return result


@lru_cache(maxsize=1024)
def seems_equal(left: Expr, right: Expr) -> bool:
    """A quick screen in floats, for searches. It never gives a verdict."""
    tolerance = 1e-3 if any(isinstance(node, Derivative) for node in walk(left, right)) else _FLOAT_TOLERANCE
    try:
        return all(point.residual <= tolerance for point in points(left, right, wanted=_SCREENED))
    except Unsupported:
        return False


def really_differs(point: Point) -> Point | None:
    """Recheck with mpmath. A real difference stays the same when the precision doubles; rounding does not."""
    with suppress(Undefined):
        return recheck(point)
    return None


def recheck(point: Point) -> Point | None:
    """As `really_differs`, but raises `Undefined` if mpmath cannot tell."""
    digits = RECHECK_DIGITS if point.evaluator.inputs else ARITHMETIC_DIGITS
    if is_approximated(*point.exprs):
        digits = INTEGRAL_DIGITS
    coarse = point.at_precision(digits)
    if coarse.gap * 10 ** (digits - 8) <= coarse.scale:
        return None
    fine = point.at_precision(2 * digits)
    return fine if abs(fine.gap - coarse.gap) * 1000 < fine.gap else None


def simplest_difference(left: Expr, right: Expr) -> Point | None:
    """A rechecked difference at small whole numbers, where there is one."""
    for number in range(24):
        with suppress(Undefined):
            point = _point((left, right), Sample((left, right), number, small=True), FLOATS)
            if not point.agrees and (checked := really_differs(point)):
                return checked
    return None


def agrees_when_rounded(left: Expr, right: Expr, literals: Sequence[Num], slack: Fraction = Fraction(1, 2)) -> bool:
    """Whether moving each literal by `slack` of its last printed place can close the gap."""
    left, right = as_weighted_sums(left), as_weighted_sums(right)
    for point in points(left, right, wanted=_SCREENED):
        difference = point.values[0] - point.values[1]
        room = 1e-12 * point.scale
        for literal in literals:
            evaluator = Evaluator(point.evaluator.sample, FLOATS, allow_complex=point.evaluator.allow_complex)
            evaluator.shifted_literals = {literal.span: slack / 10**literal.places}
            with suppress(Undefined):
                room = room + abs(evaluator.evaluate(left) - evaluator.evaluate(right) - difference)
        if np.any(abs(difference) > room * 1.0001):
            return False
    return True


def constant_ratio(top: Expr, bottom: Expr, *, tolerance: float = 0.02) -> float | None:
    """The number c with top ≈ c · bottom at every sample. The usual tolerance allows for rounded coefficients."""
    try:
        pairs = [[np.ravel(value) for value in point.values] for point in points(top, bottom, wanted=_SCREENED)]
    except Unsupported:
        return None
    if any(len(above) != len(below) for above, below in pairs):
        return None
    above, below = (np.concatenate(side) for side in zip(*pairs, strict=True))
    if np.iscomplexobj(above) or np.iscomplexobj(below) or _size(below) < 1e-9 or _size(above) < 1e-9:
        return None
    ratio = float((above / _size(below)) @ (below / _size(below)) / np.sum((below / _size(below)) ** 2))
    return ratio if _size(above - ratio * below) <= tolerance * _size(above) else None


def is_multiple(top: Expr, bottom: Expr) -> bool:
    return constant_ratio(top, bottom, tolerance=_FLOAT_TOLERANCE) is not None


def free_indices(*exprs: Expr) -> list[Sym]:
    return list(dict.fromkeys(index for expr in exprs for index in open_indices(expr)))
