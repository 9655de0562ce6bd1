"""a_1 + ⋯ + a_n as a sum, and a_1 ⋯ a_n as a product, where the pattern leaves no doubt."""

from collections.abc import Sequence
from fractions import Fraction

from ..expr.nodes import ONE, Add, Const, Expr, Mul, Num, Pow, Reduce, Span, Sym, as_expr
from ..expr.walk import children, fresh_index, is_func, map_children, rational, substitute, transform, walk

_DOTS = Const("dots")


def with_dots_read(expr: Expr) -> Expr:
    if _DOTS not in walk(expr):
        return expr
    counter = Sym(fresh_index(expr).name)

    def read(node: Expr) -> Expr:
        is_sum = isinstance(node, Add)
        parts = list(node.terms) if isinstance(node, Add) else _factors(node)
        if parts.count(_DOTS) != 1 or len(parts) < 3 or (closed := _closed(parts, counter, is_sum=is_sum)) is None:
            return node
        return closed[0] if len(closed) == 1 else (Add if is_sum else Mul)(tuple(closed), span=node.span)

    return transform(expr, read)


def _factors(node: Expr) -> list[Expr]:
    if isinstance(node, Mul) or is_func(node, "dot", "times"):
        return [factor for part in children(node) for factor in _factors(part)]
    return [node]


def _closed(parts: list[Expr], counter: Sym, *, is_sum: bool) -> list[Expr] | None:
    at = parts.index(_DOTS)
    if at in {0, len(parts) - 1}:
        return None
    first, last = parts[at - 1], parts[at + 1]
    # In 1 + x + ⋯ + x^n the power of x is not written.
    first = Pow(first, ONE, span=first.span) if isinstance(last, Pow) and last.base == first else first
    ends: list[tuple[Expr, Expr]] = []
    term = _generalised(first, last, counter, ends)
    if term is None or not ends:
        return None
    (lower, upper), start = ends[0], at - 1
    begin = rational(lower)
    if begin is None or begin.denominator != 1 or _shift(upper) is None:
        return None
    while start and parts[start - 1] == _at(term, counter, begin - 1):
        start, begin = start - 1, begin - 1
    has_other_step = start and any(parts[start - 1] == _at(term, counter, begin + step) for step in (-2, -3, 1, 2))
    if has_other_step or (term == counter and start == at - 1 and begin != 1) or (begin > 2 and start == at - 1):
        return None
    span = Span(before.start, after.end) if (before := parts[start].span) and (after := last.span) else None
    closed = Reduce("sum" if is_sum else "prod", counter, term, as_expr(begin), upper, span=span)
    return [*parts[:start], closed, *parts[at + 2 :]]


def _at(term: Expr, counter: Sym, number: Fraction) -> Expr:
    def computed(node: Expr) -> Expr:
        if isinstance(node, Add) and None not in (values := [rational(part) for part in node.terms]):
            return as_expr(sum(value or 0 for value in values))
        return node.base if isinstance(node, Pow) and node.exponent == ONE else node

    return transform(substitute(term, {counter: as_expr(number)}), computed)


def _shift(end: Expr) -> tuple[Expr | None, int] | None:
    """n - 1 as n and -1."""
    match end:
        case Num(value) if value.denominator == 1:
            return None, int(value)
        case Sym():
            return end, 0
        case Add((Sym() as letter, other)) if (step := rational(other)) and step.denominator == 1:
            return letter, int(step)
    return None


def _generalised(first: Expr, last: Expr, counter: Sym, ends: list[tuple[Expr, Expr]]) -> Expr | None:
    """The term that is `first` and `last` at the two ends. The first place where they differ sets the ends."""
    if first == last:
        return first
    if isinstance(first, Num) and (end := _shift(last)):
        ends += [(first, last)] * (not ends)
        offset, other = first.value - (rational(ends[0][0]) or 0), _shift(ends[0][1])
        is_in_step = other is not None and (other[0], other[1] + int(offset)) == end
        return (counter + offset if offset else counter) if is_in_step else None
    pairs: Sequence[tuple[Expr, Expr]] = list(zip(children(first), children(last), strict=False))
    others = iter(children(last))
    if type(first) is not type(last) or not pairs or len(children(first)) != len(children(last)):
        return None
    if map_children(first, lambda _: next(others)) != last:
        return None
    parts = [_generalised(a, b, counter, ends) for a, b in pairs]
    found = iter(parts)
    return None if None in parts else map_children(first, lambda child: next(found) or child)
