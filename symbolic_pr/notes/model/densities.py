"""The probability of a range and a distribution function, as integrals of the density that the link has.

P(a ≤ X ≤ b) = ∫_a^b f(x) dx
"""

from collections.abc import Sequence

from ...expr.build import INFINITY, MINUS_INFINITY
from ...expr.nodes import MIRRORED, Call, Expr, Integral, Label, Rel, Sym, Trait
from ...expr.walk import altered, mentions, transform, walk
from .definitions import is_probability

_DENSITY, _POINT = Sym("?f", traits=frozenset({Trait.DENSITY})), Sym("?x")
_BELOW = {"<", "≤"}


def density_in(sides: Sequence[Expr]) -> Sym | None:
    """The one f or p of the link, if it also has a range or a distribution function of that variable."""
    calls = [node for node in walk(*sides) if isinstance(node, Call) and len(node.args) == 1]
    heads = {call.head for call in calls if call.head.name in {"f", "p"} and not isinstance(call.args[0], Rel)}
    if len(heads) != 1 or (head := heads.pop()).positions or head.accents or head.mark:
        return None
    variables = {found[0] for call in calls if (found := _range(call, head))}
    return head if len(variables) == 1 and head.indices in ((), (Label(variables.pop()),)) else None


def by_density(side: Expr, density: Sym) -> Expr:
    def rewritten(node: Expr) -> Expr:
        if not isinstance(node, Call) or len(node.args) != 1:
            return node
        if found := _range(node, density):
            return Integral(_DENSITY(_POINT), _POINT, *found[1:])
        return altered(node, head=_DENSITY) if node.head == density else node

    return transform(side, rewritten)


def _range(call: Call, density: Sym) -> tuple[str, Expr, Expr] | None:
    """The letter of a random variable, and the ends between which it lies."""
    (event,) = call.args
    if call.head == altered(density, name="F"):
        return getattr(next(iter(density.indices), None), "text", "X"), MINUS_INFINITY, event
    if not (is_probability(call) and isinstance(event, Rel) and event.op in set(MIRRORED) - {"≠"}):
        return None
    match event:
        case Rel(second, Rel(first, lower, Sym() as variable), upper) if {first, second} <= _BELOW:
            ends = lower, upper
        case Rel(sign, Sym() as variable, bound):
            ends = (MINUS_INFINITY, bound) if sign in _BELOW else (bound, INFINITY)
        case _:
            return None
    is_plain = variable == Sym(variable.name.upper()) and not any(mentions(end, variable) for end in ends)
    return (variable.name, *ends) if is_plain else None
