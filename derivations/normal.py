"""Properties of the normal distribution, and whitening."""

from symbolic_pr.model import (
    HALF,
    ORTHOGONAL,
    Derivation,
    Expr,
    Trait,
    blocks,
    count,
    equation,
    expand,
    expand_logs,
    expectation,
    ln,
    matrix,
    say,
    scalar,
    simplify,
    split_expectations,
    sqrt,
    summation,
    trace,
    vector,
)

from . import spectral
from .densities import normal_density
from .spectral import Lambda, U, d, eigenvalue, i, phi

x, mu, Sigma = vector("x", d, Trait.RANDOM), vector(r"\mu", d), matrix(r"\Sigma", d, d, Trait.DEFINITE)
MOMENTS = {mu: expectation(x), Sigma: expectation((x - mu) * (x - mu).T)}
RANDOM_VECTOR = say(
    r"The random vector $\mathbf{x}$ in $d$ dimensions has the mean $\boldsymbol{\mu}$ and the covariance "
    r"$\boldsymbol{\Sigma}$.",
    r"$d$ 维随机向量 $\mathbf{x}$ 的均值为 $\boldsymbol{\mu}$，协方差矩阵为 $\boldsymbol{\Sigma}$。",
)


def covariance_of(value: Expr) -> Expr:
    return expectation((value - expectation(value)) * (value - expectation(value)).T)


def properties() -> Derivation:
    start = Derivation(say("Properties of the normal distribution", "正态分布的性质")).assume(
        RANDOM_VECTOR, say("It is normal.", "它服从正态分布。")
    )
    return _ellipsoids(_entropy(_conditional(_linear_map(start))))


def _linear_map(derivation: Derivation) -> Derivation:
    m = count("m")
    A, b, y = matrix("A", m, d), vector("b", m), vector("y", m)
    return (
        derivation.assume(having=MOMENTS)
        .given(
            y,
            A * x + b,
            why=say(
                "A linear map of it is normal again, so two moments describe it.",
                "线性变换后仍服从正态分布，由前两阶矩完全确定。",
            ),
        )
        .consider(expectation(y))
        .unfold(y, then=(split_expectations,), why=say("Expectation is linear.", "期望是线性运算。"))
        .replacing(expectation(x), mu, why=say("The mean of the map.", "变换后的均值。"))
        .result("mapped_mean")
        .consider(covariance_of(y))
        .restate(
            A * Sigma * A.T,
            why=say("The shift cancels, and the matrix comes out on both sides.", "平移量相消，变换矩阵从两侧提出。"),
        )
        .result("mapped_covariance")
        .forget(y, *MOMENTS)
    )


def _conditional(derivation: Derivation) -> Derivation:
    sizes = {1: count("m"), 2: count("n")}
    part, mean = ({k: vector(name, size)[str(k)] for k, size in sizes.items()} for name in ("x", r"\mu"))
    first, second = (matrix(r"\Sigma", sizes[k], sizes[k], Trait.DEFINITE)[f"{k}{k}"] for k in sizes)
    cross, K = matrix(r"\Sigma", sizes[1], sizes[2])["12"], matrix("K", sizes[1], sizes[2])
    centre, spread = mean[1]["1", "|", "2"], first["1", "|", "2"]
    joint = scalar("p")(part[1], part[2])
    whole = normal_density(
        blocks([part[1]], [part[2]]), blocks([mean[1]], [mean[2]]), blocks([first, cross], [cross.T, second])
    )
    density = scalar(r"\mathcal{N}")
    factors = density(part[2], given=(mean[2], second)), density(part[1], given=(centre, spread))
    solved = (
        derivation.rule(
            equation(cross - K * second, 0),
            why=say(
                r"Split $\mathbf{x}$ in two, and ask that $\mathbf{x}_1 - \mathbf{K} \mathbf{x}_2$ be uncorrelated "
                r"with $\mathbf{x}_2$.",
                r"把 $\mathbf{x}$ 分成两部分，要求 $\mathbf{x}_1 - \mathbf{K} \mathbf{x}_2$ 与 $\mathbf{x}_2$ 不相关。",
            ),
        )
        .solve(K, why=say("The regression matrix.", "解出回归系数矩阵。"))
        .given(
            centre,
            mean[1] + K * (part[2] - mean[2]),
            why=say(
                r"The mean of $\mathbf{x}_1$ given $\mathbf{x}_2$.",
                r"给定 $\mathbf{x}_2$ 时 $\mathbf{x}_1$ 的条件均值。",
            ),
        )
        .result("conditional_mean", centre, K)
        .define(
            spread,
            first - K * cross.T - cross * K.T + K * second * K.T,
            why=say("The covariance of what is left.", "剩余部分的协方差矩阵。"),
        )
        .unfold(K, then=(expand,), why=say("It is the Schur complement.", "它是 Schur 补。"))
        .result("conditional_covariance")
    )
    instance = {
        first: spread + cross * second**-1 * cross.T,
        joint: whole,
        factors[0]: normal_density(part[2], mean[2], second),
        factors[1]: normal_density(part[1], centre, spread),
    }
    return (
        solved.forget(spread)
        .cite(
            say("Inversion of a block matrix", "分块矩阵求逆公式"),
            equation(joint, factors[0] * factors[1]),
            tried_on=instance,
            why=say(
                "The joint density is a normal marginal times a normal conditional.",
                "联合密度等于正态的边缘密度乘以正态的条件密度。",
            ),
        )
        .result("marginal_and_conditional")
    )


def _entropy(derivation: Derivation) -> Derivation:
    H, second_moment = scalar("H"), matrix("C", d, d)
    distance = expectation((x - mu).T * Sigma**-1 * (x - mu))
    return (
        derivation.given(
            second_moment,
            MOMENTS[Sigma],
            why=say("For the entropy, name the second moment.", "为求熵，记二阶中心矩如下。"),
        )
        .define(H, -expectation(ln(normal_density(x, mu, Sigma))), why=say("The entropy.", "熵的定义。"))
        .apply(
            expand_logs,
            lambda value: simplify(split_expectations(value, keeping_brackets=True)),
            why=say("Only the quadratic form is random.", "只有二次型是随机的。"),
        )
        .replacing(
            distance, trace(Sigma**-1 * second_moment), why=say("A quadratic form is a trace.", "把二次型写成迹。")
        )
        .assuming(second_moment, Sigma, why=say("That moment is the covariance.", "二阶中心矩就是协方差矩阵。"))
        .result("entropy")
    )


def _ellipsoids(derivation: Derivation) -> Derivation:
    point, radius, axis = vector("x", d), scalar("r", Trait.POSITIVE), vector("a", d)
    return (
        spectral.as_sum(derivation, Sigma)
        .consider((point - mu).T * Sigma**-1 * (point - mu))
        .restate(
            summation(i, (phi[i].T * (point - mu)) ** 2 / eigenvalue[i], d),
            why=say(
                "The density is constant where this Mahalanobis distance is: on an ellipsoid.",
                "马氏距离为常数的点密度相等，其轨迹是超椭球面。",
            ),
        )
        .result("ellipsoid")
        .given(
            axis[i],
            radius * sqrt(eigenvalue[i]) * phi[i],
            why=say("Its half-axes at the distance $r$.", "马氏距离为 $r$ 时的半轴。"),
        )
        .consider(axis[i].T * Sigma**-1 * axis[i])
        .restate(radius**2, why=say("Each ends on the ellipsoid.", "半轴的端点恰在椭球面上。"))
    )


def whitening() -> Derivation:
    A, y = matrix("A", d, d), vector("y", d)
    start = (
        Derivation(say("Whitening", "白化变换"))
        .assume(RANDOM_VECTOR, having=MOMENTS)
        .given(y, A.T * (x - mu), why=say("A linear map of the centred vector.", "对中心化的向量作线性变换。"))
        .consider(expectation(y * y.T))
        .restate(
            A.T * Sigma * A,
            why=say("Its covariance, which is to be the identity.", "变换后的协方差矩阵，要求它是单位矩阵。"),
        )
    )
    rotation = matrix("Q", d, d, *ORTHOGONAL)
    return (
        spectral.as_product(start, Sigma)
        .define(
            A,
            U * Lambda**-HALF,
            why=say("Rotate onto the eigenvectors, then scale each axis.", "先旋转到特征向量方向，再逐轴缩放。"),
        )
        .result("whitening")
        .consider(A.T * Sigma * A)
        .unfold(A, Sigma, then=(expand,), why=say("The eigenvectors are orthonormal.", "特征向量是标准正交的。"))
        .result("covariance")
        .forget(mu)
        .consider(y.T * y)
        .restate(
            (x - mu).T * Sigma**-1 * (x - mu),
            why=say("Whitening turns the Mahalanobis distance into the Euclidean one.", "白化把马氏距离变成欧氏距离。"),
        )
        .consider((A * rotation).T * Sigma * (A * rotation))
        .unfold(
            A,
            Sigma,
            then=(expand,),
            why=say(
                r"Any further rotation $\mathbf{Q}$ keeps it white.", r"再作任意正交变换 $\mathbf{Q}$，结果仍是白化的。"
            ),
        )
    )
