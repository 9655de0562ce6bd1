"""The standard distributions. SymPy computes their densities and moments, when a note first asks for one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import sympy

from ..algebra.scalars import FUNCTIONS
from ..expr.build import exp, product, sqrt, total
from ..expr.nodes import Call, Expr, Func, Label, Pow, Sym, Trait, as_expr
from ..expr.walk import substitute

DENSITY, MEAN, VARIANCE, MGF, CDF, ENTROPY, MODE = QUANTITIES = (
    "density", "mean", "variance", "moment-generating function", "distribution function", "entropy", "mode",
)  # fmt: skip
POINT = Sym("x")
_GREEK = {"mu", "sigma", "alpha", "beta", "nu", "lambda"}
_RATES = {r"\lambda", r"\tau", r"\Lambda"}
_OTHER_WAYS = {
    "normal": r"deviation|\bSD\b|precision|标准差|精度",
    "gamma": r"(?:with|its) mean|mean.shape|rate\b[^.]{0,40}\bshape",
    "beta": "(?:with|its) mean|mean.precision|concentration",
    "uniform": r"discrete|\bdie\b|dice|integer|离散|骰",
    "Laplace": r"\brate\b|variance [^i]",
    "Bernoulli": r"takes? the values|rademacher|\bsigns?\b|取值",
}


@dataclass(frozen=True)
class Family:
    """`build` makes the SymPy variable from `sympy.stats` and the parameters. `closed` names what has a closed form."""

    title: str
    symbols: str
    words: str
    parameters: str
    build: Callable[..., Any]
    closed: tuple[str, ...] = (DENSITY, MEAN, VARIANCE, MGF)
    # Whether its last parameter is a rate, which others give as a scale.
    has_rate: bool = False

    @property
    def other_ways(self) -> str:
        """Words which show that the notes mean other parameters, or another distribution, by its name."""
        return _OTHER_WAYS.get(self.title, "")

    @property
    def letters(self) -> list[Sym]:
        return [Sym("\\" * (name in _GREEK) + name) for name in self.parameters.split()]

    @property
    def traits(self) -> list[Trait | None]:
        known = {"mu": None, "l": None, "r": None, "n": None, "v": Trait.DEFINITE, "p": Trait.PROBABILITY}
        return [known.get(name, Trait.POSITIVE) for name in self.parameters.split()]


# The second parameter of a normal is its variance here.
NORMAL = Family(
    "normal", r"\mathcal{N} N Normal Norm Gauss", "normal|gaussian|正态|高斯", "mu v",
    lambda stats, mean, variance: stats.Normal("X", mean, sympy.sqrt(variance)), QUANTITIES,
)  # fmt: skip
FAMILIES = [
    NORMAL,
    Family("log-normal", "LogNormal LogN Lognormal", r"log-?\s?normal|对数正态", "mu v",
           lambda stats, mean, variance: stats.LogNormal("X", mean, sympy.sqrt(variance)),
           (DENSITY, MEAN, VARIANCE, CDF, MODE)),
    Family("exponential", "Exp Expo Exponential", "exponential(?:ly)? d|指数分布", "lambda",
           lambda stats, rate: stats.Exponential("X", rate), (DENSITY, MEAN, VARIANCE, MGF, CDF, ENTROPY), True),
    Family("gamma", r"Gam Gamma Ga \mathcal{G}", "gamma|伽[马玛]", "a b",
           lambda stats, shape, rate: stats.Gamma("X", shape, 1 / rate), (DENSITY, MEAN, VARIANCE, MGF, MODE), True),
    Family("inverse gamma", "IG InvGamma InvGam", r"inverse[- ]gamma|逆伽[马玛]", "a b",
           lambda stats, shape, scale: stats.GammaInverse("X", shape, scale), (DENSITY, MODE)),
    Family("beta", "Beta Bet Be", "beta|贝塔", "alpha beta",
           lambda stats, first, second: stats.Beta("X", first, second), (DENSITY, MEAN, VARIANCE, MODE)),
    Family("uniform", r"\mathcal{U} U Unif Uniform", "(?<!discrete )uniform|均匀分布", "l r",
           lambda stats, low, high: stats.Uniform("X", low, high), (DENSITY, MEAN, VARIANCE, MGF)),
    Family("Laplace", "Lap Laplace", "laplace d|拉普拉斯分布", "mu b",
           lambda stats, place, scale: stats.Laplace("X", place, scale), (DENSITY, MEAN, VARIANCE, MGF, ENTROPY)),
    Family("Cauchy", "Cauchy", "cauchy d|柯西分布", "mu b",
           lambda stats, place, scale: stats.Cauchy("X", place, scale), (DENSITY, CDF)),
    Family("Rayleigh", "Rayleigh", "rayleigh d|瑞利分布", "sigma",
           lambda stats, scale: stats.Rayleigh("X", scale), (DENSITY, MEAN, VARIANCE, CDF, MODE)),
    Family("chi-squared", "", "chi-?\\s?squared?|卡方", "k",
           lambda stats, freedom: stats.ChiSquared("X", freedom), (DENSITY, MEAN, VARIANCE, MGF, MODE)),
    Family("Student's t", "t St", "student|t-distri|t\\s?分布", "nu",
           lambda stats, freedom: stats.StudentT("X", freedom), (DENSITY,)),
    Family("Poisson", "Poiss Poisson Pois Poi Po", "poisson|泊松", "lambda",
           lambda stats, rate: stats.Poisson("X", rate)),
    Family("Bernoulli", "Bern Bernoulli Ber", "bernoulli|伯努利", "p",
           lambda stats, chance: stats.Binomial("X", 1, chance), (DENSITY, MEAN, VARIANCE, MGF, ENTROPY)),
    Family("binomial", "Bin Binom Binomial B", "(?<!negative )(?<!beta-)binomial d|二项分布", "n p",
           lambda stats, trials, chance: stats.Binomial("X", trials, chance)),
]  # fmt: skip


def family_of(name: str, parameters: int) -> Family | None:
    return next((f for f in FAMILIES if name in f.symbols.split() and len(f.letters) == parameters), None)


def conventions(family: Family, parameters: Sequence[Expr]) -> list[tuple[list[Expr], str]]:
    """What an author's parameters may stand for, the likeliest first, each with the words that say so."""
    *others, last = parameters
    options: list[tuple[Expr, str]] = [(last, "")]
    if family.parameters.endswith(" v") and isinstance(last, Sym):
        options = [(last**2, ""), (last, "reading σ as a variance")] if last.name == r"\sigma" else options
        is_precision = last.name in _RATES | {r"\beta"}
        options += [(last**-1, "reading the spread as a precision")] * is_precision
        options += [(last**2, "reading the spread as a deviation")] * (last.name == "s")
    elif family.has_rate and not (isinstance(last, Sym) and last.name in _RATES):
        options += [(1 / last, "reading the last parameter as a scale")]
    return [([*others, value], remark) for value, remark in options]


def quantity(family: Family, name: str, parameters: Sequence[Expr], point: Expr = POINT) -> Expr | None:
    """As a tree without types, in the author's own symbols."""
    if name not in family.closed:
        return None
    return substitute(_computed(family, name), dict(zip([*family.letters, POINT], [*parameters, point], strict=True)))


def under_any_convention(family: Family, name: str, parameters: Sequence[Expr], point: Expr = POINT) -> Expr | None:
    values: list[Expr] = []
    for meant, remark in conventions(family, parameters):
        # Only the shapes can tell whether a normal is one of several variables.
        direct = {DENSITY: Func("normal", (point, *meant)), MEAN: meant[0], VARIANCE: meant[-1]}
        value = direct[name] if family is NORMAL and name in direct else quantity(family, name, meant, point)
        if value is None:
            return None
        values += [value, Label(remark)]
    return values[0] if len(set(values[::2])) == 1 else Func("either", tuple(values))


@cache
def _computed(family: Family, name: str) -> Expr:
    from sympy import stats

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
    from sympy import stats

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


def beta_function(first: Expr, second: Expr) -> Expr:
    gamma = Sym(r"\Gamma")
    return gamma(first) * gamma(second) / gamma(first + second)


def law_of(call: Call) -> tuple[Family, tuple[Expr, ...]] | None:
    """For N(μ, σ²), as it stands after "∼"."""
    family = family_of(call.head.name, len(call.args))
    return (family, call.args) if family and set(call.separators) <= {","} else None
