"""Formulas up to the names of their indices, and rewriting by equations that hold for all of them."""

from collections.abc import Iterable

from .build import index
from .nodes import Derivative, Expr, Integral, Operator, Reduce, Sym
from .walk import bound_by, map_children, open_indices, rename_bound, substitute, transform, walk


def template(expr: Expr) -> Expr:
    """The same for exp(a_k) and exp(a_j), and for two sums that differ only in their index."""

    def numbered(node: Expr) -> Expr:
        if not isinstance(node, Reduce):
            return node
        return rename_bound(node, index(f"depth{sum(isinstance(part, Reduce) for part in walk(node))}"))

    slots = {old: index(f"slot{number}") for number, old in enumerate(open_indices(expr))}
    return transform(substitute(expr, slots), numbered)


def like(value: Expr, pattern: Expr, use: Expr) -> Expr:
    """What `value` is to `pattern`, this is to `use`, which has the same template."""
    pairs = zip(open_indices(pattern), open_indices(use), strict=True)
    return substitute(value, {old: new for old, new in pairs if old != new})


def rewritten(expr: Expr, equations: Iterable[tuple[Expr, Expr]], *, are_constraints: bool = False) -> Expr:
    """With each left side replaced by its right side, outermost first.

    A constraint says nothing inside a derivative or an integral by one of its own symbols.
    """
    table = {template(old): (old, new) for old, new in equations}
    kinds = set(map(type, table))

    def visit(node: Expr) -> Expr:
        if type(node) in kinds and (found := table.get(template(node))):
            return like(found[1], found[0], node)
        if are_constraints and isinstance(node, Derivative | Integral | Operator):
            moving = _families(node.variable if isinstance(node, Derivative) else bound_by(node) or node)
            kept = [(old, new) for old, new in table.values() if not moving & _families(old)]
            return map_children(node, lambda child: rewritten(child, kept, are_constraints=True))
        return map_children(node, visit)

    return visit(expr) if table else expr


def _families(expr: Expr) -> set[object]:
    return {node.family for node in walk(expr) if isinstance(node, Sym) and node not in open_indices(expr)}
