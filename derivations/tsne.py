"""t-SNE: its two sets of similarities, the cost and the gradient."""

from symbolic_pr.model import (
    ONE,
    Derivation,
    Expr,
    Sym,
    Trait,
    count,
    exp,
    expand_logs,
    factor,
    index,
    merge_sums,
    norm,
    say,
    scalar,
    split_sums,
    summation,
    vector,
)

from . import figures, kl_divergence

n, i, j, k, m = count("n"), index("i"), index("j"), index("k"), index("l")
x, y = vector("x", count("D")), vector("y", count("d"))
sigma, Z, C = scalar(r"\sigma", Trait.POSITIVE), scalar("Z", Trait.POSITIVE), scalar("C")
p, q, w, weight = (scalar(name, Trait.POSITIVE, Trait.INTERCHANGEABLE) for name in "pqwa")
conditional = scalar("p", Trait.POSITIVE)


def over_pairs(body: Expr) -> Expr:
    return summation(i, summation(j, body, n, skipping=i), n)


def gaussian_kernel(neighbour: Sym) -> Expr:
    return exp(-(norm(x[i] - x[neighbour]) ** 2 / (2 * sigma[i] ** 2)))


def similarities() -> Derivation:
    return (
        Derivation(say("t-SNE", "t-SNE 降维"))
        .assume(
            say(
                r"Each of $n$ data points $\mathbf{x}_i$ has a map point $\mathbf{y}_i$ in fewer dimensions.",
                r"$n$ 个数据点 $\mathbf{x}_i$ 各对应一个低维的嵌入点 $\mathbf{y}_i$。",
            ),
            say(
                r"The bandwidths $\sigma_i$ are fixed beforehand, by the perplexity.",
                r"带宽 $\sigma_i$ 事先由困惑度确定。",
            ),
        )
        .define(
            conditional[j, "|", i],
            gaussian_kernel(j) / summation(k, gaussian_kernel(k), n, skipping=i),
            why=say("The chance that point $i$ picks point $j$ as its neighbour.", "点 $i$ 选点 $j$ 作为邻居的概率。"),
        )
        .define(
            p[i, j],
            (conditional[j, "|", i] + conditional[i, "|", j]) / (2 * n),
            why=say("The similarity in the data.", "原空间中的相似度。"),
        )
        .result("p")
        .consider(p[j, i])
        .restate(p[i, j], why=say("It is symmetric.", "它是对称的。"))
        .consider(over_pairs(p[i, j]))
        .restate(
            ONE,
            why=say(
                "It is a distribution over the pairs, since each point's chances sum to one.",
                "每个点选邻居的概率之和为 1，所以它是点对上的概率分布。",
            ),
        )
        # From here on, any symmetric distribution over the pairs will do.
        .assume(having={p[i, j]: weight[i, j] / over_pairs(weight[i, j])})
        .define(
            w[i, j],
            (1 + norm(y[i] - y[j]) ** 2) ** -1,
            why=say("In the map, the Student-t kernel has heavy tails.", "低维空间中采用重尾的 Student-t 核。"),
        )
        .define(
            Z,
            summation(k, summation(m, w[k, m], n, skipping=k), n),
            why=say("Its sum over all pairs.", "对所有点对求和。"),
        )
        .define(q[i, j], w[i, j] / Z, why=say("The similarity in the map.", "低维空间中的相似度。"))
        .result("q", q[i, j], w[i, j], Z)
    )


def tsne() -> Derivation:
    model = similarities()
    return (
        model.define(
            C,
            over_pairs(kl_divergence.summand(p[i, j], q[i, j])),
            why=say(
                "The cost is the Kullback-Leibler divergence of $P$ from $Q$.", "代价函数是 $P$ 与 $Q$ 的 KL 散度。"
            ),
        )
        .result("cost")
        .apply(
            lambda cost: model.unfolded(cost, q[i, j]),
            expand_logs,
            split_sums,
            why=say("Split the logarithm.", "展开对数。"),
        )
        .replacing(
            over_pairs(p[i, j]), ONE, why=say("The similarities $p_{ij}$ sum to one.", "相似度 $p_{ij}$ 之和为 1。")
        )
        .forget(p[i, j])
        .differentiate(
            y[i],
            why=say(
                r"Only $w_{ij}$ and $Z$ depend on $\mathbf{y}_i$, which is in each pair twice.",
                r"只有 $w_{ij}$ 和 $Z$ 与 $\mathbf{y}_i$ 有关，且每个点对出现两次。",
            ),
        )
        .apply(merge_sums, why=say("Write it as one sum.", "合并成一个和式。"))
        .replacing(
            Z, w[i, j] / q[i, j], why=say("Express $Z$ by the similarity in the map.", "用低维空间的相似度表示 $Z$。")
        )
        .apply(
            factor,
            why=say(
                "A pair attracts where $p_{ij} > q_{ij}$, and repels otherwise.",
                "$p_{ij} > q_{ij}$ 时两点相互吸引，否则相互排斥。",
            ),
        )
        .result("gradient")
        .illustrate(figures.tsne_costs)
    )
