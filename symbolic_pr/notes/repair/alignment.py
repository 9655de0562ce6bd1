"""Two members laid side by side: where they differ by one slip, and where by more."""

from collections.abc import Sequence
from typing import NamedTuple

from ...expr.nodes import Add, Call, Div, Expr, Mul, Neg, Pow, Transpose
from ...expr.walk import all_factors, children, is_func, terms_of, unsigned, walk
from .change import is_same_operation
from .edits import MINUS_ONE, TWO, Slip


class Difference(NamedTuple):
    slip: Slip | None
    before: Expr
    after: Expr


def differences(before: Expr, after: Expr) -> list[Difference]:
    if before == after:
        return []
    if slip := slip_between(before, after):
        return [Difference(slip, before, after)]
    if isinstance(before, Add) or isinstance(after, Add):
        return _in_order(terms_of(before), terms_of(after))
    if isinstance(before, Neg) != isinstance(after, Neg):
        bodies = (unsigned(side) for side in (before, after))
        return [Difference(Slip.SIGN, before, after), *differences(*bodies)]
    if all_factors(before)[1:] or all_factors(after)[1:]:
        return _in_order(all_factors(before), all_factors(after))
    is_other_function = isinstance(before, Call) and isinstance(after, Call) and before.head != after.head
    if is_other_function or is_func(before, "opaque") or not _is_of_one_form(before, after):
        return [Difference(None, before, after)]
    pairs = zip(children(before), children(after), strict=True)
    return [each for pair in pairs for each in differences(*pair)]


def _is_of_one_form(before: Expr, after: Expr) -> bool:
    """Also two members of one family, whose indices are then compared."""
    family = getattr(before, "family", None)
    return is_same_operation(before, after) or (bool(family) and family == getattr(after, "family", None))


def slip_between(before: Expr, after: Expr) -> Slip | None:
    for longer, shorter in ((before, after), (after, before)):
        if isinstance(longer, Transpose) and longer.arg == shorter:
            return Slip.TRANSPOSE
        if isinstance(longer, Pow) and longer.base == shorter and longer.exponent in (TWO, MINUS_ONE):
            return Slip.POWER if longer.exponent == TWO else Slip.INVERSE
    return Slip.RATIO if isinstance(before, Div) and after == Div(before.bottom, before.top) else None


def _in_order(before: Sequence[Expr], after: Sequence[Expr]) -> list[Difference]:
    """Parts are paired from both ends for as long as they are alike. What is left between is one difference."""
    olds, news, found = list(before), list(after), []
    for end in (0, -1):
        while olds and news:
            inner = differences(olds[end], news[end])
            changed = sum(len(walk(each.before, each.after)) for each in inner if not each.slip)
            if 2 * changed >= len(walk(olds[end], news[end])):
                break
            found += inner
            del olds[end], news[end]
    rest = [Difference(None, Mul(tuple(olds)), Mul(tuple(news)))] if olds or news else []
    return found + rest
