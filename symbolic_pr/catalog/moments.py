"""The densities and moments of the standard distributions, computed by SymPy. That takes too long for a check."""

from fractions import Fraction
from typing import Any

import sympy
from sympy import stats

from ..algebra.scalars import FUNCTIONS
from ..expr.build import exp, product, sqrt, total
from ..expr.nodes import Expr, Func, Pow, Sym, as_expr
from .distributions import CDF, DENSITY, ENTROPY, MEAN, MGF, MODE, NORMAL, POINT, VARIANCE, Family, beta_function


def computed(family: Family, name: str) -> Expr:
    parameters = [
        sympy.Symbol(letter.name, positive=True, integer=letter.name == "n" or None) for letter in family.letters
    ]
    variable, point = family.build(stats, *parameters), sympy.Symbol(POINT.name, positive=True)
    if family.parameters.endswith("p"):
        return _tree(_of_trials(name, [1, *parameters][-2], parameters[-1], point))
    if name in {MEAN, VARIANCE} and family.title == "log-normal":
        moment = stats.moment_generating_function(NORMAL.build(stats, *parameters))
        return _tree(moment(1) if name == MEAN else sympy.factor(moment(2) - moment(1) ** 2))
    if name in {MEAN, VARIANCE}:
        return _tree(sympy.factor(_inside(stats.E(variable) if name == MEAN else stats.variance(variable))))
    if name == ENTROPY:
        return _tree(stats.entropy(variable))
    if name == MODE:
        (mode,) = sympy.solve(sympy.diff(sympy.log(stats.density(variable)(point)), point).simplify(), point)
        return _tree(mode)
    function = {DENSITY: stats.density, MGF: stats.moment_generating_function, CDF: stats.cdf}[name]
    return _tree(_inside(function(variable)(point)))


def _of_trials(name: str, trials: Any, chance: Any, point: Any) -> Any:
    """SymPy leaves the moments of a binomial as sums, so they come from those of one trial."""
    one = stats.Bernoulli("X", chance)
    if name == DENSITY:
        many = sympy.Symbol("n", positive=True, integer=True)
        mass = _inside(stats.density(stats.Binomial("X", many, chance))(point))
        return mass.subs(sympy.binomial(many, point), 1).subs(many, 1) if trials == 1 else mass
    if name == MGF:
        return stats.moment_generating_function(one)(point) ** trials
    return (
        stats.entropy(one)
        if name == ENTROPY
        else trials * sympy.factor((stats.E if name == MEAN else stats.variance)(one))
    )


def _inside(value: Any) -> Any:
    """On the support."""
    return value.replace(sympy.Piecewise, lambda *cases: next(case.expr for case in cases if case.expr != 0))


def _tree(value: Any) -> Expr:
    if value.is_Rational:
        return as_expr(Fraction(value.p, value.q))
    if value.is_Symbol or value == sympy.pi:
        return Sym(value.name if value.is_Symbol else r"\pi")
    rest, exponential = value.as_independent(sympy.exp, as_Add=False)
    if rest != 1 and isinstance(exponential, sympy.exp):
        return _tree(rest) * _tree(exponential)
    top, bottom = sympy.fraction(value)
    if bottom != 1 and not isinstance(value, sympy.exp):
        return _tree(top) / _tree(bottom)
    if value.is_Mul and value.could_extract_minus_sign():
        return -_tree(-value)
    args = [_tree(arg) for arg in (value.as_ordered_terms() if value.is_Add else value.args)]
    if value.is_Add or value.is_Mul:
        return (total if value.is_Add else product)(args)
    if value.is_Pow:
        return sqrt(args[0]) if value.exp == sympy.S.Half else Pow(*args)
    if value.func == sympy.beta:
        return beta_function(*args)
    if value == sympy.E:
        return exp(1)
    return Func(next(name for name, function in FUNCTIONS.items() if function == value.func), tuple(args))
