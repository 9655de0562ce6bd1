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
    say,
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
prior = scalar("P", Trait.PROBABILITY)(omega[i])


@cache
def discriminant() -> Derivation:
    """The start that all three cases share."""
    return (
        Derivation("", variable=x)
        .assume(
            say(
                r"Class $\omega_i$ has the prior $P(\omega_i)$ and a normal density in $d$ dimensions, "
                r"with mean $\boldsymbol{\mu}_i$ and positive definite covariance $\boldsymbol{\Sigma}_i$.",
                r"类别 $\omega_i$ 的先验概率为 $P(\omega_i)$，服从均值为 $\boldsymbol{\mu}_i$、协方差矩阵为 "
                r"$\boldsymbol{\Sigma}_i$（正定）的 $d$ 维正态分布。",
            ),
            say(
                r"A sample goes to the class with the largest discriminant $g_i(\mathbf{x})$.",
                r"样本判给判别函数 $g_i(\mathbf{x})$ 最大的类。",
            ),
        )
        .define(
            likelihood, normal_density(x, mu[i], Sigma[i]), why=say("The density of the class.", "类条件概率密度。")
        )
        .define(
            g[i](x),
            ln(likelihood) + ln(prior),
            why=say(
                "The log of the posterior, up to the common evidence.", "后验概率的对数，已略去各类相同的总体密度。"
            ),
        )
        .unfold(likelihood, why=say("Put in the density.", "代入密度函数。"))
        .expand_logs(why=say("The logarithm of a product is a sum of logarithms.", "乘积的对数等于对数之和。"))
    )


def general() -> Derivation:
    return (
        replace(discriminant(), title=say("Normal classes with any covariances", "正态分布的判别函数：协方差矩阵任意"))
        .drop_terms_free_of(
            i, why=say(r"The term in $2\pi$ is the same for every class.", r"含 $2\pi$ 的项与类别无关，可以略去。")
        )
        .result("discriminant")
        .expand(
            why=say("The covariance is symmetric, so the two cross terms agree.", "协方差矩阵对称，两个交叉项相等。")
        )
        .collect(
            quadratic=W[i],
            linear=w[i],
            constant=bias[i, "0"],
            why=say("The discriminant is quadratic.", "判别函数是二次函数。"),
        )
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
            why=say("Two classes meet where this difference vanishes.", "此差为零处就是两类的决策面。"),
        )
        .collect(
            quadratic=W,
            linear=w,
            constant=bias["0"],
            why=say("The decision surface is a quadric.", "决策面是超二次曲面。"),
        )
        .result("W", W)
        .result("w", w)
        .result("w_0", bias["0"])
        .result_is_zero("surface")
        .illustrate(figures.decision_surfaces)
    )


def isotropic() -> Derivation:
    special = (
        replace(
            discriminant(), title=say("Normal classes with one spherical covariance", "正态分布的判别函数：各向同性")
        )
        .assume(
            say(
                r"The features are independent, and all have the variance $\sigma^2$ in every class.",
                r"各特征相互独立，在每一类中的方差都是 $\sigma^2$。",
            )
        )
        .assuming(Sigma[i], sigma**2 * Identity(d), why=say("The covariance of every class.", "各类的协方差矩阵。"))
    )
    return hyperplane(linear(special), scale=sigma**2)


def shared() -> Derivation:
    special = (
        replace(discriminant(), title=say("Normal classes with one covariance", "正态分布的判别函数：协方差矩阵相等"))
        .assume(
            say(
                r"All classes have the same covariance $\boldsymbol{\Sigma}$.",
                r"各类的协方差矩阵都等于 $\boldsymbol{\Sigma}$。",
            )
        )
        .assuming(Sigma[i], Sigma, why=say("The covariance of every class.", "各类的协方差矩阵。"))
    )
    return hyperplane(linear(special))


def linear(derivation: Derivation) -> Derivation:
    return (
        derivation.drop_terms_free_of(
            i, why=say("The normalising constant is the same for every class.", "归一化常数与类别无关，可以略去。")
        )
        .result("discriminant")
        .expand(why=say("Multiply out. The two cross terms agree.", "展开，两个交叉项相等。"))
        .drop_terms_free_of(i, why=say("The quadratic term is the same for every class too.", "二次项也与类别无关。"))
        .collect(linear=w[i], constant=bias[i, "0"], why=say("The discriminant is linear.", "判别函数是线性函数。"))
        .result("w_i", w[i])
        .result("w_i0", bias[i, "0"])
    )


def hyperplane(derivation: Derivation, scale: Expr | None = None) -> Derivation:
    """The surface between two classes, and the point where it cuts the line through their means."""
    difference = g[i](x) - g[j](x)
    plane = (
        derivation.consider(difference if scale is None else scale * difference)
        .unfold(
            g[i](x),
            w[i],
            bias[i, "0"],
            then=(lambda e: expand(e, x),),
            why=say("Two classes meet where this vanishes.", "此式为零处就是两类的决策面。"),
        )
        .collect(linear=w, constant=bias["0"], why=say("The decision surface is a hyperplane.", "决策面是超平面。"))
    )
    middle, gap, t = HALF * (mu[i] + mu[j]), mu[i] - mu[j], scalar("t")
    at_middle = plane.unfolded(substitute(plane.value, {x: middle}), w, bias["0"])
    offset = expand(at_middle)
    return (
        plane.given(
            t,
            offset / plane.simplified(plane.unfolded(w.T * gap, w)),
            why=say("Solve for where it cuts the line between the means.", "求它与两类均值连线的交点。"),
        )
        .given(
            x["0"],
            middle - t * gap,
            why=say("That point. With equal priors it lies halfway.", "交点。先验概率相等时，它是连线的中点。"),
        )
        .restate(
            w.T * (x - x["0"]),
            why=say(
                "The hyperplane passes through that point, normal to the weights.",
                "超平面通过该点，并以权向量为法向量。",
            ),
        )
        .result("w", w)
        .result("w_0", bias["0"])
        .result("x_0", x["0"], t)
        .result_is_zero("surface")
    )
