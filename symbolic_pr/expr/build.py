"""Constructors for writing formulas in Python."""

from collections.abc import Iterable

from .nodes import (
    ONE,
    ZERO,
    Add,
    Const,
    Expr,
    Func,
    Mul,
    Neg,
    Operand,
    Reduce,
    Rel,
    Shape,
    Sym,
    Trait,
    as_expr,
)

PI = Const("pi")


def scalar(name: str, *traits: Trait) -> Sym:
    return Sym(name, traits=frozenset(traits))


def index(name: str) -> Sym:
    return scalar(name, Trait.INDEX)


def count(name: str) -> Sym:
    return scalar(name, Trait.COUNT)


def matrix(name: str, rows: Operand, columns: Operand, *traits: Trait) -> Sym:
    return Sym(name, shape=Shape(as_expr(rows), as_expr(columns)), traits=frozenset(traits), bold=True)


def vector(name: str, size: Operand, *traits: Trait) -> Sym:
    return matrix(name, size, 1, *traits)


def ln(arg: Operand) -> Expr:
    return Func("ln", (as_expr(arg),))


def exp(arg: Operand) -> Expr:
    return Func("exp", (as_expr(arg),))


def det(arg: Expr) -> Expr:
    return Func("det", (arg,))


def trace(arg: Expr) -> Expr:
    return Func("tr", (arg,))


def norm(arg: Expr) -> Expr:
    return Func("norm", (arg,))


def summation(over: Sym, body: Expr, upper: Expr | None = None, *, skipping: Sym | None = None) -> Reduce:
    """The sum from one to `upper`, or over all items."""
    conditions = () if skipping is None else (Rel("≠", over, skipping),)
    return Reduce("sum", over, body, None if upper is None else ONE, upper, conditions)


def total(terms: Iterable[Expr]) -> Expr:
    kept = tuple(term for term in terms if term != ZERO)
    return Add(kept) if len(kept) > 1 else kept[0] if kept else ZERO


def product(factors: Iterable[Expr]) -> Expr:
    kept = tuple(factor for factor in factors if factor != ONE)
    return Mul(kept) if len(kept) > 1 else kept[0] if kept else ONE


def negated(expr: Expr) -> Expr:
    return expr.arg if isinstance(expr, Neg) else expr if expr == ZERO else Neg(expr)
