"""A rechecked difference, put so that a reader can redo it by hand."""

from fractions import Fraction

import numpy as np

from ..expr.definitions import is_probability
from ..expr.nodes import Call, Sym
from ..expr.walk import walk
from ..latex.printer import to_latex
from ..numeric.arithmetic import Value
from ..numeric.compare import Point
from .verdict import Counterexample

# What finite differences leave of a zero at the precision of the recheck.
_ROUNDING_NOISE = 1e-55


def counterexample_at(point: Point) -> Counterexample:
    evaluator = point.evaluator
    written = set(walk(*point.exprs))
    values = {to_latex(symbol): str(value) for symbol, value in evaluator.sample.integers.items() if symbol in written}
    # The ω of P(ω) is only a name for an event.
    probabilities = [call for call in walk(*point.exprs) if isinstance(call, Call) and is_probability(call)]
    inside = {id(node) for call in probabilities for node in walk(*call.args)}
    shown = {node.family for node in walk(*point.exprs) if isinstance(node, Sym) and id(node) not in inside}
    values |= {to_latex(n): show(v) for n, v in evaluator.inputs.items() if not isinstance(n, Sym) or n.family in shown}
    digits = 4
    while point.gap * 10 ** (digits - 1) < point.scale:
        digits += 1
    left, right = (show(value, digits, is_exact=point.gap < _ROUNDING_NOISE) for value in point.values)
    return Counterexample(values, left, right)


def show(value: Value, digits: int = 4, *, is_exact: bool = False) -> str:
    """Exact where that is short. A column is written as a transposed row."""
    if isinstance(value, np.ndarray):
        rows = [", ".join(show(entry, digits, is_exact=is_exact) for entry in row) for row in value]
        if value.shape[1] == 1:
            return f"({', '.join(rows)})ᵀ"
        return f"({rows[0]})" if len(rows) == 1 else "[" + ", ".join(f"[{row}]" for row in rows) + "]"
    if abs(value.imag) > _ROUNDING_NOISE:
        return f"{show(value.real, digits)} {'-+'[value.imag > 0]} {show(abs(value.imag), digits)}i"
    value = value.real
    near = Fraction(float(value)).limit_denominator(200)
    is_near = abs(value * near.denominator - near.numerator) * 10 ** (digits + 12) < 1
    if is_near and abs(near) < 10**12 and (near or not value or (abs(value) < _ROUNDING_NOISE and not is_exact)):
        return f"{float(near):g}" if 100 % near.denominator == 0 and abs(near) < 1000 else str(near)
    return str(value.context.nstr(value, digits)) if hasattr(value, "context") else f"{value:.{digits}g}"
