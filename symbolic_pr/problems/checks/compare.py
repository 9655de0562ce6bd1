"""Holding the answers of a solution against the numeric route."""

from collections.abc import Callable
from typing import Any

import numpy as np
import sympy

from ...errors import InputError
from ..schema import MAX_DIMENSION, Problem, coordinates
from ..signs import Signs
from ..solution import Solution, nested
from .decisions import probe
from .line import Expected
from .models import Roughly

Check = Callable[[Any, Signs, Expected], Expected]


class Disagreement(InputError):
    """The exact and the numeric route differ, so neither is given as the answer."""


def confirm(
    problem: Problem, solution: Solution, signs: Signs, check: Check, values: Callable[[Any], Any], extra: Expected
) -> None:
    """`values` puts numbers in for whatever an answer holds besides the declared symbols."""
    at = Signs({}, signs.reference | dict(zip(coordinates(MAX_DIMENSION), probe(MAX_DIMENSION), strict=True)))

    def number(part: Any) -> Any:
        return (
            at.number(values(part.lhs if isinstance(part, sympy.Eq) else part))
            if isinstance(part, sympy.Basic)
            else part
        )

    claimed = {key: nested(answer.result, number) for key, answer in solution.answers.items()}
    with np.errstate(all="ignore"):
        expected = check(problem, signs, claimed | extra)
    for key, claim in claimed.items():
        if key not in expected or not _agrees(claim, expected[key]):
            found = f" ({claim} against {expected[key]})" if key in expected and np.size(claim) < 9 else ""
            raise Disagreement(f"the exact and the numeric computation disagree on {key}{found}, so no answer is given")


def _agrees(claim: Any, expected: Any) -> bool:
    if isinstance(expected, Roughly):
        return bool(abs(claim - expected.value) <= expected.error)
    if claim is None or expected is None or np.asarray(claim).dtype.kind == "U":
        return bool(np.array_equal(claim, expected))
    size = abs(np.nan_to_num(np.asarray(expected, dtype=float), posinf=0)).max(initial=0)
    return np.shape(claim) == np.shape(expected) and np.allclose(claim, expected, rtol=1e-7, atol=1e-9 * size + 1e-10)
