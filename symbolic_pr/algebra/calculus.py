"""Derivatives of any shape, as trees that keep the brackets and names of their formula."""

from collections.abc import Sequence

from ..errors import Unsupported
from ..expr.build import trace
from ..expr.definitions import Definition
from ..expr.nodes import ONE, Add, Call, Derivative, Expr, Func, Integral, Mul, Operator, Reduce, Sym, Transpose
from ..expr.shapes import shape_of
from ..expr.walk import is_func, mentions
from .derivative import gradient
from .present import Presenter


def inner(first: Expr, second: Expr) -> Expr:
    """Of two numbers, vectors or matrices."""
    shape = shape_of(first)
    if shape.is_scalar:
        return Mul((first, second))
    return Mul((Transpose(first), second)) if shape.columns == ONE else trace(Mul((Transpose(first), second)))


def slope(body: Expr, variable: Expr, through: Sequence[Definition] = ()) -> Expr:
    """In denominator layout: row i of a vector's derivative by a vector is that by the i-th variable."""
    shape, by = shape_of(body), shape_of(variable)
    if shape.is_scalar:
        return gradient(body, variable, through)
    if by.is_scalar:
        probe = Sym("probe", shape=shape)
        return gradient(gradient(inner(probe, body), variable, through), probe)
    if not shape.is_vector or by.columns != ONE:
        raise Unsupported("this derivative has more than two indices; ask for it by components")
    column = body if shape.columns == ONE else Transpose(body)
    probe, presenter = Sym("probe", shape=shape_of(column)), Presenter(None)

    def seals(node: Expr) -> bool:
        is_compound = isinstance(node, Add | Func | Call | Reduce | Integral | Operator | Derivative)
        return is_compound and not is_func(node, "delta") and not mentions(node, probe)

    image = presenter.sealed(gradient(inner(probe, column), variable, through), seals)
    return presenter.tree(presenter.algebra.matrix_of(image, probe), shape_of(Derivative(body, variable)))
