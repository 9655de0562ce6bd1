"""The perceptron."""

from itertools import islice
from typing import Annotated, Literal

import numpy as np
import sympy

from ...errors import InputError
from ...proof.words import say
from .. import library
from ..checks.compare import Expected
from ..classes import require_length, same_dimension, state_classes
from ..forms import Counts
from ..kind import Kind, Variation
from ..schema import Number, Vector, Word
from ..signs import Signs
from ..slips import bias_first
from ..solution import Sheet
from ..tidy import tidy
from ..values import Exact
from ..working.linear import (
    A,
    Linear,
    answer_weights,
    as_fractions,
    is_separable,
    labelled,
    normalised,
    redraw_separated,
)

MAX_UPDATES = 20_000


# Most exercises end sooner, and then need no test of separability.
_BEFORE_TESTING = 100


class Perceptron(Linear):
    mode: Annotated[Literal["single", "batch"], Word] = "single"
    start: Vector = None
    rate: Number = sympy.S.One


def _solve(problem: Perceptron, sheet: Sheet) -> None:
    show, signs, is_batch = sheet.show, sheet.signs, problem.mode == "batch"
    state_classes(sheet, problem.classes, with_priors=False)
    same_dimension([table.cols for table in problem.sample_tables])
    sheet.state(
        f"A perceptron is trained with {'batch' if is_batch else 'single-sample'} updates.",
        f"用{'批处理' if is_batch else '单样本'}修正的算法训练感知器。",
    )
    sheet.ask("Find the weights and the number of updates.", "求权向量和修正次数。")
    rows = normalised(problem, sheet)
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
    samples, weights, rate = (
        as_fractions(rows),
        as_fractions(start).ravel(),
        as_fractions(sympy.Matrix([problem.rate])).item(),
    )
    history: list[tuple[list[int], Exact, Exact]] = []
    place = 0
    while wrong := _wrong(sheet, samples, weights, place, is_batch):
        if len(history) == _BEFORE_TESTING and not is_separable(signs.array(rows)):
            raise InputError("class.samples: the classes are not linearly separable, so the perceptron never stops")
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
    answer_weights(problem, sheet, tidy(sympy.Matrix(weights)))
    sheet.answer("updates", "Updates", "修正次数", sympy.Integer(len(history)), form=Counts())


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
        used = ", ".join(rf"\mathbf{{y}}_{{{k + 1}}}" for k in wrong[:6]) + (r", \ldots" if len(wrong) > 6 else "")
        rows.append(
            [
                f"${n + 1}$",
                f"${used}$",
                *([] if is_batch else [f"${show(product)}$"]),
                f"${show.point(sympy.Matrix(weights))}$",
            ]
        )
    head = [
        say("Update", "次数"),
        say("Misclassified", "错分样本"),
        *([] if is_batch else [rf"${A}^\top \mathbf{{y}}$"]),
        rf"${A}_{{\mathrm{{new}}}}$",
    ]
    sheet.table("The updates.", "修正过程如下。", head, rows, most)


def _check(problem: Perceptron, signs: Signs, claimed: Expected) -> Expected:
    data, labels = labelled(problem, signs)
    weights = np.zeros(data.shape[1]) if problem.start is None else signs.array(problem.start).ravel()
    updates, place = 0, 0
    while updates <= claimed["updates"]:
        wrong = np.flatnonzero(labels * (data @ weights) <= 1e-11 * (abs(data) @ abs(weights)).max())
        if not len(wrong):
            break
        if problem.mode == "single":
            wrong = np.roll(wrong, -int(np.searchsorted(wrong, place)))[:1]
        weights, updates, place = (
            weights + signs.number(problem.rate) * labels[wrong] @ data[wrong],
            updates + 1,
            wrong[0] + 1,
        )
    return {"weights": weights, "updates": updates}


KIND = Kind(
    say("Perceptron", "感知器"),
    Perceptron,
    _solve,
    _check,
    Variation(redraw_separated, rounds="updates", allowed_rounds=range(2, 16)),
    lambda _: [bias_first("weights")],
)
