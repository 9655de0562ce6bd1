"""The standard distributions. Their densities and moments are stored as `moments` computes them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from ..expr.nodes import Call, Expr, Func, Label, Sym, Trait
from ..expr.walk import substitute
from .stored import derived, read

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
    lambda stats, mean, variance: stats.Normal("X", mean, variance ** Fraction(1, 2)), QUANTITIES,
)  # fmt: skip
FAMILIES = [
    NORMAL,
    Family("log-normal", "LogNormal LogN Lognormal", r"log-?\s?normal|对数正态", "mu v",
           lambda stats, mean, variance: stats.LogNormal("X", mean, variance ** Fraction(1, 2)),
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


def conventions(family: Family, name: str, parameters: Sequence[Expr]) -> list[tuple[list[Expr], str]]:
    """What an author's parameters may stand for, the likeliest first, each with the words that say so."""
    *others, last = parameters
    options: list[tuple[Expr, str]] = [(last, "")]
    if family.parameters.endswith(" v") and isinstance(last, Sym):
        options = [(last**2, ""), (last, "reading σ as a variance")] if last.name == r"\sigma" else options
        is_precision = last.name in _RATES | {r"\beta"}
        options += [(last**-1, "reading the spread as a precision")] * is_precision
        # A density that is written out shows by itself what an unusual letter stands for.
        is_unusual = last.name.islower() and not (last.bold or is_precision or last.name in {r"\sigma", "v"})
        is_deviation = last.name == "s" or (is_unusual and name == DENSITY)
        options += [(last**2, "reading the spread as a deviation")] * is_deviation
    elif family.has_rate and not (isinstance(last, Sym) and last.name in _RATES):
        options += [(1 / last, "reading the last parameter as a scale")]
    return [([*others, value], remark) for value, remark in options]


def quantity(family: Family, name: str, parameters: Sequence[Expr], point: Expr = POINT) -> Expr | None:
    """As a tree without types, in the author's own symbols."""
    if name not in family.closed:
        return None
    return substitute(_stored(family, name), dict(zip([*family.letters, POINT], [*parameters, point], strict=True)))


def under_any_convention(family: Family, name: str, parameters: Sequence[Expr], point: Expr = POINT) -> Expr | None:
    values: list[Expr] = []
    for meant, remark in conventions(family, name, parameters):
        # Only the shapes can tell whether a normal is one of several variables.
        direct = {DENSITY: Func("normal", (point, *meant)), MEAN: meant[0], VARIANCE: meant[-1]}
        value = direct[name] if family is NORMAL and name in direct else quantity(family, name, meant, point)
        if value is None:
            return None
        values += [value, Label(remark)]
    return values[0] if len(set(values[::2])) == 1 else Func("either", tuple(values))


@cache
def _stored(family: Family, name: str) -> Expr:
    return read(derived()[f"{family.title} distribution.{name}"][0])


def beta_function(first: Expr, second: Expr) -> Expr:
    gamma = Sym(r"\Gamma")
    return gamma(first) * gamma(second) / gamma(first + second)


def law_of(call: Call) -> tuple[Family, tuple[Expr, ...]] | None:
    """For N(μ, σ²), as it stands after "∼"."""
    family = family_of(call.head.name, len(call.args))
    return (family, call.args) if family and set(call.separators) <= {","} else None
