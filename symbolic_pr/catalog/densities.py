"""The standard densities in an author's own symbols, in each convention that textbooks use."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from ..expr.nodes import ONE, Add, Call, Div, Expr, Func, Neg, Num, Pow, Sym, Transpose, as_expr
from ..expr.walk import rational, walk

_TWO_PI, _HALF = 2 * Sym(r"\pi"), ONE / 2
_GAMMA = Sym(r"\Gamma")
_FAMILIES = {
    "normal": {r"\mathcal{N}", "N", "Normal", "Norm", "Gauss"},
    "gamma": {"Gam", "Gamma", "Ga"},
    "beta": {"Beta", "Bet", "Be"},
}


@dataclass(frozen=True)
class Density:
    """`forms` begins with the usual convention. The symbols of `positive` are positive, or positive definite."""

    family: str
    forms: list[Expr]
    positive: list[Expr]


def named(name: Expr, written: Expr) -> Density | None:
    """The density that a call such as N(x | μ, Σ) names. `written` lends its letter for the dimension."""
    if not isinstance(name, Call) or len(name.args) != 3 or name.separators[0] not in {"|", ";"}:
        return None
    point, first, second = name.args
    if name.head.name in _FAMILIES["normal"]:
        is_plain = isinstance(second, Sym)
        spreads = [second, *[Pow(second, as_expr(2)), Pow(second, Neg(ONE))] * is_plain]
        return Density("normal", [form for s in spreads for form in _normal(point, first, s, written)], [second])
    if name.head.name in _FAMILIES["gamma"]:
        rates = (second, 1 / second)
        forms = [rate**first / _GAMMA(first) * point ** (first - 1) * _exp(-(rate * point)) for rate in rates]
        return Density("gamma", forms, list(name.args))
    if name.head.name in _FAMILIES["beta"]:
        kernel = point ** (first - 1) * (1 - point) ** (second - 1)
        constants = [Sym("B")(first, second), _GAMMA(first) * _GAMMA(second) / _GAMMA(first + second)]
        return Density("beta", [kernel / constant for constant in constants], [first, second])
    return None


def normal_like(written: Expr) -> Density | None:
    """The normal density with the mean and spread that stand in the formula's one exponent."""
    exponents = [n.args[0] for n in walk(written) if isinstance(n, Func) and n.name == "exp"]
    exponents += [n.exponent for n in walk(written) if isinstance(n, Pow) and n.base == Sym("e")]
    if len(exponents) != 1:
        return None
    nodes = list(walk(exponents[0]))
    gaps = {n for n in nodes if isinstance(n, Add)}
    inverses = {n.base for n in nodes if isinstance(n, Pow) and rational(n.exponent) == -1}
    below = (n for quotient in nodes if isinstance(quotient, Div) for n in walk(quotient.bottom))
    squares = {n for n in below if isinstance(n, Pow) and rational(n.exponent) == 2}
    match list(gaps), [*inverses, *squares]:
        case [Add((Sym() as point, Neg(Sym() as mean)))], [spread]:
            numbers = {node.value for node in nodes if isinstance(node, Num)}
            if list(walk(written)).count(point) > nodes.count(point) or not numbers <= {Fraction(1, 2), 1, 2}:
                return None
            # Physicists write exp(-x²/σ²), which is a density too once its constant matches.
            spreads = (spread, _HALF * spread, _HALF * _HALF * spread, 2 * spread)
            forms = [form for s in spreads for form in _normal(point, mean, s, written)]
            return Density("normal", forms, [spread])
    return None


def _normal(point: Expr, mean: Expr, spread: Expr, written: Expr) -> Iterator[Expr]:
    gap = point if rational(mean) == 0 else point - mean
    if not (determinants := determinants_in(written)):
        # For vectors, the constant depends on a dimension that the formula does not show.
        if not any(isinstance(node, Transpose) or (isinstance(node, Sym) and node.bold) for node in walk(written)):
            yield _exp(-(gap**2 / (2 * spread))) / Func("sqrt", (_TWO_PI * spread,))
        return
    kernel = _exp(-(_HALF * gap.T * Pow(spread, Neg(ONE)) * gap))
    powers = (node for node in walk(written) if isinstance(node, Pow) and Sym(r"\pi") in walk(node.base))
    sizes = [node for power in powers for node in walk(power.exponent) if isinstance(node, Sym)]
    for size in sizes[:1]:
        yield kernel / (_TWO_PI ** (size / 2) * Func("det", (spread,)) ** _HALF)
    if Sym(r"\pi") in walk(*determinants):
        yield kernel / Func("det", (_TWO_PI * spread,)) ** _HALF


def determinants_in(written: Expr) -> list[Expr]:
    return [node for node in walk(written) if isinstance(node, Func) and node.name in {"bars", "det"}]


def _exp(exponent: Expr) -> Expr:
    return Func("exp", (exponent,))
