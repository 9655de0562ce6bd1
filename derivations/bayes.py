"""Bayes' rule, its product form, and the rule of least error."""

from symbolic_pr.model import (
    ONE,
    Derivation,
    count,
    equation,
    expand_logs,
    index,
    largest,
    ln,
    product_over,
    say,
    scalar,
    simplify,
    summation,
)

from .classes import BAYES_RULE, c, evidence, i, j, likelihood, posterior, prior, weighted, x

CLASSES = say(
    r"There are $c$ classes $\omega_i$ with priors $P(\omega_i)$ and class-conditional densities $p(x \mid \omega_i)$.",
    r"共有 $c$ 个类别 $\omega_i$，先验概率为 $P(\omega_i)$，类条件概率密度为 $p(x \mid \omega_i)$。",
)


def bayes_rule() -> Derivation:
    return (
        Derivation(say("Bayes' rule", "贝叶斯公式"))
        .assume(CLASSES)
        .given(
            evidence,
            summation(j, weighted(j), c),
            why=say("The evidence, by total probability.", "由全概率公式得到样本的总体密度。"),
        )
        .rule(
            equation(posterior(i) * evidence, weighted(i)),
            why=say("The joint density, factored both ways.", "联合密度的两种分解。"),
        )
        .solve(posterior(i), why=say("Solve for the posterior.", "解出后验概率。"))
        .unfold(evidence, why=say("Put in the evidence.", "代入总体密度。"))
        .result("posterior")
        .consider(summation(i, posterior(i), c))
        .restate(ONE, why=say("The posteriors sum to one.", "各类后验概率之和为 1。"))
        .consider(posterior(i) / posterior(j))
        .restate(
            weighted(i) / weighted(j),
            why=say("In the odds of two classes the evidence cancels.", "两类后验概率之比中，总体密度被约去。"),
        )
        .result("odds")
    )


def naive_bayes() -> Derivation:
    k, d, g = index("k"), count("d"), scalar("g")
    return (
        Derivation(say("Naive Bayes", "朴素贝叶斯"))
        .assume(
            CLASSES,
            say("Given the class, the $d$ features $x_k$ are independent.", "给定类别时，$d$ 个特征 $x_k$ 相互独立。"),
            having=BAYES_RULE,
        )
        .given(
            likelihood(i),
            product_over(k, likelihood(i, x[k]), d),
            why=say("Independence makes the density a product.", "由条件独立，类条件密度是各特征密度之积。"),
        )
        .consider(posterior(i))
        .unfold(
            posterior(i),
            evidence,
            likelihood(i),
            why=say("Bayes' rule, with the product put in.", "把乘积代入贝叶斯公式。"),
        )
        .result("posterior")
        .define(
            g[i](x),
            ln(likelihood(i) * prior(i) / evidence),
            why=say("The log of the posterior is a discriminant.", "取后验概率的对数作为判别函数。"),
        )
        .unfold(likelihood(i), then=(expand_logs, simplify), why=say("The product becomes a sum.", "连乘化为求和。"))
        .drop_terms_free_of(i, why=say("The evidence is the same for every class.", "总体密度与类别无关，可以略去。"))
        .result("discriminant")
    )


def minimum_error() -> Derivation:
    error, best = prior(1).head(scalar("e"), given=(x,)), largest(j, posterior(j), c)
    return (
        Derivation(say("The rule of minimum error", "最小错误率贝叶斯决策"))
        .assume(CLASSES, having=BAYES_RULE)
        .define(
            error,
            summation(j, posterior(j), c, skipping=i),
            why=say(
                r"The chance of error at $x$, if $\omega_i$ is chosen.", r"在 $x$ 处判为 $\omega_i$ 时的条件错误率。"
            ),
        )
        .restate(1 - posterior(i), why=say("The posteriors sum to one.", "各类后验概率之和为 1。"))
        .at_least(
            1 - best,
            slack=best - posterior(i),
            why=say(
                "Equality holds for the largest posterior. That choice is best at every $x$, and so on average.",
                "选后验概率最大的类时取等号。它在每个 $x$ 处都最优，因而平均错误率最小。",
            ),
        )
        .result("least_error")
        .rule(
            posterior(1) > posterior(2),
            why=say(
                r"With two classes, choose $\omega_1$ when this holds.", r"两类情形下，此式成立时判为 $\omega_1$。"
            ),
        )
        .equivalently(
            weighted(1) > weighted(2), times=evidence, why=say("Multiply by the evidence.", "两边同乘总体密度。")
        )
        .multiply(
            1 / (likelihood(2) * prior(1)),
            why=say("The likelihood ratio is compared with a threshold.", "化为似然比与阈值的比较。"),
        )
        .result("likelihood_ratio", case=say("choose the first class", "判为第一类"))
        .take_logs(why=say("The logarithm is increasing.", "对数函数单调递增。"))
        .result("log_form")
    )
