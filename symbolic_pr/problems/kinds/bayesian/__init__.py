"""Bayesian estimation of one parameter."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import sympy

from ....proof.words import say
from ...checks import line, models
from ...checks.compare import Expected, Roughly
from ...checks.models import Law
from ...kind import Kind, Variation
from ...schema import x
from ...signs import Array, Signs
from ...slips import Case, Slip, convention, mistake, other_scale
from ...solve import load_and_solve
from ...values import Exact
from ...variation.dice import Dice, Miss
from ...variation.draft import Draft
from ...working.likelihood import redraw_draws
from .solver import Bayesian, solve


def _check(problem: Bayesian, signs: Signs, claimed: Expected) -> Expected:
    """By quadrature. The claimed moments only say where to put more nodes."""
    theta, samples = problem.parameter, signs.array(problem.samples)
    known = {symbol: value for symbol, value in signs.reference.items() if symbol != theta}
    likelihood, prior = (models.log_function(part.xreplace(known), x, theta) for part in (problem.pdf, problem.prior))
    low, high = (models.as_function(end.xreplace(known), theta) for end in problem.support)

    def log_density(values: Array) -> Array:
        is_inside = (low(values) <= samples) & (samples <= high(values))
        return np.asarray((likelihood(samples, values) + np.log(is_inside) + 0 * values).sum(axis=0) + prior(0, values))

    support, mode = tuple(map(signs.number, problem.prior_support)), claimed["map"]
    centre, spread = claimed["posterior_mean"], abs(claimed["posterior_variance"]) ** 0.5
    corners = [mode, 0, *samples.ravel()[:20], *filter(np.isfinite, support), *_edges(problem, signs)]
    close = np.add.outer(corners, np.outer([-1, 1], np.geomspace(1e-15, 1, 40)).ravel() * spread).ravel()
    law = Law(log_density, np.concatenate([models.around(centre, spread), corners, close]), (support[0], support[1]))
    nodes, lengths = line.nodes([law], [])
    # A node may be rounded onto an end, where a density may be infinite.
    logs = np.where(np.isin(nodes, support), -np.inf, law.log_at(nodes))
    masses = lengths * np.exp(logs - logs.max())
    mean = np.average(nodes, weights=masses)
    variance = np.average((nodes - mean) ** 2, weights=masses)
    beside = mode + np.array([-1, 0, 1]) * 1e-14 * (abs(mode) or spread / 100)
    is_highest = law.log_at(beside).max() >= logs[abs(nodes - mode) > 1e-6 * spread].max() - 1e-10 * (
        1 + abs(logs.max())
    )
    places = np.array(claimed["posterior"])[:, 0]
    heights = np.c_[places, np.exp(law.log_at(places) - logs.max()) / masses.sum()]
    return {
        "posterior": Roughly(heights, 1e-6 * abs(heights)),
        "posterior_mean": Roughly(mean, 1e-6 * spread),
        "posterior_variance": Roughly(variance, 1e-6 * variance),
        "map": mode if is_highest else nodes[logs.argmax()],
    }


def _edges(problem: Bayesian, signs: Signs) -> list[float]:
    """Where the likelihood or the prior may jump or bend."""
    theta = problem.parameter
    bends = [bars.args[0] for bars in sympy.Tuple(problem.pdf, problem.prior).atoms(sympy.Abs)]
    equations = {
        e.subs(x, s) for e in (*bends, *(end - x for end in problem.support if end.has(theta))) for s in problem.samples
    }
    return [signs.number(root) for equation in equations for root in sympy.solve(equation, theta) if root.is_real]


def _redraw(problem: Bayesian, draft: Draft, dice: Dice) -> None:
    if not all(sample.is_Rational for sample in problem.samples):
        raise Miss
    redraw_draws(problem, draft, dice)


def _slips(case: Case) -> Iterator[Slip]:
    yield convention("it is not normalised", "没有归一化", "posterior", loosen=other_scale().loosen)
    yield convention("it is the standard deviation", "这是标准差而不是方差", "posterior_variance", change=np.sqrt)
    swapped = {"map": case.result("posterior_mean"), "posterior_mean": case.result("map")}
    yield mistake(
        "the mean and the maximum are confused", "把后验均值与最大后验估计弄混了", *swapped, results=swapped.copy
    )
    model = {key: value for key, value in case.data.items() if not key.startswith("prior")}
    model |= {"kind": "mle", "symbols": Bayesian.implied_symbols(case.data) | case.problem.symbols}

    def likeliest() -> dict[str, Exact]:
        return dict.fromkeys(swapped, load_and_solve(model, Path())[1].answers["estimate"].result)

    yield mistake("the prior is forgotten", "漏掉了先验", *swapped, results=likeliest)


KIND = Kind(
    say("Bayesian estimation", "贝叶斯估计"), Bayesian, solve, _check, Variation(_redraw), _slips, has_unknowns=True
)
