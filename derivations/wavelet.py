"""Wavelets: normalisation, admissibility, and the split into two bands."""

from symbolic_pr.model import (
    IMAGINARY,
    ZERO,
    Derivation,
    Trait,
    absolute,
    exp,
    expand,
    index,
    integral,
    say,
    scalar,
    sqrt,
)

from .fourier import a, energy, omega, t, transform

b, psi, Psi, C = scalar("b"), scalar(r"\psi", Trait.DECAYING, Trait.COMPLEX), scalar(r"\Psi"), scalar("C")[r"\psi"]


def wavelet() -> Derivation:
    daughter, frequency, tail = psi["a", "b"], scalar(r"\omega", Trait.POSITIVE), scalar("H", Trait.DECAYING)
    admissibility = integral(absolute(Psi(frequency)) ** 2 / frequency, frequency, 0)
    return _two_bands(
        Derivation(say("Wavelets", "小波变换"))
        .assume(
            say(
                r"The wavelet $\psi(t)$ has the spectrum $\Psi(\omega)$. It is moved by $b$ and stretched by $a > 0$.",
                r"母小波 $\psi(t)$ 的频谱为 $\Psi(\omega)$，位移因子为 $b$，尺度因子 $a > 0$。",
            ),
            having={Psi(omega): transform(psi(t))},
        )
        .given(daughter(t), 1 / sqrt(a) * psi((t - b) / a), why=say("The family of wavelets.", "小波函数族。"))
        .consider(energy(daughter(t)))
        .restate(energy(psi(t)), why=say("This factor keeps the energy.", "这样归一化使能量保持不变。"))
        .result("energy")
        .consider(integral(1 / a * psi((t - b) / a), t))
        .restate(
            integral(psi(t), t),
            why=say(
                "The factor $1 / a$, which some texts use, keeps the area instead.",
                "有的教材取因子 $1 / a$，保持的则是面积。",
            ),
        )
        .consider(transform(daughter(t)))
        .restate(
            sqrt(a) * exp(-(IMAGINARY * omega * b)) * Psi(a * omega),
            why=say("A larger scale listens to lower frequencies.", "尺度越大，对应的频率越低。"),
        )
        .result("spectrum")
        .given(
            C,
            admissibility,
            why=say("The wavelet is admissible if this is finite.", "此积分有限时，称小波满足容许条件。"),
        )
        .result("admissibility", C)
        .consider(Psi(ZERO))
        .restate(
            integral(psi(t), t),
            why=say("For that, this must vanish: a wavelet has the mean zero.", "为此该值必须为零，即小波的均值为零。"),
        )
        .assume(having={Psi(omega): omega * tail(omega)})
        .consider(integral(absolute(Psi(a * frequency)) ** 2 / a, a, 0))
        .restate(
            C,
            why=say(
                "All scales together weigh every positive frequency alike, so the transform can be inverted.",
                "全部尺度合起来对每个正频率的权重相同，所以小波变换可逆。",
            ),
        )
        .assume(having={Psi(omega): transform(psi(t))})
        .given(psi(t), (1 - t**2) * exp(-(t**2 / 2)), why=say("For example, the Mexican hat.", "例如墨西哥帽小波。"))
        .resume(Psi(omega))
        .unfold(psi(t), then=(expand,), why=say("Its spectrum vanishes at zero.", "它的频谱在零频率处为零。"))
        .resume(C)
        .unfold(Psi(omega), then=(expand,), why=say("So it is admissible.", "所以它满足容许条件。"))
    )


def _two_bands(derivation: Derivation) -> Derivation:
    x, low, high, k = scalar("x"), scalar("s"), scalar("d"), index("k")
    odd, even = x[2 * k - 1], x[2 * k]
    return (
        derivation.given(
            low[k],
            (odd + even) / sqrt(2),
            why=say(
                "Haar's low-pass filter gives the coarse half of a sampled signal.",
                "Haar 低通滤波器给出离散信号的近似分量。",
            ),
        )
        .result("low_band", low[k])
        .given(
            high[k],
            (odd - even) / sqrt(2),
            why=say("His high-pass filter gives the detail.", "高通滤波器给出细节分量。"),
        )
        .result("high_band", high[k])
        .consider((low[k] + high[k]) / sqrt(2))
        .unfold(
            low[k],
            high[k],
            then=(expand,),
            why=say(
                "Their sum gives one sample back, and their difference the other.",
                "两者之和恢复一个样本，两者之差恢复另一个。",
            ),
        )
        .consider(low[k] ** 2 + high[k] ** 2)
        .unfold(
            low[k],
            high[k],
            then=(expand,),
            why=say(
                "The split keeps the energy, and is repeated on the coarse half.",
                "分解保持能量不变；对近似分量可以继续分解。",
            ),
        )
    )
