"""The single edits that undo a slip."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from ..expr.build import negated, product, total
from ..expr.definitions import is_position, is_probability
from ..expr.nodes import (
    ONE,
    Add,
    Call,
    Derivative,
    Div,
    Expr,
    Func,
    Integral,
    Mul,
    Neg,
    Num,
    Operator,
    Pow,
    Reduce,
    Rel,
    Sym,
    Transpose,
    as_expr,
)
from ..expr.walk import children, factors_of, is_func, map_children, rational, terms_of, transform, walk

Change = Callable[[Expr, Expr | None], Iterator[Expr]]
_TWO, _HALF, _INVERSE = as_expr(2), as_expr(Fraction(1, 2)), Neg(ONE)
_COUNTS = {"n", "N", "m", "M"}
# No unstated fact about the symbols does what these do, so one that makes a link hold is evidence of a slip.
STRONG = (
    "transpose", "ratio", "sign", "inverse", "factor", "index", "order", "repeated", "count", "operator", "function",
    "argument",
)  # fmt: skip
WEAK = ("range", "symbol", "term")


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
    changes: dict[str, Change] = {
        "transpose": _transposes,
        "ratio": _ratios,
        "sign": _signs,
        "inverse": _inverses,
        "factor": _factors,
        "index": lambda node, _: _indices(node, indices),
        "order": _orders,
        "repeated": lambda node, parent: _repeated(
            node, parent, [changes[k] for k in ("sign", "factor", "index", "argument")]
        ),
        "count": lambda node, parent: _counts(node, parent, other),
        "operator": _operators,
        "function": lambda node, parent: _functions(node, parent, other),
        "argument": lambda node, _: _arguments(node, other),
        "range": _ranges,
        "symbol": lambda node, _: _symbols(node, other),
        "term": lambda node, parent: _terms(node, parent, other),
    }
    for kind in kinds or changes:
        for node, parent in places:
            yield from (Edit(node, new, kind) for new in changes[kind](node, parent) if new != node)


def _places(node: Expr, parent: Expr | None) -> Iterator[tuple[Expr, Expr | None]]:
    """Smaller parts first, so that the smallest edit is found."""
    parts = [] if isinstance(node, Sym) else children(node)
    parts = [node.body] if isinstance(node, Reduce | Derivative | Integral | Operator) else parts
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
    if parent is None or isinstance(parent, Func | Reduce | Integral | Operator) or _is_exponent(node, parent):
        yield negated(node)


def _factors(node: Expr, parent: Expr | None) -> Iterator[Expr]:
    if isinstance(node, Num) and not node.places:
        values = (node.value * 2, node.value / 2, node.value + 1, node.value - 1)
        yield from (Num(value) for value in values if value.denominator == 1 and value > 1)
        yield from [_HALF] * (node == ONE and isinstance(parent, Add | Neg))
    if isinstance(node, Pow) and (rational(node.exponent) or 0) > 0:
        yield node.base
    if isinstance(node, Mul) and rational(node.factors[0]) is not None:
        yield product(node.factors[1:])
    if isinstance(node, Div) and isinstance(node.bottom, Num):
        yield node.top
    is_term = (
        parent is None or isinstance(parent, Add | Neg | Div | Func | Reduce | Integral) or _is_exponent(node, parent)
    )
    if is_term and not isinstance(node, Add | Neg | Num) and rational(factors_of(node)[0]) is None:
        yield from (Mul((number, *factors_of(node))) for number in (_HALF, _TWO))
    if (
        isinstance(node, Sym | Add | Func)
        and not isinstance(parent, Pow | Call | Transpose)
        and (parent or not isinstance(node, Add))
    ):
        yield Pow(node, _TWO)
    if is_func(node, "bars", "det") and not isinstance(parent, Pow):
        yield Pow(node, _HALF)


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


def _repeated(node: Expr, parent: Expr | None, changes: Sequence[Change]) -> Iterator[Expr]:
    """A slip that was copied: the same edit wherever a part stands in one term, or in the whole member."""
    if parent is not None and not (isinstance(parent, Add) and len(walk(node)) > 6):
        return
    places = list(_places(node, parent))
    counted = Counter(part for part, _ in places)
    for part, around in {
        part: around for part, around in places if counted[part] > 1 and not isinstance(part, Num)
    }.items():
        for new in (new for change in changes for new in change(part, around)):
            yield _replaced(node, part, new)
    calls = [part for part in counted if isinstance(part, Call)]
    for old in dict.fromkeys(arg for call in calls for arg in call.args if isinstance(arg, Rel)):
        if (value := rational(old.right)) in {0, 1}:
            yield _replaced(node, old, replace(old, right=as_expr(1 - (value or 0))))


def _replaced(expr: Expr, old: Expr, new: Expr) -> Expr:
    return transform(expr, lambda node: new if node == old else node)


def _counts(node: Expr, parent: Expr | None, other: Expr) -> Iterator[Expr]:
    """n for n - 1, and a factor such as 1/n that was lost or left over."""
    if (
        isinstance(node, Sym)
        and node.name in _COUNTS
        and not node.indices
        and parent
        and not isinstance(parent, Add | Call)
    ):
        yield from (node - 1, node + 1)
    if isinstance(node, Add) and len(node.terms) == 2 and _is_of_counts(node) and rational(node.terms[1]) is not None:
        yield node.terms[0]
    if isinstance(node, Mul):
        yield from (product(f for f in node.factors if f is not g) for g in node.factors if _is_of_counts(g))
    if parent is None or (isinstance(parent, Add | Neg) and isinstance(node, Mul | Reduce | Pow | Func)):
        lent = (factors_of(term.arg if isinstance(term, Neg) else term)[0] for term in terms_of(other))
        counts = (part for part in walk(other) if isinstance(part, Sym))
        factors = (factor for factor in dict.fromkeys((*lent, *counts)) if _is_of_counts(factor))
        yield from (product([factor, *factors_of(node)]) for factor in factors)


def _is_of_counts(expr: Expr) -> bool:
    symbols = [node for node in walk(expr) if isinstance(node, Sym)]
    return bool(symbols) and all(symbol.name in _COUNTS and not symbol.indices for symbol in symbols)


def _operators(node: Expr, _parent: Expr | None) -> Iterator[Expr]:
    """A lost plus, and a sum for a product."""
    if isinstance(node, Reduce):
        yield replace(node, op="sum" if node.op == "prod" else "prod")
        if len(factors := factors_of(node.body)) > 1 and isinstance(factors[-1], Reduce):
            yield from (
                Add((replace(node, body=product(factors[:-1])), last)) for last in (factors[-1], Neg(factors[-1]))
            )
    if isinstance(node, Mul):
        for cut, factor in enumerate(node.factors[1:], 1):
            if isinstance(factor, Reduce | Func | Integral) and isinstance(
                node.factors[cut - 1], Func | Call | Integral
            ):
                yield Add((product(node.factors[:cut]), product(node.factors[cut:])))


def _functions(node: Expr, parent: Expr | None, other: Expr) -> Iterator[Expr]:
    """A logarithm, root or trace that was lost or left over."""
    if is_func(node, "ln", "log", "sqrt", "exp"):
        yield node.args[0]
    if (
        isinstance(node, Div | Call | Reduce)
        or (isinstance(node, Add) and isinstance(parent, Mul))
        or is_func(node, "bars", "det")
        or isinstance(parent, Div)
    ):
        names = {part.name for part in walk(other) if is_func(part, "ln", "log", "sqrt")}
        is_free = not isinstance(node, Num) and not is_func(parent, "ln", "log")
        yield from (Func(name, (node,)) for name in sorted(names) if is_free)


def _arguments(node: Expr, other: Expr) -> Iterator[Expr]:
    """p(y | x) for p(x | y), and p(y) for p(x)."""
    if not isinstance(node, Call):
        return
    if len(node.args) > 1 and (node.separators[0] != "," or not is_probability(node)):
        yield replace(node, args=(node.args[1], node.args[0], *node.args[2:]))
    if is_probability(node):
        heads = (call.head for call in walk(other) if isinstance(call, Call) and is_probability(call))
        yield from (replace(node, head=head) for head in dict.fromkeys(heads))
    if is_probability(node) and len(node.args) == 1:
        pairs = (call for call in walk(other) if isinstance(call, Call) and node.args[0] in call.args)
        yield from (replace(node, args=(arg,)) for arg in dict.fromkeys(a for call in pairs for a in call.args))


def _ranges(node: Expr, _parent: Expr | None) -> Iterator[Expr]:
    if isinstance(node, Reduce) and node.lower is not None and (first := rational(node.lower)) is not None:
        yield from (replace(node, lower=as_expr(value)) for value in (first - 1, first + 1) if value >= 0)


def _symbols(node: Expr, other: Expr) -> Iterator[Expr]:
    if isinstance(node, Sym):
        alike = (s for s in walk(other) if isinstance(s, Sym) and s.positions == node.positions and not is_position(s))
        yield from (
            s for s in dict.fromkeys(alike) if s.name.lstrip("\\")[0].isupper() == node.name.lstrip("\\")[0].isupper()
        )


def _terms(node: Expr, parent: Expr | None, other: Expr) -> Iterator[Expr]:
    """A term or factor too many, or one of the other side that was lost."""
    if isinstance(node, Add):
        yield from (total(term for term in node.terms if term is not dropped) for dropped in node.terms)
    if isinstance(node, Mul):
        yield from (product(factor for factor in node.factors if factor is not dropped) for dropped in node.factors)
    if parent is None and isinstance(other, Add):
        yield from (node + term for term in other.terms if term not in terms_of(node))
    if parent is None or isinstance(parent, Reduce | Integral):
        calls = (part for part in walk(other) if isinstance(part, Call) and is_probability(part))
        yield from (product([call, node]) for call in dict.fromkeys(calls))
