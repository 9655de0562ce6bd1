"""Maximum likelihood for the normal distribution."""

from symbolic_pr.model import (
    HALF,
    PI,
    Derivation,
    Expr,
    Trait,
    count,
    delta,
    det,
    expand,
    expectation,
    factor,
    index,
    ln,
    matrix,
    say,
    scalar,
    simplify,
    summation,
    trace,
    vector,
)

from .densities import normal_density

d, n, k, j = count("d"), count("n"), index("k"), index("j")
x, mu = vector("x", d, Trait.RANDOM), vector(r"\mu", d)
Sigma, S = matrix(r"\Sigma", d, d, Trait.DEFINITE), matrix("S", d, d, Trait.SYMMETRIC)
ell = scalar(r"\ell")


def scatter(centre: Expr) -> Expr:
    return summation(k, (x[k] - centre) * (x[k] - centre).T, n)


def gaussian_mle() -> Derivation:
    return _bias(
        Derivation(say("Maximum likelihood for a normal distribution", "正态分布的最大似然估计"))
        .assume(
            say(
                r"The $n$ samples $\mathbf{x}_k$ are independent and normal, "
                r"with unknown mean $\boldsymbol{\mu}$ and covariance $\boldsymbol{\Sigma}$.",
                r"$n$ 个样本 $\mathbf{x}_k$ 独立同分布，服从均值 $\boldsymbol{\mu}$、协方差矩阵 $\boldsymbol{\Sigma}$ "
                "均未知的正态分布。",
            )
        )
        .define(
            ell, summation(k, ln(normal_density(x[k], mu, Sigma)), n), why=say("The log-likelihood.", "对数似然函数。")
        )
        .expand_logs(why=say("Split the logarithm.", "展开对数。"))
        .differentiate(mu, why=say("The gradient by the mean.", "对均值求梯度。"))
        .multiply(Sigma, why=say("Set it to zero, and multiply by the covariance.", "令梯度为零，并左乘协方差矩阵。"))
        .solve(mu, named=mu.hat, why=say("The sample mean.", "得到样本均值。"))
        .result("mean")
        .given(S, scatter(mu.hat), why=say("The scatter about it.", "样本的散度矩阵。"))
        .define(
            ell.hat,
            summation(k, ln(normal_density(x[k], mu.hat, Sigma)), n),
            why=say("The log-likelihood at that mean.", "把均值的估计代入对数似然。"),
        )
        .restate(
            -(HALF * trace(Sigma**-1 * S)) - n / 2 * ln(det(Sigma)) - n * d / 2 * ln(2 * PI),
            why=say("A sum of quadratic forms is a trace.", "二次型之和可以写成迹。"),
        )
        .differentiate(Sigma, why=say("The gradient by the covariance.", "对协方差矩阵求梯度。"))
        .multiply(
            2 * Sigma,
            after=Sigma,
            why=say(
                "Set it to zero, and multiply by the covariance on both sides.", "令梯度为零，并在两侧同乘协方差矩阵。"
            ),
        )
        .solve(Sigma, named=Sigma.hat, why=say("The sample covariance.", "得到样本协方差矩阵。"))
        .result("covariance", Sigma.hat, S)
    )


def _bias(derivation: Derivation) -> Derivation:
    C, unbiased = matrix("C", d, d), Sigma.hat["u"]
    mean_scatter = summation(k, C[k, k], n) - 1 / n * summation(k, summation(j, C[k, j], n), n)
    return (
        derivation.given(
            C[k, j],
            expectation((x[k] - mu) * (x[j] - mu).T),
            why=say("For the bias, name the covariance of two samples.", "为求偏差，记两个样本的互协方差如下。"),
        )
        .consider(expectation(Sigma.hat))
        .restate(1 / n * mean_scatter, why=say("Centre on the true mean, and multiply out.", "以真实均值为中心展开。"))
        .given(C[k, j], delta(k, j) * Sigma, why=say("Different samples are independent.", "不同的样本相互独立。"))
        .unfold(
            C[k, j],
            then=(expand, factor),
            why=say("The estimate is too small on average.", "最大似然估计平均而言偏小，是有偏的。"),
        )
        .result("expected_covariance")
        .define(unbiased, n / (n - 1) * Sigma.hat, why=say("Undo that factor.", "乘以该系数的倒数。"))
        .unfold(Sigma.hat, S, then=(simplify,), why=say("The unbiased estimate.", "得到无偏估计。"))
        .result("unbiased")
    )
