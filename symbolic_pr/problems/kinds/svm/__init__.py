"""A support vector machine for two classes."""

from collections.abc import Iterator

import numpy as np

from ....proof.words import say
from ...checks.compare import Expected
from ...kind import Kind, Variation
from ...signs import Signs
from ...slips import Case, Slip, bias_first, convention, mistake
from ...variation.dice import Dice
from ...variation.draft import Draft
from ...variation.redraw import redraw_samples
from ...working.linear import redraw_separated
from .solver import Svm, solve


def _check(problem: Svm, signs: Signs, claimed: Expected) -> Expected:
    """Feasible multipliers and weights with the same cost in the dual and in the primal problem are both optimal."""
    samples, labels, alphas = signs.array(problem.points), np.array(problem.labels), np.array(claimed["alphas"])
    pulls = labels * (problem.kernel(samples @ samples.T) @ (alphas * labels))
    squared_norm, slack = alphas @ pulls, np.maximum(1 - pulls - labels * claimed["bias"], 0)
    # Far from the origin, the sums lose digits.
    noise = 1e-9 + 1e-13 * abs(problem.kernel(samples @ samples.T) @ alphas).max()
    slack[slack < noise] = 0
    penalty = np.inf if problem.C is None else signs.number(problem.C)
    gap = squared_norm + (penalty * slack.sum() if slack.any() else 0) - alphas.sum()
    if alphas.min() < 0 or alphas.max() > penalty or max(abs(gap), abs(alphas @ labels)) > noise * alphas.sum():
        return {}
    weights = [*(alphas * labels) @ samples, claimed["bias"]]
    return {"alphas": alphas, "bias": claimed["bias"], "weights": weights, "margin": 2 / np.sqrt(squared_norm)}


def _redraw(problem: Svm, draft: Draft, dice: Dice) -> None:
    is_plain = problem.C is None and problem.degree is None
    (redraw_separated if is_plain else redraw_samples)(problem, draft, dice)


def _slips(case: Case) -> Iterator[Slip]:
    yield convention("it is half the width of the margin", "这是间隔宽度的一半", "margin", change=lambda a: a / 2)
    yield bias_first("weights")
    yield convention("the bias is left out", "没有写出偏置", "weights", change=lambda a: a[:-1])
    yield convention("the first class has the label -1", "第一类的标号取成了 -1", "weights", "bias", change=np.negative)
    yield convention(
        "each is multiplied by its label", "各乘子都乘上了类别标号", "alphas", change=lambda a: a * case.problem.labels
    )
    yield convention("the cost has no factor ½", "目标函数少了系数 ½", "alphas", change=lambda a: a * 2)
    if case.problem.C is not None:
        yield mistake("the bound C is forgotten", "漏掉了上界 C", data={k: v for k, v in case.data.items() if k != "C"})


KIND = Kind(
    say("Support vector machine", "支持向量机"), Svm, solve, _check, Variation(_redraw, zeros=["alphas"]), _slips
)
