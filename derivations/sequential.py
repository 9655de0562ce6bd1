"""Wald's sequential probability ratio test."""

from symbolic_pr.model import (
    Call,
    Derivation,
    Expr,
    Sym,
    Trait,
    combine_logs,
    count,
    equation,
    expand_logs,
    index,
    ln,
    product_over,
    say,
    scalar,
    summation,
)

from .classes import likelihood, x

n, k, m = count("n"), index("k"), count("m")
alpha, beta = scalar(r"\alpha", Trait.PROBABILITY), scalar(r"\beta", Trait.PROBABILITY)
A, B, S, N, z = scalar("A", Trait.POSITIVE), scalar("B", Trait.POSITIVE), scalar("S"), scalar("N"), scalar("z")
mean = scalar(r"\mathbb{E}")


def a_short_game() -> dict[Sym | Call, Expr]:
    """Steps are a with chance r and b otherwise, and it stops at the first a, or after n steps."""
    r, a, b = scalar("r", Trait.PROBABILITY), scalar("a"), scalar("b")
    return {
        mean(z): r * a + (1 - r) * b,
        mean(N): summation(k, (1 - r) ** (k - 1), n),
        mean(S["N"]): summation(k, r * (1 - r) ** (k - 1) * ((k - 1) * b + a), n) + (1 - r) ** n * n * b,
    }


def sequential_test() -> Derivation:
    chance, ratio, overshoot = scalar("u", Trait.POSITIVE), scalar(r"\Lambda"), scalar("o", Trait.POSITIVE)
    return (
        Derivation(say("The sequential test", "序贯分类"))
        .assume(
            say(
                r"Independent observations arrive one by one. The test stops for $\omega_1$ when their likelihood "
                r"ratio reaches $A$, and for $\omega_2$ when it falls to $B$.",
                r"独立的观测逐个到来。似然比达到 $A$ 时停止并判为 $\omega_1$，降到 $B$ 时停止并判为 $\omega_2$。",
            ),
            say(
                r"Its errors on the two classes are $\alpha$ and $\beta$, and it stops after $N$ observations.",
                r"两类错误率分别为 $\alpha$ 和 $\beta$，停止时的观测次数为 $N$。",
            ),
        )
        .define(
            S[n],
            ln(product_over(k, likelihood(1, x[k]) / likelihood(2, x[k]), n)),
            why=say("The log-likelihood ratio of $n$ observations.", "$n$ 个观测的对数似然比。"),
        )
        .apply(
            expand_logs,
            combine_logs,
            why=say("Each observation adds a term, which we call $z$.", "每个观测增加一项，记作 $z$。"),
        )
        .result("statistic")
        .assume(
            having={
                ratio[k]: A + overshoot[k],
                beta: summation(k, chance[k], m),
                alpha: 1 - summation(k, ratio[k] * chance[k], m),
            }
        )
        .consider(1 - alpha)
        .restate(
            summation(k, ratio[k] * chance[k], m),
            why=say(
                r"Sum over the $m$ sequences that end in $\omega_1$, "
                r"each with the ratio $\Lambda_k$ and the chance $u_k$ under $\omega_2$.",
                r"对最终判为 $\omega_1$ 的 $m$ 个观测序列求和，其似然比为 $\Lambda_k$，"
                r"在 $\omega_2$ 下的概率为 $u_k$。",
            ),
        )
        .at_least(
            A * beta,
            slack=summation(k, overshoot[k] * chance[k], m),
            why=say(
                r"Each ratio is at least $A$, and the $u_k$ sum to $\beta$.",
                r"每个似然比都不小于 $A$，而各 $u_k$ 之和为 $\beta$。",
            ),
        )
        .forget(alpha, beta, ratio[k])
        .rule(
            equation(1 - alpha, A * beta),
            why=say("Wald's approximation neglects the overshoot.", "Wald 近似：忽略越过门限的部分。"),
        )
        .solve(A, why=say("The upper bound.", "上门限。"))
        .result("upper")
        .rule(
            equation(alpha, B * (1 - beta)),
            why=say(r"Likewise for the sequences that end in $\omega_2$.", r"对最终判为 $\omega_2$ 的序列同理。"),
        )
        .solve(B, why=say("The lower bound.", "下门限。"))
        .result("lower")
        .cite(
            say("Wald's identity", "Wald 等式"),
            equation(mean(S["N"]), mean(N) * mean(z)),
            tried_on=a_short_game(),
            why=say(
                "A sum that stops by what it has seen has this mean. It is checked on one such game.",
                "停止时刻只依赖已有观测时，和的期望如下（数值检验取一个特例）。",
            ),
        )
        .rule(
            equation((1 - alpha) * ln(A) + alpha * ln(B), mean(N) * mean(z)),
            why=say(
                r"Under $\omega_1$ the sum ends at one bound or the other.",
                r"在 $\omega_1$ 下，对数似然比停在两个门限之一。",
            ),
        )
        .solve(
            mean(N),
            giving=((1 - alpha) * ln(A) + alpha * ln(B)) / mean(z),
            why=say(r"The expected length under $\omega_1$.", r"$\omega_1$ 下的平均观测次数。"),
        )
        .result("expected_length", case=say("under the first class", "在第一类下"))
    )
