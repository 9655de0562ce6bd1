"""A hidden Markov model on one sequence: the forward, backward and Viterbi algorithms."""

import math
from collections.abc import Iterable, Iterator
from functools import partial, reduce
from itertools import accumulate, product
from typing import Annotated, Any, Self

import numpy as np
import sympy
from pydantic import Field, model_validator

from ...errors import InputError
from ...proof.figure import Figure, Mark, Panel
from ...proof.words import say
from .. import drawings
from ..checks.compare import Expected, Roughly
from ..display import MAX_COLUMNS, Display, side_by_side
from ..forms import Counts
from ..kind import Kind, Variation
from ..rounded import Rounded
from ..schema import Count, Matrix, Problem, Vector
from ..signs import Array, Signs
from ..slips import Case, Slip, convention, early, mistake, transposed
from ..solution import IN_THE_TABLE, Sheet
from ..tidy import tidy
from ..values import Exact
from ..variation.dice import Dice, Miss, grid
from ..variation.draft import Draft

MAX_STATES, MAX_LENGTH, _MOST_WRITTEN = 6, 60, 12


class Hmm(Problem):
    start: Vector
    transition: Matrix
    emission: Matrix
    observe: Annotated[list[Count], Field(min_length=1, max_length=MAX_LENGTH)]

    @model_validator(mode="after")
    def _shapes(self) -> Self:
        states = len(self.start)
        if not 2 <= states <= MAX_STATES:
            raise ValueError(f"start needs an entry for each of 2 to {MAX_STATES} states")
        if self.transition.shape != (states, states) or self.emission.rows != states:
            raise ValueError(
                f"transition needs {states} rows and columns, and emission {states} rows, as there are states"
            )
        if max(self.observe) > self.emission.cols:
            raise ValueError(f"observe has symbols from 1 to {self.emission.cols}, as emission has columns")
        return self

    def emitted(self, time: int) -> Exact:
        return self.emission[:, self.observe[time] - 1]


def _solve(problem: Hmm, sheet: Sheet) -> None:
    show, signs = sheet.show, sheet.signs
    for key, table in (("start", problem.start.T), ("transition", problem.transition), ("emission", problem.emission)):
        for number, row in enumerate(table.tolist(), 1):
            if tidy(sum(row) - 1) != 0 or any(signs.of(entry) < 0 for entry in row):
                raise InputError(f"{key}: {'it' if key == 'start' else f'row {number}'} must be chances that sum to 1")
    model = (
        rf"$\boldsymbol{{\pi}} = {show.point(problem.start)}$",
        rf"$\mathbf{{A}} = {show(problem.transition)}$",
        rf"$\mathbf{{B}} = {show(problem.emission)}$",
    )
    sheet.state(
        "A hidden Markov model has the start {}, the transitions {} and the emissions {}.".format(*model),
        "隐马尔可夫模型的初始分布为 {}，转移矩阵为 {}，观测概率矩阵为 {}。".format(*model),
    )
    observed = "$O = (" + r",\ \allowbreak ".join(map(str, problem.observe)) + ")$"
    sheet.state(f"It emits {observed}.", f"观测序列为 {observed}。")
    sheet.ask(
        "Find the forward and backward probabilities, the likelihood, the posterior of each state at each time, "
        "and the likeliest path with its probability.",
        "求前向概率、后向概率、观测序列的概率、各时刻各状态的后验概率，以及最优状态序列和它的概率。",
    )
    sheet.convention(
        "rows",
        "state",
        "Each matrix has a row for each present state. States and symbols count from 1.",
        "矩阵的每一行对应一个当前状态；状态和观测符号都从 1 开始编号。",
    )
    forward = _forward(problem, sheet)
    likelihood = tidy(sum(forward[-1, :]))
    if signs.of(likelihood) == 0:
        raise InputError("observe: the model cannot emit this sequence")
    terms = " + ".join(map(show, forward[-1, :]))
    sheet.step(
        "Add up the last forward probabilities.",
        "把最后时刻的前向概率相加。",
        rf"P(O) = \sum_i \alpha_{{{forward.rows}}}(i) {_sign(show, forward[-1, :])} {terms} {show.equals(likelihood)}",
    )
    sheet.answer("likelihood", "Likelihood", "观测序列的概率", likelihood)
    posteriors = tidy(forward.multiply_elementwise(_backward(problem, sheet)) / likelihood)
    rule = r"$\gamma_t(i) = \alpha_t(i) \beta_t(i) / P(O)$"
    _table(sheet, f"The posterior of each state is {rule}.", f"各状态的后验概率为 {rule}。", "gamma", posteriors)
    sheet.answer(
        "state_posteriors",
        "Posteriors of the states",
        "各状态的后验概率",
        posteriors,
        shown=IN_THE_TABLE,
        needs=["likelihood", "backward"],
    )
    _viterbi(problem, sheet)


def _sign(show: Display, values: Iterable[Exact]) -> str:
    return "=" if all(map(show.is_readable, values)) else r"\approx"


def _table(sheet: Sheet, english: str, chinese: str, letter: str, values: Exact) -> None:
    head = ["$t$", *(rf"$\{letter}_t({n + 1})$" for n in range(values.cols))]
    rows = [[f"${t}$", *(f"${sheet.show.cell(value)}$" for value in row)] for t, row in enumerate(values.tolist(), 1)]
    sheet.table(english, chinese, head, rows)


def _is_short(problem: Hmm) -> bool:
    return len(problem.observe) * len(problem.start) <= _MOST_WRITTEN


def _forward(problem: Hmm, sheet: Sheet) -> Exact:
    show, rows, lines = sheet.show, [problem.start.multiply_elementwise(problem.emitted(0))], []
    lines.append(
        side_by_side(
            rf"\alpha_1({j + 1}) = {show.product(problem.start[j], problem.emitted(0)[j])} = {show(value)}"
            for j, value in enumerate(rows[0])
        )
    )
    for t in range(1, len(problem.observe)):
        rows.append(tidy((problem.transition.T * rows[-1]).multiply_elementwise(problem.emitted(t))))
        for j, value in enumerate(rows[-1] if _is_short(problem) else ()):
            terms = " + ".join(map(show.product, rows[-2], problem.transition[:, j]))
            lines.append(
                rf"\alpha_{t + 1}({j + 1}) {_sign(show, rows[-2])} \left({terms}\right) \times "
                rf"{show.factor(problem.emitted(t)[j])} {show.exactly(value)}"
            )
    rule = r"\alpha_1(j) = \pi_j b_j(o_1), \quad \allowbreak \alpha_{t+1}(j) = b_j(o_{t+1}) \sum_i \alpha_t(i)\, a_{ij}"
    sheet.step("The forward algorithm.", "前向算法。", rule, *lines)
    forward = sympy.Matrix.hstack(*rows).T
    if not _is_short(problem):
        _table(sheet, "The forward probabilities.", "前向概率如下。", "alpha", forward)
    sheet.answer("forward", "Forward probabilities (a row for each time)", "前向概率（每行一个时刻）", forward)
    return forward


def _backward(problem: Hmm, sheet: Sheet) -> Exact:
    rows = [sympy.ones(len(problem.start), 1)]
    for t in range(len(problem.observe) - 1, 0, -1):
        rows.insert(0, tidy(problem.transition * problem.emitted(t).multiply_elementwise(rows[0])))
    rule = rf"$\beta_{{{len(rows)}}}(i) = 1$, $\beta_t(i) = \sum_j a_{{ij}}\, b_j(o_{{t+1}})\, \beta_{{t+1}}(j)$"
    backward = sympy.Matrix.hstack(*rows).T
    _table(sheet, f"The backward algorithm: {rule}.", f"后向算法：{rule.replace('$, $', '$，$')}。", "beta", backward)
    sheet.answer(
        "backward", "Backward probabilities (a row for each time)", "后向概率（每行一个时刻）", backward, needs=()
    )
    return backward


def _viterbi(problem: Hmm, sheet: Sheet) -> None:
    show, signs, states = sheet.show, sheet.signs, range(len(problem.start))
    best = [list(problem.start.multiply_elementwise(problem.emitted(0)))]
    # For each time and state, the states before it from which it is best reached.
    sources: list[list[list[int]]] = [[[] for _ in states]]
    for t in range(1, len(problem.observe)):
        sources.append([signs.least([-best[-1][i] * problem.transition[i, j] for i in states]) for j in states])
        best.append(
            [best[-1][i] * problem.transition[i, j] * problem.emitted(t)[j] for j, (i, *_) in enumerate(sources[-1])]
        )
    head = ["$t$", *(rf"$\delta_t({j + 1})$" for j in states), *(rf"$\psi_t({j + 1})$" for j in states)]
    rows = [
        [f"${t}$", *(f"${show.cell(value)}$" for value in values), *(f"${i[0] + 1}$" if i else "" for i in before)]
        for t, (values, before) in enumerate(zip(best, sources, strict=True), 1)
    ]
    rule = r"$\delta_1(j) = \pi_j b_j(o_1)$, $\delta_{t+1}(j) = b_j(o_{t+1}) \max_i \delta_t(i)\, a_{ij}$"
    sheet.table(
        rf"The Viterbi algorithm: {rule}, and $\psi$ is the best state before.",
        rf"维特比算法：{rule.replace('$, $', '$，$')}，$\psi$ 记录最优的前一状态。",
        head,
        rows,
    )
    choices = [signs.least([-value for value in best[-1]])]
    for before in sources[:0:-1]:
        choices.insert(0, before[choices[0][0]])
    path, chance = [sympy.Integer(choice[0] + 1) for choice in choices], tidy(best[-1][choices[-1][0]])
    listed = "(" + r",\ \allowbreak ".join(map(str, path)) + ")"
    sheet.step(
        r"Take the largest last value, and follow $\psi$ back.",
        r"取最后时刻的最大值，再沿 $\psi$ 回溯。",
        rf"P^* = \max_j \delta_{{{len(path)}}}(j) {show.equals(chance)}, \quad \allowbreak q^* = {listed}",
    )
    if is_tied := any(len(choice) > 1 for choice in choices):
        sheet.tie(
            "Another path is as likely. Either will do, and in each tie the first state is taken.",
            "还有概率相同的其他路径，任取其一即可，这里并列时取编号小的状态。",
        )

    def is_as_likely(typed: Rounded, at: Signs) -> bool:
        other = typed.values.round()
        is_path = other.shape == (len(path),) and typed.are(np.clip(other, 1, len(states)))
        return is_path and math.isclose(_chance_of(problem, at, other), at.number(chance), rel_tol=1e-11)

    form = Counts(test=is_as_likely if is_tied else None)
    sheet.answer("path", "Likeliest path", "最优状态序列", path, shown=f"${listed}$", form=form, needs=())
    sheet.answer("path_probability", "Probability of the likeliest path", "最优状态序列的概率", chance)
    if len(path) <= MAX_COLUMNS:
        sheet.draw(partial(_trellis, show, best, sources, path), "path")


def _trellis(show: Display, best: list[list[Exact]], sources: list[list[list[int]]], path: list[Exact]) -> Figure:
    marks, states = [], len(best[0])
    for t, j in product(range(len(best)), range(states)):
        for i in sources[t][j][:1] if best[t][j] != 0 else ():
            marks.append(Mark("line" if path[t] == j + 1 else "dotted", [(t - 1, -i), (t, -j)], int(path[t] == j + 1)))
        marks.append(Mark("dots", [(t, -j)], int(path[t] == j + 1)))
        if len(best) <= 4:
            below = 0.08 * states if j == states - 1 else 0
            marks.append(drawings.label_at((t, -j - below), f"${show.cell(best[t][j])}$", int(path[t] == j + 1)))
    marks += [
        drawings.label_at((t, 0.4 - states), f"$t = {t + 1}$" if len(best) <= 4 else f"${t + 1}$")
        for t in range(len(best))
    ]
    marks += [drawings.label_at((-0.3 * len(best) ** 0.5, -j - 0.1), f"$s_{j + 1}$") for j in range(states)]
    caption = say(
        "The trellis, with the best way into each state. The solid line is the likeliest path.",
        "网格图：点线是到达各状态的最优走法，实线是最优状态序列。",
    )
    return Figure(
        caption, [Panel("", (-0.45 * len(best) ** 0.5, len(best) - 0.5), (0.3 - states, 0.5), marks, is_plane=True)]
    )


def _chance_of(problem: Hmm, signs: Signs, path: Any) -> float:
    states, symbols = np.array(path, dtype=int) - 1, np.array(problem.observe) - 1
    moves = signs.array(problem.transition)[states[:-1], states[1:]]
    return float(
        signs.array(problem.start)[states[0], 0] * moves.prod() * signs.array(problem.emission)[states, symbols].prod()
    )


def _in_floats(problem: Hmm, signs: Signs, *, is_transposed: bool = False, places: int | None = None) -> Expected:
    """By products of whole matrices. The options are slips."""
    transition, emitted = (
        signs.array(problem.transition),
        signs.array(problem.emission).T[np.array(problem.observe) - 1],
    )
    first, steps = (
        signs.array(problem.start).ravel() * emitted[0],
        [(transition.T if is_transposed else transition) * e for e in emitted[1:]],
    )

    def short(values: Array) -> Array:
        return values if places is None else values.round(places)

    forward = np.array(list(accumulate(steps, lambda row, step: short(row @ step), initial=short(first))))
    backward = np.array(
        list(accumulate(steps[::-1], lambda column, step: short(step @ column), initial=np.ones(len(first))))
    )[::-1]
    # From the end, where the solver goes from the start.
    onward = reduce(lambda column, step: (step * column).max(axis=1), steps[::-1], np.ones(len(first)))
    return {
        "forward": forward, "backward": backward, "likelihood": forward[-1].sum(),
        "state_posteriors": forward * backward / (first @ backward[0]), "path_probability": (first * onward).max(),
    }  # fmt: skip


def _check(problem: Hmm, signs: Signs, claimed: Expected) -> Expected:
    expected, path = _in_floats(problem, signs), np.array(claimed["path"])
    is_path = (path == np.clip(path.round(), 1, len(problem.start))).all()
    is_best = is_path and math.isclose(_chance_of(problem, signs, path), expected["path_probability"], rel_tol=1e-9)
    tiny = {key: Roughly(expected[key], 1e-9 * expected[key]) for key in ("likelihood", "path_probability")}
    return expected | tiny | {"path": path if is_best else None}


def _redraw(problem: Hmm, draft: Draft, dice: Dice) -> None:
    for key, table in (("start", problem.start.T), ("transition", problem.transition), ("emission", problem.emission)):
        if all(entry.is_Rational for entry in table):
            draft.put(sympy.Matrix([dice.chances(row, grid(table)) for row in table.tolist()]), key)
    symbols = [dice.random.randint(1, problem.emission.cols) for _ in problem.observe]
    if len(set(symbols)) < min(2, len(set(problem.observe))):
        raise Miss
    draft.put(symbols, "observe")


def _slips(case: Case) -> Iterator[Slip]:
    yield convention("the states count from 0", "状态是从 0 开始编号的", "path", change=lambda a: a - 1)
    yield transposed(
        "it has a row for each state", "每行对应一个状态而不是一个时刻", "forward", "backward", "state_posteriors"
    )
    swapped = {"likelihood": case.result("path_probability"), "path_probability": case.result("likelihood")}
    yield mistake(
        "the sum and the maximum over paths are confused", "把对路径求和与取最大弄混了", *swapped, results=swapped.copy
    )
    if case.is_numeric:
        run, each = (
            partial(_in_floats, case.problem, Signs({}, {})),
            {"path": case.floats("state_posteriors").argmax(axis=1) + 1},
        )
        yield mistake(
            "it takes the likeliest state at each time", "这是各时刻分别最可能的状态", "path", results=each.copy
        )
        yield convention(
            "the transition matrix is transposed", "转移矩阵被转置了", results=partial(run, is_transposed=True)
        )
        for places in (2, 3, 4):
            yield early("the probabilities on the way are", "中间的概率", results=partial(run, places=places))


KIND = Kind(say("Hidden Markov model", "隐马尔可夫模型"), Hmm, _solve, _check, Variation(_redraw), _slips)
