"""A density whose only exponential grows with the square of a residual, so that it has no integral.

    p(x | μ) ∝ exp(‖x - μ‖² / 2)

Beside a second exponential, it may be left over from completing a square.
"""

from collections.abc import Iterator

from ...expr.build import PI
from ...expr.nodes import Add, Call, Div, Expr, Func, Num, Pow, Sym
from ...expr.walk import all_factors, children, is_func, mentions, rational, walk
from ..judging.links import Judged
from ..model.definitions import is_probability
from ..repair.spelling import Patch
from ..suspicion import Suspicion, plain

_NORMAL_CONSTANT = 1 / Func("sqrt", (2 * PI,))


def growing_density(link: Judged) -> Iterator[Suspicion]:
    claim, name = link.claim, link.claim.setting.members()[0]
    if claim.relation not in {"=", "∝"} or not claim.is_readable or link.standing.is_settled:
        return
    if not isinstance(name, Call) or not isinstance(name.args[0], Sym):
        return
    is_normalised = _NORMAL_CONSTANT in all_factors(claim.sides[1])
    if not (is_probability(name) or is_normalised):
        return
    exponents = [node.args[0] for node in walk(claim.sides[1]) if is_func(node, "exp")]
    is_a_factor = any(is_func(factor, "exp") for factor in all_factors(claim.sides[1]))
    if len(exponents) == 1 and is_a_factor and exponents[0].span and _grows(exponents[0], name.args[0], is_normalised):
        span = exponents[0].span
        patch = Patch(span, "-" + claim.setting.page.source.math[slice(*span)])
        yield plain("named-formula", span, "this density does not integrate to one: a sign is wrong", patch)


def _grows(exponent: Expr, variable: Sym, is_normalised: bool) -> bool:
    """It is the square of a residual, times numbers and other squares. After 1/√(2π), the variable will do."""
    parts = [part for factor in all_factors(exponent) for part in _above_and_below(factor)]
    squares = [children(part)[0] for part, is_above in parts if is_above and _is_a_square(part)]
    residuals = (base.args[0] if is_func(base, "norm") else base for base in squares)
    is_positive = all(isinstance(part, Num) or _is_a_square(part) for part, _ in parts)
    return is_positive and any(
        (is_normalised or isinstance(each, Add)) and mentions(each, variable) for each in residuals
    )


def _above_and_below(factor: Expr) -> list[tuple[Expr, bool]]:
    if not isinstance(factor, Div):
        return [(factor, True)]
    return [(part, side is factor.top) for side in (factor.top, factor.bottom) for part in all_factors(side)]


def _is_a_square(part: Expr) -> bool:
    return isinstance(part, Pow) and rational(part.exponent) == 2
