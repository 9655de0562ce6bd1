"""The ranges of sums and products, which the rules for sums take to run forwards."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..errors import Unsupported
from ..expr.build import INFINITY
from ..expr.nodes import ONE, Expr, Reduce, Sym, Trait
from ..expr.walk import children, mentions, substitute, walk
from .scalars import Scalar

if TYPE_CHECKING:
    from .normal import Algebra

UNNAMED_COUNT = Sym("items", traits=frozenset({Trait.COUNT}))


def length(expr: Reduce) -> Expr:
    """How many values the index takes, if no condition leaves any out."""
    return (expr.upper or UNNAMED_COUNT) + 1 - (expr.lower or ONE)


def is_endless(expr: Reduce) -> bool:
    return INFINITY in walk(*filter(None, (expr.lower, expr.upper)))


def is_never_empty(algebra: Algebra, expr: Reduce) -> bool:
    return not expr.conditions and bool(algebra.scalar(length(expr)).is_positive)


def require_forward(algebra: Algebra, expr: Expr, around: Sequence[Reduce] = ()) -> None:
    """Refuse a range that runs backwards: a reader takes it for empty, and the rules for a negated sum.

    Limits that are free symbols, as in a sum from m to n, are taken to be in order.
    """
    if isinstance(expr, Reduce) and (expr.lower or expr.upper) and not is_endless(expr):
        is_driven = any(mentions(length(expr), outer.index) for outer in around)
        shortest = _least(algebra, length(expr), around)
        if shortest.is_negative or (is_driven and not shortest.is_nonnegative):
            raise Unsupported("the range of a sum may run backwards")
    for child in children(expr):
        require_forward(algebra, child, (*around, expr) if isinstance(expr, Reduce) else around)


def _least(algebra: Algebra, size: Expr, around: Sequence[Reduce]) -> Scalar:
    for outer in reversed(around):
        if mentions(size, outer.index) and not algebra.scalar(size).is_nonnegative:
            slope = algebra.scalar(substitute(size, {outer.index: outer.index + 1}) - size)
            if not slope.is_Number:
                raise Unsupported("the range of a sum is not linear in the outer index")
            end = (outer.lower or ONE) if slope > 0 else (outer.upper or UNNAMED_COUNT)
            size = substitute(size, {outer.index: end})
    return algebra.scalar(size)
