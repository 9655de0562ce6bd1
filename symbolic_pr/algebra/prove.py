"""The questions that the algebra answers."""

import sympy

from ..errors import Unsupported
from ..expr.nodes import Expr, Matrix, Num, Pow, Sym
from ..expr.walk import rational, walk
from .export import to_sympy
from .normal import Algebra
from .scalars import cleared, summands

_MAX_EXPLICIT_ENTRIES = 100


def proves_equal(left: Expr, right: Expr) -> bool:
    """True only if the sides are equal wherever both are defined. False means "don't know"."""
    try:
        if any(isinstance(node, Matrix) for node in walk(left, right)):
            return _entries_cancel(left - right)
        return Algebra().is_zero(left - right)
    except (Unsupported, RecursionError):
        return False


def _entries_cancel(difference: Expr) -> bool:
    nodes = walk(difference)
    matrices = [node for node in nodes if isinstance(node, Matrix)]
    is_symbolic = any(not isinstance(entry, Num) and rational(entry) is None for m in matrices for entry in m.entries)
    powers = [rational(node.exponent) for node in nodes if isinstance(node, Pow)]
    if sum(len(m.entries) for m in matrices) > _MAX_EXPLICIT_ENTRIES or any(p and abs(p) > 12 for p in powers):
        return False
    if is_symbolic and any(m.width > 3 for m in matrices):
        return False
    value = to_sympy(difference, explicit=True)
    entries = value if isinstance(value, sympy.MatrixBase) else [value]
    return all(entry == 0 or cleared(sympy.expand_log(entry, factor=False)) == 0 for entry in entries)


def only_drops_terms(before: Expr, after: Expr, index: Sym) -> bool:
    """Whether `after` is `before` less some terms free of `index`, with none of them added or altered."""
    algebra = Algebra()
    try:
        dropped = summands(algebra.scalar(before - after))
        kept = {term.as_coeff_Mul()[1] for term in summands(algebra.scalar(after))}
    except (Unsupported, RecursionError):
        return False
    return not any(algebra.scalars.depends_on(term, index) or term.as_coeff_Mul()[1] in kept for term in dropped)
