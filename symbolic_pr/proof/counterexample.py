"""A rechecked difference, put so that a reader can redo it by hand."""

from fractions import Fraction

import numpy as np

from ..expr.nodes import Call, Sym
from ..expr.walk import walk
from ..latex.printer import to_latex
from ..numeric.arithmetic import Value
from ..numeric.compare import Point
from .verdict import Counterexample


def counterexample_at(point: Point) -> Counterexample:
    evaluator = point.evaluator
    written = set(walk(*point.exprs))
    values = {to_latex(symbol): str(value) for symbol, value in evaluator.sample.integers.items() if symbol in written}
    # The argument of P(ω) is only a name for an event.
    events = {arg.family for call in written if isinstance(call, Call) for arg in call.args if isinstance(arg, Sym)}
    events -= {node.family for node in _outside_calls(point) if isinstance(node, Sym)}
    for name, value in evaluator.inputs.items():
        if not (isinstance(name, Sym) and name.family in events):
            values[to_latex(name)] = show(value)
    digits = 4
    while digits < 60 and show(point.values[0], digits) == show(point.values[1], digits):
        digits += 4
    return Counterexample(values, show(point.values[0], digits), show(point.values[1], digits))


def _outside_calls(point: Point) -> list[object]:
    inside = [id(n) for call in walk(*point.exprs) if isinstance(call, Call) for n in walk(*call.args)]
    return [node for node in walk(*point.exprs) if id(node) not in inside]


def show(value: Value, digits: int = 4) -> str:
    """Exact where that is short. A column is written as a transposed row."""
    if isinstance(value, np.ndarray):
        rows = [", ".join(show(entry, digits) for entry in row) for row in value]
        if value.shape[1] == 1:
            return f"({', '.join(rows)})ᵀ"
        return f"({rows[0]})" if len(rows) == 1 else "[" + ", ".join(f"[{row}]" for row in rows) + "]"
    if abs(value.imag) > 1e-40:
        return f"{show(value.real, digits)} {'-+'[value.imag > 0]} {show(abs(value.imag), digits)}i"
    value = value.real
    near = Fraction(float(value)).limit_denominator(200)
    if abs(near) < 10**12 and abs(value * near.denominator - near.numerator) < (1e-25 if digits <= 4 else 1e-100):
        return f"{float(near):g}" if 100 % near.denominator == 0 and abs(near) < 1000 else str(near)
    return str(value.context.nstr(value, digits)) if hasattr(value, "context") else f"{value:.{digits}g}"
