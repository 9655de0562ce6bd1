"""Wald's sequential test."""

import sympy

from ...errors import InputError
from ...proof.words import say
from .. import library
from ..classes import Model, ask_classes, models_of, named, require_length
from ..formulas import Exact
from ..roots import logarithm
from ..schema import Sequential
from ..solution import Sheet
from ..tidy import tidy
from .normal import density_at


def solve(problem: Sequential, sheet: Sheet) -> None:
    signs, show = sheet.signs, sheet.show
    ask_classes(sheet, problem.classes, with_priors=False)
    alpha, beta = (signs.require_probability(error, "errors") for error in problem.errors)
    if signs.of(1 - alpha - beta) <= 0:
        raise InputError("errors: the two errors must sum to less than 1")
    wanted = rf"$\alpha = {show(alpha)}$, $\beta = {show(beta)}$"
    sheet.state(
        f"A sequential test may have the errors {wanted} on the two classes.", f"序贯检验的两类错误率为 {wanted}。"
    )
    sheet.ask("Find Wald's bounds.", "求 Wald 门限。")
    odds = r"$p(x \mid \omega_1) / p(x \mid \omega_2)$"
    sheet.convention("ratio", "p1/p2", f"The bounds are on the ratio {odds}.", f"门限针对似然比 {odds}。")
    models = models_of(sheet, problem)
    upper, lower = (
        tidy(library.apply("sequential-test", key, {"alpha": alpha, "beta": beta})) for key in ("upper", "lower")
    )
    sheet.step(
        r"Wald's bounds on the likelihood ratio $p(x \mid \omega_1) / p(x \mid \omega_2)$.",
        r"似然比 $p(x \mid \omega_1) / p(x \mid \omega_2)$ 的上下门限。",
        rf"{library.formula('sequential-test', 'upper')} = \frac{{1 - {show.factor(alpha)}}}{{{show(beta)}}} "
        rf"{show.equals(upper)}, \quad \ln A {show.equals(logarithm(upper))}",
        rf"{library.formula('sequential-test', 'lower')} = \frac{{{show(alpha)}}}{{1 - {show.factor(beta)}}} "
        rf"{show.equals(lower)}, \quad \ln B {show.equals(logarithm(lower))}",
    )
    sheet.answer("upper", "Upper bound", "上门限", upper)
    sheet.answer("lower", "Lower bound", "下门限", lower)
    if problem.observe is not None:
        _run(problem, sheet, models, logarithm(upper), logarithm(lower))


def _run(problem: Sequential, sheet: Sheet, models: list[Model], upper: Exact, lower: Exact) -> None:
    signs, show = sheet.signs, sheet.show
    sheet.state(
        f"The observations are ${show.points(problem.observe)}$.", f"观测序列为 ${show.points(problem.observe)}$。"
    )
    sheet.ask("Run the test on the observations.", "对观测序列进行检验。")
    total, rows, chosen = sympy.S.Zero, [], None
    for n in range(problem.observe.rows):
        point = require_length(problem.observe[n, :].T, models[0].dimension, "observe")
        first, second = (
            m.density.at(point[0], signs) if m.density else density_at(point, m.mean, m.covariance) for m in models
        )
        if first == second == 0:
            raise InputError(f"observe: observation {n + 1} is impossible in both classes")
        term = sympy.oo if second == 0 else -sympy.oo if first == 0 else tidy(logarithm(sympy.powsimp(first / second)))
        total = tidy(total + term)
        chosen = 0 if signs.compare(total, upper) >= 0 else 1 if signs.compare(total, lower) <= 0 else None
        outcome = say("go on", "继续") if chosen is None else named(problem.classes, chosen)
        rows.append([f"${n + 1}$", f"${show.point(point)}$", f"${show.cell(term)}$", f"${show.cell(total)}$", outcome])
        if chosen is not None:
            break
    head = ["$n$", "$x_n$", "$z_n$", "$S_n$", say("Decision", "判决")]
    sheet.table(
        r"Add up the log ratios $z_n$ until their sum $S_n$ reaches $\ln A$ or $\ln B$.",
        r"逐次累加对数似然比 $z_n$，直到其和 $S_n$ 达到 $\ln A$ 或 $\ln B$。",
        head,
        rows,
        30,
    )
    if chosen is None:
        sheet.step("Neither bound is reached, so more observations are needed.", "两个门限都未达到，还需要继续观测。")
        sheet.answer(
            "stopped_after",
            "Observations needed",
            "观测次数",
            None,
            shown=say("more than were given", "多于已给的观测"),
        )
        sheet.answer("decision", "Decision", "判决", "undecided", shown=say("none yet", "尚不能判决"))
    else:
        sheet.answer("stopped_after", "Observations needed", "观测次数", sympy.Integer(len(rows)))
        sheet.answer("decision", "Decision", "判决", problem.classes[chosen].name, shown=named(problem.classes, chosen))
