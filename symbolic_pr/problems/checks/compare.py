"""Holding the answers of a solution against the numeric route."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import InputError
from ..forms import leaves
from ..signs import Signs
from ..solution import Solution

Expected = dict[str, Any]


@dataclass(frozen=True)
class Roughly:
    """An expected value from a method that is only good to this absolute error."""

    value: Any
    error: Any


class Disagreement(InputError):
    """The exact and the numeric route differ, so neither is given as the answer."""


def confirm(solution: Solution, signs: Signs, check: Callable[[Expected], Expected]) -> None:
    """An answer that the check does not cover counts as a disagreement."""
    claimed = {key: answer.form.claim(answer.result, signs) for key, answer in solution.answers.items()}
    with np.errstate(all="ignore"):
        expected = check(claimed)
    for key, claim in claimed.items():
        if key not in expected or not _agrees(claim, expected[key]):
            found = f" ({claim} against {expected[key]})" if key in expected and len(leaves(claim)) < 9 else ""
            raise Disagreement(f"the exact and the numeric computation disagree on {key}{found}, so no answer is given")


def _agrees(claim: Any, expected: Any) -> bool:
    if isinstance(expected, Roughly):
        return bool(np.all(abs(np.subtract(claim, expected.value)) <= expected.error))
    if isinstance(expected, tuple):
        # Matrices of several sizes.
        return len(claim) == len(expected) and all(map(_agrees, claim, expected))
    if claim is None or expected is None or np.asarray(claim).dtype.kind == "U":
        return bool(np.array_equal(claim, expected))
    size = abs(np.nan_to_num(np.asarray(expected, dtype=float), posinf=0)).max(initial=0)
    return np.shape(claim) == np.shape(expected) and np.allclose(claim, expected, rtol=1e-7, atol=1e-9 * size + 1e-10)
