"""Hypothesis strategies for well-shaped formulas."""

from functools import cache

from hypothesis import strategies as st

from symbolic_pr.expr.build import count, det, exp, index, ln, matrix, norm, scalar, summation, trace, vector
from symbolic_pr.expr.nodes import ORTHOGONAL, Add, Derivative, Div, Identity, Mul, Neg, Pow, Trait, Transpose, as_expr

d, n, j, k = count("d"), count("n"), index("j"), index("k")
a, b, s = scalar("a"), scalar(r"\beta"), scalar("s", Trait.POSITIVE)
x, y, z = vector("x", d), vector(r"\mu", d), vector("z", d)
A, B = matrix("A", d, d), matrix("B", d, d, Trait.INVERTIBLE)
S, U = matrix(r"\Sigma", d, d, Trait.DEFINITE), matrix("U", d, d, *ORTHOGONAL)
D = matrix("D", d, d, Trait.DIAGONAL, Trait.POSITIVE)

GIVEN = (
    r"Let $a, \beta \in \mathbb{R}$, let $s \in \mathbb{R}$ be positive, let $x, \mu, z_k \in \mathbb{R}^d$, "
    r"let $A \in \mathbb{R}^{d \times d}$, let $B \in \mathbb{R}^{d \times d}$ be invertible, "
    r"let $\Sigma \in \mathbb{R}^{d \times d}$ be positive definite, let $U \in \mathbb{R}^{d \times d}$ be "
    r"orthogonal, and let $D \in \mathbb{R}^{d \times d}$ be positive diagonal."
)


def _linear(same, depth):
    return [
        st.builds(lambda p, q: Add((p, q)), same, same),
        st.builds(lambda p, q: Add((p, Neg(q))), same, same),
        st.builds(Neg, same),
        st.builds(lambda c, p: Mul((c, p)), scalars(depth - 1), same),
        st.builds(Div, same, st.sampled_from([s, as_expr(2)])),
    ]


@cache
def scalars(depth):
    leaves = st.sampled_from([a, b, s, as_expr(2), as_expr(3)])
    if not depth:
        return leaves
    same, column, square = scalars(depth - 1), vectors(depth - 1), matrices(depth - 1)
    return st.one_of(
        leaves,
        *_linear(same, depth),
        st.builds(lambda p, q: Mul((Transpose(p), q)), column, column),
        st.builds(lambda p, m, q: Mul((Transpose(p), m, q)), column, square, column),
        st.builds(lambda p: summation(k, Mul((Transpose(z[k]), p)), n), column),
        st.builds(lambda p: Pow(p, as_expr(2)), same),
        st.builds(lambda p: Pow(norm(p), as_expr(2)), column),
        st.builds(
            lambda p, q: summation(j, Mul((Transpose(z[j]), p, Transpose(q), summation(k, z[k], n))), n), column, column
        ),
        st.builds(trace, square),
        st.builds(det, square),
        st.builds(exp, leaves),
        st.sampled_from([ln(det(S)), ln(s)]),
    )


@cache
def vectors(depth):
    leaves = st.sampled_from([x, y])
    if not depth:
        return leaves
    same = vectors(depth - 1)
    return st.one_of(
        leaves,
        *_linear(same, depth),
        st.builds(lambda m, p: Mul((m, p)), matrices(depth - 1), same),
        st.builds(lambda p: summation(k, Add((z[k], p)), n), same),
        st.builds(lambda p, m: Derivative(Mul((Transpose(x), m, p)), x), same, matrices(0)),
    )


@cache
def matrices(depth):
    inverses = [Pow(m, as_expr(-1)) for m in (B, S, Add((S, D)))]
    leaves = st.sampled_from([A, B, S, U, D, *inverses, Pow(S, as_expr(1) / 2), Add((A, Identity(d)))])
    if not depth:
        return leaves
    same = matrices(depth - 1)
    return st.one_of(
        leaves,
        *_linear(same, depth),
        st.builds(lambda p, q: Mul((p, q)), same, same),
        st.builds(Transpose, same),
        st.builds(lambda p, q: Mul((p, Transpose(q))), vectors(depth - 1), vectors(depth - 1)),
    )


def formulas(depth):
    return st.one_of(scalars(depth), vectors(depth), matrices(depth))
