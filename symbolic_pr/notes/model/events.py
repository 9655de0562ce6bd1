"""Probabilities of inequalities, in a form that is the same however an inequality is arranged.

P(X - μ ≥ σt) = P((μ - X) / σ ≤ -t)

Each becomes an unknown function of the slack of its inequality, in units of what a shift of one symbol does to it.
Two such numbers agree for all values only if the slacks always have the same sign, which makes the events the same.
"""

from collections.abc import Sequence

from ...expr.build import absolute, exp, ln, sqrt
from ...expr.nodes import MIRRORED, Call, Div, Expr, Label, Neg, Pow, Rel, Sym
from ...expr.walk import altered, free_symbols, is_capital, is_func, map_children, rational, transform, walk
from ...latex.vocabulary import EXPECTATION
from .chance import is_statistic
from .definitions import is_probability
from .probability import SHARE


def pivot_of(sides: Sequence[Expr]) -> Sym | None:
    """A symbol of all the link's events, likely a random one. None unless the sides have different events."""
    left, right = ({event for node in walk(side) if (event := _event(node))} for side in sides)
    if not (left and right) or (left == right and not any(map(_is_a_mean_of_indicator, walk(*sides)))):
        return None
    events = left | right
    if all(isinstance(event.left, Sym) and event.op == "=" for event in events):
        return None
    shared = set.intersection(*({symbol.family for symbol in free_symbols(event)} for event in events))
    shared -= {node.head.family for node in walk(*events) if isinstance(node, Call)}
    symbols = (symbol for symbol in free_symbols(sides[0]) if symbol.family in shared)
    return min(symbols, key=lambda s: not (s.accents or s.positions or is_capital(s)), default=None)


def by_slack(side: Expr, pivot: Sym) -> Expr:
    def rewritten(node: Expr) -> Expr:
        if not (isinstance(node, Call) and (event := _event(node))):
            return node
        # The unknown function is another for each measure, and for each kind of condition.
        names = (Label("q" if node.head.name in "qQ" else "p"), *map(Label, node.separators))
        head = Sym("?P", names, accents=node.head.accents, mark=node.head.mark, traits=SHARE)
        return _Measure(head, (*node.head.indices, *node.args[1:]), pivot).of(event)

    return transform(side, rewritten)


def _is_a_mean_of_indicator(node: Expr) -> bool:
    return isinstance(node, Call) and node.head.name == EXPECTATION and is_func(node.args[0], "indicator")


def _event(node: Expr) -> Rel | None:
    """The A of P(A | B) and of E[1{A}]."""
    if not isinstance(node, Call) or node.separators[:1] == (",",):
        return None
    event = node.args[0].args[0] if _is_a_mean_of_indicator(node) else node.args[0] if is_probability(node) else None  # type: ignore[attr-defined]
    return event if isinstance(event, Rel) and event.op in {"=", *MIRRORED} else None


class _Measure:
    def __init__(self, head: Sym, given: tuple[Expr, ...], pivot: Sym) -> None:
        self.head, self.given, self.pivot = head, given, pivot

    def of(self, event: Rel) -> Expr:
        sign, left, right = event.op, event.left, event.right
        if isinstance(left, Rel):
            # It is short of its far end, and has not failed at its near end.
            is_monotone = {left.op, sign} <= set("<≤") or {left.op, sign} <= set(">≥")
            return self.of(Rel(sign, left.right, right)) + self.of(left) - 1 if is_monotone else self.head(event)
        if sign in "=≠":
            chance = altered(self.head, mark="=")(absolute(self._slack(left, right)), *self.given)
            return chance if sign == "=" else 1 - chance
        if sign in "<>":
            return 1 - self.of(Rel({"<": "≥", ">": "≤"}[sign], left, right))
        if sign == "≥":
            left, right = right, left
        if self._varies(left) != self._varies(right) and (simpler := self._unwrapped(left, right)):
            return simpler
        return self.head(self._slack(left, right), *self.given)

    def _unwrapped(self, small: Expr, large: Expr) -> Expr | None:
        """Without the exponential, logarithm, square or bars around the side that varies."""
        own, bound, sign = (small, large, "≤") if self._varies(small) else (large, small, "≥")
        if is_func(own, "exp", "ln"):
            return self.of(Rel(sign, own.args[0], (ln if own.name == "exp" else exp)(bound)))
        if isinstance(own, Pow) and rational(own.exponent) == 2:
            return self.of(Rel(sign, absolute(own.base), sqrt(bound)))
        if not is_func(own, "bars", "abs"):
            return None
        ends = self.of(Rel(sign, own.args[0], bound)) + self.of(Rel(MIRRORED[sign], own.args[0], Neg(bound)))
        return ends - 1 if sign == "≤" else ends

    def _varies(self, side: Expr) -> bool:
        return self._shifted(side) is not side

    def _shifted(self, part: Expr) -> Expr:
        if isinstance(part, Sym):
            return part + 1 if part.family == self.pivot.family else part
        if isinstance(part, Call) and not is_statistic(part):
            args = tuple(map(self._shifted, part.args))
            return part if args == part.args else altered(part, args=args)
        return part if is_statistic(part) else map_children(part, self._shifted)

    def _slack(self, small: Expr, large: Expr) -> Expr:
        slack = large - small
        return Div(slack, absolute(self._shifted(slack) - slack))
