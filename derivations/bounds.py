"""Bounds on the error: Chernoff, Bhattacharyya, and Cover and Hart's for the nearest neighbour."""

from symbolic_pr.model import (
    HALF,
    ONE,
    Derivation,
    Expr,
    Trait,
    at_most,
    count,
    det,
    equation,
    exp,
    expand,
    expectation,
    integral,
    largest,
    ln,
    matrix,
    minimum,
    say,
    scalar,
    sqrt,
    summation,
    vector,
)

from .bayes import CLASSES
from .classes import BAYES_RULE, c, i, j, likelihood, posterior, prior, weighted, x
from .densities import normal_pdf

s, k, error = scalar("s", Trait.PROBABILITY), scalar("k"), scalar(r"\varepsilon")


def chernoff_exponent(gap: Expr, first: Expr, second: Expr, weight: Expr) -> Expr:
    mixed = (1 - weight) * first + weight * second
    spread = ln(det(mixed) / (det(first) ** (1 - weight) * det(second) ** weight))
    return weight * (1 - weight) / 2 * gap.T * mixed**-1 * gap + HALF * spread


def error_bounds() -> Derivation:
    d, a, b = count("d"), scalar("a", Trait.POSITIVE), scalar("b", Trait.POSITIVE)
    mu, Sigma, Delta = vector(r"\mu", d), matrix(r"\Sigma", d, d, Trait.DEFINITE), scalar(r"\Delta", Trait.POSITIVE)
    mean, sigma, gap = scalar("m"), scalar(r"\sigma", Trait.POSITIVE), mu[1] - mu[2]
    overlap = integral(likelihood(1) ** s * likelihood(2) ** (1 - s), x)
    in_one_dimension = {
        likelihood(i): normal_pdf(x, mean[i], sigma[i]),
        k(s): chernoff_exponent(mean[1] - mean[2], sigma[1] ** 2, sigma[2] ** 2, s),
    }
    average = HALF * (Sigma[1] + Sigma[2])
    return (
        Derivation(say("The Chernoff and Bhattacharyya bounds", "Chernoff 界与 Bhattacharyya 界"))
        .assume(
            say(
                "There are two classes, and $s$ is any number between 0 and 1.",
                "考虑两类问题，$s$ 是 0 与 1 之间的任意数。",
            )
        )
        .cite(
            say("The inequality of the means", "均值不等式"),
            at_most(minimum(a, b), a**s * b ** (1 - s)),
            why=say("A geometric mean is at least the smaller number.", "加权几何平均不小于两数中的较小者。"),
        )
        .define(error, integral(minimum(weighted(1), weighted(2)), x), why=say("The Bayes error.", "贝叶斯错误率。"))
        .at_most(
            integral(weighted(1) ** s * weighted(2) ** (1 - s), x),
            why=say("Use that at every $x$.", "在每个 $x$ 处应用上式。"),
        )
        .restate(
            prior(1) ** s * prior(2) ** (1 - s) * overlap,
            why=say("This is the Chernoff bound.", "这就是 Chernoff 界。"),
        )
        .result("chernoff_bound")
        .cite(
            say("The Gaussian integral", "高斯积分"),
            equation(overlap, exp(-k(s))),
            tried_on=in_one_dimension,
            why=say(
                "For normal classes the integral has a closed form. It is checked in one dimension.",
                "两类均为正态分布时，积分有闭式解（数值检验取一维情形）。",
            ),
        )
        .define(
            k(s),
            chernoff_exponent(gap, Sigma[1], Sigma[2], s),
            why=say("Its exponent, from completing the square.", "配方得到其中的指数。"),
        )
        .result("chernoff_distance", case=say("normal classes", "正态分布"))
        .consider(k(HALF))
        .restate(
            ONE / 8 * gap.T * average**-1 * gap + HALF * ln(det(average) / sqrt(det(Sigma[1]) * det(Sigma[2]))),
            why=say("The midpoint gives the Bhattacharyya distance.", "取中点即得 Bhattacharyya 距离。"),
        )
        .result("bhattacharyya_distance", case=say("Bhattacharyya", "Bhattacharyya 距离"))
        .given(Sigma[i], Sigma, why=say("Let the covariances be equal.", "再设两类协方差矩阵相等。"))
        .given(
            Delta,
            sqrt(gap.T * Sigma**-1 * gap),
            why=say("The Mahalanobis distance of the means.", "两类均值之间的马氏距离。"),
        )
        .resume(k(s))
        .restate(s * (1 - s) / 2 * Delta**2, why=say("The logarithm vanishes.", "对数项为零。"))
        .differentiate(
            s,
            why=say(
                "With equal priors, the best bound has the largest exponent.", "先验概率相等时，指数最大则界最紧。"
            ),
        )
        .solve(s, why=say("Then the two bounds are the same.", "此时两个界相同。"))
        .consider(k(HALF))
        .unfold(k(s), then=(expand,), why=say("The exponent there.", "相应的指数。"))
        .result("shared_covariance", case=say("one covariance", "协方差矩阵相等"))
    )


def nearest_neighbour() -> Derivation:
    local, least, best = scalar("e")["NN"], scalar("e", Trait.RANDOM), largest(j, posterior(j), c)
    others, q, P = count("m"), scalar("q", Trait.POSITIVE, Trait.RANDOM), scalar("P")
    share = least / (c - 1)
    return (
        Derivation(say("The nearest-neighbour rule", "最近邻法的渐近错误率"))
        .assume(
            CLASSES,
            say(
                "There are so many samples that the nearest one has the same posteriors as $x$.",
                "样本数趋于无穷，最近邻与 $x$ 具有相同的后验概率。",
            ),
            having=BAYES_RULE,
        )
        .define(
            local,
            summation(i, posterior(i) * (1 - posterior(i)), c),
            why=say("The rule errs when the two labels differ.", "$x$ 与其最近邻的类别不同时就发生错误。"),
        )
        .restate(
            1 - summation(i, posterior(i) ** 2, c), why=say("The posteriors sum to one.", "各类后验概率之和为 1。")
        )
        .result("asymptotic_error")
        .at_least(
            1 - best,
            slack=summation(i, posterior(i) * (best - posterior(i)), c),
            why=say(
                "No rule beats the Bayes error at $x$, which we call $e$.",
                "它不小于 $x$ 处的贝叶斯条件错误率，记后者为 $e$。",
            ),
        )
        .result("lower_bound")
        .forget(*BAYES_RULE, local)
        .assume(having={c: others + 1, least: summation(j, q[j], c - 1)})
        .define(
            local,
            1 - (1 - least) ** 2 - summation(j, q[j] ** 2, c - 1),
            why=say(
                "Set the best class apart. The posteriors $q_j$ of the others sum to $e$.",
                "把后验概率最大的类单独写出，其余各类的后验概率 $q_j$ 之和为 $e$。",
            ),
        )
        .at_most(
            2 * least - c / (c - 1) * least**2,
            slack=summation(j, (q[j] - share) ** 2, c - 1),
            why=say("The worst case has them all equal.", "其余各类的后验概率相等时错误率最大。"),
        )
        .given(P.marked("*"), expectation(least), why=say("The Bayes error.", "贝叶斯错误率。"))
        .define(P["NN"], expectation(local), why=say("The error of the rule.", "最近邻法的平均错误率。"))
        .at_most(
            expectation(2 * least - c / (c - 1) * least**2),
            slack=expectation(summation(j, (q[j] - share) ** 2, c - 1)),
            why=say("Average the bound over $x$.", "把上界对 $x$ 取平均。"),
        )
        .at_most(
            P.marked("*") * (2 - c / (c - 1) * P.marked("*")),
            slack=c / others * expectation((least - P.marked("*")) ** 2),
            why=say(
                "A variance is never negative. This is Cover and Hart's bound.", "利用方差非负，即得 Cover-Hart 上界。"
            ),
        )
        .result("upper_bound")
    )
