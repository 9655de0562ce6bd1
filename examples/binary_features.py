"""The discriminant of two classes whose features are binary and independent.

Run it with: symbolic-pr derive examples/binary_features.py
"""

from symbolic_pr.model import Derivation, Trait, count, expand_logs, index, ln, product_over, scalar, summation

d, k = count("d"), index("k")
x, w, g = scalar("x"), scalar("w"), scalar("g")
p, q, P = (scalar(name, Trait.PROBABILITY) for name in "pqP")


def likelihood(chance):
    return product_over(k, chance[k] ** x[k] * (1 - chance[k]) ** (1 - x[k]), d)


binary_features = (
    Derivation("Independent binary features")
    .assume("Feature $x_k$ is 1 with the chance $p_k$ in the first class, and $q_k$ in the second.")
    .define(g, ln(likelihood(p) * P[1]) - ln(likelihood(q) * P[2]), why="The log odds.")
    .apply(expand_logs, why="The products become sums.")
    .given(w[k], ln(p[k] * (1 - q[k]) / (q[k] * (1 - p[k]))), why="The weight of a feature.")
    .given(w["0"], summation(k, ln((1 - p[k]) / (1 - q[k])), d) + ln(P[1] / P[2]), why="The bias.")
    .restate(summation(k, w[k] * x[k], d) + w["0"], why="The discriminant is linear.")
    .result("discriminant")
    .result("weights", w[k])
    .result("bias", w["0"])
)
