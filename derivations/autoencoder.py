"""An autoencoder's gradients, and why a linear one finds the principal subspace."""

from symbolic_pr.model import (
    HALF,
    Derivation,
    Identity,
    Trait,
    at_most,
    count,
    exp,
    expand,
    expectation,
    factor,
    index,
    matrix,
    norm,
    say,
    scalar,
    summation,
    trace,
    vector,
)

from .spectral import nth_eigenvalue

d, m, j, k = count("d"), count("m"), index("j"), index("k")


def autoencoder() -> Derivation:
    x, r, u, v, offset = (vector(name, d) for name in "xruvc")
    h, b, L = scalar("h"), scalar("b"), scalar("L")
    loss = (
        Derivation(say("The autoencoder", "自编码器"))
        .assume(
            say(
                r"Each of $m$ hidden units has the input weights $\mathbf{u}_j$, "
                r"the bias $b_j$ and the output weights $\mathbf{v}_j$.",
                r"$m$ 个隐单元的输入权向量为 $\mathbf{u}_j$，偏置为 $b_j$，输出权向量为 $\mathbf{v}_j$。",
            )
        )
        .given(
            h[j],
            (1 + exp(-(u[j].T * x + b[j]))) ** -1,
            why=say("The code, with the logistic activation.", "编码，激活函数取 Sigmoid 函数。"),
        )
        .given(r, summation(k, h[k] * v[k], m) + offset, why=say("The reconstruction.", "重构。"))
        .define(L, norm(r - x) ** 2, why=say("The loss on one sample.", "单个样本的重构误差。"))
    )
    return _linear(
        loss.differentiate(v[j], then=(factor,), why=say("The gradient of the decoder.", "解码器的梯度。"))
        .result("decoder_gradient")
        .resume(L)
        .differentiate(
            u[j], then=(factor,), why=say("The chain rule reaches the encoder.", "由链式法则求编码器的梯度。")
        )
        .restate(
            2 * h[j] * (1 - h[j]) * (v[j].T * (r - x)) * x,
            why=say(
                "The slope of the logistic function is a product of its values.", "Sigmoid 函数的导数可以用函数值表示。"
            ),
        )
        .result("encoder_gradient")
    )


def _linear(derivation: Derivation) -> Derivation:
    x, Sigma, E = vector("x", d, Trait.RANDOM), matrix(r"\Sigma", d, d, Trait.DEFINITE), scalar("E")
    W, V, i = matrix("W", m, d), matrix("V", d, m, Trait.ORTHONORMAL_COLUMNS), index("i")
    residual, eigenvalue = Identity(d) - V * W, scalar(r"\lambda")
    return (
        derivation.assume(having={Sigma: expectation(x * x.T)})
        .define(
            E,
            expectation(norm(x - V * W * x) ** 2),
            why=say(
                r"Now drop the activation, and centre the data. The decoder $\mathbf{V}$ may be taken orthonormal, "
                r"since the encoder $\mathbf{W}$ can undo any change of basis.",
                r"现去掉激活函数，并设数据已中心化。基的变换可由编码矩阵 $\mathbf{W}$ 抵消，"
                r"故不妨设解码矩阵 $\mathbf{V}$ 的各列标准正交。",
            ),
        )
        .restate(
            trace(residual * Sigma * residual.T),
            why=say("It depends only on the covariance.", "误差只依赖于协方差矩阵。"),
        )
        .forget(Sigma)
        .differentiate(W, why=say("The gradient of the encoder.", "对编码矩阵求梯度。"))
        .multiply(HALF, after=Sigma**-1, why=say("Set it to zero.", "令梯度为零。"))
        .solve(
            W, why=say("The best encoder projects onto the decoder's columns.", "最优的编码就是向解码矩阵的各列投影。")
        )
        .resume(E)
        .unfold(
            W, then=(expand,), why=say("The error is the variance that they miss.", "误差就是未被这些方向保留的方差。")
        )
        .result("linear_error", case=say("linear", "线性自编码器"))
        .cite(
            say("Ky Fan's theorem", "樊畿定理"),
            at_most(trace(V.T * Sigma * V), summation(i, eigenvalue[i], m)),
            tried_on={eigenvalue[i]: nth_eigenvalue(Sigma, i)},
            why=say(
                "The $m$ largest eigenvalues are the most that can be kept. "
                "So the best decoder spans the principal subspace.",
                "能保留的方差至多是最大的 $m$ 个特征值之和，所以最优的解码矩阵张成主成分子空间。",
            ),
        )
        .result("principal_subspace")
    )
