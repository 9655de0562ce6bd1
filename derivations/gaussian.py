"""Discriminant functions and decision surfaces of classes with normal densities."""

from dataclasses import replace
from functools import cache

from symbolic_pr.model import (
    HALF,
    Derivation,
    Expr,
    Identity,
    Trait,
    count,
    expand,
    index,
    ln,
    matrix,
    scalar,
    substitute,
    vector,
)

from . import figures
from .densities import normal_density

d, i, j = count("d"), index("i"), index("j")
x, mu, w = vector("x", d), vector(r"\mu", d), vector("w", d)
Sigma, W = matrix(r"\Sigma", d, d, Trait.DEFINITE), matrix("W", d, d)
sigma, omega, g, bias = scalar(r"\sigma", Trait.POSITIVE), scalar(r"\omega"), scalar("g"), scalar("w")
likelihood = scalar("p", Trait.POSITIVE)(x, given=(omega[i],))
prior = scalar("P", Trait.PROBABILITY, Trait.POSITIVE)(omega[i])


@cache
def discriminant() -> Derivation:
    """The start that all three cases share."""
    return (
        Derivation("", variable=x)
        .assume(
            (
                r"Class $\omega_i$ has the prior $P(\omega_i)$ and a normal density in $d$ dimensions, "
                r"with mean $\boldsymbol{\mu}_i$ and positive definite covariance $\boldsymbol{\Sigma}_i$."
            ),
            r"A sample goes to the class with the largest discriminant $g_i(\mathbf{x})$.",
        )
        .define(likelihood, normal_density(x, mu[i], Sigma[i]), why="The density of the class.")
        .define(g[i](x), ln(likelihood) + ln(prior), why="The log of the posterior, up to the common evidence.")
        .unfold(likelihood, why="Put in the density.")
        .expand_logs(why="The logarithm of a product is a sum of logarithms.")
    )


def general() -> Derivation:
    return (
        replace(discriminant(), title="Normal classes with any covariances")
        .drop_terms_free_of(i, why=r"The term in $2\pi$ is the same for every class.")
        .result("discriminant")
        .expand(why="The covariance is symmetric, so the two cross terms agree.")
        .collect(quadratic=W[i], linear=w[i], constant=bias[i, "0"], why="The discriminant is quadratic.")
        .result("W_i", W[i])
        .result("w_i", w[i])
        .result("w_i0", bias[i, "0"])
        .consider(g[i](x) - g[j](x))
        .unfold(
            g[i](x),
            W[i],
            w[i],
            bias[i, "0"],
            then=(lambda e: expand(e, x),),
            why="Two classes meet where this difference vanishes.",
        )
        .collect(quadratic=W, linear=w, constant=bias["0"], why="The decision surface is a quadric.")
        .result("W", W)
        .result("w", w)
        .result("w_0", bias["0"])
        .result_is_zero("surface")
        .illustrate(figures.decision_surfaces)
    )


def isotropic() -> Derivation:
    special = (
        replace(discriminant(), title="Normal classes with one spherical covariance")
        .assume(r"The features are independent, and all have the variance $\sigma^2$ in every class.")
        .assuming(Sigma[i], sigma**2 * Identity(d), why="The covariance of every class.")
    )
    return hyperplane(linear(special), scale=sigma**2)


def shared() -> Derivation:
    special = (
        replace(discriminant(), title="Normal classes with one covariance")
        .assume(r"All classes have the same covariance $\boldsymbol{\Sigma}$.")
        .assuming(Sigma[i], Sigma, why="The covariance of every class.")
    )
    return hyperplane(linear(special))


def linear(derivation: Derivation) -> Derivation:
    return (
        derivation.drop_terms_free_of(i, why="The normalising constant is the same for every class.")
        .result("discriminant")
        .expand(why="Multiply out. The two cross terms agree.")
        .drop_terms_free_of(i, why="The quadratic term is the same for every class too.")
        .collect(linear=w[i], constant=bias[i, "0"], why="The discriminant is linear.")
        .result("w_i", w[i])
        .result("w_i0", bias[i, "0"])
    )


def hyperplane(derivation: Derivation, scale: Expr | None = None) -> Derivation:
    """The surface between two classes, and the point where it cuts the line through their means."""
    difference = g[i](x) - g[j](x)
    plane = (
        derivation.consider(difference if scale is None else scale * difference)
        .unfold(
            g[i](x), w[i], bias[i, "0"], then=(lambda e: expand(e, x),), why="Two classes meet where this vanishes."
        )
        .collect(linear=w, constant=bias["0"], why="The decision surface is a hyperplane.")
    )
    middle, gap, t = HALF * (mu[i] + mu[j]), mu[i] - mu[j], scalar("t")
    at_middle = plane.tidied(expand(plane.unfolded(substitute(plane.value, {x: middle}), w, bias["0"])))
    slope = plane.simplified(plane.unfolded(w.T * gap, w))
    crossing = (
        plane.given(
            x["0"],
            middle - t * gap,
            why="A point on the line between the means, a share $t$ of their distance from the middle.",
        )
        .consider(w.T * x["0"] + bias["0"])
        .restate(at_middle - t * slope, why="It lies on the hyperplane if this vanishes.")
        .solve(t, why="With equal priors it lies halfway.")
    )
    return (
        crossing.on(plane.subject, plane.value)
        .restate(w.T * (x - x["0"]), why="The hyperplane passes through that point, normal to the weights.")
        .result("w", w)
        .result("w_0", bias["0"])
        .result("x_0", x["0"], t)
        .result_is_zero("surface")
    )
