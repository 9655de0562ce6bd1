"""The one place where a claim gets its verdict."""

from contextlib import suppress
from dataclasses import replace

from ..errors import Unsupported
from ..expr.expectation import as_weighted_sums
from ..expr.nodes import Expr, Sym
from ..expr.shapes import UNEQUAL_SHAPES, ShapeError, common_shape
from ..expr.walk import fresh_index, substitute
from ..latex.printer import describe_mismatch, to_latex
from ..numeric.compare import (
    SAMPLES,
    Point,
    is_approximated,
    points,
    really_differs,
    recheck,
    simplest_difference,
    untried_case,
)
from ..numeric.samples import Undefined
from .counterexample import counterexample_at
from .exact import only_drops_terms, proves_equal
from .verdict import Decision, Verdict, unchecked

_BESIDE_A_PROOF = 4


class InternalError(Exception):
    """The algebra proved what the numbers refute: a fault of this package, never of the user."""


def decide(left: Expr, right: Expr) -> Decision:
    """Judge `left = right` as an identity under the traits of its symbols."""
    left, right = as_weighted_sums(left), as_weighted_sums(right)
    try:
        common_shape((left, right), UNEQUAL_SHAPES)
    except ShapeError as error:
        return mismatched(error)
    try:
        tried, difference = _cross_check(left, right, _BESIDE_A_PROOF)
        is_proved = proves_equal(left, right)
        if not (is_proved or difference):
            tried, difference = _cross_check(left, right, SAMPLES)
    except Unsupported as obstacle:
        return unchecked(str(obstacle))
    if is_proved and difference:
        raise InternalError(f"the algebra and the numbers disagree on {to_latex(left)} = {to_latex(right)}")
    residual = max((point.residual for point in tried if point.agrees), default=0.0)
    if is_proved:
        return Decision(Verdict.PROVED, "equal by exact algebra", residual=residual)
    # Floats cannot see a difference in the sixteenth digit, and no proof rules one out.
    rechecked = [] if is_approximated(left, right) else tried[:2]
    difference = difference or next(filter(None, map(really_differs, rechecked)), None)
    if difference:
        simplest = None if is_approximated(left, right) else simplest_difference(left, right)
        example = counterexample_at(simplest or difference)
        return Decision(Verdict.REFUTED, "the two sides differ", example)
    if untried_case(tried):
        return unchecked("the sides agree at the values that were tried, but these did not reach every case")
    where = f"at {len(tried)} random samples" if len(tried) > 1 else "to many digits"
    return Decision(Verdict.CONFIRMED, f"no proof was found, but the sides agree {where}", residual=residual)


def mismatched(error: ShapeError) -> Decision:
    return Decision(Verdict.REFUTED, describe_mismatch(error), mismatch=error)


def _cross_check(left: Expr, right: Expr, samples: int) -> tuple[list[Point], Point | None]:
    tried: list[Point] = []
    found = []
    for point in points(left, right, wanted=samples):
        found.append(point)
        with suppress(Undefined):
            difference = None if point.agrees else recheck(point)
            tried.append(point)
            if difference:
                return tried, difference
    if 2 * len(tried) < len(found):
        raise Unsupported("the sides differ in floats, but that could not be rechecked")
    return tried, None


def decide_dropping(before: Expr, after: Expr, index: Sym) -> Decision:
    """Judge a step that leaves out terms which are the same for every value of `index`."""
    before, after = as_weighted_sums(before), as_weighted_sums(after)
    dropped = before - after
    decision = decide(dropped, substitute(dropped, {index: fresh_index(dropped)}))
    free = f"terms that do not depend on ${to_latex(index)}$"
    if decision.verdict is Verdict.REFUTED and not decision.mismatch:
        return replace(decision, reason=f"what is left out depends on ${to_latex(index)}$")
    if not decision.verdict.holds:
        return decision
    if not only_drops_terms(before, after, index):
        return unchecked(f"the sides differ in {free}, which are changed and not just left out")
    return replace(decision, reason=f"equal after dropping {free}")
