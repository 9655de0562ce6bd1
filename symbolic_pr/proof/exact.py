"""What a verdict asks of the algebra. SymPy is loaded only by the process that answers."""

from functools import lru_cache

from ..delegate import delegated
from ..expr.nodes import Expr, Sym


# Under --watch nearly every claim is one that was asked before.
@lru_cache(maxsize=1024)
def proves_equal(left: Expr, right: Expr) -> bool:
    return left == right or _proves_equal(left, right)


@delegated
def _proves_equal(left: Expr, right: Expr) -> bool:
    from ..algebra import prove

    return prove.proves_equal(left, right)


@delegated
def only_drops_terms(before: Expr, after: Expr, index: Sym) -> bool:
    from ..algebra import prove

    return prove.only_drops_terms(before, after, index)


@delegated
def has_sign(expr: Expr, *, strictly: bool) -> bool:
    """Whether it is evidently positive, or at least not negative."""
    from ..algebra import signs

    return signs.is_positive(expr) if strictly else signs.is_nonnegative(expr)
