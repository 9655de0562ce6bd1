"""The quadratic discriminant in the eigenbasis, and its two modified forms."""

from symbolic_pr.model import (
    ONE,
    Derivation,
    Expr,
    Identity,
    Trait,
    count,
    det,
    ln,
    matrix,
    norm,
    say,
    scalar,
    summation,
    vector,
)

from . import spectral
from .spectral import d, eigenvalue, i, phi, with_eigenvalues

k, g, y = count("k"), scalar("g"), scalar("y")
x, mu, Sigma = vector("x", d), vector(r"\mu", d), matrix(r"\Sigma", d, d, Trait.DEFINITE)
h2 = scalar("h", Trait.POSITIVE).marked("2")


def cost(covariance: Expr) -> Expr:
    return (x - mu).T * covariance**-1 * (x - mu) + ln(det(covariance))


def along_axes(variance: Expr, last: Expr = d, first: Expr = ONE) -> Expr:
    return summation(i, y[i] ** 2 / variance + ln(variance), last, lower=first)


def mqdf() -> Derivation:
    start = Derivation(say("The modified quadratic discriminant", "修正的二次判别函数")).assume(
        say(
            r"A normal class has the mean $\boldsymbol{\mu}$ and the covariance $\boldsymbol{\Sigma}$. "
            "Priors are equal, and the class of least cost $g$ wins.",
            r"某一类服从正态分布，均值为 $\boldsymbol{\mu}$，协方差矩阵为 $\boldsymbol{\Sigma}$。各类先验概率相等，"
            "判给代价 $g$ 最小的类。",
        )
    )
    padded, fit = Sigma["P"], scalar("J")
    kept = summation(i, y[i] ** 2, k)
    return (
        spectral.as_sum(start, Sigma)
        .given(y[i], phi[i].T * (x - mu), why=say("The coordinates in the eigenbasis.", "样本在特征向量上的投影。"))
        .define(
            g["QDF"],
            cost(Sigma),
            why=say(
                "The cost is minus twice the discriminant, less its constants.", "代价是判别函数略去常数后的负两倍。"
            ),
        )
        .restate(
            along_axes(eigenvalue[i]),
            why=say(
                "Small eigenvalues stand in denominators, so their errors weigh most.",
                "小特征值位于分母，其估计误差影响最大。",
            ),
        )
        .result("qdf")
        .define(
            padded,
            Sigma + h2 * Identity(d),
            why=say("MQDF1 adds a small constant to the diagonal.", "MQDF1 在对角线上加一个小常数。"),
        )
        .restate(
            with_eigenvalues(eigenvalue[i] + h2),
            why=say("The eigenvectors stay, and every eigenvalue grows.", "特征向量不变，每个特征值都增大。"),
        )
        .define(g["MQDF1"], cost(padded), why=say("The cost under that covariance.", "相应的代价。"))
        .restate(along_axes(eigenvalue[i] + h2), why=say("As before.", "同上展开。"))
        .result("mqdf1")
        .define(
            g["MQDF2"],
            along_axes(eigenvalue[i], k) + along_axes(h2, first=k + 1),
            why=say(
                "MQDF2 keeps $k$ eigenvalues and replaces the others.", "MQDF2 保留前 $k$ 个特征值，其余用常数代替。"
            ),
        )
        .restate(
            along_axes(eigenvalue[i], k) + (norm(x - mu) ** 2 - kept) / h2 + (d - k) * ln(h2),
            why=say(
                "The basis is complete, so the minor eigenvectors need not be stored.",
                "由基的完备性，不必存储次要的特征向量。",
            ),
        )
        .result("mqdf2")
        .define(
            fit,
            1 / h2 * summation(i, eigenvalue[i], d, lower=k + 1) + (d - k) * ln(h2),
            why=say(
                "The mean cost of the replaced part on the class's own samples, "
                r"where $y_i^2$ has the mean $\lambda_i$.",
                r"被代替的部分在本类样本上的平均代价，其中 $y_i^2$ 的均值为 $\lambda_i$。",
            ),
        )
        .differentiate(h2, why=say("Differentiate by the constant.", "对该常数求导。"))
        .solve(
            h2,
            why=say(
                "The best constant is the mean of the replaced eigenvalues.", "最优的常数是被代替的特征值的平均值。"
            ),
        )
        .result("h2")
    )
