"""Short forms of exact values. `simplify` is avoided, because it can run without end."""

from typing import Any

import sympy

from .values import Exact

DIGITS = 40


def tidy(value: Any) -> Any:
    """The plainest of a few cheap rewritings."""
    if isinstance(value, sympy.MatrixBase):
        return value.applyfunc(tidy)
    value = sympy.sympify(value)
    if value.is_Atom or sympy.count_ops(value) > (250 if value.free_symbols else 70):
        return value
    if value.has(sympy.Float):
        return value.evalf(DIGITS)
    value = value.func(*map(tidy, value.args)) if value.is_Function or value.is_Pow else value
    value = value.replace(lambda e: e.is_Function and e is not value, lambda e: e.func(*map(tidy, e.args)))
    options = [value, sympy.expand(value, power_exp=False, log=False)]
    if value.free_symbols or any(power.exp.is_negative for power in value.atoms(sympy.Pow)):
        options += [*_upright(product := factored(value)), product]
    radicands = {power.base for power in value.atoms(sympy.Pow) if not power.exp.is_Integer}
    if not value.free_symbols and not value.atoms(sympy.Function) and len(radicands) < 3:
        options.append(sympy.expand(sympy.radsimp(sympy.expand(value))))
    return min(options, key=_effort)


def factored(value: Exact) -> Exact:
    """With the arguments of functions left alone."""
    hidden = {call: sympy.Dummy() for call in sorted(value.atoms(sympy.Function), key=sympy.default_sort_key)}
    return sympy.factor(value.xreplace(hidden)).xreplace({dummy: call for call, dummy in hidden.items()})


def _upright(product: Exact) -> list[Exact]:
    """p / (2 - p) for -p / (p - 2)."""
    top, bottom = sympy.fraction(product)
    if not product.is_Mul or bottom == 1:
        return []
    return [-top / sympy.expand(-bottom, log=False), top / sympy.expand(bottom, log=False)]


def _effort(value: Exact) -> int:
    """Of reading it: its length, and more for a fraction inside a denominator."""
    denominators = (power.base for power in value.atoms(sympy.Pow) if power.exp.is_negative and power.base.is_Add)
    stacked = sum(any(sympy.denom(term).free_symbols - _in_calls(term) for term in base.args) for base in denominators)
    return len(str(value)) + 20 * stacked


def _in_calls(value: Exact) -> set[Exact]:
    return {symbol for call in value.atoms(sympy.Function) for symbol in call.free_symbols}
