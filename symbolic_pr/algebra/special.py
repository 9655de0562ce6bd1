"""The standard normal distribution function and its inverse, which SymPy has only as erf."""

from typing import Any

import sympy


class Phi(sympy.Function):  # type: ignore[misc]
    is_real = True

    @classmethod
    def eval(cls, z: Any) -> Any:
        if isinstance(z, PhiInverse):
            return z.args[0]
        if isinstance(-z, PhiInverse):
            return 1 - (-z).args[0]
        return {sympy.oo: sympy.S.One, -sympy.oo: sympy.S.Zero, sympy.S.Zero: sympy.S.Half}.get(z)

    def _eval_evalf(self, precision: int) -> Any:
        return spelled_out(self)._eval_evalf(precision)


class PhiInverse(sympy.Function):  # type: ignore[misc]
    is_real = True

    @classmethod
    def eval(cls, p: Any) -> Any:
        if p == sympy.S.Half:
            return sympy.S.Zero
        return -cls(1 - p) if p.is_Rational and p < sympy.S.Half else None

    def _eval_evalf(self, precision: int) -> Any:
        return spelled_out(self)._eval_evalf(precision)


def spelled_out(expr: Any) -> Any:
    """With only functions that every SymPy knows."""
    expr = expr.replace(Phi, lambda z: sympy.erfc(-z / sympy.sqrt(2), evaluate=False) / 2)
    return expr.replace(PhiInverse, lambda p: sympy.sqrt(2) * sympy.erfinv(2 * p - 1))
