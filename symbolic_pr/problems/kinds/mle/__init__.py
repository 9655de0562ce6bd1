"""The maximum likelihood estimate of one parameter."""

import numpy as np
import sympy

from ....proof.words import say
from ...checks import models
from ...checks.compare import Expected
from ...kind import Kind, Variation
from ...schema import x
from ...signs import Array, Signs
from ...variation.dice import Dice
from ...variation.draft import Draft
from ...variation.moving import move
from ...variation.redraw import must_move
from ...working.likelihood import Modelled, redraw_draws
from .estimators import trial_samples
from .solver import solve


def _check(problem: Modelled, signs: Signs, claimed: Expected) -> Expected:
    trials = zip(np.atleast_1d(claimed["estimate"]), trial_samples(problem, signs), strict=True)
    best = [
        _likeliest(problem, signs, estimate, np.array(list(map(signs.number, samples)))[:, None])
        for estimate, samples in trials
    ]
    return {"estimate": np.reshape(best, np.shape(claimed["estimate"]))}


def _likeliest(problem: Modelled, signs: Signs, estimate: float, samples: Array) -> float:
    """No value on a wide grid may be more likely than the claimed one."""
    theta = problem.parameter
    others = {symbol: value for symbol, value in signs.reference.items() if symbol != theta}
    density, low, high = (
        models.as_function(part.xreplace(others), x, theta) for part in (problem.pdf, *problem.support)
    )
    offsets = np.geomspace(1e-6, 1e4, 300) * (abs(estimate) or 1)
    trials = np.array([estimate, *(estimate + offsets), *(estimate - offsets)])
    limits = {"real": (-np.inf, np.inf), "positive": (0, np.inf), "probability": (0, 1)}[signs.ranges[theta]]
    trials = trials[(limits[0] <= trials) & (trials <= limits[1])]
    slack = 1e-12 * (1 + abs(samples))
    is_inside = (low(samples, trials) - slack <= samples) & (samples <= high(samples, trials) + slack)
    logs = np.nan_to_num(np.log(density(samples, trials) * is_inside + 0 * trials), nan=-np.inf, neginf=-np.inf).sum(
        axis=0
    )
    return estimate if logs[0] >= logs.max() - 1e-11 * (1 + abs(logs[0])) else float(trials[np.argmax(logs)])


def _redraw(problem: Modelled, draft: Draft, dice: Dice) -> None:
    if problem.samples is not None and not must_move(problem, dice):
        return redraw_draws(problem, draft, dice)
    # Many a model with a parameter starts at zero.
    motion, theta = move(problem, draft, dice, is_anchored=not dice.reach), problem.parameter
    renamed = {} if problem.symbols.get(str(theta)) == "probability" else {theta: theta * dice.factor()}
    draft.put(sympy.factor_terms(motion.formula(problem.pdf) / motion.scale).xreplace(renamed), "pdf")
    return draft.put([motion.place(end).xreplace(renamed) for end in problem.support], "support")


KIND = Kind(say("Maximum likelihood", "最大似然估计"), Modelled, solve, _check, Variation(_redraw), has_unknowns=True)
