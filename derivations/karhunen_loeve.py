"""The K-L transform: principal components, their link to the SVD, and axes ranked by class separability."""

from symbolic_pr.model import (
    HALF,
    Derivation,
    Expr,
    Trait,
    count,
    equation,
    expand,
    expectation,
    index,
    matrix,
    norm,
    say,
    scalar,
    split_expectations,
    summation,
    trace,
    vector,
)

from . import spectral
from .normal import MOMENTS, RANDOM_VECTOR, Sigma, x
from .spectral import Lambda, U, d, eigenvalue, i, phi

m, j = count("m"), index("j")


def pca() -> Derivation:
    y, b, error, u, L = scalar("y", Trait.RANDOM), scalar("b"), scalar(r"\varepsilon"), vector("u", d), scalar("L")
    multiplier = scalar(r"\lambda")

    def dropped(term: Expr) -> Expr:
        return summation(i, term, d, lower=m + 1)

    conditions = (
        Derivation(say("Principal components: the K-L transform", "主成分分析（K-L 变换）"))
        .assume(
            RANDOM_VECTOR,
            say(
                r"It is expanded in an orthonormal basis $\boldsymbol{\phi}_i$. The first $m$ coefficients are kept, "
                "and constants $b_i$ replace the others.",
                r"把它按标准正交基 $\boldsymbol{\phi}_i$ 展开，保留前 $m$ 个系数，其余系数用常数 $b_i$ 代替。",
            ),
            having=MOMENTS,
        )
        .given(y[i], phi[i].T * x, why=say("The coefficients.", "展开系数。"))
        .given(
            x.hat,
            summation(i, y[i] * phi[i], m) + dropped(b[i] * phi[i]),
            why=say("The reconstruction.", "重构的向量。"),
        )
        .define(error, expectation(norm(x - x.hat) ** 2), why=say("Its mean squared error.", "均方误差。"))
        .restate(
            dropped(expectation((y[i] - b[i]) ** 2)),
            why=say(
                "The basis is orthonormal, so each dropped axis counts alone.",
                "由基的标准正交性，各舍弃方向的误差相互分离。",
            ),
        )
        .define(error[i], expectation((y[i] - b[i]) ** 2), why=say("Take one of the terms.", "考察其中一项。"))
        .apply(split_expectations, why=say("Expectation is linear.", "期望是线性运算。"))
        .differentiate(b[i], why=say("Differentiate by its constant.", "对常数求导。"))
        .solve(b[i], why=say("The best constant is the mean.", "最优的常数是该系数的期望。"))
        .result("constants")
        .resume(error)
        .restate(
            dropped(phi[i].T * Sigma * phi[i]),
            why=say("What remains is the variance along the dropped axes.", "剩下的误差是舍弃方向上的方差之和。"),
        )
        .forget(*MOMENTS, y[i], b[i], x.hat)
        .define(
            L,
            u.T * Sigma * u - multiplier * (u.T * u - 1),
            why=say(
                r"The Lagrangian for one axis $\mathbf{u}$ of unit length.",
                r"对单位长度的方向 $\mathbf{u}$ 构造拉格朗日函数。",
            ),
        )
        .differentiate(u, why=say("Its gradient.", "求梯度。"))
        .equivalently(
            equation(Sigma * u, multiplier * u),
            times=HALF,
            why=say("The axes are eigenvectors of the covariance.", "最优的方向是协方差矩阵的特征向量。"),
        )
        .result("eigenvalue_condition")
    )
    return (
        spectral.as_sum(conditions, Sigma)
        .resume(error)
        .restate(
            dropped(eigenvalue[i]),
            why=say(
                "The error is the sum of the dropped eigenvalues, so drop the smallest.",
                "均方误差等于被舍弃的特征值之和，所以应舍弃最小的特征值。",
            ),
        )
        .result("error")
        .consider(phi[i].T * Sigma * phi[j])
        .unfold(
            Sigma,
            then=(expand,),
            why=say("The covariance of two coefficients: they are uncorrelated.", "两个系数的协方差：各系数互不相关。"),
        )
        .result("decorrelation")
    )


def svd() -> Derivation:
    n = count("n")
    X, V, D = (
        matrix("X", d, n),
        matrix("V", n, d, Trait.ORTHONORMAL_COLUMNS),
        matrix("D", d, d, Trait.DIAGONAL, Trait.POSITIVE),
    )
    computed = {
        U: spectral.eigenvectors(X * X.T),
        D: spectral.diagonal(spectral.eigenvalues(X * X.T)) ** HALF,
        V: X.T * U * D**-1,
    }
    return (
        Derivation(say("PCA by the singular value decomposition", "主成分分析与奇异值分解"))
        .assume(
            say(
                r"The columns of $\mathbf{X}$ are $n$ centred samples in $d$ dimensions, and it has rank $d$.",
                r"$\mathbf{X}$ 的各列是 $n$ 个已中心化的 $d$ 维样本，其秩为 $d$。",
            )
        )
        .cite(
            say("The singular value decomposition", "奇异值分解"),
            equation(X, U * D * V.T),
            tried_on=computed,
            why=say(
                r"$\mathbf{U}$ is orthogonal, $\mathbf{D}$ is diagonal, and $\mathbf{V}$ has orthonormal columns.",
                r"$\mathbf{U}$ 是正交矩阵，$\mathbf{D}$ 是对角矩阵，$\mathbf{V}$ 的各列标准正交。",
            ),
        )
        .assume(having={X: U * D * V.T})
        .define(Sigma, 1 / n * X * X.T, why=say("The sample covariance.", "样本协方差矩阵。"))
        .unfold(
            X,
            then=(expand,),
            why=say(r"So the principal axes are the columns of $\mathbf{U}$.", r"可见主轴就是 $\mathbf{U}$ 的各列。"),
        )
        .result("covariance")
        .define(Lambda, U.T * Sigma * U, why=say("The variances along them.", "各主轴上的方差。"))
        .unfold(
            Sigma,
            then=(expand,),
            why=say("The eigenvalues are the squared singular values over $n$.", "特征值等于奇异值的平方除以 $n$。"),
        )
        .result("eigenvalues")
        .consider(U.T * X)
        .unfold(X, then=(expand,), why=say("The scores of the samples.", "样本的主成分。"))
        .result("scores")
        .consider(X.T * X * V)
        .unfold(
            X,
            then=(expand,),
            why=say(
                "The Gram matrix has the same eigenvalues, apart from zeros and the factor $n$.",
                "除零特征值和因子 $n$ 外，Gram 矩阵具有相同的特征值。",
            ),
        )
    )


def class_kl() -> Derivation:
    c, P, J, mean = count("c"), scalar("P", Trait.PROBABILITY), scalar("J"), vector(r"\mu", d)
    within, between = matrix("S", d, d, Trait.DEFINITE)["w"], matrix("S", d, d, Trait.SYMMETRIC)["b"]
    start = Derivation(say("K-L axes ranked by class separability", "按类别可分性选取 K-L 坐标轴")).assume(
        say(
            r"Class $j$ of $c$ has the prior $P_j$ and the mean $\boldsymbol{\mu}_j$. "
            r"The overall mean is $\boldsymbol{\mu}$, and the within-class scatter $\mathbf{S}_w$.",
            r"$c$ 类中第 $j$ 类的先验概率为 $P_j$，均值为 $\boldsymbol{\mu}_j$；总体均值为 $\boldsymbol{\mu}$，"
            r"类内散度矩阵为 $\mathbf{S}_w$。",
        )
    )
    return (
        spectral.as_sum(start, within)
        .given(
            between,
            summation(j, P[j] * (mean[j] - mean) * (mean[j] - mean).T, c),
            why=say("The between-class scatter.", "类间散度矩阵。"),
        )
        .define(
            J[i],
            phi[i].T * between * phi[i] / (phi[i].T * within * phi[i]),
            why=say("The separability along one axis.", "一个坐标轴上的可分性判据。"),
        )
        .replacing(
            phi[i].T * within * phi[i],
            eigenvalue[i],
            why=say(
                "The denominator is the eigenvalue. Keep the axes with the largest ratios.",
                "分母就是特征值。应保留判据最大的坐标轴。",
            ),
        )
        .result("separability")
        .restate(
            1 / eigenvalue[i] * summation(j, P[j] * (phi[i].T * (mean[j] - mean)) ** 2, c),
            why=say(
                "It is the spread of the projected means, in units of the noise.",
                "它是各类均值投影的离散程度与类内方差之比。",
            ),
        )
        .consider(summation(i, J[i], d))
        .restate(
            trace(within**-1 * between),
            why=say("All the axes together carry the whole separability.", "各坐标轴的判据之和就是总的可分性。"),
        )
        .result("total")
    )
