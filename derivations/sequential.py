"""Wald's sequential probability ratio test."""

from symbolic_pr.expr.nodes import Rel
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


def _exact_bounds(derivation: Derivation) -> Derivation:
    """A sequence that ends at a bound is at least so many times likelier under one class."""
    u, v, r, s = (scalar(name, Trait.POSITIVE) for name in "uvrs")
    excess = scalar("excess", Trait.POSITIVE)
    return (
        derivation.let(A, B, alpha, beta, u, v, r, s)
        .assume(having={u[k]: (A + excess[k]) * v[k], r[k]: B * s[k] / (1 + excess[k])})
        .consider(1 - alpha)
        .means(
            summation(k, u[k], m),
            why=r"The $m$ sequences that end in $\omega_1$ have the chances $u_k$ under $\omega_1$.",
        )
        .at_least(
            A * summation(k, v[k], m),
            slack=summation(k, excess[k] * v[k], m),
            why=r"Each reached $A$, so it is at least $A$ times its chance $v_k$ under $\omega_2$.",
        )
        .means(A * beta, why=r"Those chances add up to the error on $\omega_2$.")
        .result("upper_condition")
        .consider(alpha)
        .means(
            summation(k, r[k], count("l")),
            why=r"The $l$ sequences that end in $\omega_2$ have the chances $r_k$ under $\omega_1$.",
        )
        .at_most(
            B * summation(k, s[k], count("l")),
            slack=summation(k, excess[k] * r[k], count("l")),
            why=r"Each fell to $B$, so it is at most $B$ times its chance $s_k$ under $\omega_2$.",
        )
        .means(B * (1 - beta), why="The test stops sooner or later, so those chances add up to the rest.")
        .result("lower_condition")
    )


def sequential_test() -> Derivation:
    return (
        _exact_bounds(
            Derivation("The sequential test")
            .assume(
                r"Independent observations arrive one by one. The test stops for $\omega_1$ when their likelihood "
                r"ratio reaches $A$, and for $\omega_2$ when it falls to $B$.",
                r"Its errors on the two classes are $\alpha$ and $\beta$, and it stops after $N$ observations.",
            )
            .define(
                S[n],
                ln(product_over(k, likelihood(1, x[k]) / likelihood(2, x[k]), n)),
                why="The log-likelihood ratio of $n$ observations.",
            )
            .apply(expand_logs, combine_logs, why="Each observation adds a term, which we call $z$.")
            .result("statistic")
        )
        .rule(Rel("≈", 1 - alpha, A * beta), why="Wald's approximation neglects by how much the ratio passes a bound.")
        .solve(A, why="The upper bound.")
        .result("upper")
        .rule(Rel("≈", alpha, B * (1 - beta)), why="The same at the other end.")
        .solve(B, why="The lower bound.")
        .result("lower")
        .cite(
            "Wald's identity",
            equation(mean(S["N"]), mean(N) * mean(z)),
            tried_on=a_short_game(),
            why="A sum that stops by what it has seen has this mean. It is checked on one such game.",
        )
        .rule(
            Rel("≈", mean(N) * mean(z), (1 - alpha) * ln(A) + alpha * ln(B)),
            why=r"Under $\omega_1$ the sum ends near one bound or the other.",
        )
        .solve(
            mean(N),
            why=r"The expected length under $\omega_1$.",
        )
        .result("expected_length", case="under the first class")
    )
