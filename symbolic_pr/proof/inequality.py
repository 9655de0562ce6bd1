"""Verdicts on inequalities, and on steps from one rule or equation to the next."""

from collections.abc import Iterable
from dataclasses import replace

from ..errors import Unsupported
from ..expr.build import ln
from ..expr.expectation import as_weighted_sums
from ..expr.nodes import ZERO, Expr, Rel
from ..expr.shapes import UNEQUAL_SHAPES, ShapeError, common_shape
from ..numeric.compare import is_approximated, points, really_differs
from .counterexample import counterexample_at
from .decide import InternalError, decide, mismatched
from .exact import has_sign, proves_equal
from .verdict import Decision, Verdict, unchecked

# An inequality can fail in a small corner, so it needs more samples than an identity.
_SAMPLES, _SAMPLES_WITH_INTEGRALS = 40, 12
_WEAKEST_FIRST = (Verdict.REFUTED, Verdict.UNCHECKED, Verdict.CONFIRMED, Verdict.PROVED)


def weakest(decisions: Iterable[Decision]) -> Decision:
    return min(decisions, key=lambda decision: _WEAKEST_FIRST.index(decision.verdict))


def decide_at_most(small: Expr, large: Expr, slack: Expr | None = None) -> Decision:
    """Proved if the difference equals `slack`, and that is evidently not negative."""
    small, large = as_weighted_sums(small), as_weighted_sums(large)
    slack = large - small if slack is None else as_weighted_sums(slack)
    try:
        if not common_shape((small, large), UNEQUAL_SHAPES).is_scalar:
            return unchecked("only numbers are ordered")
        tried = list(
            points(small, large, wanted=_SAMPLES_WITH_INTEGRALS if is_approximated(small, large) else _SAMPLES)
        )
    except ShapeError as error:
        return mismatched(error)
    except Unsupported as obstacle:
        return unchecked(str(obstacle))
    is_proved = has_sign(slack, strictly=False) and proves_equal(large - small, slack)
    for point in (point for point in tried if not point.agrees and point.values[0] > point.values[1]):
        if (checked := really_differs(point)) and checked.values[0] > checked.values[1]:
            if is_proved:
                raise InternalError("the algebra and the numbers disagree on an inequality")
            return Decision(Verdict.REFUTED, "the smaller side is the larger", counterexample_at(checked))
    if is_proved:
        return Decision(Verdict.PROVED, "the difference is evidently not negative", residual=0.0)
    return Decision(Verdict.CONFIRMED, f"no proof was found, but it holds at {len(tried)} random samples", residual=0.0)


def excess(rule: Rel) -> Expr:
    """What is positive exactly when the rule holds, or zero exactly when the equation does."""
    larger, smaller = (rule.right, rule.left) if rule.op == "<" else (rule.left, rule.right)
    return larger if smaller == ZERO else larger - smaller


def decide_multiple(old: Rel, new: Rel, before: Expr, after: Expr) -> Decision:
    """The new relation is the old one, rearranged and multiplied by `before` and `after`."""
    if (old.op == "=") != (new.op == "="):
        return Decision(Verdict.REFUTED, "an equation and an inequality are not equivalent")
    decision = decide(excess(new), before * excess(old) * after)
    return decision if new.op == "=" else _if_positive(decision, before * after)


def decide_logarithms(old: Rel, new: Rel) -> Decision:
    """The logarithm is increasing, so it keeps a relation between positive sides."""
    logarithms = replace(old, left=ln(old.left), right=ln(old.right))
    return _if_positive(decide(excess(new), excess(logarithms)), old.left, old.right)


def _if_positive(decision: Decision, *factors: Expr) -> Decision:
    doubts = [decide_at_most(ZERO, factor) for factor in factors if not has_sign(factor, strictly=True)]
    doubts = [
        replace(d, verdict=Verdict.CONFIRMED) if d.verdict.holds else replace(d, reason="a factor is not positive")
        for d in doubts
    ]
    return weakest([decision, *doubts])
