"""The maximum of the likelihood: at a peak, at a corner, or at the edge of the allowed range."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import sympy

from ....errors import InputError
from ... import densities
from ...display import side_by_side
from ...forms import Form, between
from ...roots import closed_roots, numeric_roots, search_grid
from ...schema import x
from ...signs import Signs
from ...solution import Sheet
from ...tidy import tidy
from ...values import Exact
from ...working.likelihood import Modelled, state_model
from .estimators import (
    ABOVE_MIDDLE,
    BELOW_MIDDLE,
    LARGEST,
    MEDIAN,
    SAMPLE,
    SMALLEST,
    Estimator,
    K,
    N,
    at_samples,
    between_estimators,
    trial_samples,
)


def solve(problem: Modelled, sheet: Sheet) -> None:
    signs, show, theta = sheet.signs, sheet.show, problem.parameter
    state_model(problem, sheet)
    sheet.ask("Find the maximum likelihood estimate.", "求最大似然估计。")
    logarithm = sympy.log(problem.pdf) if problem.pdf.is_Add else sympy.expand_log(sympy.log(problem.pdf), force=True)
    name = rf"\hat{{{show(theta)}}}"
    sheet.step(
        "The log-likelihood, where all samples lie in the support.",
        "全部样本都落在支撑集内时，对数似然函数如下。",
        rf"\ell({show(theta)}) = {show(_summed(logarithm))}",
    )
    best, rivals, ends = _estimate(problem, sheet, logarithm, name)
    if problem.samples is None:
        form = Estimator(problem=problem, rivals=rivals)
        form = replace(form, test=between_estimators(form, *ends)) if ends else form
        return sheet.answer("estimate", "Maximum likelihood estimate", "最大似然估计", best, form=form)

    def put_in(formula: Exact) -> Exact:
        return tidy(at_samples(formula, list(problem.samples), signs))

    if statistics := [
        s for s in (N, *sorted(best.atoms(sympy.Sum), key=str), LARGEST, SMALLEST, MEDIAN) if best.has(s)
    ]:
        listed = side_by_side(f"{show(s)} {show.equals(put_in(s))}" for s in statistics)
        sheet.step("Put in the samples.", "代入样本。", listed, f"{name} {show.equals(put_in(best))}")
    test = between(*map(put_in, ends)) if ends else None
    return sheet.answer(
        "estimate",
        "Maximum likelihood estimate",
        "最大似然估计",
        put_in(best),
        form=Form(rivals=list(map(put_in, rivals)), test=test),
    )


def _summed(term: Exact, unknown: Exact = None) -> Exact:
    """The sum of a term over the samples, with what is free of x outside."""
    parts: dict[Exact, Exact] = defaultdict(lambda: sympy.S.Zero)
    is_tangled = unknown and any(
        part.as_independent(x, as_Add=False)[1].has(unknown) for part in sympy.Add.make_args(term)
    )
    for part in sympy.Add.make_args(sympy.expand(term, log=False) if is_tangled else term):
        factor, statistic = part.as_independent(x, as_Add=False)
        for summand in sympy.Add.make_args(statistic):
            weight, plain = summand.as_independent(x, as_Add=False)
            parts[plain] += factor * weight
    return sum(factor * (N if s == 1 else sympy.Sum(s.subs(x, SAMPLE[K]), (K, 1, N))) for s, factor in parts.items())


def _estimate(problem: Modelled, sheet: Sheet, logarithm: Exact, name: str) -> tuple[Exact, list[Exact], list[Exact]]:
    """The estimate, others that are as likely, and the ends of a range of such."""
    signs, show, theta = sheet.signs, sheet.show, problem.parameter
    samples = (trials := trial_samples(problem, signs))[0]
    scratch = Signs(signs.ranges, {**signs.reference})
    score = _summed(sympy.diff(logarithm, theta), theta)
    edges = _edges(problem, signs)
    turns = [
        r
        for bars in logarithm.atoms(sympy.Abs)
        if bars.has(theta)
        for r in sympy.solve(bars.args[0].subs(x, MEDIAN), theta)
    ]
    stationary = [] if turns or score == 0 else _stationary(problem, score, samples, scratch)
    bounds = {"real": [], "positive": [sympy.S.Zero], "probability": [sympy.S.Zero, sympy.S.One]}[signs.ranges[theta]]

    def likelihood(candidate: Exact) -> float:
        value = at_samples(candidate, samples, signs)
        place, ends = signs.precise(value), [signs.precise(end.subs(theta, value)) for end in problem.support]
        is_allowed = place.is_real and (not bounds or place >= 0) and (len(bounds) < 2 or place <= 1)
        if not is_allowed or any(not ends[0] - 1e-30 <= signs.precise(s) <= ends[1] + 1e-30 for s in samples):
            return -np.inf
        with np.errstate(all="ignore"):
            logs = np.log(
                densities.heights(problem.pdf.subs(theta, value), np.array([signs.number(s) for s in samples]), signs)
            )
        return float(np.nan_to_num(logs.sum(), nan=-np.inf, neginf=-np.inf))

    candidates = [c for c in (*stationary, *turns, *edges) if likelihood(c) > -np.inf]
    if not candidates:
        raise InputError(
            "samples: the likelihood has no maximum at an allowed value of the parameter; "
            "are all samples in the support?"
        )
    best = max(candidates, key=likelihood)
    slope = rf"\frac{{\mathrm{{d}}\ell}}{{\mathrm{{d}}{show(theta)}}} = {show(score)}"
    if best in stationary:
        sheet.step("Set its derivative to zero.", "令导数为零。", f"{slope} = 0", f"{name} {show.equals(best)}")
    elif best in turns:
        sheet.step("A sum of distances is least at the median.", "距离之和在中位数处最小。", f"{name} = {show(best)}")
    else:
        sheet.step(
            "It has no peak inside the allowed range, so the maximum lies at the edge, "
            "where the support just holds the samples.",
            "在允许的范围内部没有极大值点，最大值在边界上取得：支撑集恰好包含全部样本。",
            slope,
            f"{name} = {show(best)}",
        )
    ends: list[Exact] = []
    if score == 0 and len(edges) == 2:
        ends = edges
    elif best in turns and (problem.samples is None or len(samples) % 2 == 0):
        ends = [best.subs(MEDIAN, middle) for middle in (BELOW_MIDDLE, ABOVE_MIDDLE)]
    ends = sorted(ends, key=lambda end: signs.precise(at_samples(end, trials[1 % len(trials)], signs)))

    def differs(candidate: Exact) -> bool:
        return any(abs(signs.number(at_samples(candidate - best, trial, signs))) > 1e-12 for trial in trials)

    rivals = [c for c in candidates if abs(likelihood(c) - likelihood(best)) < 1e-12 and differs(c)]
    if not any(map(differs, ends)) or any(abs(likelihood(end) - likelihood(best)) > 1e-9 for end in ends):
        ends = []
    if ends and score == 0:
        sheet.tie(
            "The likelihood is flat, so every value in this range is as likely.",
            "似然函数是常数，此范围内的任何值都是最大似然估计。",
            rf"{show(ends[0])} \le {name} \le {show(ends[1])}",
        )
    elif ends:
        sheet.tie(
            "The maximum is not unique: with an even number of samples, any value between the middle two will do.",
            "最大值点不唯一：样本数为偶数时，中间两个样本之间的任何值都具有相同的似然。",
        )
    elif rivals:
        sheet.tie(
            "The maximum is not unique: other values are as likely as this one.",
            "最大值点不唯一，还有其他取值具有相同的似然。",
        )
    return best, rivals, ends


def _edges(problem: Modelled, signs: Signs) -> list[Exact]:
    """The least and the greatest value of the parameter for which the support holds every sample."""
    theta = problem.parameter
    limits: dict[Exact, list[Exact]] = defaultdict(list)
    for end, extreme, side in zip(problem.support, (SMALLEST, LARGEST), (-1, 1), strict=True):
        if end.has(theta):
            widens = side * signs.precise(end.diff(theta)) > 0
            limits[sympy.Max if widens else sympy.Min] += sympy.solve(end - extreme, theta)[-1:]
    return [tightest(*limits[tightest]) for tightest in (sympy.Max, sympy.Min) if tightest in limits]


def _stationary(problem: Modelled, score: Exact, samples: list[Exact], signs: Signs) -> list[Exact]:
    theta = problem.parameter
    statistics = {s: sympy.Dummy(real=True) for s in score.atoms(sympy.Sum)}
    if not any(s.has(theta) for s in statistics):
        signs.reference |= {
            dummy: at_samples(s, samples, signs).xreplace(signs.reference) for s, dummy in statistics.items()
        } | {N: len(samples)}
        if (roots := closed_roots(score.xreplace(statistics), theta, signs)) is not None:
            return [root.xreplace({dummy: s for s, dummy in statistics.items()}) for root in roots]
    if problem.samples is None:
        raise InputError("samples: this estimate has no closed form, so it needs samples")
    points = np.array([signs.number(sample) for sample in samples])
    grid = search_grid(signs.ranges[theta], *np.linspace(points.min(), points.max(), 101))
    return list(numeric_roots(at_samples(score, samples, signs), theta, grid))
