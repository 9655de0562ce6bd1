"""Thresholds that need no priors: the Neyman-Pearson and minimax rules."""

from symbolic_pr.model import Derivation, Trait, equation, integral, normal_cdf, say, scalar

from .classes import errors_at_threshold, likelihood, t, x
from .densities import normal_pdf

error = scalar(r"\varepsilon")
TWO_CLASSES = say(
    r"There are two classes. A sample $x$ below the threshold $t$ goes to $\omega_1$, and any other to $\omega_2$.",
    r"考虑两类问题：样本 $x$ 小于阈值 $t$ 时判为 $\omega_1$，否则判为 $\omega_2$。",
)


def with_errors(derivation: Derivation) -> Derivation:
    first, second = errors_at_threshold()
    return derivation.given(error[1], first, why=say("The error on the first class.", "第一类错误率。")).given(
        error[2], second, why=say("The error on the second class.", "第二类错误率。")
    )


def neyman_pearson() -> Derivation:
    multiplier, level, L = scalar(r"\lambda"), scalar(r"\alpha", Trait.PROBABILITY), scalar("L")
    mu, sigma, z = scalar(r"\mu"), scalar(r"\sigma", Trait.POSITIVE), scalar("z")
    start = Derivation(say("The Neyman-Pearson rule", "聂曼-皮尔逊决策")).assume(
        TWO_CLASSES,
        say(
            r"The error on $\omega_1$ is held at $\alpha$, and that on $\omega_2$ is to be least.",
            r"在第一类错误率等于 $\alpha$ 的条件下，使第二类错误率最小。",
        ),
    )
    return (
        with_errors(start)
        .define(L, error[2] + multiplier * (error[1] - level), why=say("The Lagrangian.", "构造拉格朗日函数。"))
        .restate(
            multiplier * (1 - level) + integral(likelihood(2) - multiplier * likelihood(1), x, upper=t),
            why=say(
                r"A density integrates to one. This is least if $\omega_1$ gets every $x$ where the integrand is "
                "negative.",
                r"密度的积分为 1。把被积函数为负的 $x$ 全部判给 $\omega_1$ 时，此式最小。",
            ),
        )
        .differentiate(t, why=say("Differentiate by the threshold.", "对阈值求导。"))
        .solve(
            multiplier,
            why=say("The multiplier is the likelihood ratio at the threshold.", "令导数为零：乘子就是阈值处的似然比。"),
        )
        .result("likelihood_ratio")
        .given(
            likelihood(1),
            normal_pdf(x, mu[1], sigma),
            why=say("For example, let the first class be normal.", "例如，设第一类服从正态分布。"),
        )
        .resume(error[1])
        .restate(
            normal_cdf((mu[1] - t) / sigma),
            why=say(
                r"Integrate. $\Phi$ is the standard normal distribution function.",
                r"求出积分，其中 $\Phi$ 是标准正态分布函数。",
            ),
        )
        .rule(
            equation((t - mu[1]) / sigma, z[r"\alpha"]),
            why=say(
                r"The constraint, where $z_\alpha$ is the point that a standard normal exceeds with probability "
                r"$\alpha$.",
                r"约束条件，其中 $z_\alpha$ 是标准正态分布的上 $\alpha$ 分位点。",
            ),
        )
        .solve(t, why=say("The constraint alone fixes the threshold.", "阈值由约束条件唯一确定。"))
        .result("threshold", case=say("a normal first class", "第一类为正态分布"))
    )


def minimax() -> Derivation:
    loss, R, P = scalar(r"\lambda"), scalar("R"), scalar("P", Trait.PROBABILITY)
    start = Derivation(say("The minimax rule", "最小最大决策"), variable=P).assume(
        TWO_CLASSES,
        say(
            r"The prior $P$ of $\omega_1$ is unknown. "
            r"Choosing $\omega_i$ when the class is $\omega_j$ costs $\lambda_{ij}$.",
            r"$\omega_1$ 的先验概率 $P$ 未知。把 $\omega_j$ 判为 $\omega_i$ 的损失为 $\lambda_{ij}$。",
        ),
    )
    return (
        with_errors(start)
        .given(
            R[1],
            loss[1, 1] * (1 - error[1]) + loss[2, 1] * error[1],
            why=say("The mean loss on the first class.", "第一类样本的平均损失。"),
        )
        .given(
            R[2],
            loss[2, 2] * (1 - error[2]) + loss[1, 2] * error[2],
            why=say("The mean loss on the second class.", "第二类样本的平均损失。"),
        )
        .define(
            R,
            P * R[1] + (1 - P) * R[2],
            why=say(
                "For a fixed threshold the risk is linear in the prior.", "阈值固定时，总风险是先验概率的线性函数。"
            ),
        )
        .differentiate(P, why=say("Its slope.", "求斜率。"))
        .equivalently(
            equation(R[1], R[2]),
            why=say(
                "With equal risks on both classes, no prior can raise the risk.",
                "两类的平均损失相等时，风险与先验概率无关。",
            ),
        )
        .result("equal_risks")
        .resume(R)
        .differentiate(
            t,
            why=say(
                "For a given prior, the best threshold makes this vanish.", "先验概率给定时，最优阈值使此导数为零。"
            ),
        )
        .solve(
            P,
            giving=(loss[1, 2] - loss[2, 2])
            * likelihood(2, t)
            / ((loss[2, 1] - loss[1, 1]) * likelihood(1, t) + (loss[1, 2] - loss[2, 2]) * likelihood(2, t)),
            why=say(
                "At the threshold of equal risks, this is the least favourable prior.",
                "在使两类平均损失相等的阈值处，这就是最不利的先验概率。",
            ),
        )
        .result("least_favourable_prior", case=say("the least favourable prior", "最不利的先验概率"))
    )
