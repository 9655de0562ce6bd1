"""Putting in an equation that is no definition, such as E[ε] = 0 or Σ x_i = n x̄."""

from collections.abc import Iterator, Sequence

from ..expr.build import product
from ..expr.nodes import Call, Expr, Mul, Sym
from ..expr.walk import children, factors_of, map_children, walk
from .facts import Condition, Fact, variables


def rewritten(
    sides: Sequence[Expr], stated: Sequence[tuple[Condition, Fact]], written: Sequence[Expr]
) -> Iterator[tuple[list[Expr], list[Fact]]]:
    """The sides with each equation put in, and then with all. None is used to show itself."""
    usable = [(c, fact) for c, fact in stated if set(c.sides) != set(written) and c.symbols & variables(*sides)]
    everything = list(sides)
    used: list[Fact] = []
    for condition, fact in usable:
        for old, new in (condition.sides, condition.sides[::-1]):
            if variables(old) and (changed := [_replaced(side, old, new) for side in sides]) != list(sides):
                yield changed, [fact]
                if fact not in used:
                    everything, used = [_replaced(side, old, new) for side in everything], [*used, fact]
    if len(used) > 1:
        yield everything, used


def _replaced(expr: Expr, old: Expr, new: Expr) -> Expr:
    run = factors_of(old)
    if run[0] not in walk(expr):
        return expr
    if expr == old:
        return new
    if isinstance(expr, Mul) and len(run) > 1:
        for start in range(len(expr.factors)):
            if expr.factors[start : start + len(run)] == run:
                return product([*expr.factors[:start], new, *expr.factors[start + len(run) :]])
    kept = children(expr) if isinstance(expr, Sym) else (expr.head,) if isinstance(expr, Call) else ()
    return map_children(expr, lambda child: child if child in kept else _replaced(child, old, new))
