"""A model with one parameter, as `mle` and `bayesian` have it."""

import numpy as np
import sympy

from ...errors import InputError
from .. import densities
from ..classes import interval
from ..schema import End, Number, Pdf, Problem, SamplesOnLine
from ..signs import Signs
from ..solution import Sheet
from ..variation.dice import Dice, grid
from ..variation.draft import Draft

_COUNTS = 400


class Modelled(Problem):
    pdf: Pdf
    support: tuple[End, End]
    parameter: Number
    samples: SamplesOnLine = None


def is_discrete(problem: Modelled, signs: Signs) -> bool:
    low, high = (signs.number(end) for end in problem.support)
    if not np.isfinite(low) or low != int(low):
        return False
    chances = densities.heights(problem.pdf, np.arange(low, min(high, low + _COUNTS) + 1), signs)
    return bool(abs(np.nansum(chances) - 1) < 1e-9 and not problem.support[1].has(problem.parameter))


def state_model(problem: Modelled, sheet: Sheet) -> None:
    show, theta = sheet.show, problem.parameter
    if not theta.is_Symbol or not sympy.Tuple(problem.pdf, *problem.support).has(theta):
        raise InputError("parameter: name one of the [symbols] that the pdf or its support uses")
    # What is assumed of the parameter while validating is no condition on the answer.
    scratch = Signs(sheet.signs.ranges, sheet.signs.reference)
    low, high = problem.support
    if is_discrete(problem, scratch):
        listed = [show(low + n) for n in range(2)]
        support = "x = " + ", ".join(
            listed if high == low + 1 else [*listed, r"\ldots", *([show(high)] if high.is_finite else [])]
        )
        if not all(sample.is_Integer for sample in problem.samples or ()):
            raise InputError("samples: the pdf gives the chances of whole numbers, and a sample is none")
    else:
        densities.require_density(densities.written(problem.pdf, low, high, scratch), scratch, "pdf")
        support = interval(sheet, low, high, closed=True)
    model = rf"$\displaystyle p(x \mid {show(theta)}) = {show(problem.pdf)}$, ${support}$"
    data = (
        ("$n$ independent samples $x_i$", " $n$ 个独立样本 $x_i$")
        if problem.samples is None
        else (f"the independent samples ${show.points(problem.samples)}$", f"独立样本 ${show.points(problem.samples)}$")
    )
    sheet.state(f"The model is {model}.", f"已知 {model.replace('$, $', '$，$')}。")
    sheet.state(f"${show(theta)}$ is to be estimated from {data[0]}.", f"现由{data[1]} 估计 ${show(theta)}$。")


def redraw_draws(problem: Modelled, draft: Draft, dice: Dice) -> None:
    step = grid(problem.samples)
    low, high = int(min(problem.samples) / step), int(max(problem.samples) / step) + dice.reach
    high = min(high, int(problem.support[1] / step)) if problem.support[1].is_Rational else high
    draft.put(sympy.Matrix([step * dice.random.randint(low, high) for _ in problem.samples]), "samples")
