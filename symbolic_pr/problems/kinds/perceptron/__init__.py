"""The perceptron, for two classes or more."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ....proof.words import say
from ...checks.compare import Expected
from ...kind import Kind, Variation
from ...signs import Signs
from ...slips import Case, Slip, bias_first, convention, mistake
from ...working.linear import augmented, redraw_separated
from .solver import solve
from .training import MAX_UPDATES, Perceptron


def _trained(problem: Perceptron, signs: Signs, most: int, *, punishes_all: bool = True) -> Expected:
    clouds = [signs.array(augmented(table)) for table in problem.sample_tables]
    data, truth = np.vstack(clouds), np.repeat(np.eye(len(clouds), dtype=bool), list(map(len, clouds)), axis=0)
    weights, updates, place = signs.array(problem.first_weights), 0, 0
    while updates <= most:
        # Two classes are one discriminant against zero.
        scores = data @ weights.T if len(clouds) > 2 else np.c_[data @ weights.T, np.zeros(len(data))]
        rivals = ~truth & (scores >= scores[truth][:, None] - 1e-11 * (abs(data) @ abs(weights).T).max())
        if not punishes_all:
            rivals &= np.eye(len(clouds), dtype=bool)[np.where(truth, -np.inf, scores).argmax(axis=1)]
        if not len(wrong := np.flatnonzero(rivals.any(axis=1))):
            break
        if problem.mode == "single":
            wrong = np.roll(wrong, -int(np.searchsorted(wrong, place)))[:1]
        changes = (truth.astype(float) - rivals)[wrong, : len(weights)]
        weights, updates, place = (
            weights + signs.number(problem.rate) * changes.T @ data[wrong],
            updates + 1,
            wrong[0] + 1,
        )
    return {"weights": (weights if len(clouds) > 2 else weights[0]).tolist(), "updates": updates}


def _check(problem: Perceptron, signs: Signs, claimed: Expected) -> Expected:
    return _trained(problem, signs, claimed["updates"])


def _slips(case: Case) -> Iterator[Slip]:
    yield bias_first("weights")
    other = "batch" if case.problem.mode == "single" else "single"
    yield mistake(f"it is trained in {other} mode", "用了另一种修正方式", data=case.data | {"mode": other})
    if len(case.problem.classes) > 2 and case.is_numeric:
        results = partial(_trained, case.problem, Signs({}, {}), MAX_UPDATES, punishes_all=False)
        yield convention("only the strongest rival loses the sample", "只修正了得分最高的错误类别", results=results)


KIND = Kind(
    say("Perceptron", "感知器"),
    Perceptron,
    solve,
    _check,
    Variation(redraw_separated, rounds="updates", allowed_rounds=range(2, 16)),
    _slips,
)
