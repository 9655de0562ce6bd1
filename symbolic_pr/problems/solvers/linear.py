"""The perceptron and least squares."""

from fractions import Fraction
from itertools import islice

import numpy as np
import sympy

from ...errors import InputError
from ...proof.words import say
from .. import drawings, library
from ..classes import X, ask_classes, require_length, same_dimension
from ..formulas import Exact
from ..schema import Linear, Mse, Perceptron, coordinates
from ..solution import Sheet
from ..tidy import tidy

MAX_UPDATES = 20_000
# Most exercises end sooner, and then need no test of separability.
_BEFORE_TESTING = 100
A, Y = r"\mathbf{a}", r"\mathbf{Y}"


def _normalised(problem: Linear, sheet: Sheet, english: str, chinese: str) -> Exact:
    ask_classes(sheet, problem.classes, with_priors=False)
    sheet.state(english, chinese)
    further = (
        say("the number of updates", "修正次数")
        if isinstance(problem, Perceptron)
        else say("the squared error", "平方误差")
    )
    sheet.ask(f"Find the weights and {further}.", f"求权向量和{further.chinese}。")
    same_dimension([c.samples.cols for c in problem.classes])
    sheet.convention("bias", "last", "The bias is the last weight.", "偏置是权向量的最后一个分量。")
    first, second = (c.samples.row_join(sympy.ones(c.samples.rows, 1)) for c in problem.classes)
    rows = first.col_join(-second)
    sheet.step(
        r"Append a one to each sample, and negate those of $\omega_2$. "
        rf"They are the rows $\mathbf{{y}}_k^\top$ of ${Y}$.",
        rf"把样本增广，再把 $\omega_2$ 的样本乘以负号，所得的 $\mathbf{{y}}_k^\top$ 构成 ${Y}$ 的各行。",
        f"{Y} = {sheet.show(rows)}",
    )
    return rows


def _conclude(problem: Linear, sheet: Sheet, weights: Exact) -> None:
    line = sympy.Matrix([*coordinates(len(weights) - 1), 1]).dot(weights)
    sheet.step(
        r"The discriminant. Choose $\omega_1$ where it is positive.",
        r"判别函数如下，它为正时判为 $\omega_1$。",
        f"g({X}) = {sheet.show(line)}",
    )
    sheet.answer(
        "weights",
        "Weights",
        "权向量",
        list(weights),
        shown=rf"$\displaystyle {sheet.show.equals(weights.T).removeprefix('= ')}$",
    )
    if len(weights) == 3:
        sheet.draw(
            lambda: drawings.separating_line(
                [sheet.signs.array(c.samples) for c in problem.classes], sheet.signs.array(weights).ravel()
            )
        )


def _plain(matrix: Exact) -> Exact:
    """Fractions where they do, because thousands of SymPy operations are slow."""
    return np.array(
        [[Fraction(e.p, e.q) if e.is_Rational else e for e in row] for row in matrix.tolist()], dtype=object
    )


def perceptron(problem: Perceptron, sheet: Sheet) -> None:
    show, signs, is_batch = sheet.show, sheet.signs, problem.mode == "batch"
    rows = _normalised(
        problem,
        sheet,
        f"A perceptron is trained with {'batch' if is_batch else 'single-sample'} updates.",
        f"用{'批处理' if is_batch else '单样本'}修正的算法训练感知器。",
    )
    start = sympy.zeros(rows.cols, 1) if problem.start is None else require_length(problem.start, rows.cols, "start")
    settings = rf"${A} = {show.point(start)}$, $\eta = {show(signs.require_positive(problem.rate, 'rate'))}$"
    sheet.convention(
        "start", [str(entry) for entry in start], f"It starts with {settings}.", f"初始值和步长为 {settings}。"
    )
    sheet.convention(
        "mode",
        problem.mode,
        r"$\mathbf{y}$ is a sample with a one appended, negated if it is of $\omega_2$. It is misclassified if "
        rf"${A}^\top \mathbf{{y}} \le 0$. Samples are taken in the order given, round and round.",
        r"$\mathbf{y}$ 是增广样本，$\omega_2$ 的样本乘以负号；"
        rf"${A}^\top \mathbf{{y}} \le 0$ 视为错分；样本按给定的次序循环使用。",
    )
    samples, weights, rate = _plain(rows), _plain(start).ravel(), _plain(sympy.Matrix([problem.rate])).item()
    history: list[tuple[list[int], Exact, Exact]] = []
    place = 0
    while wrong := _wrong(sheet, samples, weights, place, is_batch):
        if len(history) == _BEFORE_TESTING:
            _require_separable(signs.array(rows))
        if len(history) * (len(samples) if is_batch else 1) >= MAX_UPDATES * (5 if is_batch else 1):
            raise InputError(f"class.samples: the data are separable, but it takes more than {len(history):,} updates")
        product, weights, place = samples[wrong[0]] @ weights, weights + samples[wrong].sum(axis=0) * rate, wrong[0] + 1
        history.append((wrong, product, weights))
    if history:
        rule = (
            library.formula("perceptron", "update")
            if is_batch
            else rf"{A}_{{\mathrm{{new}}}} = {A} + \eta\, \mathbf{{y}}_k"
        )
        sheet.step("Each update adds what is misclassified.", "每次修正都加上被错分的样本。", rule)
        _show_updates(sheet, history, is_batch)
    sheet.step(
        rf"Now ${A}^\top \mathbf{{y}}_k > 0$ for every sample, so it stops.",
        rf"此时所有样本都满足 ${A}^\top \mathbf{{y}}_k > 0$，算法结束。",
    )
    _conclude(problem, sheet, tidy(sympy.Matrix(weights)))
    sheet.answer("updates", "Updates", "修正次数", sympy.Integer(len(history)))


def _wrong(sheet: Sheet, samples: Exact, weights: Exact, place: int, is_batch: bool) -> list[int]:
    """All the misclassified samples, or the next one from `place` on."""
    order = range(len(samples)) if is_batch else [*range(place, len(samples)), *range(place)]
    found = (k for k in order if sheet.signs.of(samples[k] @ weights) <= 0)
    return list(found if is_batch else islice(found, 1))


def _show_updates(sheet: Sheet, history: list[tuple[list[int], Exact, Exact]], is_batch: bool) -> None:
    show, most, rows = sheet.show, 30, []
    for n, (wrong, product, weights) in enumerate(history):
        if most <= n < len(history) - 2:
            rows.append([""])
            continue
        used = ", ".join(rf"\mathbf{{y}}_{{{k + 1}}}" for k in wrong[:6]) + r", \ldots" * (len(wrong) > 6)
        rows.append(
            [
                f"${n + 1}$",
                f"${used}$",
                *[f"${show(product)}$"] * (not is_batch),
                f"${show.point(sympy.Matrix(weights))}$",
            ]
        )
    head = [
        say("Update", "次数"),
        say("Misclassified", "错分样本"),
        *[rf"${A}^\top \mathbf{{y}}$"] * (not is_batch),
        rf"${A}_{{\mathrm{{new}}}}$",
    ]
    sheet.table("The updates.", "修正过程如下。", head, rows, most)


def _require_separable(rows: Exact) -> None:
    from scipy.optimize import linprog

    if linprog(np.zeros(rows.shape[1]), A_ub=-rows, b_ub=-np.ones(len(rows)), bounds=(None, None)).status == 2:
        raise InputError("class.samples: the classes are not linearly separable, so the perceptron never stops")


def least_squares(problem: Mse, sheet: Sheet) -> None:
    show = sheet.show
    rows = _normalised(
        problem, sheet, "A linear discriminant is fitted by least squares.", "用最小平方误差准则确定线性判别函数。"
    )
    margins = (
        sympy.ones(rows.rows, 1) if problem.margins is None else require_length(problem.margins, rows.rows, "margins")
    )
    words = (
        ("Every margin is one.", "各裕量均取 1。")
        if problem.margins is None
        else (
            rf"The margins are $\mathbf{{b}} = {show(margins.T)}^\top$.",
            rf"裕量向量为 $\mathbf{{b}} = {show(margins.T)}^\top$。",
        )
    )
    sheet.convention("margins", "ones" if problem.margins is None else "given", *words)
    gram, moments = tidy(rows.T * rows), tidy(rows.T * margins)
    sheet.step(
        "The normal equations.",
        "列出正规方程。",
        rf"{Y}^\top {Y} = {show(gram)}, \quad \allowbreak {Y}^\top \mathbf{{b}} = {show(moments)}",
    )
    if sheet.signs.of(tidy(gram.det())) == 0:
        weights = tidy(gram.pinv() * moments)
        sheet.step(
            rf"${Y}^\top {Y}$ is singular, so many weights are equally good. The pseudo-inverse gives the shortest.",
            rf"${Y}^\top {Y}$ 奇异，最优解不唯一，伪逆给出其中长度最小的一个。",
            rf"{A} = {Y}^+ \mathbf{{b}} {show.equals(weights)}",
        )
    else:
        weights = tidy(library.apply("least-squares", "weights", {"Y": rows, "b": margins}))
        sheet.step(
            "Solve them.",
            "解正规方程。",
            f"{A} = {library.result('least-squares', 'weights').latex} {show.equals(weights)}",
        )
    residuals = tidy(rows * weights - margins)
    error = tidy(residuals.dot(residuals))
    sheet.step(
        "The squared error that is left.",
        "剩余的平方误差。",
        rf"{Y}{A} - \mathbf{{b}} {show.exactly(residuals.T)}^\top",
        rf"J = \|{Y}{A} - \mathbf{{b}}\|^2 {show.equals(error)}",
    )
    _conclude(problem, sheet, weights)
    sheet.answer("squared_error", "Squared error", "平方误差", error)
