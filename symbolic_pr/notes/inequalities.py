"""An inequality in notes. One that fails for some values may be a condition, so only plain numbers are refuted."""

from collections.abc import Sequence
from dataclasses import replace

from ..expr.definitions import is_probability
from ..expr.nodes import Call, Expr, Sym
from ..expr.walk import is_func, rational, walk
from ..numeric.compare import seems_equal
from ..proof.inequality import decide_at_most
from ..proof.verdict import Decision, Verdict, unchecked
from ..reading.usage import written
from .chain import ChainInContext
from .comparison import Comparison, explained
from .facts import variables

ORDER_SIGNS = {"<", ">", "≤", "≥"}


def judge_inequality(context: ChainInContext, link: int) -> Decision:
    sign, (left, right) = context.chain.relations[link], context.members[link : link + 2]
    assert left is not None and right is not None
    small, large = (left, right) if sign.text in "<≤" else (right, left)
    comparison = Comparison(small, large, context.scope, has_premises=context.has_premises)
    decision = unchecked(str(comparison.as_written.readings.obstacle or "no shapes were found that fit"))
    for view in comparison.views:
        readings = list(view.readings.usual())
        reading = next((r for r in readings if r.notation.is_joint), readings[0] if readings else None)
        if reading is None:
            decision = unchecked(str(view.readings.obstacle or "no shapes were found that fit"))
        elif not (context.has_premises or _can_be_sampled(view.sides, is_joint=reading.notation.is_joint)):
            decision = unchecked("an inequality between unrelated quantities is a condition, or needs more assumptions")
        else:
            decision = decide_at_most(reading.sides[0], reading.sides[1])
            if decision.verdict.holds and sign.text in "<>" and seems_equal(*reading.sides):
                return unchecked("the sides are equal")
            if decision.verdict.holds:
                return replace(decision, reason=explained([decision.reason], reading, view))
    if decision.verdict is not Verdict.REFUTED or context.has_premises:
        return decision
    is_plain = not variables(left, right) and not comparison.is_rounded_early and not decision.mismatch
    if is_plain and rational(left) is None and not any(is_func(node, "log") for node in walk(left, right)):
        return decision
    return unchecked("it does not hold for all values, so it is taken as a condition")


def _can_be_sampled(sides: Sequence[Expr], *, is_joint: bool) -> bool:
    """Samples are moderate, so they would bear out x < 1000, and the sign of a made-up function means nothing."""
    nodes = written(sides)
    calls = [node for node in nodes if isinstance(node, Call)]
    if any(call.head.name in {"f", "g", "h", "F", "G"} or (is_probability(call) and not is_joint) for call in calls):
        return False
    left, right = (variables(*(n for n in written([side]) if isinstance(n, Sym))) for side in sides)
    is_against_unit = any(rational(side) in {0, 1, -1} for side in sides)
    return left == right or is_against_unit or (bool(left and right) and (left <= right or right <= left))
