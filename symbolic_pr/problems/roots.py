"""Real roots, in closed form where there is a readable one."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import mpmath
import numpy as np
import sympy

from ..algebra.special import Phi, PhiInverse, spelled_out
from ..errors import InputError
from .signs import Array, Signs
from .tidy import DIGITS, factored, tidy
from .values import Exact

_INVERSES = {Phi: PhiInverse, sympy.atan: sympy.tan, sympy.log: sympy.exp}
PRECISE = mpmath.mp.clone()
PRECISE.dps = DIGITS + 10


def closed_roots(expr: Exact, unknown: Exact, signs: Signs) -> list[Exact] | None:
    """All real roots, or None if the equation is of no form that is solved here."""
    if not expr.has(unknown):
        return []
    for method in (_of_rational, _of_exponentials, _of_monotone):
        if (found := method(expr, unknown, signs)) is not None:
            return [tidy(root) for root in found]
    return None


def _of_rational(expr: Exact, unknown: Exact, signs: Signs) -> list[Exact] | None:
    if not expr.is_rational_function(unknown):
        return None
    numerator = sympy.expand(sympy.together(expr).as_numer_denom()[0], log=False, power_exp=False)
    if sympy.degree(numerator, unknown) > 2:
        factors = [factor for factor, _ in sympy.factor_list(numerator, unknown)[1]]
    else:
        factors = [sympy.expand(expr, log=False) if expr.is_polynomial(unknown) else numerator]
    found: list[Exact] = []
    for factor in factors:
        coefficients = [
            tidy(sympy.expand(factor, log=False).coeff(unknown, n)) for n in range(sympy.degree(factor, unknown) + 1)
        ]
        if len(coefficients) > 3:
            return None
        constant, linear, square, *_ = *coefficients, sympy.S.Zero, sympy.S.Zero
        found += _of_quadratic(constant, linear, square, signs)
    return found


def _of_quadratic(c: Exact, b: Exact, a: Exact, signs: Signs) -> list[Exact]:
    # The sign of the leading coefficient says which side of a root is which, so a solution must state it.
    if signs.of(a) == 0:
        return [-c / b] if signs.of(b) else []
    centre = tidy(-b / (2 * a))
    square = tidy(centre**2 - c / a)
    if (sign := signs.of(square)) <= 0:
        return [] if sign else [centre]
    root = square_root(square, signs)
    return [centre - root, centre + root]


def square_root(square: Exact, signs: Signs) -> Exact:
    root = sympy.sqrt(factored(square) if square.free_symbols else square)
    return root.replace(sympy.Abs, lambda inner: inner * signs.of(inner))


def _by_exponent(expr: Exact, unknown: Exact) -> dict[Exact, Exact]:
    """The sum as {q: c} for its terms c·exp(q), where q has no constant part."""
    groups: dict[Exact, Exact] = defaultdict(lambda: sympy.S.Zero)
    for term in sympy.Add.make_args(sympy.expand_mul(expr, deep=False)):
        powers = [f for f in sympy.Mul.make_args(term) if isinstance(f, sympy.exp) and f.has(unknown)]
        constant, varying = sympy.expand(sympy.Add(*(f.exp for f in powers)), log=False).as_independent(
            unknown, as_Add=True
        )
        groups[varying] += term / sympy.Mul(*powers) * sympy.exp(constant)
    return {exponent: factor for exponent, factor in groups.items() if factor != 0}


def _of_exponentials(expr: Exact, unknown: Exact, signs: Signs) -> list[Exact] | None:
    groups = _by_exponent(expr, unknown)
    if len(groups) == 1:
        return _of_rational(next(iter(groups.values())), unknown, signs)
    if len(groups) == 2:
        (first, a), (second, b) = groups.items()
        if (ratio := sympy.cancel(-b / a) if a.has(unknown) else tidy(-b / a)).has(unknown):
            return None
        return closed_roots(first - second - logarithm(ratio), unknown, signs) if signs.of(ratio) > 0 else []
    # A polynomial in exp(ct).
    step = next((q for q in groups if q != 0 and all((other / q).cancel().is_Integer for other in groups)), None)
    if step is None or any(factor.has(unknown) for factor in groups.values()):
        return None
    power = sympy.Dummy(real=True)
    powers = _of_rational(sum(factor * power ** (q / step).cancel() for q, factor in groups.items()), power, signs)
    if powers is None:
        return None
    return [r for u in powers if signs.of(u) > 0 for r in closed_roots(step - logarithm(u), unknown, signs) or ()]


def _of_monotone(expr: Exact, unknown: Exact, signs: Signs) -> list[Exact] | None:
    """F(a) = c and F(a) = ±F(b), for an increasing F."""
    constant, varying = sympy.expand_mul(expr).as_independent(unknown, as_Add=True)
    terms = [term.as_independent(unknown, as_Add=False) for term in sympy.Add.make_args(varying)]
    if not all(call.func in _INVERSES and call.func == terms[0][1].func for _, call in terms):
        return None
    (weight, call), *others = terms
    if not others:
        return closed_roots(call.args[0] - _INVERSES[call.func](tidy(-constant / weight)), unknown, signs)
    if len(others) == 1 and call.func is not sympy.log:
        for sign, offset in ((-1, 0), (1, -weight if call.func is Phi else 0)):
            if tidy(others[0][0] - sign * weight) == 0 == tidy(constant - offset):
                return closed_roots(call.args[0] + sign * others[0][1].args[0], unknown, signs)
    return None


def logarithm(value: Exact) -> Exact:
    """ln, with exponentials taken out, roots as factors and small fractions kept whole."""
    factors = sympy.Mul.make_args(value)
    exponent = sympy.Add(*(f.as_base_exp()[1] for f in factors if f.as_base_exp()[0] == sympy.E))
    rest = tidy(sympy.Mul(*(f for f in factors if f.as_base_exp()[0] != sympy.E)))
    share = sympy.S.One
    if not rest.is_Rational and (rest**2).is_Rational:
        rest, share = rest**2, sympy.S.Half
    if rest.is_Rational and rest < 1:
        rest, share = 1 / rest, -share
    if rest.is_Rational and rest != 1 and (root := sympy.sqrt(rest)).is_Rational:
        return exponent + 2 * share * logarithm(root)
    if rest.is_Pow and rest.base.is_positive:
        return exponent + share * rest.exp * logarithm(rest.base)
    return exponent + share * sympy.log(rest)


def numeric_roots(expr: Exact, unknown: Exact, grid: Array) -> Iterator[Exact]:
    """Those between neighbours of the grid, as long floats."""
    if expr.free_symbols != {unknown}:
        raise InputError("an equation of this problem has no closed form in its symbols; give them numbers")
    function = precise_function(expr, unknown)
    values = [(PRECISE.mpf(point), function(PRECISE.mpf(point))) for point in np.unique(grid)]
    for (left, before), (right, after) in pairwise(pair for pair in values if pair[1]):
        if before * after < 0:
            for _ in range(3 * DIGITS):
                middle = (left + right) / 2
                left, right = (middle, right) if function(middle) * before > 0 else (left, middle)
            yield sympy.Float(left, DIGITS) if abs(left) > 1e-30 else sympy.S.Zero


def search_grid(kind: str, *extra: float) -> Array:
    """Over the declared range of a symbol."""
    sizes = np.geomspace(1e-6, 1e6, 241)
    grid = np.concatenate([sizes, -sizes, 1 - sizes, extra])
    low, high = {"real": (-np.inf, np.inf), "positive": (0, np.inf), "probability": (0, 1)}[kind]
    return grid[(low < grid) & (grid < high)]


def precise_function(expr: Exact, variable: Exact) -> Any:
    """Only our own expressions reach `lambdify`: the one name in them that a user chose has been put in by then."""
    names = (
        "exp",
        "log",
        "sqrt",
        "atan",
        "erfc",
        "erf",
        "erfinv",
        "gamma",
        "factorial",
        "sin",
        "cos",
        "pi",
        "e",
        "mpf",
    )
    return sympy.lambdify(variable, spelled_out(expr), [{name: getattr(PRECISE, name) for name in names}, "mpmath"])
