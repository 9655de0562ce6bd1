"""Unknown functions and sequences that vanish far out, so that an endless sum or integral of them can be shifted."""

from collections.abc import Hashable, Sequence

from ...expr.build import INFINITY, MINUS_INFINITY, absolute
from ...expr.nodes import ONE, ZERO, Call, Expr, Func, Integral, Mul, Reduce, Rel, Sym, as_expr
from ...expr.walk import bound_by, mentions, walk
from .definitions import is_probability
from .dependence import subject_of

_ENDS = {INFINITY, MINUS_INFINITY}
# A sequence ends well within the sums, wherever an index of the samples shifts it.
_LAST, FARTHEST = as_expr(10), as_expr(26)


def far_reaching(nodes: Sequence[Expr]) -> set[Hashable]:
    """What runs to infinity, in a link with several such sums or single integrals and nothing else that is endless."""
    totals = [node for node in nodes if isinstance(node, Reduce | Integral) and {node.lower, node.upper} & _ENDS]
    if len(totals) < 2 or len(set(map(type, totals))) > 1:
        return set()
    found: set[Hashable] = set()
    for total in totals:
        variable, inside = bound_by(total) or ONE, walk(total.body)
        own = [node for node in inside if _places(node) and any(mentions(place, variable) for place in _places(node))]
        is_plain = getattr(total, "op", "sum") == "sum" and not any(isinstance(node, Integral) for node in inside)
        if not (own and is_plain and all(map(_may_fade, own))):
            return set()
        found |= set(map(subject_of, own))
    return found


def faded(use: Expr) -> Expr:
    if not _places(use):
        return use
    place = _places(use)[-1]
    if isinstance(use, Call):
        return Mul((use, Func("exp", (-(place**2),))))
    return Mul((use, Func("cases", (ONE, Rel("≤", absolute(place), _LAST), ZERO))))


def _places(node: Expr) -> tuple[Expr, ...]:
    return node.args if isinstance(node, Call) else node.positions if isinstance(node, Sym) else ()


def _may_fade(use: Expr) -> bool:
    """An impulse and a step do not."""
    name = use.head.name if isinstance(use, Call) else getattr(use, "name", "")
    is_known = name in {r"\delta", r"\epsilon", r"\varepsilon", "u"} or (isinstance(use, Call) and is_probability(use))
    return len(_places(use)) == 1 and not is_known
