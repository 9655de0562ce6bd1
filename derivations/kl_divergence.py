"""The Kullback-Leibler divergence between two distributions on finitely many outcomes."""

from functools import cache

from symbolic_pr.algebra.rewrite import combine_logs, expand_logs, merge_sums
from symbolic_pr.expr.build import count, exp, index, ln, scalar, summation
from symbolic_pr.expr.nodes import Call, Expr, Reduce, Sym, Trait
from symbolic_pr.expr.walk import substitute
from symbolic_pr.proof.derivation import Derivation

n, i, k = count("n"), index("i"), index("k")
p, q = scalar("p", Trait.POSITIVE), scalar("q", Trait.POSITIVE)
P, Q = scalar("P"), scalar("Q")
KL = Call(Sym("KL"), (P, Q), ("‖",))


@cache
def divergence() -> Derivation:
    """The formula itself, which the checker compares notes with."""
    entropy, cross_entropy = scalar("H")(P), scalar("H")(P, Q)
    return (
        Derivation("The Kullback-Leibler divergence")
        .assume("Distributions $P$ and $Q$ give the positive probabilities $p_k$ and $q_k$ to $n$ outcomes.")
        .define(
            entropy, -summation(k, p[k] * ln(p[k]), n), why="The entropy: the mean length of the best code for $P$."
        )
        .define(cross_entropy, -summation(k, p[k] * ln(q[k]), n), why="The mean length when the code is made for $Q$.")
        .define(KL, cross_entropy - entropy, why="The divergence is the excess.")
        .unfold(entropy, why="Put in both lengths.")
        .apply(merge_sums, combine_logs, why="Join the sums, then the logarithms.")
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
    return (
        base.consider(summation(k, inverted, n))
        .restate(-KL, why="With the ratio inverted, the sum is the negative of the divergence.")
        .assume("For the gradient, $Q$ is the softmax of scores $a_k$, and $P$ is any distribution.")
        .given(p[k], weight[k] / summation(i, weight[i], n), why="Any positive weights, scaled to sum to one.")
        .given(Z, summation(k, exp(score[k]), n), why="The normaliser of the softmax.")
        .given(q[k], exp(score[k]) / Z, why="The softmax.")
        .consider(KL)
        .apply(lambda value: base.unfolded(value, KL), expand_logs, why="Split the logarithm again.")
        .differentiate(score[i], why="Differentiate through the softmax.")
        .restate(q[i] - p[i], why="The probabilities $p_k$ sum to one. The gradient vanishes only at $Q = P$.")
        .result("gradient")
    )
