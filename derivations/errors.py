"""The Bayes error."""

from dataclasses import replace

from symbolic_pr.algebra.rewrite import taylor_coefficients
from symbolic_pr.model import (
    HALF,
    Derivation,
    Expr,
    Trait,
    combine_logs,
    count,
    expand,
    expand_logs,
    integral,
    largest,
    ln,
    matrix,
    normal_cdf,
    say,
    scalar,
    sqrt,
    summation,
    vector,
)

from . import figures
from .classes import BAYES_RULE, c, errors_at_threshold, evidence, i, posterior, prior, t, weighted, x
from .densities import normal_pdf
from .thresholds import TWO_CLASSES

error, Delta, tau = scalar(r"\varepsilon"), scalar(r"\Delta", Trait.POSITIVE), scalar(r"\tau")


def bayes_error() -> Derivation:
    first, second = errors_at_threshold()
    start = (
        Derivation(say("The Bayes error", "贝叶斯错误率"))
        .assume(TWO_CLASSES)
        .define(
            error,
            prior(1) * first + prior(2) * second,
            why=say("The error is the area of the two tails.", "错误率是两块尾部面积之和。"),
        )
        .result("integral")
        .differentiate(
            t, why=say("It is least where the weighted densities cross.", "在两条加权密度曲线的交点处错误率最小。")
        )
        .result_is_zero("threshold")
        .forget(error)
    )
    return _many_classes(_unequal_variances(_shared_covariance(start))).illustrate(figures.error_areas)


def _shared_covariance(derivation: Derivation) -> Derivation:
    d = count("d")
    point, mu, w, Sigma = vector("x", d), vector(r"\mu", d), vector("w", d), matrix(r"\Sigma", d, d, Trait.DEFINITE)
    h, gap, z = scalar("h"), mu[1] - mu[2], scalar("z")
    tails = prior(1) * integral(normal_pdf(z, Delta**2 / 2, Delta), z, upper=tau)
    tails += prior(2) * integral(normal_pdf(z, -(Delta**2 / 2), Delta), z, lower=tau)
    return (
        derivation.given(
            Delta,
            sqrt(gap.T * Sigma**-1 * gap),
            why=say(
                "Take two normal classes with one covariance, at this Mahalanobis distance.",
                "设两类均为正态分布且协方差矩阵相同，均值之间的马氏距离如下。",
            ),
        )
        .given(w, Sigma**-1 * gap, why=say("The weights of the linear discriminant.", "线性判别函数的权向量。"))
        .given(
            h(point),
            w.T * (point - HALF * (mu[1] + mu[2])),
            why=say("The log-likelihood ratio is linear, and so normal.", "对数似然比是线性函数，因而服从正态分布。"),
        )
        .consider(h(mu[1]))
        .restate(
            Delta**2 / 2,
            why=say(
                r"Its mean in $\omega_1$. In $\omega_2$ the mean is the negative of this.",
                r"它在 $\omega_1$ 中的均值；在 $\omega_2$ 中均值取相反数。",
            ),
        )
        .consider(w.T * Sigma * w)
        .restate(Delta**2, why=say("Its variance in either class.", "它在两类中的方差。"))
        .forget(Delta, w, h(point))
        .given(
            tau,
            ln(prior(2) / prior(1)),
            why=say(r"The rule chooses $\omega_1$ above this threshold.", r"对数似然比大于此阈值时判为 $\omega_1$。"),
        )
        .define(error["shared"], tails, why=say("The two tails.", "两块尾部面积。"))
        .restate(
            prior(1) * normal_cdf(tau / Delta - Delta / 2) + prior(2) * normal_cdf(-(tau / Delta) - Delta / 2),
            why=say(
                r"Integrate. $\Phi$ is the standard normal distribution function.",
                r"求出积分，其中 $\Phi$ 是标准正态分布函数。",
            ),
        )
        .result("unequal_priors", error["shared"], case=say("one covariance", "协方差矩阵相等"))
        .given(prior(i), HALF, why=say("Let the priors be equal.", "再设先验概率相等。"))
        .restate(
            normal_cdf(-(Delta / 2)),
            why=say("The threshold is zero, and the two tails are alike.", "此时阈值为零，两块面积相等。"),
        )
        .result("equal_priors", case=say("and equal priors", "且先验概率相等"))
        .forget(prior(i), tau, error["shared"])
    )


def _unequal_variances(derivation: Derivation) -> Derivation:
    mu, sigma = scalar(r"\mu"), scalar(r"\sigma", Trait.POSITIVE)
    narrow, wide = (normal_pdf(x, mu[n], sigma[n]) for n in (1, 2))
    left, right = t[1], t[2]
    tails = prior(1) * (integral(narrow, x, upper=left) + integral(narrow, x, lower=right)) + prior(2) * integral(
        wide, x, left, right
    )

    def below(end: Expr, number: int) -> Expr:
        return normal_cdf((end - mu[number]) / sigma[number])

    odds = (
        replace(derivation, variable=x)
        .define(
            scalar("h")(x),
            ln(prior(1) * narrow) - ln(prior(2) * wide),
            why=say(
                r"Now take one dimension, with $\sigma_1 < \sigma_2$. These are the log odds.",
                r"再考虑一维且 $\sigma_1 < \sigma_2$ 的情形，后验概率之比的对数如下。",
            ),
        )
        .apply(expand_logs, lambda value: expand(value, x), why=say("They are quadratic.", "它是二次函数。"))
    )
    names = a, b, k = scalar("a"), scalar("b"), scalar("k")
    powers = (
        say("The quadratic coefficient, which is negative.", "二次项系数，它是负数。"),
        say("The linear coefficient.", "一次项系数。"),
        say("The constant term.", "常数项。"),
    )
    for name, value, why in zip(names, taylor_coefficients(odds.value, x), powers, strict=True):
        odds = odds.given(name, combine_logs(value), why=why)
    quadratic, root = a * x**2 + b * x + k, sqrt(b**2 - 4 * a * k)
    return (
        odds.restate(quadratic, why=say("The boundaries are its roots.", "分界点就是它的根。"))
        .solve(x, named=left, giving=(-b + root) / (2 * a), why=say("The left one.", "左侧的分界点。"))
        .consider(quadratic)
        .solve(x, named=right, giving=(-b - root) / (2 * a), why=say("The right one.", "右侧的分界点。"))
        .forget(left, right)
        .define(
            error["unequal"],
            tails,
            why=say(
                r"Between its roots $t_1$ and $t_2$ the rule chooses $\omega_1$. If it has none, it never does.",
                r"在两根 $t_1$、$t_2$ 之间判为 $\omega_1$；若无实根，则总判为 $\omega_2$。",
            ),
        )
        .restate(
            prior(1) * (below(left, 1) + 1 - below(right, 1)) + prior(2) * (below(right, 2) - below(left, 2)),
            why=say("Integrate.", "求出积分。"),
        )
        .result("unequal_variances")
    )


def _many_classes(derivation: Derivation) -> Derivation:
    share = scalar("u", Trait.POSITIVE)
    return (
        derivation.assume(having={**BAYES_RULE, prior(i): share[i] / summation(i, share[i], c)})
        .define(
            error["many"],
            integral((1 - largest(i, posterior(i), c)) * evidence, x),
            why=say(
                "With $c$ classes, average the least error at each $x$.",
                "对 $c$ 类问题，把每个 $x$ 处的最小条件错误率取平均。",
            ),
        )
        .restate(
            1 - integral(largest(i, weighted(i), c), x),
            why=say("It is easier to integrate the chance of being right.", "改为计算正确率更方便。"),
        )
        .result("many_classes")
    )
