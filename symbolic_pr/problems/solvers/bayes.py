"""Bayes decisions: at one observation, along the line, and between normal classes in more dimensions."""

import sympy

from ...errors import InputError
from ...proof.words import say
from .. import library
from ..classes import Model, X, ask_classes, decide, losses_of, models_of, priors_of, require_length
from ..formulas import Exact
from ..schema import Bayes
from ..solution import Sheet, omega
from ..tidy import tidy
from . import bounds, regions, surface
from .normal import density_at


def solve(problem: Bayes, sheet: Sheet) -> None:
    classes = problem.classes
    ask_classes(sheet, classes)
    priors, losses = priors_of(sheet, classes), losses_of(sheet, problem.loss, len(classes))
    risks = say(", the conditional risks", "和条件风险") if problem.loss else say("", "")
    if all(c.likelihood is not None for c in classes):
        if problem.ask:
            raise InputError("ask: this needs a density for every class, and not one value of it")
        if any(sheet.signs.of(c.likelihood) < 0 for c in classes):
            raise InputError("class.likelihood: must not be negative")
        sheet.ask(f"Find the posteriors{risks} and the decision.", f"求各类的后验概率{risks.chinese}，并作出判决。")
        return _decide(problem, sheet, priors, [c.likelihood for c in classes], losses)
    models = models_of(sheet, problem)
    sheet.solution.groundwork = len(sheet.solution.steps)
    if models[0].dimension == 1:
        _ask_regions(problem, sheet)
        regions.solve(problem, sheet, priors, models, losses)
    else:
        surface.solve(problem, sheet, priors, models, losses)
    for wanted in dict.fromkeys(problem.ask):
        bounds.solve(wanted, sheet, priors, models)
    if problem.observe is not None:
        sheet.ask(
            f"For the observation, find the posteriors{risks} and the decision.",
            f"求观测值的后验概率{risks.chinese}，并作出判决。",
        )
        _decide(
            problem,
            sheet,
            priors,
            _likelihoods(sheet, models, require_length(problem.observe, models[0].dimension, "observe")),
            losses,
        )
    return None


def _ask_regions(problem: Bayes, sheet: Sheet) -> None:
    if problem.loss is None:
        return sheet.ask("Find the decision regions and the Bayes error.", "求决策域和贝叶斯错误率。")
    rejects = say(", its reject rate", "、拒识率") if problem.loss.reject is not None else say("", "")
    return sheet.ask(
        f"Find the regions of the rule of least risk{rejects} and its risk. Find the Bayes error.",
        f"求最小风险决策的决策域{rejects.chinese}和风险，并求贝叶斯错误率。",
    )


def _likelihoods(sheet: Sheet, models: list[Model], point: Exact) -> list[Exact]:
    show, at = sheet.show, "x" if len(point) == 1 else X
    sheet.state(f"The observation is ${at} = {show.point(point)}$.", f"观测值为 ${at} = {show.point(point)}$。")
    values = [
        m.density.at(point[0], sheet.signs) if m.density else density_at(point, m.mean, m.covariance) for m in models
    ]
    lines = [rf"p({at} \mid {omega(n)}) {show.equals(value)}" for n, value in enumerate(values)]
    sheet.step(
        f"Put ${at} = {show.point(point)}$ into each density.",
        f"把 ${at} = {show.point(point)}$ 代入各类的密度函数。",
        *lines,
    )
    return values


def _as_odds(posterior: Exact) -> Exact:
    """1 / (1 + c exp(k)), where the likelihoods are exponentials."""
    if not posterior.has(sympy.exp):
        return tidy(posterior)
    terms = sympy.Add.make_args(sympy.expand_mul(1 / posterior, deep=False))
    return 1 / sympy.Add(*(tidy(sympy.powsimp(term)) for term in terms))


def posteriors_of(sheet: Sheet, priors: list[Exact], likelihoods: list[Exact], key: str) -> list[Exact]:
    show, weighted = sheet.show, [likelihood * prior for likelihood, prior in zip(likelihoods, priors, strict=True)]
    if sheet.signs.of(sum(weighted)) == 0:
        raise InputError(f"{key}: the observation is impossible in every class")
    values = {
        "c": len(priors),
        **library.numbered("P(omega_{})", priors),
        **library.numbered("p(x|omega_{})", likelihoods),
    }
    posteriors = [_as_odds(library.apply("bayes-rule", "posterior", values, i=n + 1)) for n in range(len(priors))]

    def short(value: Exact) -> Exact:
        return value if value.is_Rational or value.free_symbols else value.evalf(20)

    products = [show.product(prior, short(likelihood)) for prior, likelihood in zip(priors, likelihoods, strict=True)]
    sign = r"\approx" if any(short(value).is_Float for value in likelihoods) else "="
    lines = [f"p(x) {sign} {' + '.join(products)} {show.equals(short(sum(weighted)))}"]
    lines += [
        rf"P({omega(n)} \mid x) {sign} \frac{{{products[n]}}}{{{show(short(sum(weighted)))}}} "
        + (show.equals(posterior) if sign == "=" else rf"\approx {show.rounded(posterior)}")
        for n, posterior in enumerate(posteriors)
    ]
    sheet.step(
        "Bayes' rule gives the posteriors.",
        "由贝叶斯公式求后验概率。",
        library.formula("bayes-rule", "posterior"),
        *lines,
    )
    sheet.answer("posteriors", "Posteriors", "后验概率", posteriors)
    return posteriors


def _decide(problem: Bayes, sheet: Sheet, priors: list[Exact], likelihoods: list[Exact], losses: Exact) -> None:
    posteriors, show = (
        posteriors_of(sheet, priors, likelihoods, "observe" if problem.observe is not None else "class.likelihood"),
        sheet.show,
    )
    if problem.loss is None:
        return decide(
            sheet, problem.classes, [-p for p in posteriors], "The largest posterior wins", "取后验概率最大的类"
        )
    known = {"c": len(priors), **library.numbered("P(omega_{}|x)", posteriors)}
    risks, lines = [], [library.formula("minimum-risk", "conditional_risk")]
    for action, row in enumerate(losses.tolist()):
        risk = library.apply("minimum-risk", "conditional_risk", known | library.numbered("lambda_1,{}", row), i=1)
        risks.append(tidy(risk) if action < len(priors) else sympy.sympify(row[0]))
        terms = " + ".join(show.product(loss, posterior) for loss, posterior in zip(row, posteriors, strict=True))
        name = rf"\alpha_{{{action + 1}}}" if action < len(priors) else r"\alpha_r"
        lines.append(rf"R({name} \mid x) {f'= {terms}' * (action < len(priors))} {show.equals(risks[-1])}")
    sheet.step("The conditional risk of each action.", "计算各决策的条件风险。", *lines)
    sheet.answer("conditional_risks", "Conditional risks", "条件风险", risks)
    return decide(sheet, problem.classes, risks, "The least risk wins", "取条件风险最小的决策")
