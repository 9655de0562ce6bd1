"""The Kullback-Leibler divergence between two distributions on finitely many outcomes."""

from functools import cache

from symbolic_pr.expr.nodes import Reduce
from symbolic_pr.model import (
    HALF,
    Call,
    Derivation,
    Expr,
    Sym,
    Trait,
    combine_logs,
    count,
    det,
    exp,
    expand_logs,
    expectation,
    index,
    ln,
    matrix,
    merge_sums,
    say,
    scalar,
    substitute,
    summation,
    trace,
    vector,
)

from .densities import normal_density

n, i, k = count("n"), index("i"), index("k")
p, q = scalar("p", Trait.POSITIVE), scalar("q", Trait.POSITIVE)
P, Q = scalar("P"), scalar("Q")
KL = Call(Sym("KL"), (P, Q), ("‖",))


@cache
def divergence() -> Derivation:
    """The formula itself, which the checker compares notes with."""
    entropy, cross_entropy = scalar("H")(P), scalar("H")(P, Q)
    return (
        Derivation(say("The Kullback-Leibler divergence", "KL 散度"))
        .assume(
            say(
                "Distributions $P$ and $Q$ give the positive probabilities $p_k$ and $q_k$ to $n$ outcomes.",
                "分布 $P$ 和 $Q$ 在 $n$ 个取值上的概率分别为 $p_k$ 和 $q_k$，且均为正。",
            )
        )
        .define(
            entropy,
            -summation(k, p[k] * ln(p[k]), n),
            why=say("The entropy: the mean length of the best code for $P$.", "熵：按 $P$ 最优编码时的平均码长。"),
        )
        .define(
            cross_entropy,
            -summation(k, p[k] * ln(q[k]), n),
            why=say("The mean length when the code is made for $Q$.", "交叉熵：按 $Q$ 编码时的平均码长。"),
        )
        .define(KL, cross_entropy - entropy, why=say("The divergence is the excess.", "KL 散度就是多出的码长。"))
        .unfold(entropy, cross_entropy, why=say("Put in both lengths.", "代入两个平均码长。"))
        .apply(merge_sums, combine_logs, why=say("Join the sums, then the logarithms.", "先合并和式，再合并对数。"))
        .result("divergence")
    )


def summand(weight: Expr, other: Expr) -> Expr:
    """One term of the derived divergence, for any two probabilities in the roles of p_k and q_k."""
    derived = divergence().value
    assert isinstance(derived, Reduce)
    return substitute(derived.body, {p[k]: weight, q[k]: other})


def kl_divergence() -> Derivation:
    base = divergence()
    inverted = substitute(summand(p[k], q[k]), {p[k] / q[k]: q[k] / p[k]})
    score, weight, Z = scalar("a"), scalar("u", Trait.POSITIVE), scalar("Z", Trait.POSITIVE)
    return _between_normals(
        base.consider(summation(k, inverted, n))
        .restate(
            -KL,
            why=say(
                "With the ratio inverted, the sum is the negative of the divergence.",
                "若把比值写反，得到的是 KL 散度的相反数。",
            ),
        )
        .assume(
            say(
                "For the gradient, $Q$ is the softmax of scores $a_k$, and $P$ is any distribution.",
                "求梯度时，$Q$ 是得分 $a_k$ 的 softmax，$P$ 是任意分布。",
            )
        )
        .given(
            p[k],
            weight[k] / summation(i, weight[i], n),
            why=say("Any positive weights, scaled to sum to one.", "任意正的权重，归一化后和为 1。"),
        )
        .given(Z, summation(k, exp(score[k]), n), why=say("The normaliser of the softmax.", "softmax 的归一化因子。"))
        .given(q[k], exp(score[k]) / Z, why=say("The softmax.", "softmax 函数。"))
        .consider(KL)
        .apply(
            lambda value: base.unfolded(value, KL), expand_logs, why=say("Split the logarithm again.", "再把对数展开。")
        )
        .differentiate(score[i], why=say("Differentiate through the softmax.", "用链式法则求导。"))
        .restate(
            q[i] - p[i],
            why=say(
                "The probabilities $p_k$ sum to one. The gradient vanishes only at $Q = P$.",
                "各 $p_k$ 之和为 1。梯度仅在 $Q = P$ 时为零。",
            ),
        )
        .result("gradient", case=say("softmax", "softmax 情形"))
    )


def _between_normals(derivation: Derivation) -> Derivation:
    d = count("d")
    x, mu, Sigma = vector("x", d, Trait.RANDOM), vector(r"\mu", d), matrix(r"\Sigma", d, d, Trait.DEFINITE)
    C, name, gap = matrix("C", d, d), scalar("D")["N"], mu[1] - mu[2]
    first, second = (normal_density(x, mu[number], Sigma[number]) for number in (1, 2))
    spread = HALF * ln(det(Sigma[2]) / det(Sigma[1])) + HALF * gap.T * Sigma[2] ** -1 * gap
    return (
        derivation.assume(having={mu[1]: expectation(x)})
        .given(
            C,
            expectation((x - mu[1]) * (x - mu[1]).T),
            why=say(
                r"For two normal distributions, let $\mathbf{x}$ follow the first, with this second moment.",
                r"对两个正态分布，设 $\mathbf{x}$ 服从第一个分布，其二阶中心矩如下。",
            ),
        )
        .define(
            name,
            expectation(ln(first) - ln(second)),
            why=say("The divergence is the mean log ratio of the densities.", "KL 散度是两个密度的对数之差的期望。"),
        )
        .restate(
            spread + HALF * trace(Sigma[2] ** -1 * C) - HALF * trace(Sigma[1] ** -1 * C),
            why=say(
                "Centre on the first mean, and write the quadratic forms as traces.",
                "以第一个均值为中心，把二次型写成迹。",
            ),
        )
        .forget(mu[1])
        .assuming(C, Sigma[1], why=say("That moment is the first covariance.", "二阶中心矩就是第一个协方差矩阵。"))
        .result("normals", case=say("two normal distributions", "两个正态分布"))
    )
