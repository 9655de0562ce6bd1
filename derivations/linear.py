"""Linear classifiers that are fitted directly: the perceptron and least squares."""

from symbolic_pr.model import (
    Derivation,
    Expr,
    Trait,
    count,
    expand,
    gradient,
    index,
    matrix,
    norm,
    say,
    scalar,
    substitute,
    summation,
    vector,
)

d, n, k, J = count("d"), count("n"), index("k"), scalar("J")
a, y = vector("a", d), vector("y", d)


def perceptron() -> Derivation:
    m, eta, new, solution = count("m"), scalar(r"\eta", Trait.POSITIVE), a["new"], a.marked("*")
    descending = (
        Derivation(say("The perceptron", "感知器准则"))
        .assume(
            say(
                r"Each sample $\mathbf{y}$ has a one appended, and those of the second class are negated. "
                r"The weights $\mathbf{a}$ classify it rightly if $\mathbf{a}^\top \mathbf{y} > 0$.",
                r"样本 $\mathbf{y}$ 已作增广，第二类样本已乘以负号。$\mathbf{a}^\top \mathbf{y} > 0$ 时，"
                r"权向量 $\mathbf{a}$ 把它正确分类。",
            ),
            say(
                r"The $m$ samples $\mathbf{y}_k$ are the misclassified ones, and $\eta$ is the step size.",
                r"$\mathbf{y}_k$ 是 $m$ 个被错分的样本，$\eta$ 是步长。",
            ),
        )
        .define(
            J,
            summation(k, -(a.T * y[k]), m),
            why=say(
                "The criterion sums how far the errors lie on the wrong side.",
                "准则函数是各错分样本越过分界面的程度之和。",
            ),
        )
        .result("criterion")
        .differentiate(a, why=say("Its gradient.", "求梯度。"))
        .result("gradient")
    )
    return (
        descending.define(new, a - eta * gradient(J, a), why=say("One step of gradient descent.", "作一步梯度下降。"))
        .replacing(
            gradient(J, a),
            descending.value,
            why=say("The batch update adds the misclassified samples.", "批处理修正：加上全部错分样本。"),
        )
        .result("update")
        .define(
            new,
            a + eta * y,
            why=say("The single-sample update uses one of them.", "单样本修正：每次只用一个错分样本。"),
        )
        .consider(new.T * y)
        .unfold(new, then=(expand,), why=say("Its effect on that sample.", "修正对该样本的作用。"))
        .at_least(
            a.T * y,
            slack=eta * norm(y) ** 2,
            why=say("The sample moves towards the right side.", "该样本向正确的一侧移动。"),
        )
        .consider(norm(new - solution) ** 2 - norm(a - solution) ** 2)
        .unfold(
            new,
            then=(expand,),
            why=say(
                r"For a separating $\mathbf{a}^*$ that is long enough this is negative, "
                "so every update comes nearer to it.",
                r"解向量 $\mathbf{a}^*$ 足够长时此式为负，所以每次修正都更接近解向量。",
            ),
        )
    )


def least_squares() -> Derivation:
    Y, b, change = matrix("Y", n, d), vector("b", n), vector("v", d)
    return _link_to_fisher(
        Derivation(say("Least squares", "最小平方误差准则"), variable=a)
        .assume(
            say(
                r"The rows of $\mathbf{Y}$ are the $n$ samples, as for the perceptron, and it has full column rank. "
                r"$\mathbf{b}$ holds the wanted margins.",
                r"$\mathbf{Y}$ 的各行是 $n$ 个规范化增广样本，$\mathbf{Y}$ 列满秩，$\mathbf{b}$ 是给定的裕量向量。",
            )
        )
        .define(J(a), norm(Y * a - b) ** 2, why=say("The squared error.", "平方误差准则。"))
        .expand(why=say("Multiply out.", "展开。"))
        .differentiate(a, why=say("The gradient.", "求梯度。"))
        .solve(
            a,
            named=a.hat,
            why=say(
                "Set it to zero. The matrix before the margins is the pseudo-inverse.",
                "令梯度为零。裕量向量前的矩阵就是伪逆。",
            ),
        )
        .result("weights")
        .consider(J(a.hat + change))
        .at_least(
            J(a.hat),
            slack=norm(Y * change) ** 2,
            why=say(
                "Any change adds a square, so it is the minimum.", "任何改动都使误差增加一个平方项，所以这是最小值。"
            ),
        )
    )


def _link_to_fisher(derivation: Derivation) -> Derivation:
    w, x, mu, bias = vector("w", d), vector("x", d), vector(r"\mu", d), scalar("w")["0"]
    within, E, alpha, gap = matrix("S", d, d, Trait.DEFINITE)["w"], scalar("E"), scalar(r"\alpha"), mu[1] - mu[2]
    i = index("i")
    scatters = [summation(k, (x[c, k] - mu[c]) * (x[c, k] - mu[c]).T, n[c]) for c in (1, 2)]

    def miss(point: Expr, c: int) -> Expr:
        return w.T * point + bias - n / n[c] if c == 1 else w.T * point + bias + n / n[c]

    by_sample = [summation(k, miss(x[c, k], c) ** 2, n[c]) for c in (1, 2)]
    by_class = [n[c] * miss(mu[c], c) ** 2 for c in (1, 2)]
    return (
        derivation.assume(
            having={n: n[1] + n[2], mu[i]: 1 / n[i] * summation(k, x[i, k], n[i]), within: scatters[0] + scatters[1]}
        )
        .define(
            E,
            by_sample[0] + by_sample[1],
            why=say(
                "For the link to Fisher, give the $n_i$ samples of class $i$ the margin $n / n_i$, "
                "and write the bias apart.",
                r"为说明与 Fisher 判别的关系，取第 $i$ 类 $n_i$ 个样本的裕量为 $n / n_i$，并把偏置单独写出。",
            ),
        )
        .restate(
            w.T * within * w + by_class[0] + by_class[1],
            why=say(
                r"Split each sample into its class mean and the rest. $\mathbf{S}_w$ is the sum of the class scatters.",
                r"把每个样本分解为类均值与偏差，$\mathbf{S}_w$ 是两类散度矩阵之和。",
            ),
        )
        .forget(within, mu[i])
        .differentiate(
            bias,
            then=(lambda slope: expand(substitute(slope, {n: n[1] + n[2]})),),
            why=say("Differentiate by the bias.", "对偏置求导。"),
        )
        .solve(bias, why=say("The boundary passes through the overall mean.", "分界面通过总体均值。"))
        .result("bias")
        .given(alpha, n - n[1] * n[2] / n * gap.T * w, why=say("This is a number.", "此式是一个标量。"))
        .consider(gradient(E, w))
        .restate(
            2 * within * w - 2 * alpha * gap,
            why=say("The gradient by the weights, at that bias.", "在该偏置处，对权向量的梯度。"),
        )
        .forget(alpha, bias)
        .solve(w, why=say("So least squares finds Fisher's direction.", "可见最小平方误差解就是 Fisher 方向。"))
        .result("fisher_direction", case=say("margins by class size", "裕量按类的大小选取"))
    )
