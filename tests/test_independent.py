"""Attacks the verdicts of `verify` with an evaluator that shares no code with the product.

Each formula is built twice over: as LaTeX, which is all that the product sees, and as a closure over mpmath numbers.
"""

import operator
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle, product

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbolic_pr import verify

mp = mpmath.MPContext()
mp.dps = 250
TOLERANCE = mp.mpf(10) ** -80
SIZES = (1, 2, 7)
SCALES = ((1,), (1e-9,), (1e6,), (1e-9, 1, 30, 1e6))


class Undefined(Exception):
    """The formula has no real value at this point."""


@dataclass(frozen=True, repr=False)
class Term:
    latex: str
    value: Callable
    atomic: bool = False

    def __repr__(self):
        return self.latex

    @property
    def grouped(self):
        return self.latex if self.atomic else f"({self.latex})"

    @property
    def T(self):
        return apply(f"{self.grouped}^T", np.transpose, self)

    def __add__(self, other):
        return apply(f"{self} + {other.grouped}", operator.add, self, other)

    def __sub__(self, other):
        return apply(f"{self} - {other.grouped}", operator.sub, self, other)

    def __neg__(self):
        return apply(f"-{self.grouped}", operator.neg, self)

    def __mul__(self, other):
        return apply(rf"{self.grouped} \cdot {other.grouped}", operator.mul, self, other)

    def __matmul__(self, other):
        return apply(f"({self}) {other.grouped}", operator.matmul, self, other)

    def __truediv__(self, other):
        return apply(rf"\frac{{{self}}}{{{other}}}", divide, self, other)

    def __pow__(self, power):
        return apply(f"{self.grouped}^{power}", lambda value: value**power, self)


def apply(latex, function, *terms):
    return Term(latex, lambda point: function(*(term.value(point) for term in terms)))


def symbol(name):
    return Term(name, operator.itemgetter(name), atomic=True)


def number(value):
    return Term(str(value), lambda point: mp.mpf(value), atomic=True)


def positive(value):
    if value <= 0:
        raise Undefined
    return value


def divide(top, bottom):
    positive(abs(bottom))
    return top / bottom


def absolute(u):
    return apply(rf"\left| {u} \right|", abs, u)


def sqrt(u):
    return apply(rf"\sqrt{{{u}}}", lambda value: value and mp.sqrt(positive(value)), u)


def ln(u):
    return apply(rf"\ln({u})", lambda value: mp.log(positive(value)), u)


def larger(u, v):
    return apply(rf"\max({u}, {v})", max, u, v)


def smaller(u, v):
    return apply(rf"\min({u}, {v})", min, u, v)


def entry(name, index):
    return Term(f"{name}_{index}", lambda point: point[name][point[index] - 1], atomic=True)


def total(u, index="i", first=1):
    def value(point):
        return mp.fsum(u.value(point | {index: place}) for place in range(first, point["n"] + 1))

    return Term(rf"\sum_{{{index}={first}}}^{{n}} {u.grouped}", value)


def trace(m):
    return apply(rf"\operatorname{{tr}}({m})", np.trace, m)


def norm(v):
    return apply(rf"\|{v}\|", lambda value: mp.sqrt(np.sum(value * value)), v)


a, b, n, x, y, A, B, S = map(symbol, "abnxyABS")
ZERO, ONE, TWO, FAR = map(number, (0, 1, 2, 1000))
u_i, v_i, u_j = entry("u", "i"), entry("v", "i"), entry("u", "j")

# A rule gives a formula, a rewrite of it, and near misses of the rewrite. Only the evaluator says which of them hold.
SCALAR_RULES = [
    lambda p, q: ((p + q) ** 2, p**2 + TWO * p * q + q**2, p**2 + p * q + q**2),
    lambda p, q: ((p - q) * (p + q), p**2 - q**2, q**2 - p**2),
    lambda p, q: (sqrt(p**2), absolute(p), p),
    lambda p, q: (sqrt(p**2) ** 3, absolute(p) ** 3, p**3),
    lambda p, q: (absolute(p * q), absolute(p) * absolute(q), p * absolute(q)),
    lambda p, q: (absolute(p - q), absolute(q - p), absolute(p) - absolute(q)),
    lambda p, q: (ln(p**2), TWO * ln(absolute(p)), ln(absolute(p))),
    lambda p, q: (ln(p * q), ln(p) + ln(q), ln(p + q)),
    lambda p, q: (larger(p, q), (p + q + absolute(p - q)) / TWO, (p + q - absolute(p - q)) / TWO),
    lambda p, q: (larger(-p, -q), -smaller(p, q), -larger(p, q)),
    lambda p, q: (larger(p * q, ZERO), (p * q + absolute(p * q)) / TWO, p * larger(q, ZERO)),
    lambda p, q: (smaller(p, FAR), FAR - larger(FAR - p, ZERO), p),
    lambda p, q: (ONE / p + ONE / q, (p + q) / (p * q), TWO / (p + q)),
]
SUM_RULES = [
    lambda p, q: (total(p + q), total(p) + total(q), total(p) - total(q)),
    lambda p, q: (total(p + a), total(p) + n * a, total(p) + a),
    lambda p, q: (total(a * p), a * total(p), n * a * total(p)),
    lambda p, q: (total(p * q), total(q * p), total(p) * total(q)),
    lambda p, q: (total(total(p * u_j, "j")), total(p) * total(u_i), total(p * u_i)),
    lambda p, q: (total((p - a) ** 2), total(p**2) - TWO * a * total(p) + n * a**2, total(p**2) - n * a**2),
    lambda p, q: (total(absolute(p)), total(sqrt(p**2)), absolute(total(p))),
    lambda p, q: (total(a, first=0), (n + ONE) * a, n * a),
]
MATRIX_RULES = [
    lambda p, q: ((p @ q).T, q.T @ p.T, p.T @ q.T),
    lambda p, q: (x.T @ p @ y, y.T @ p.T @ x, y.T @ p @ x),
    lambda p, q: (trace(p @ q), trace(q @ p), trace(p.T @ q), trace(p) * trace(q)),
    lambda p, q: (trace(p @ q @ A), trace(A @ p @ q), trace(q @ p @ A)),
    lambda p, q: (x.T @ p @ y, trace(p @ y @ x.T), trace(p @ x @ y.T)),
    lambda p, q: ((p + q) @ (p - q), p @ p - p @ q + q @ p - q @ q, p @ p - q @ q),
    lambda p, q: (norm(p @ x) ** 2, x.T @ p.T @ p @ x, x.T @ p @ p.T @ x),
    lambda p, q: (norm(a * (p @ x)), absolute(a) * norm(p @ x), a * norm(p @ x)),
]


def formulas(leaves, unary, binary):
    leaf = st.sampled_from(leaves)
    return st.one_of(
        leaf,
        st.builds(lambda function, u: function(u), st.sampled_from(unary), leaf),
        st.builds(lambda function, u, v: function(u, v), st.sampled_from(binary), leaf, leaf),
    )


def scalars(*leaves):
    unary = [operator.neg, absolute, sqrt, ln, lambda u: u**2, lambda u: u**3, lambda u: u - ONE]
    return formulas(leaves, unary, [operator.add, operator.sub, operator.mul, operator.truediv, larger])


@st.composite
def claims(draw, rules, operands):
    left, *rights = draw(st.sampled_from(rules))(draw(operands), draw(operands))
    return [(left, right) for right in rights]


def make_points():
    rng = random.Random(0)

    def fill(scales, signs, *shape):
        values = [mp.mpf(rng.choice(signs) * rng.choice(scales) * rng.uniform(0.1, 4)) for _ in range(np.prod(shape))]
        return np.array(values, dtype=object).reshape(shape)

    pairs = cycle(product((1, -1), repeat=2))
    for scales, signs, size in product(SCALES, ((1,), (-1,), (1, -1)), SIZES):
        point = {name: fill(scales, signs, size) for name in "uv"}
        point |= {name: fill(scales, signs, size, 1) for name in "xy"}
        point |= {name: fill(scales, signs, size, size) for name in "ABS"}
        point |= dict(zip("ab", fill(scales, (1,), 2) * next(pairs), strict=True))
        yield point | {"n": size, "S": point["S"] + point["S"].T}


POINTS = list(make_points())
VALUES = [mp.mpf(value) for value in (0, 1, -1, 1e-9, -1e-9, 0.3, -0.6, 2.5, -7, 1e6, -3e6)]
GRID = [{"a": first, "b": second} for first, second in product(VALUES, repeat=2)]


def difference(left, right, points):
    """The first point at which both sides are defined and differ."""
    for point in points:
        try:
            pairs = list(zip(np.ravel(left.value(point)), np.ravel(right.value(point)), strict=True))
        except Undefined:
            continue
        if any(abs(one - other) > TOLERANCE * (1 + abs(one) + abs(other)) for one, other in pairs):
            return point
    return None


FAMILIES = {
    "scalars": (claims(SCALAR_RULES, scalars(a, b)), r"$a \in \mathbb{R}$, $b \in \mathbb{R}$", GRID, 50),
    "sums": (
        claims(SUM_RULES, scalars(u_i, v_i)),
        r"$a \in \mathbb{R}$, $u_i \in \mathbb{R}$, $v_i \in \mathbb{R}$",
        POINTS,
        20,
    ),
    "matrices": (
        claims(MATRIX_RULES, formulas([A, B, S], [lambda m: m.T, operator.neg], [operator.add, operator.matmul])),
        r"$a \in \mathbb{R}$, $x, y \in \mathbb{R}^d$, $A, B, S \in \mathbb{R}^{d \times d}$, $S$ is symmetric",
        POINTS,
        20,
    ),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_an_independent_evaluator_upholds_every_verdict(family):
    strategy, facts, points, examples = FAMILIES[family]
    verdicts = Counter()

    @settings(max_examples=examples)
    @given(strategy)
    def attack(pairs):
        for left, right in pairs:
            claim = f"{left} = {right}"
            verdict = verify(claim, given=facts).verdict
            verdicts[verdict] += 1
            if verdict in ("proved", "confirmed"):
                assert difference(left, right, points) is None, f"{verdict}, but false: {claim}"
            elif verdict == "refuted":
                assert difference(left, right, points) is not None, f"refuted, but true: {claim}"

    attack()
    assert verdicts["proved"] + verdicts["confirmed"] >= verdicts.total() / 3, verdicts
    assert verdicts["refuted"] >= verdicts.total() / 6, verdicts
