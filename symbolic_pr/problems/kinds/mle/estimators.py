"""Formulas in the samples, and the samples at which they are tried."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from ...forms import Formula, Probe, Test
from ...rounded import Rounded
from ...signs import Signs
from ...values import Exact
from ...working.likelihood import Modelled, is_discrete

N, K, SAMPLE = sympy.Symbol("n", integer=True, positive=True), sympy.Symbol("i", integer=True), sympy.IndexedBase("x")
LARGEST, SMALLEST, MEDIAN, BELOW_MIDDLE, ABOVE_MIDDLE = sympy.symbols("x_max x_min x_median x_below x_above", real=True)
# In sixteenths of the support. They differ in number and order, and in which end is farther from the middle.
_TRIALS = ((6, 13, 5, 3, 10), (9, 1, 4, 12), (15, 7), (8, 11, 9, 5, 3, 14, 2), (2, 3, 15, 1, 3, 2), (14, 15, 1))


def trial_samples(problem: Modelled, signs: Signs) -> list[list[Exact]]:
    """The data, or without any, several sets of points of the support."""
    if problem.samples is not None:
        return [list(problem.samples)]
    low, high = (end.xreplace(signs.reference) for end in problem.support)
    if is_discrete(problem, signs):
        return [[sympy.Min(low + (n if n % 3 else 0) % 5, high) for n in trial] for trial in _TRIALS]

    def place(share: Exact) -> Exact:
        if low.is_finite and high.is_finite:
            return low + (high - low) * share
        return low + 3 * share if low.is_finite else high - 3 * share if high.is_finite else 4 * share - 1

    return [[place(sympy.Rational(n, 16)) for n in trial] for trial in _TRIALS]


def at_samples(formula: Exact, samples: Sequence[Exact], signs: Signs) -> Exact:
    ordered = sorted(samples, key=signs.precise)
    below, above = ordered[(len(samples) - 1) // 2], ordered[len(samples) // 2]
    sums = {
        s: sympy.Add(*(s.function.xreplace({SAMPLE[K]: value}) for value in samples)) for s in formula.atoms(sympy.Sum)
    }
    ends = {
        LARGEST: ordered[-1],
        SMALLEST: ordered[0],
        MEDIAN: (below + above) / 2,
        BELOW_MIDDLE: below,
        ABOVE_MIDDLE: above,
    }
    return formula.xreplace(sums | ends | {N: sympy.Integer(len(samples))})


@dataclass(frozen=True, kw_only=True)
class Estimator(Formula):
    problem: Modelled

    def probes(self, signs: Signs) -> Sequence[Probe]:
        return [Probe(samples=samples) for samples in trial_samples(self.problem, signs)]

    def at(self, formula: Exact, probe: Probe, signs: Signs) -> Exact:
        return signs.precise(at_samples(formula, probe.samples, signs))

    def claim(self, result: Any, signs: Signs) -> Any:
        return self.numbers(result, signs)


def between_estimators(form: Estimator, low: Exact, high: Exact) -> Test:
    """A formula that stays in the range, or the two ends of the range."""

    def test(typed: Rounded, signs: Signs) -> bool:
        ends = [form.numbers(end, signs) for end in (low, high)]
        return typed.lie_between(*ends) if typed.values.shape == ends[0].shape else typed.are(np.ravel(ends))

    return test
