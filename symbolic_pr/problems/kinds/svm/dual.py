"""The dual problem of a support vector machine, solved in fractions by an active-set method."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import sympy
from sympy.polys.matrices import DomainMatrix

from ....errors import InputError
from ...working.linear import as_fractions

_MOST_CHANGES = 2000


@dataclass(frozen=True)
class Dual:
    """Minimise ½ αᵀQα - Σα with yᵀα = 0 and 0 ≤ α ≤ C. The arrays hold fractions, and C may be None."""

    Q: Any
    y: Any
    C: Fraction | None

    def solved(self) -> Any:
        """The multipliers of the free set move, and the others stay at a bound."""
        alphas, free = np.array([Fraction(0)] * len(self.y), dtype=object), [0]
        for _ in range(_MOST_CHANGES):
            step, is_endless = self._direction(free, self.Q @ alphas - 1)
            stops = [(self._room(alphas[n], move), n) for n, move in zip(free, step, strict=True) if move]
            length, blocking = min(((room, n) for room, n in stops if room is not None), default=(None, 0))
            if length is None and is_endless:
                raise InputError("class.samples: the classes are not separable, so there is no hard margin; give C")
            if length is not None and (is_endless or length < 1):
                alphas[free] += length * step
                free.remove(blocking)
                continue
            alphas[free] += step
            margins = self.margins(alphas, self._wanted_biases(alphas)[free[0]])
            faults = [
                abs(m - 1) if (m < 1 and a != self.C) or (m > 1 and a) else 0
                for m, a in zip(margins, alphas, strict=True)
            ]
            if not any(faults):
                return alphas
            free.append(faults.index(max(faults)))
        raise InputError("class.samples: the search for the support vectors does not end")

    def margins(self, alphas: Any, bias: Fraction) -> Any:
        return self.Q @ alphas + self.y * bias

    def biases(self, alphas: Any) -> tuple[Fraction, Fraction]:
        """The least and greatest that meet the KKT conditions. They may differ if every multiplier is at a bound."""
        samples = list(zip(self._wanted_biases(alphas), alphas, self.y, strict=True))
        lows = [bias for bias, a, y in samples if a != (self.C if y > 0 else 0)]
        highs = [bias for bias, a, y in samples if a != (0 if y > 0 else self.C)]
        return max(lows), min(highs)

    def is_unique(self, alphas: Any, bias: Fraction) -> bool:
        """Whether no change of the multipliers on the margin keeps the weights and stays within the bounds."""
        on_margin = np.flatnonzero(self.margins(alphas, bias) == 1).tolist()
        if not on_margin or not len(changes := _null_space(self._bordered(on_margin)[:, :-1])):
            return True
        inward = np.array([1 if a == 0 else -1 if a == self.C else 0 for a in alphas[on_margin]])
        if not inward.any() or len(_null_space(changes.T[inward != 0])):
            return False
        from scipy.optimize import linprog

        gains = (changes * inward).T.astype(float)
        return bool(linprog(-gains.sum(axis=0), A_ub=-gains, b_ub=np.zeros(len(gains)), bounds=(-1, 1)).fun > -1e-9)

    def _wanted_biases(self, alphas: Any) -> Any:
        """For each sample, the bias that puts it on the margin."""
        return self.y * (1 - self.Q @ alphas)

    def _bordered(self, chosen: list[int]) -> Any:
        return np.block(
            [
                [self.Q[np.ix_(chosen, chosen)], self.y[chosen, None]],
                [self.y[None, chosen], np.zeros((1, 1), dtype=object)],
            ]
        )

    def _direction(self, free: list[int], slopes: Any) -> tuple[Any, bool]:
        """The step to the least value on the free set, or else a direction in which the value falls without end."""
        system = self._bordered(free)
        for vector in _null_space(np.c_[system, [*slopes[free], 0]]):
            if vector[-1]:
                return vector[:-2] / vector[-1], False
        flat = next(vector[:-1] for vector in _null_space(system) if vector[:-1] @ slopes[free])
        return (flat if flat @ slopes[free] < 0 else -flat), True

    def _room(self, alpha: Fraction, move: Fraction) -> Fraction | None:
        return -alpha / move if move < 0 else None if self.C is None else (self.C - alpha) / move


def _null_space(matrix: Any) -> Any:
    rows = DomainMatrix.from_list(
        [[(e.numerator, e.denominator) for e in map(Fraction, row)] for row in matrix], sympy.QQ
    )
    return as_fractions(rows.nullspace().to_Matrix())
