"""Solving `expr = 0`. The solution is not trusted: the step that uses it puts it back in."""

import sympy

from ..errors import Unsupported
from ..expr.nodes import Call, Expr, Func, Integral, Neg, Pow, Reduce, Shape, Sym, as_expr
from ..expr.shapes import shape_of
from ..expr.walk import mentions
from . import normal
from .present import Presenter
from .rewrite import factor, simplify
from .scalars import cleared


def solution(expr: Expr, unknown: Sym | Call) -> Expr:
    """For an equation that is linear in the unknown once it is over a common denominator."""
    presenter = Presenter(None)
    form = presenter.form(expr, lambda node: isinstance(node, Func | Reduce | Integral) and not mentions(node, unknown))
    if shape_of(unknown).is_scalar:
        return _scalar_solution(presenter, form, unknown)
    for side in (-1, 0):
        linear = {word: value for word, value in form.items() if word and word[side].base == unknown}
        rest = {word: -value for word, value in form.items() if word not in linear}
        coefficients = {word[:-1] if side else word[1:]: value for word, value in linear.items()}
        size = shape_of(unknown)[side + 1]
        if linear and not mentions(presenter.tree(normal.added([rest, coefficients]), shape_of(expr)), unknown):
            common = sympy.gcd_list([value.as_content_primitive()[0] for value in coefficients.values()])
            coefficients, rest = (
                {word: value / common for word, value in part.items()} for part in (coefficients, rest)
            )
            inverse = Pow(presenter.tree(coefficients, Shape(size, size)), Neg(as_expr(1)))
            constant = factor(presenter.tree(rest, shape_of(expr)))
            return _tidied(inverse, constant, on_the_left=bool(side))
    raise Unsupported("only linear equations are solved")


def _tidied(inverse: Pow, constant: Expr, *, on_the_left: bool) -> Expr:
    return simplify(inverse * constant if on_the_left else constant * inverse)


def _scalar_solution(presenter: Presenter, form: normal.Form, unknown: Expr) -> Expr:
    algebra = presenter.algebra
    value, symbol = form.get((), sympy.S.Zero), algebra.scalar(unknown)
    while opened := {b: v for b, v in algebra.scalars.brackets.items() if value.has(b) and v.has(symbol)}:
        value = value.xreplace(opened)
    numerator = sympy.factor_terms(cleared(value))
    linear = [f for f in sympy.Mul.make_args(numerator) if f.is_Add and f.has(symbol)]
    if set(form) != {()} or len(linear) != 1 or sympy.degree(linear[0], symbol) != 1:
        raise Unsupported("only linear equations are solved")
    slope, constant = sympy.Poly(linear[0], symbol).all_coeffs()
    return presenter.term(sympy.factor(-constant / slope), (), shape_of(unknown))
