"""The Fourier transform, its windowed form, and the spectrum of a Gabor function."""

from symbolic_pr.model import (
    IMAGINARY,
    PI,
    Derivation,
    Expr,
    Sym,
    Trait,
    absolute,
    equation,
    exp,
    expand,
    integral,
    say,
    scalar,
    sqrt,
)

t, omega, tau, a, sigma = (
    scalar("t"),
    scalar(r"\omega"),
    scalar(r"\tau"),
    scalar("a", Trait.POSITIVE),
    scalar(r"\sigma", Trait.POSITIVE),
)
f, g = (scalar(name, Trait.DECAYING, Trait.COMPLEX) for name in "fg")
F, G = scalar("F"), scalar("G")


def transform(signal: Expr, frequency: Expr = omega) -> Expr:
    return integral(signal * exp(-(IMAGINARY * frequency * t)), t)


def energy(signal: Expr, over: Sym = t) -> Expr:
    return integral(absolute(signal) ** 2, over)


def pulse() -> Expr:
    return exp(-(t**2 / (2 * sigma**2)))


def fourier() -> Derivation:
    shift = omega["0"]
    rules = (
        Derivation(say("The Fourier transform", "傅里叶变换"))
        .assume(
            say(
                "The signal $f(t)$ vanishes quickly at infinity, and $a > 0$.",
                "信号 $f(t)$ 在无穷远处迅速衰减，$a > 0$。",
            )
        )
        .define(F(omega), transform(f(t)), why=say("The spectrum.", "频谱的定义。"))
        .consider(transform(f(a * t)))
        .restate(
            1 / a * F(omega / a),
            why=say(
                "Substitute for $a t$. A narrower signal has a wider spectrum.", "对 $a t$ 换元。时域压缩对应频域展宽。"
            ),
        )
        .result("scaling")
        .consider(transform(f(t - tau)))
        .restate(
            exp(-(IMAGINARY * omega * tau)) * F(omega), why=say("A delay changes only the phase.", "时移只改变相位。")
        )
        .result("shift")
        .consider(transform(f(t) * exp(IMAGINARY * shift * t)))
        .restate(F(omega - shift), why=say("Modulation moves the spectrum.", "调制使频谱平移。"))
        .result("modulation")
        .define(G(omega), transform(pulse()), why=say("The spectrum of a Gaussian pulse.", "高斯脉冲的频谱。"))
        .apply(expand, why=say("Complete the square. It is Gaussian again.", "配方后积分，结果仍是高斯函数。"))
        .result("gaussian", case=say("a Gaussian pulse", "高斯脉冲"))
    )
    inverse = 1 / (2 * PI) * integral(F(omega) * exp(IMAGINARY * omega * t), omega)
    return (
        rules.forget(F(omega))
        .cite(
            say("The inversion theorem", "傅里叶反演定理"),
            equation(f(t), inverse),
            tried_on={f(t): pulse(), F(omega): G(omega)},
            why=say(
                "The spectrum gives the signal back. It is checked on the pulse.",
                "由频谱可以恢复信号（数值检验取高斯脉冲）。",
            ),
        )
        .result("inverse")
    )


def window() -> Derivation:
    S, delay, centre, radius = scalar("S"), scalar("b"), t.marked("*"), scalar(r"\Delta")

    pitch = omega.marked("*")

    def short_time(signal: Expr) -> Expr:
        return transform(signal * g(t - tau))

    def mean_of(value: Expr, shape: Expr, over: Sym) -> Expr:
        return integral(value * absolute(shape) ** 2, over) / energy(shape, over)

    general = (
        Derivation(say("The short-time Fourier transform and its window", "短时傅里叶变换与时频窗"))
        .assume(
            say(
                "The window $g(t)$ vanishes quickly at infinity, and has the spectrum $G(\\omega)$.",
                "窗函数 $g(t)$ 在无穷远处迅速衰减，其频谱为 $G(\\omega)$。",
            )
        )
        .define(
            S(tau, omega),
            short_time(f(t)),
            why=say(r"The spectrum of the signal near the time $\tau$.", r"信号在时刻 $\tau$ 附近的频谱。"),
        )
        .result("stft")
        .consider(short_time(f(t - delay)))
        .restate(
            exp(-(IMAGINARY * omega * delay)) * S(tau - delay, omega),
            why=say("Delaying the signal moves its picture along the time axis.", "信号延迟时，时频图沿时间轴平移。"),
        )
        .define(centre, mean_of(t, g(t), t), why=say("The centre of the window in time.", "时窗中心。"))
        .result("centre")
        .define(
            radius["t"],
            sqrt(mean_of((t - centre) ** 2, g(t), t)),
            why=say("Its radius.", "时窗半径。"),
        )
        .result("radius")
        .assume(having={G(omega): transform(g(t))})
        .define(pitch, mean_of(omega, G(omega), omega), why=say("Its centre in frequency.", "频窗中心。"))
        .result("frequency_centre")
        .define(
            radius[r"\omega"],
            sqrt(mean_of((omega - pitch) ** 2, G(omega), omega)),
            why=say("Its radius there.", "频窗半径。"),
        )
        .result("frequency_radius")
        .consider(mean_of(t, g(t - tau), t))
        .restate(centre + tau, why=say("Moving the window moves its centre.", "窗平移时，中心随之平移。"))
    )
    gaussian = general.given(
        g(t),
        pulse(),
        why=say("Take Gabor's Gaussian window, whose centres are zero.", "取 Gabor 的高斯窗，其时窗和频窗中心都为零。"),
    )
    return (
        gaussian.resume(radius["t"])
        .unfold(centre, g(t), then=(expand,), why=say("Its radius in time.", "时窗半径。"))
        .resume(G(omega))
        .unfold(g(t), then=(expand,), why=say("Its spectrum, by completing the square.", "配方后积分，得到它的频谱。"))
        .resume(radius[r"\omega"])
        .unfold(
            pitch,
            G(omega),
            then=(expand,),
            why=say("A narrow window in time is wide in frequency.", "时窗越窄，频窗越宽。"),
        )
        .consider(radius["t"] * radius[r"\omega"])
        .unfold(
            radius["t"],
            radius[r"\omega"],
            then=(expand,),
            why=say("The area does not depend on the width.", "时频窗的面积与窗宽无关。"),
        )
        .result("area", case=say("a Gaussian window", "高斯窗"))
    )


def gabor() -> Derivation:
    x, y, u, v = (scalar(name) for name in "xyuv")
    alpha, beta, function = scalar(r"\alpha", Trait.POSITIVE), scalar(r"\beta", Trait.POSITIVE), scalar("f")
    turn, x0, y0, u0, v0 = 2 * PI * IMAGINARY, x["0"], y["0"], u["0"], v["0"]
    envelope = exp(-(PI * (alpha**2 * (x - x0) ** 2 + beta**2 * (y - y0) ** 2)))
    carrier = exp(-(turn * (u0 * (x - x0) + v0 * (y - y0))))

    def along(place: Sym, frequency: Sym, width: Sym) -> Expr:
        start = place["0"]
        return integral(
            exp(
                -(PI * width**2 * (place - start) ** 2) - turn * (frequency["0"] * (place - start) + frequency * place)
            ),
            place,
        )

    return (
        Derivation(say("The spectrum of a Gabor function", "二维 Gabor 函数的频谱"))
        .assume(
            say(
                r"The function is centred at $(x_0, y_0)$. $\alpha$ and $\beta$ set its widths, "
                "and $(u_0, v_0)$ its frequency.",
                r"函数的中心为 $(x_0, y_0)$，$\alpha$、$\beta$ 决定窗宽，$(u_0, v_0)$ 是调制频率。",
            )
        )
        .given(
            function(x, y),
            envelope * carrier,
            why=say("A Gaussian envelope times a plane wave.", "高斯包络乘以平面波。"),
        )
        .define(
            F(u, v),
            integral(integral(function(x, y) * exp(-(turn * (u * x + v * y))), x), y),
            why=say("Its transform in two dimensions.", "二维傅里叶变换。"),
        )
        .restate(
            along(x, u, alpha) * along(y, v, beta),
            why=say("The integrand is a product of one factor for each axis.", "被积函数可以按两个坐标分离。"),
        )
        .restate(
            1
            / (alpha * beta)
            * exp(-(PI * ((u + u0) ** 2 / alpha**2 + (v + v0) ** 2 / beta**2)))
            * exp(-(turn * (u * x0 + v * y0))),
            why=say(
                "Complete the square in each. The spectrum is a Gabor function again.",
                "分别配方后积分。频谱仍是 Gabor 函数。",
            ),
        )
        .result("spectrum")
        .consider(absolute(F(-u0, -v0)))
        .restate(
            1 / (alpha * beta),
            why=say(
                "With this sign of the wave, the peak lies at the negated frequency.",
                "平面波取此符号时，谱峰位于调制频率的相反数处。",
            ),
        )
        .result("peak")
    )
