"""Decisions under a loss: minimum risk, and the option to reject."""

from symbolic_pr.model import Call, Derivation, Sym, Trait, delta, largest, say, scalar, summation

from .bayes import CLASSES
from .classes import BAYES_RULE, c, evidence, i, j, likelihood, posterior, prior, weighted, x

loss, alpha, R = scalar(r"\lambda"), scalar(r"\alpha"), scalar("R")


def risk(action: Sym | int) -> Call:
    return R(alpha[action], given=(x,))


def minimum_risk() -> Derivation:
    first, second = loss[2, 1] - loss[1, 1], loss[1, 2] - loss[2, 2]
    excess = scalar("a", Trait.POSITIVE)
    general = (
        Derivation(say("The rule of minimum risk", "最小风险贝叶斯决策"))
        .assume(
            CLASSES,
            say(
                r"Action $\alpha_i$ costs $\lambda_{ij}$ when the class is $\omega_j$, "
                "and a wrong action costs more than the right one.",
                r"真实类别为 $\omega_j$ 而采取决策 $\alpha_i$ 的损失为 $\lambda_{ij}$，错判的损失大于正确判决的损失。",
            ),
            having=BAYES_RULE,
        )
        .define(
            risk(i),
            summation(j, loss[i, j] * posterior(j), c),
            why=say(
                "The conditional risk is the expected loss. Choose the action with the least.",
                "条件风险是损失的期望，应选条件风险最小的决策。",
            ),
        )
        .result("conditional_risk")
    )
    return (
        general.assuming(loss[i, j], 1 - delta(i, j), why=say("A special case: the 0-1 loss.", "特例：0-1 损失。"))
        .restate(
            1 - posterior(i),
            why=say(
                "The risk is then the chance of error, and the rule that of minimum error.",
                "此时条件风险就是条件错误率，最小风险决策即最小错误率决策。",
            ),
        )
        .result("zero_one_risk", case=say("0-1 loss", "0-1 损失"))
        .forget(loss[i, j])
        .assume(having={loss[2, 1]: loss[1, 1] + excess[1], loss[1, 2]: loss[2, 2] + excess[2]})
        .rule(
            loss[1, 1] * posterior(1) + loss[1, 2] * posterior(2)
            < loss[2, 1] * posterior(1) + loss[2, 2] * posterior(2),
            why=say(
                r"With two classes and any loss, take $\alpha_1$ when its risk is the smaller.",
                r"对两类问题和一般的损失，$\alpha_1$ 的条件风险较小时采取 $\alpha_1$。",
            ),
        )
        .equivalently(
            first * posterior(1) > second * posterior(2),
            why=say("Gather the terms of each class.", "按类别合并同类项。"),
        )
        .equivalently(
            first * weighted(1) > second * weighted(2),
            times=evidence,
            why=say("Multiply by the evidence.", "两边同乘总体密度。"),
        )
        .multiply(
            1 / (first * likelihood(2) * prior(1)),
            why=say("The loss only moves the threshold of the likelihood ratio.", "损失只改变似然比的阈值。"),
        )
        .result("threshold", case=say("take the first action", "采取第一个决策"))
    )


def reject_option() -> Derivation:
    wrong, refusal = scalar(r"\lambda", Trait.POSITIVE)["s"], scalar(r"\lambda", Trait.POSITIVE)["r"]
    best = largest(j, posterior(j), c)
    return (
        Derivation(say("The reject option", "带拒识的决策"))
        .assume(
            CLASSES,
            say(
                r"A right decision costs nothing, a wrong one $\lambda_s$, and a rejection $\lambda_r$.",
                r"正确判决没有损失，错判的损失为 $\lambda_s$，拒识的损失为 $\lambda_r$。",
            ),
            having=BAYES_RULE,
        )
        .define(
            risk(i),
            summation(j, wrong * posterior(j), c, skipping=i),
            why=say(r"The risk of choosing $\omega_i$.", r"判为 $\omega_i$ 的条件风险。"),
        )
        .restate(wrong * (1 - posterior(i)), why=say("The posteriors sum to one.", "各类后验概率之和为 1。"))
        .at_least(
            wrong * (1 - best),
            slack=wrong * (best - posterior(i)),
            why=say("The best class is the most probable one.", "后验概率最大的类风险最小。"),
        )
        .rule(
            refusal < wrong * (1 - best),
            why=say("Reject when that costs less than the best class does.", "拒识的损失小于这个最小风险时就拒识。"),
        )
        .equivalently(
            best < 1 - refusal / wrong, times=1 / wrong, why=say("This is Chow's rule.", "这就是 Chow 拒识规则。")
        )
        .result("reject_rule", case=say("reject", "拒识"))
        .consider(best)
        .at_least(
            1 / c,
            slack=summation(i, best - posterior(i), c) / c,
            why=say(
                "The largest posterior is at least the mean one. A threshold below that rejects nothing.",
                "最大后验概率不小于平均值；阈值低于此值时拒识域为空。",
            ),
        )
        .result("least_threshold", case=say("always", "恒成立"))
    )
