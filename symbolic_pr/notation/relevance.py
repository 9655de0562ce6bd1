"""The statements that some formulas depend on."""

from collections.abc import Sequence

from ..expr.definitions import head_of, is_probability
from ..expr.nodes import (
    Call,
    Const,
    Derivative,
    Expr,
    Operator,
    Rel,
    Sym,
)
from ..expr.walk import is_func, walk
from .names import asks_chance, compared_laws, letters_in, name_key, refers_to


def relevant_to(
    named: dict[tuple[object, ...], Rel], others: list[Rel], formulas: Sequence[Expr], densities: list[tuple[Call, Sym]]
) -> tuple[list[Rel], list[Rel]]:
    """The definitions come out with those that they use before them."""
    used: list[Rel] = []

    def visit(expr: Expr, path: tuple[Rel, ...]) -> None:
        compared = {name_key(head) for head in compared_laws(walk(expr))}
        for relation in named.values():
            is_compared = isinstance(relation.left, Sym | Call) and name_key(head_of(relation.left)) in compared
            is_used = is_compared or any(
                refers_to(node, relation.left) for node in walk(expr) if node not in _parameters(path)
            )
            if is_used and relation not in used and relation not in path:
                visit(relation.right, (*path, relation))
                used.append(relation)

    for expr in (*formulas, *(name for name, _ in densities)):
        visit(expr, ())
    is_about_chance = asks_chance([*formulas, *(r.right for r in used)])
    laws: list[Rel] = []
    for _ in range(3 if is_about_chance else 0):
        letters = letters_in(*formulas, *used, *laws)
        laws = [r for r in others if r.op == "∼" and letters_in(r) & letters]
        for law in laws:
            visit(law.right, ())
    letters = letters_in(*formulas, *used, *laws)
    kept = [r for r in others if r.op == "<" and letters_in(r) & letters]
    kept += [r for r in others if r.op == "=" and letters_in(r.left) and letters_in(r.left) <= letters]
    # A name that the formulas do not use may still shorten the result, as a softmax does the gradient of its sum.
    for relation in named.values():
        is_short_cut = isinstance(relation.left, Sym) and letters_in(relation.right) - {"e"} <= letters
        if relation not in used and is_short_cut and letters_in(relation.right) and _is_algebraic(relation.right):
            used.append(relation)
    return used, [*laws, *kept]


def _parameters(path: tuple[Rel, ...]) -> tuple[Expr, ...]:
    name = path[-1].left if path else None
    return name.args if isinstance(name, Call) and not is_probability(name) else ()


def _is_algebraic(expr: Expr) -> bool:
    is_open = (isinstance(n, Derivative | Operator | Const) or is_func(n, "unreadable", "set") for n in walk(expr))
    return not any(is_open) and not asks_chance([expr])
