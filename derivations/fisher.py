"""Fisher's linear discriminant, and the plane of two discriminant vectors."""

from symbolic_pr.model import (
    HALF,
    Derivation,
    Expr,
    Trait,
    count,
    equation,
    expand,
    index,
    matrix,
    say,
    scalar,
    summation,
    vector,
)

from . import figures

d, c, n, i, k = count("d"), count("C"), count("N"), index("i"), index("k")
x, mu, w, J = vector("x", d), vector(r"\mu", d), vector("w", d), scalar("J")
within = matrix("S", d, d, Trait.DEFINITE)["w"]
between, overall = matrix("S", d, d, Trait.SYMMETRIC)["b"], matrix("S", d, d, Trait.SYMMETRIC)["T"]


def outer(difference: Expr) -> Expr:
    return difference * difference.T


def _scatter() -> Derivation:
    def over_samples(term: Expr) -> Expr:
        return 1 / n * summation(i, summation(k, term, n[i]), c)

    grand_mean = 1 / n * summation(i, n[i] * mu[i], c)
    return (
        Derivation(say("Fisher's linear discriminant", "Fisher 线性判别"))
        .assume(
            say(
                r"Class $i$ of $C$ has $N_i$ samples $\mathbf{x}_{ik}$, and there are $N$ in all.",
                r"$C$ 类中第 $i$ 类有 $N_i$ 个样本 $\mathbf{x}_{ik}$，样本总数为 $N$。",
            ),
            having={n: summation(i, n[i], c)},
        )
        .given(mu[i], 1 / n[i] * summation(k, x[i, k], n[i]), why=say("The class means.", "各类均值。"))
        .given(mu, grand_mean, why=say("The overall mean.", "总体均值。"))
        .given(within, over_samples(outer(x[i, k] - mu[i])), why=say("The within-class scatter.", "类内散度矩阵。"))
        .given(
            between,
            1 / n * summation(i, n[i] * (mu[i] - mu) * (mu[i] - mu).T, c),
            why=say("The between-class scatter.", "类间散度矩阵。"),
        )
        .define(overall, over_samples(outer(x[i, k] - mu)), why=say("The total scatter.", "总散度矩阵。"))
        # The split holds about any centre.
        .forget(mu)
        .restate(
            within + between, why=say("The cross terms sum to zero within each class.", "交叉项在每一类内求和为零。")
        )
        .result("total_scatter")
        .forget(overall, within, mu[i])
        .assume(having={mu: grand_mean})
        .resume(between)
        .restate(
            1 / n * summation(i, n[i] * (mu[i] - mu[c]) * (mu[i] - mu).T, c - 1),
            why=say(
                "The weighted deviations sum to zero. So $C - 1$ terms of rank one suffice, "
                "and the rank is at most that.",
                "加权的均值偏差之和为零，所以只需 $C - 1$ 个秩为 1 的项，秩至多为 $C - 1$。",
            ),
        )
        .result("rank")
        .forget(between, mu, n)
    )


def fisher_lda() -> Derivation:
    L, multiplier, gap = scalar("L"), scalar(r"\lambda"), mu[1] - mu[2]
    share = scalar("P", Trait.PROBABILITY)
    return (
        _scatter()
        .given(
            J(w),
            w.T * between * w / (w.T * within * w),
            why=say(
                "Fisher's criterion does not change with the length of the direction.",
                "Fisher 准则与投影方向的长度无关。",
            ),
        )
        .define(
            L,
            w.T * between * w - multiplier * (w.T * within * w - 1),
            why=say("So fix the denominator, with a multiplier.", "因此固定分母，构造拉格朗日函数。"),
        )
        .differentiate(w, why=say("The gradient.", "求梯度。"))
        .equivalently(
            equation(between * w, multiplier * within * w),
            times=HALF,
            why=say(
                "A generalised eigenproblem. The eigenvalue is the criterion, so take the largest.",
                "这是广义特征值问题。特征值就是准则值，应取最大者。",
            ),
        )
        .result("eigenproblem")
        .assume(having={share[2]: 1 - share[1], mu: share[1] * mu[1] + share[2] * mu[2]})
        .define(
            between,
            share[1] * outer(mu[1] - mu) + share[2] * outer(mu[2] - mu),
            why=say(
                "Take two classes, with the shares $P_1$ and $P_2$ of the samples.",
                "考虑两类情形，两类样本所占比例为 $P_1$ 和 $P_2$。",
            ),
        )
        .restate(
            share[1] * share[2] * gap * gap.T,
            why=say(
                "It maps every vector onto the difference of the means.", "它把任何向量都映到两类均值之差的方向上。"
            ),
        )
        .rule(
            equation(within * w, gap),
            why=say("The length is free, so the eigenproblem comes to this.", "长度可以任取，特征值问题化为此式。"),
        )
        .solve(w, why=say("Fisher's direction.", "Fisher 最佳投影方向。"))
        .result("direction", case=say("two classes", "两类情形"))
        .consider(J(w))
        .restate(share[1] * share[2] * gap.T * within**-1 * gap, why=say("The criterion there.", "准则的最大值。"))
        .result("criterion", case=say("two classes", "两类情形"))
        .illustrate(figures.pca_against_lda)
    )


def discriminant_plane() -> Derivation:
    gap, beta, L = vector("m", d), scalar(r"\beta"), scalar("L")
    return (
        Derivation(say("The discriminant plane", "鉴别向量与鉴别平面"))
        .assume(
            say(
                r"The means of two classes differ by $\mathbf{m}$, and $\mathbf{S}_w$ is the within-class scatter.",
                r"两类均值之差为 $\mathbf{m}$，类内散度矩阵为 $\mathbf{S}_w$。",
            )
        )
        .given(w["1"], within**-1 * gap, why=say("The first vector is Fisher's.", "第一个鉴别向量就是 Fisher 方向。"))
        .result("first", w["1"])
        .define(
            L,
            HALF * w.T * within * w - w.T * gap + beta * w.T * w["1"],
            why=say(
                "The second has the least scatter for a fixed separation, and is orthogonal to the first. "
                "Its free length absorbs one multiplier.",
                "第二个鉴别向量与第一个正交，且在均值投影之差固定时类内散度最小。长度可以任取，故可消去一个乘子。",
            ),
        )
        .differentiate(w, why=say("The gradient.", "求梯度。"))
        .solve(w, named=w["2"], why=say("Set it to zero.", "令梯度为零。"))
        .consider(w["1"].T * w["2"])
        .unfold(w["1"], w["2"], then=(expand,), why=say("The constraint.", "正交条件。"))
        .solve(beta, why=say("It fixes the multiplier.", "由此解出乘子。"))
        .resume(w["2"])
        .unfold(
            w["1"],
            beta,
            then=(expand,),
            why=say("The second vector. The two span the plane.", "得到第二个鉴别向量，两者张成鉴别平面。"),
        )
        .result("second")
    )
