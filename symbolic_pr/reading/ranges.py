"""What the sums of a chain run over, where the page leaves it to the reader."""

from collections.abc import Sequence
from dataclasses import replace

from ..expr.build import product, total
from ..expr.nodes import Call, Const, Expr, Func, Reduce, Rel, Sym
from ..expr.walk import children, fresh_index, map_children, mentions, substitute, walk


def with_all_indices(exprs: Sequence[Expr]) -> list[Expr]:
    """A sum over i ≠ j also runs over j, unless j is bound further out or stands outside it in the chain."""
    outside = {symbol for expr in exprs for symbol in _outside_conditions(expr, frozenset())}

    def complete(node: Expr, bound: frozenset[Expr]) -> Expr:
        if not isinstance(node, Reduce):
            return map_children(node, lambda child: complete(child, bound))
        other = _partner(node)
        if other is None or other in bound or other in outside or not mentions(node.body, other):
            return replace(node, body=complete(node.body, bound | {node.index}))
        inner = replace(node, index=other, body=complete(node.body, bound | {node.index, other}), span=None)
        return replace(node, body=inner, conditions=())

    return [complete(expr, frozenset()) for expr in exprs]


def _partner(node: Reduce) -> Sym | None:
    match node.conditions:
        case (Rel("≠" | "<" | ">" | "≤" | "≥", _, Sym(indices=()) as other),) if other != node.index:
            return other
    return None


def _outside_conditions(expr: Expr, hidden: frozenset[Expr]) -> list[Sym]:
    if isinstance(expr, Reduce):
        return _outside_conditions(expr.body, hidden | {expr.index, _partner(expr) or expr.index})
    found = [expr] if isinstance(expr, Sym) and expr not in hidden else []
    return found + [symbol for child in children(expr) for symbol in _outside_conditions(child, hidden)]


def with_explicit_ranges(exprs: Sequence[Expr]) -> list[Expr]:
    """Write out sums over listed values, number the items of a sum over values, and complete missing limits."""
    sums = [node for node in walk(*exprs) if isinstance(node, Reduce) and node.upper is not None]
    limits: dict[Expr, tuple[Expr | None, Expr | None]] = {node.index: (node.lower, node.upper) for node in sums}
    only_limits = next(iter(limits.values())) if len(set(limits.values())) == 1 else None

    def explicit(node: Expr) -> Expr:
        node = map_children(node, explicit)
        if not isinstance(node, Reduce) or node.upper is not None:
            return node
        match node.conditions:
            case (Rel("∈", _, values),) if is_whole_range(values, node.index):
                node = replace(node, conditions=())
            case (Rel("∈", _, Func("set", (first, *_, Const("dots"), last))),) if last != Const("dots"):
                return replace(node, lower=first, upper=last, conditions=())
            case (Rel("∈", _, Func("set", values)),):
                parts = [substitute(node.body, {node.index: value}) for value in values]
                return total(parts) if node.op == "sum" else product(parts)
        if not _is_subscript(node.index, node.body) and mentions(node.body, node.index) and node.index not in limits:
            return _over_items(node, fresh_index(*exprs, node))
        lower, upper = limits.get(node.index) or only_limits or (None, None)
        return replace(node, lower=lower, upper=upper)

    return [explicit(expr) for expr in exprs]


def is_whole_range(values: Expr, variable: Expr) -> bool:
    """Val(X), 𝒳 or Θ: all the values that x or θ can take."""
    if isinstance(values, Call):
        return values.head.name == "Val"
    if not isinstance(values, Sym) or not isinstance(variable, Sym) or values.indices:
        return False
    return values.name.replace(r"\mathcal{", "").strip("}").lower() == variable.name.lower()


def _is_subscript(index: Sym, body: Expr) -> bool:
    return any(mentions(p, index) for node in walk(body) if isinstance(node, Sym) for p in node.positions) or any(
        isinstance(node, Func) and node.name in {"component", "delta"} and index in node.args for node in walk(body)
    )


def _over_items(node: Reduce, counter: Sym) -> Reduce:
    """Σ_x f(x) is Σ_k f(x_k), so that x may be a vector."""
    counter = Sym(counter.name)
    conditions = tuple(replace(c, left=counter) if c.op == "∈" else c for c in node.conditions)
    body = substitute(node.body, {node.index: replace(node.index, indices=(*node.index.indices, counter))})
    return replace(node, index=counter, body=body, conditions=conditions)
