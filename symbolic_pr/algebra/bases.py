"""Rules for an orthonormal basis φ_1, …, φ_d and for matrices written as Σ λ_i φ_i φ_iᵀ."""

from dataclasses import replace

from ..expr.build import product, trace, vector
from ..expr.nodes import ONE, Derivative, Expr, Identity, Mul, Pow, Reduce, Sym, Trait, Transpose
from ..expr.shapes import shape_of
from ..expr.walk import factors_of, mentions, rational, substitute, walk
from .words import Word


def _is_member(expr: Expr) -> bool:
    return isinstance(expr, Sym) and Trait.BASIS in expr.traits and len(expr.positions) == 1


def indices_of_pair(inner: Word) -> tuple[Expr, Expr] | None:
    """The i and j of φ_iᵀφ_j, which is δ_ij."""
    match [letter.base for letter in inner]:
        case [Sym() as first, Sym() as second] if _is_member(first) and first.family == second.family:
            return first.positions[0], second.positions[0]
    return None


def _member_summed(expr: Expr) -> Sym | None:
    """The φ_i of a sum that runs over a whole basis."""
    if not (isinstance(expr, Reduce) and expr.op == "sum" and expr.lower == ONE and not expr.conditions):
        return None
    members = (node for node in walk(expr.body) if isinstance(node, Sym) and _is_member(node))
    return next((m for m in members if m.positions == (expr.index,) and m.shape.rows == expr.upper), None)


def _eigenvalue(expr: Expr) -> tuple[Reduce, Expr, Sym] | None:
    if not isinstance(expr, Reduce) or (member := _member_summed(expr)) is None:
        return None
    factors = factors_of(expr.body)
    scale = product(factors[:-2])
    return (expr, scale, member) if factors[-2:] == (member, Transpose(member)) and shape_of(scale).is_scalar else None


def power(base: Expr, exponent: Expr) -> Expr | None:
    if (found := _eigenvalue(base)) is None or mentions(exponent, found[0].index):
        return None
    whole, value, member = found
    return replace(whole, body=Mul((Pow(value, exponent), member, Transpose(member))))


def determinant(matrix: Expr) -> Expr | None:
    found = _eigenvalue(matrix)
    return None if found is None else replace(found[0], op="prod", body=found[1])


def completed(expr: Reduce) -> Expr | None:
    """The value of a sum whose term is a product with φ_i in it twice and no other i, by Σ φ_i φ_iᵀ = I."""
    if (member := _member_summed(expr)) is None:
        return None
    free = vector("direction", member.shape.rows)
    body = substitute(expr.body, {member: free})
    if mentions(body, expr.index) or _degree(body, free) != 2:
        return None
    if shape_of(body).is_scalar:
        return trace(Derivative(Derivative(body, free), free)) / 2
    scalars = [factor for factor in _flattened(body) if shape_of(factor).is_scalar]
    word = [factor for factor in _flattened(body) if not shape_of(factor).is_scalar]
    if word[-1] == free and mentions(product(scalars), free):
        return Mul((*word[:-1], Derivative(product(scalars), free)))
    for n in range(len(word) - 1):
        if word[n : n + 2] == [free, Transpose(free)]:
            return Mul((*scalars, *word[:n], Identity(member.shape.rows), *word[n + 2 :]))
    return None


def _flattened(term: Expr) -> list[Expr]:
    if shape_of(term).is_scalar or not isinstance(term, Mul):
        return [term]
    return [part for factor in term.factors for part in _flattened(factor)]


def _degree(term: Expr, variable: Sym) -> int | None:
    """Of a product of powers; None if the variable stands in anything else."""
    match term:
        case _ if not mentions(term, variable) or term == variable:
            return int(term == variable)
        case Transpose(arg):
            return _degree(arg, variable)
        case Pow(base, exponent) if rational(exponent) == 2 and (inner := _degree(base, variable)):
            return 2 * inner
        case Mul(factors) if None not in (degrees := [_degree(factor, variable) for factor in factors]):
            return sum(filter(None, degrees))
    return None
