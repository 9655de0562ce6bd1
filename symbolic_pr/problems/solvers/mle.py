"""The maximum likelihood estimate of one parameter."""

from collections import defaultdict

import numpy as np
import sympy

from ...errors import InputError
from .. import densities
from ..classes import interval
from ..display import side_by_side
from ..formulas import Exact
from ..roots import closed_roots, numeric_roots, search_grid
from ..schema import Mle, x
from ..signs import Signs
from ..solution import Sheet
from ..tidy import tidy

N, K, SAMPLE = sympy.Symbol("n", integer=True, positive=True), sympy.Symbol("i", integer=True), sympy.IndexedBase("x")
LARGEST, SMALLEST, MEDIAN = (sympy.Symbol(f"x_{name}", real=True) for name in ("max", "min", "median"))
_COUNTS = 400


def trial_samples(problem: Mle, signs: Signs) -> list[Exact]:
    """The data, or without any, a few points of the support at which a formula can be tried."""
    if problem.samples is not None:
        return list(problem.samples)
    low, high = (end.xreplace(signs.reference) for end in problem.support)
    shares = [sympy.Rational(n, 16) for n in (3, 5, 6, 10, 13)]
    if _is_discrete(problem, signs):
        return [sympy.Min(low + n, high) for n in (0, 1, 1, 2, 3)]
    if low.is_finite and high.is_finite:
        return [low + (high - low) * share for share in shares]
    return [low + 3 * s if low.is_finite else high - 3 * s if high.is_finite else 4 * s - 1 for s in shares]


def _is_discrete(problem: Mle, signs: Signs) -> bool:
    low, high = (signs.number(end) for end in problem.support)
    if not np.isfinite(low) or low != int(low):
        return False
    chances = densities.heights(problem.pdf, np.arange(low, min(high, low + _COUNTS) + 1), signs)
    return bool(abs(np.nansum(chances) - 1) < 1e-9 and not problem.support[1].has(problem.parameter))


def solve(problem: Mle, sheet: Sheet) -> None:
    signs, show, theta = sheet.signs, sheet.show, problem.parameter
    if not theta.is_Symbol or not sympy.Tuple(problem.pdf, *problem.support).has(theta):
        raise InputError("parameter: name one of the [symbols] that the pdf or its support uses")
    if problem.samples is not None and problem.samples.cols != 1:
        raise InputError("samples: expected one number for each sample")
    # What is assumed of the parameter while validating is no condition on the answer.
    scratch = Signs(signs.ranges, signs.reference)
    if not _is_discrete(problem, scratch):
        densities.require_density(densities.written(problem.pdf, *problem.support, scratch), scratch, "pdf")
    support = interval(sheet, *problem.support, closed=True)
    model = rf"$\displaystyle p(x \mid {show(theta)}) = {show(problem.pdf)}$, ${support}$"
    data = (
        ("$n$ independent samples $x_i$", "$n$ 个独立样本 $x_i$")
        if problem.samples is None
        else (f"the independent samples ${show.points(problem.samples)}$", f"独立样本 ${show.points(problem.samples)}$")
    )
    sheet.state(f"The model is {model}.", f"已知 {model}。")
    sheet.state(f"${show(theta)}$ is to be estimated from {data[0]}.", f"现由{data[1]} 估计 ${show(theta)}$。")
    sheet.ask("Find the maximum likelihood estimate.", "求最大似然估计。")
    logarithm = (
        sympy.expand_log(sympy.log(problem.pdf), force=True) if not problem.pdf.is_Add else sympy.log(problem.pdf)
    )
    name = rf"\hat{{{show(theta)}}}"
    sheet.step(
        "The log-likelihood, where all samples lie in the support.",
        "全部样本都落在支撑集内时，对数似然函数如下。",
        rf"\ell({show(theta)}) = {show(_summed(logarithm))}",
    )
    estimate = _estimate(problem, sheet, logarithm, name)
    sheet.answer("estimate", "Estimate", "估计值", estimate)


def _summed(term: Exact, unknown: Exact = None) -> Exact:
    """The sum of a term over the samples, with what is free of x outside."""
    parts: dict[Exact, Exact] = defaultdict(lambda: sympy.S.Zero)
    is_tangled = unknown and any(
        part.as_independent(x, as_Add=False)[1].has(unknown) for part in sympy.Add.make_args(term)
    )
    for part in sympy.Add.make_args(sympy.expand(term, log=False) if is_tangled else term):
        factor, statistic = part.as_independent(x, as_Add=False)
        parts[statistic] += factor
    return sum(factor * (N if s == 1 else sympy.Sum(s.subs(x, SAMPLE[K]), (K, 1, N))) for s, factor in parts.items())


def at_samples(formula: Exact, samples: list[Exact], signs: Signs) -> Exact:
    ordered = sorted(samples, key=signs.precise)
    middle = (ordered[len(samples) // 2] + ordered[(len(samples) - 1) // 2]) / 2
    sums = {
        s: sympy.Add(*(s.function.xreplace({SAMPLE[K]: value}) for value in samples)) for s in formula.atoms(sympy.Sum)
    }
    return formula.xreplace(
        sums | {N: sympy.Integer(len(samples)), LARGEST: ordered[-1], SMALLEST: ordered[0], MEDIAN: middle}
    )


def _estimate(problem: Mle, sheet: Sheet, logarithm: Exact, name: str) -> Exact:
    signs, show, theta = sheet.signs, sheet.show, problem.parameter
    samples = trial_samples(problem, signs)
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
    ties = {at_samples(c, samples, signs) for c in candidates if abs(likelihood(c) - likelihood(best)) < 1e-12}
    if len(ties) > 1 and score == 0:
        between = rf"{show(edges[0])} \le {name} \le {show(edges[1])}"
        sheet.step(
            "The likelihood is flat, so every value in this range is as likely.",
            "似然函数是常数，此范围内的任何值都是最大似然估计。",
            between,
        )
    elif len(ties) > 1 or (best in turns and len(samples) % 2 == 0):
        sheet.step(
            "The maximum is not unique: other values are as likely as this one.",
            "最大值点不唯一，还有其他取值具有相同的似然。",
        )
    if problem.samples is None:
        return best
    statistics = [s for s in (N, *sorted(best.atoms(sympy.Sum), key=str), LARGEST, SMALLEST, MEDIAN) if best.has(s)]
    value = tidy(at_samples(best, samples, signs))
    if statistics:
        listed = side_by_side(f"{show(s)} {show.equals(tidy(at_samples(s, samples, signs)))}" for s in statistics)
        sheet.step("Put in the samples.", "代入样本。", listed, f"{name} {show.equals(value)}")
    return value


def _edges(problem: Mle, signs: Signs) -> list[Exact]:
    """The least and the greatest value of the parameter for which the support holds every sample."""
    theta = problem.parameter
    limits: dict[Exact, list[Exact]] = defaultdict(list)
    for end, extreme, side in zip(problem.support, (SMALLEST, LARGEST), (-1, 1), strict=True):
        if end.has(theta):
            widens = side * signs.precise(end.diff(theta)) > 0
            limits[sympy.Max if widens else sympy.Min] += sympy.solve(end - extreme, theta)[-1:]
    return [tightest(*limits[tightest]) for tightest in (sympy.Max, sympy.Min) if tightest in limits]


def _stationary(problem: Mle, score: Exact, samples: list[Exact], signs: Signs) -> list[Exact]:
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
