"""The named distributions that a derivation can integrate over, and what Var, Cov and N(x | μ, Σ) stand for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from .build import HALF, INFINITY, MINUS_INFINITY, PI, absolute, det, exp, expectation, product, scalar, sqrt
from .definitions import Definition
from .nodes import ONE, ZERO, Call, Expr, Func, Neg, Shape, Sym, Trait, as_expr
from .shapes import shape_of
from .walk import substitute, transform

_POSITIVE, _CHANCE = Trait.POSITIVE, Trait.PROBABILITY
_VARIANCE, _COVARIANCE = "Var", "Cov"


def _offset(point: Expr, mean: Expr) -> Expr:
    return point if mean == ZERO else point + mean.arg if isinstance(mean, Neg) else point - mean


def normal_density(point: Expr, mean: Expr, covariance: Expr) -> Expr:
    gap = _offset(point, mean)
    if shape_of(point).is_scalar:
        return 1 / sqrt(product([as_expr(2), PI, covariance])) * exp(-(gap**2 / product([as_expr(2), covariance])))
    distance = HALF * gap.T * covariance**-1 * gap
    return 1 / ((2 * PI) ** (shape_of(point).rows / 2) * det(covariance) ** HALF) * exp(-distance)


def _gamma(arg: Expr) -> Expr:
    return Func("gamma", (arg,))


@dataclass(frozen=True)
class Family:
    """`density` takes the point and then the parameters. The first of `names` is the one that is printed."""

    names: tuple[str, ...]
    traits: tuple[Trait | None, ...]
    density: Callable[..., Expr]
    support: Callable[..., tuple[Expr, Expr]] = lambda *_: (ZERO, INFINITY)
    is_discrete: bool = False

    def at(self, point: Expr, *parameters: Expr) -> Call:
        return scalar(self.names[0], _POSITIVE)(point, given=parameters)


NORMAL = Family(
    (r"\mathcal{N}", "N", "Normal", "Norm", "Gauss"),
    (None, Trait.DEFINITE),
    normal_density,
    lambda *_: (MINUS_INFINITY, INFINITY),
)
GAMMA = Family(
    ("Gam", "Gamma", "Ga", r"\mathcal{G}"),
    (_POSITIVE, _POSITIVE),
    lambda x, a, b: b**a / _gamma(a) * x ** (a - 1) * exp(-(b * x)),
)
INVERSE_GAMMA = Family(
    ("IG", "InvGamma", "InvGam"),
    (_POSITIVE, _POSITIVE),
    lambda x, a, b: b**a / _gamma(a) * x ** (-a - 1) * exp(-(b / x)),
)
BETA = Family(
    ("Beta", "Bet", "Be"),
    (_POSITIVE, _POSITIVE),
    lambda x, a, b: _gamma(a + b) / (_gamma(a) * _gamma(b)) * x ** (a - 1) * (1 - x) ** (b - 1),
    lambda *_: (ZERO, ONE),
)
UNIFORM = Family(
    ("U", r"\mathcal{U}", "Unif", "Uniform"), (None, None), lambda x, a, b: 1 / _offset(b, a), lambda *ends: ends
)
FAMILIES = (
    NORMAL,
    GAMMA,
    INVERSE_GAMMA,
    BETA,
    UNIFORM,
    Family(("Exp", "Expo", "Exponential"), (_POSITIVE,), lambda x, rate: rate * exp(-(rate * x))),
    Family(("Rayleigh",), (_POSITIVE,), lambda x, s: x / s**2 * exp(-(x**2 / (2 * s**2)))),
    Family(
        ("Lap", "Laplace"),
        (None, _POSITIVE),
        lambda x, mean, b: 1 / (2 * b) * exp(-(absolute(_offset(x, mean)) / b)),
        lambda *_: (MINUS_INFINITY, INFINITY),
    ),
    Family(
        ("Poisson", "Poiss", "Pois", "Poi", "Po"),
        (_POSITIVE,),
        lambda x, rate: rate**x * exp(-rate) / Func("factorial", (x,)),
        is_discrete=True,
    ),
    Family(
        ("Bern", "Bernoulli", "Ber"), (_CHANCE,), lambda x, p: p**x * (1 - p) ** (1 - x), lambda _: (ZERO, ONE), True
    ),
    Family(
        ("Bin", "Binom", "Binomial", "B"),
        (Trait.COUNT, _CHANCE),
        lambda x, n, p: Func("binom", (n, x)) * p**x * (1 - p) ** (n - x),
        lambda n, _: (ZERO, n),
        True,
    ),
)
# All that is stated is a mean and a covariance.
MOMENTS = Sym("Moments")


def family_of(call: Expr) -> tuple[Family, tuple[Expr, ...]] | None:
    """Of N(μ, Σ) or N(x | μ, Σ), with the parameters."""
    if not isinstance(call, Call) or call.head.indices:
        return None
    parameters = call.args[1:] if has_point(call) else call.args
    found = (f for f in FAMILIES if call.head.name in f.names and len(f.traits) == len(parameters))
    return next(((family, parameters) for family in found), None)


def has_point(call: Call) -> bool:
    return call.separators[:1] in (("|",), (";",))


@dataclass(frozen=True)
class Law:
    """What is known of a random variable: a density in `point` between two limits, or two moments, or both."""

    variable: Sym
    point: Sym
    density: Expr | None = None
    support: tuple[Expr, Expr] = (MINUS_INFINITY, INFINITY)
    is_discrete: bool = False
    mean: Expr | None = None
    covariance: Expr | None = None
    # As it was stated, such as N(μ, σ²), or the p(x) of a density that was written out.
    name: Expr | None = None

    @property
    def parts(self) -> list[Expr]:
        return [part for part in (self.density, *self.support, self.mean, self.covariance) if part is not None]

    def density_at(self, place: Expr) -> Expr:
        assert self.density is not None
        return substitute(self.density, {self.point: place})

    def with_values(self, values: Mapping[Expr, Expr]) -> "Law":
        density, mean, spread = (
            part and substitute(part, values) for part in (self.density, self.mean, self.covariance)
        )
        support = (substitute(self.support[0], values), substitute(self.support[1], values))
        return replace(self, density=density, support=support, mean=mean, covariance=spread)


def law_named(variable: Sym, call: Call) -> Law | None:
    name = variable.name.lower() if len(variable.name) == 1 else variable.name
    point = replace(variable, name=name, indices=(), upper=(), traits=frozenset())
    if call.head == MOMENTS:
        return Law(variable, point, mean=call.args[0], covariance=call.args[1] if call.args[1:] else None)
    if (found := family_of(call)) is None:
        return None
    family, parameters = found
    if family.is_discrete:
        point = scalar("k" if name != "n" else "m", Trait.INDEX)
    law = Law(variable, point, family.density(point, *parameters), family.support(*parameters), family.is_discrete)
    law = replace(law, name=family.at(point, *parameters).head(*parameters))
    return replace(law, mean=parameters[0], covariance=parameters[1]) if family is NORMAL else law


def covariance(first: Expr, second: Expr | None = None) -> Call:
    """Var[x] of a number, Cov[x] of a vector, or Cov[x, y]."""
    args = (first,) if second is None or second == first else (first, second)
    shape = Shape(shape_of(first).rows, shape_of(args[-1]).rows)
    if len(args) == 2:
        return Sym(_COVARIANCE, shape=shape)(*args)
    if shape.is_scalar:
        return scalar(_VARIANCE)(first)
    return Sym(_COVARIANCE, shape=shape, traits=frozenset({Trait.SYMMETRIC}))(first)


def is_covariance(expr: Expr) -> bool:
    return isinstance(expr, Call) and expr.head.name in (_VARIANCE, _COVARIANCE)


def _standard(use: Expr) -> Expr:
    if not isinstance(use, Call):
        return use
    if is_covariance(use):
        first, second = (arg - expectation(arg) for arg in (use.args[0], use.args[-1]))
        return expectation(first * (second if shape_of(second).is_scalar else second.T))
    found = family_of(use) if has_point(use) else None
    return found[0].density(use.args[0], *found[1]) if found else use


class _Standard(Definition):
    def applied_to(self, use: Expr) -> Expr | None:
        return transform(use, _standard) if _standard(use) is not use else None


STANDARD = _Standard(Sym("standard"), ZERO)
"""Serves as the definition of every variance and every named density."""
