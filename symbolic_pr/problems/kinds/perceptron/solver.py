"""The worked solution of a perceptron."""

from dataclasses import replace
from functools import partial

import sympy

from ....proof.figure import Figure
from ....proof.words import say
from ... import drawings, library
from ...classes import X, state_classes
from ...display import MAX_ROWS
from ...forms import Counts
from ...signs import Signs
from ...solution import Sheet
from ...tidy import tidy
from ...values import Exact
from ...working.linear import A, Y, answer_weights, augmented, discriminant, normalised, state_bias
from .training import Perceptron, Update, train

_MOST_SHOWN = 30


def solve(problem: Perceptron, sheet: Sheet) -> None:
    show, is_batch, start = sheet.show, problem.mode == "batch", problem.first_weights
    state_classes(sheet, problem.classes, with_priors=False)
    sheet.state(
        f"A perceptron is trained with {'batch' if is_batch else 'single-sample'} updates.",
        f"用{'批处理' if is_batch else '单样本'}修正的算法训练感知器。",
    )
    sheet.ask("Find the weights and the number of updates.", "求权向量和修正次数。")
    state_bias(sheet)
    firsts = (
        [(A if start.rows == 1 else f"{A}_i", start[0, :])]
        if len(set(map(tuple, start.tolist()))) == 1
        else [(f"{A}_{n + 1}", start[n, :]) for n in range(start.rows)]
    )
    rate = sheet.signs.require_positive(problem.rate, "rate")
    settings = ", ".join([*(f"${name} = {show.point(row)}$" for name, row in firsts), rf"$\eta = {show(rate)}$"])
    sheet.convention(
        "start", [str(entry) for entry in start], f"It starts with {settings}.", f"初始值和步长为 {settings}。"
    )
    history = train(problem, sheet.signs)
    weights = tidy(sympy.Matrix(history[-1].weights)) if history else start
    (_two_classes if start.rows == 1 else _many_classes)(problem, sheet, history, weights)
    sheet.answer("updates", "Updates", "修正次数", sympy.Integer(len(history)), form=Counts())


def _two_classes(problem: Perceptron, sheet: Sheet, history: list[Update], weights: Exact) -> None:
    normalised(problem, sheet)
    sheet.convention(
        "mode",
        problem.mode,
        r"$\mathbf{y}$ is a sample with a one appended, negated if it is of $\omega_2$. It is misclassified if "
        rf"${A}^\top \mathbf{{y}} \le 0$. Samples are taken in the order given, round and round.",
        r"$\mathbf{y}$ 是增广样本，$\omega_2$ 的样本乘以负号；"
        rf"${A}^\top \mathbf{{y}} \le 0$ 视为错分；样本按给定的次序循环使用。",
    )
    if history:
        single = rf"{A}_{{\mathrm{{new}}}} = {A} + \eta\, \mathbf{{y}}_k"
        rule = library.formula("perceptron", "update") if problem.mode == "batch" else single
        sheet.step("Each update adds what is misclassified.", "每次修正都加上被错分的样本。", rule)
        first = problem.sample_tables[0].rows
        turned = [replace(u, scores=u.scores if u.misclassified[0] < first else -u.scores) for u in history]
        _show_updates(problem, sheet, turned, rf"${A}^\top \mathbf{{y}}$", [rf"${A}_{{\mathrm{{new}}}}$"])
    sheet.step(
        rf"Now ${A}^\top \mathbf{{y}}_k > 0$ for every sample, so it stops.",
        rf"此时所有样本都满足 ${A}^\top \mathbf{{y}}_k > 0$，算法结束。",
    )
    answer_weights(problem, sheet, weights.T)


def _many_classes(problem: Perceptron, sheet: Sheet, history: list[Update], weights: Exact) -> None:
    show, score = sheet.show, rf"g_i = {A}_i^\top \mathbf{{y}}"
    sheet.convention(
        "mode",
        problem.mode,
        rf"$\mathbf{{y}}$ is a sample with a one appended, and ${score}$. Each rival that scores at least as "
        r"high as the "
        r"true class loses $\eta \mathbf{y}$, and the true class then gains it once. "
        "Samples are taken in the order given, round and round.",
        rf"$\mathbf{{y}}$ 是增广样本，${score}$；得分不低于真实类别的其他各类都减去 $\eta \mathbf{{y}}$，"
        r"此时真实类别加上一次 $\eta \mathbf{y}$；样本按给定的次序循环使用。",
    )
    sheet.step(
        rf"Append a one to each sample. They are the rows $\mathbf{{y}}_k^\top$ of ${Y}$.",
        rf"把样本增广，所得的 $\mathbf{{y}}_k^\top$ 构成 ${Y}$ 的各行。",
        f"{Y} = {show(augmented(sympy.Matrix.vstack(*problem.sample_tables)))}",
    )
    if history:
        _show_updates(problem, sheet, history, "$g_i$", [f"${A}_{{{n + 1}}}$" for n in range(min(weights.rows, 4))])
    sheet.step(
        "Now every sample scores highest in its own class, so it stops. These are the discriminants.",
        "此时每个样本都在本类得分最高，算法结束。各类的判别函数如下。",
        *(f"g_{{{n}}}({X}) = {show(discriminant(row))}" for n, row in enumerate(weights.tolist()[:MAX_ROWS], 1)),
    )
    sheet.answer("weights", "Weights (a row for each class)", "权向量（每行一类）", weights)
    if weights.cols == 3:
        sheet.draw(partial(_regions, problem, sheet.signs, weights), "weights")


def _regions(problem: Perceptron, signs: Signs, weights: Exact) -> Figure:
    clouds = list(map(signs.array, problem.sample_tables))
    marks = [*drawings.largest_regions(signs.array(weights), clouds), *drawings.dots(clouds)]
    return drawings.plane(say("The samples and the decision regions.", "样本与决策域。"), marks, clouds)


def _show_updates(problem: Perceptron, sheet: Sheet, history: list[Update], scores: str, weights: list[str]) -> None:
    head, rows = [say("Update", "次数"), say("Misclassified", "错分样本"), scores, *weights], []
    for n, update in enumerate(history):
        if _MOST_SHOWN <= n < len(history) - 2:
            rows.append([""])
            continue
        used = [rf"\mathbf{{y}}_{{{k + 1}}}" for k in update.misclassified]
        vectors = [sheet.show.point(sympy.Matrix(row)) for row in (update.scores, *update.weights[: len(weights)])]
        rows.append(
            [f"${cell}$" for cell in (n + 1, ", ".join(used if len(used) <= 6 else [*used[:6], r"\ldots"]), *vectors)]
        )
    if problem.mode == "batch":
        head, *rows = ([*row[:2], *row[3:]] for row in (head, *rows))
    sheet.table("The updates.", "修正过程如下。", head, rows, _MOST_SHOWN)
