"""The single edits that undo a slip: transpose, ratio, inverse, sign, factor, index and order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from ..expr.build import negated, product
from ..expr.definitions import is_position
from ..expr.nodes import (
    ONE,
    Add,
    Call,
    Derivative,
    Div,
    Expr,
    Func,
    Mul,
    Neg,
    Num,
    Pow,
    Reduce,
    Sym,
    Transpose,
    as_expr,
)
from ..expr.walk import children, factors_of, map_children, rational, walk

_TWO, _HALF, _INVERSE = as_expr(2), as_expr(Fraction(1, 2)), Neg(ONE)


@dataclass(frozen=True)
class Edit:
    old: Expr
    new: Expr
    kind: str

    def applied_to(self, expr: Expr) -> Expr:
        return self.new if expr is self.old else map_children(expr, self.applied_to)


def edits(member: Expr, other: Expr, kinds: Sequence[str] | None = None) -> Iterator[Edit]:
    """The likeliest kinds first. `other` is the side that the member should equal, and lends its indices."""
    places = list(_places(member, None))
    indices = list(
        dict.fromkeys(p for n in walk(member, other) if isinstance(n, Sym) for p in n.positions if is_position(p))
    )
    changes: dict[str, Callable[[Expr, Expr | None], Iterator[Expr]]] = {
        "transpose": _transposes,
        "ratio": _ratios,
        "inverse": _inverses,
        "sign": _signs,
        "factor": _factors,
        "index": lambda node, _: _indices(node, indices),
        "order": _orders,
    }
    for kind in kinds or changes:
        for node, parent in places:
            yield from (Edit(node, new, kind) for new in changes[kind](node, parent) if new != node)


def _places(node: Expr, parent: Expr | None) -> Iterator[tuple[Expr, Expr | None]]:
    """Smaller parts first, so that the smallest edit is found."""
    parts = [node.body] if isinstance(node, Reduce | Derivative) else [] if isinstance(node, Sym) else children(node)
    for part in parts:
        if not (isinstance(node, Call) and part is node.head):
            yield from _places(part, node)
    yield node, parent


def _is_exponent(node: Expr, parent: Expr | None) -> bool:
    return isinstance(parent, Pow) and node is parent.exponent


def _transposes(node: Expr, parent: Expr | None) -> Iterator[Expr]:
    if isinstance(node, Transpose):
        yield node.arg
    elif (
        isinstance(node, Sym | Add | Mul | Call)
        and not isinstance(parent, Transpose | Call | Div)
        and not _is_exponent(node, parent)
    ) and (parent is not None or not isinstance(node, Add | Mul)):
        yield Transpose(node)
    if isinstance(node, Mul):
        for n, (first, second) in enumerate(zip(node.factors, node.factors[1:], strict=False)):
            if isinstance(first, Transpose) != isinstance(second, Transpose):
                moved = [f.arg if isinstance(f, Transpose) else Transpose(f) for f in (first, second)]
                yield Mul((*node.factors[:n], *moved, *node.factors[n + 2 :]))


def _ratios(node: Expr, _parent: Expr | None) -> Iterator[Expr]:
    if isinstance(node, Div):
        yield node.bottom if node.top == ONE else Div(node.bottom, node.top)


def _inverses(node: Expr, parent: Expr | None) -> Iterator[Expr]:
    match node:
        case Pow(base, exponent):
            yield base if rational(exponent) == -1 else Pow(base, negated(exponent))
        case Transpose(arg):
            yield Pow(arg, _INVERSE)
        case Sym() | Add() | Mul() if (
            parent and not isinstance(parent, Pow | Call) and (isinstance(node, Sym) or isinstance(parent, Mul))
        ):
            yield Pow(node, _INVERSE)


def _signs(node: Expr, parent: Expr | None) -> Iterator[Expr]:
    if isinstance(node, Add):
        for n, term in enumerate(node.terms):
            yield Add((*node.terms[:n], negated(term), *node.terms[n + 1 :]))
        if len(node.terms) == 2 and isinstance(node.terms[1], Neg):
            yield Add((node.terms[1].arg, negated(node.terms[0])))
    elif parent is None or isinstance(parent, Func | Reduce):
        yield negated(node)


def _factors(node: Expr, parent: Expr | None) -> Iterator[Expr]:
    if isinstance(node, Num) and not node.places:
        values = (node.value * 2, node.value / 2, node.value + 1, node.value - 1)
        yield from (Num(value) for value in values if value.denominator == 1 and value > 1)
    if isinstance(node, Pow) and (rational(node.exponent) or 0) > 0:
        yield node.base
    if isinstance(node, Mul) and rational(node.factors[0]) is not None:
        yield product(node.factors[1:])
    if isinstance(node, Div) and isinstance(node.bottom, Num):
        yield node.top
    is_term = parent is None or isinstance(parent, Add | Neg | Div | Func) or _is_exponent(node, parent)
    if is_term and not isinstance(node, Add | Neg | Num) and rational(factors_of(node)[0]) is None:
        yield from (Mul((number, *factors_of(node))) for number in (_HALF, _TWO))
    if (
        isinstance(node, Sym | Add | Func)
        and not isinstance(parent, Pow | Call | Transpose)
        and (parent or not isinstance(node, Add))
    ):
        yield Pow(node, _TWO)


def _indices(node: Expr, others: Sequence[Expr]) -> Iterator[Expr]:
    if not isinstance(node, Sym):
        return
    for n, index in enumerate(node.indices):
        if is_position(index):
            yield from (replace(node, indices=(*node.indices[:n], new, *node.indices[n + 1 :])) for new in others)
    if len(node.indices) == 2:
        yield replace(node, indices=node.indices[::-1])


def _orders(node: Expr, _parent: Expr | None) -> Iterator[Expr]:
    if not isinstance(node, Mul):
        return
    factors = list(node.factors)
    for second in range(1, len(factors)):
        for first in range(max(second - 2, 0), second):
            swapped = factors.copy()
            swapped[first], swapped[second] = factors[second], factors[first]
            yield Mul(tuple(swapped))
