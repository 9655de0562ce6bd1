"""The conjugate families. A posterior is known to be of one by the derivative of its logarithm."""

from dataclasses import dataclass

import sympy

from ....proof.words import say
from ...schema import x
from ...signs import Signs
from ...tidy import tidy
from ...values import Exact


@dataclass(frozen=True)
class Family:
    """`parameters` and `moments` are formulas of the working."""

    name: str
    parameters: dict[str, Exact]
    density: Exact
    mean: Exact
    variance: Exact
    moments: tuple[str, str]


def family_of(score: Exact, low: Exact, high: Exact, signs: Signs) -> Family | None:
    """`score` is the derivative of the log density in x."""

    def coefficients(factor: Exact) -> list[Exact]:
        """Of the score times the factor, constant first, if that is linear."""
        line = sympy.cancel(score * factor) if score.is_rational_function(x) else 1 / x
        if not line.is_polynomial(x) or sympy.degree(line, x) > 1:
            return []
        return [tidy(line.subs(x, 0)), tidy(line.diff(x))]

    if (low, high) == (-sympy.oo, sympy.oo) and (line := coefficients(1)) and signs.of(line[1]) < 0:
        mean, variance = tidy(-line[0] / line[1]), tidy(-1 / line[1])
        density = sympy.exp(-((x - mean) ** 2) / (2 * variance)) / sympy.sqrt(2 * sympy.pi * variance)
        return Family(
            say("normal", "正态"),
            {r"\mu_n": mean, r"\sigma_n^2": variance},
            density,
            mean,
            variance,
            (r"\mu_n", r"\sigma_n^2"),
        )
    if (low, high) == (0, 1) and (line := coefficients(x * (1 - x))):
        a, b = line[0] + 1, 1 - line[0] - line[1]
        density = sympy.gamma(a + b) / (sympy.gamma(a) * sympy.gamma(b)) * x ** (a - 1) * (1 - x) ** (b - 1)
        moments = r"\frac{a}{a + b}", r"\frac{a b}{(a + b)^2 (a + b + 1)}"
        return Family(
            say("beta", "贝塔"), {"a": a, "b": b}, density, a / (a + b), a * b / ((a + b) ** 2 * (a + b + 1)), moments
        )
    if (low, high) == (0, sympy.oo) and (line := coefficients(x)) and signs.of(line[1]) < 0:
        a, b = line[0] + 1, -line[1]
        density = b**a / sympy.gamma(a) * x ** (a - 1) * sympy.exp(-b * x)
        return Family(
            say("gamma", "伽马"), {"a": a, "b": b}, density, a / b, a / b**2, (r"\frac{a}{b}", r"\frac{a}{b^2}")
        )
    if (low, high) == (0, sympy.oo) and (line := coefficients(x**2)) and signs.of(-line[1] - 3) > 0:
        a, b = -line[1] - 1, line[0]
        density = b**a / sympy.gamma(a) * x ** (-a - 1) * sympy.exp(-b / x)
        moments = r"\frac{b}{a - 1}", r"\frac{b^2}{(a - 1)^2 (a - 2)}"
        return Family(
            say("inverse gamma", "逆伽马"),
            {"a": a, "b": b},
            density,
            b / (a - 1),
            b**2 / ((a - 1) ** 2 * (a - 2)),
            moments,
        )
    return None
