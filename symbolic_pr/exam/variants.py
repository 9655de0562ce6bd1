"""Variants of one problem: each is drawn and solved, and kept if it is the same task and can be done by hand."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import sympy

from ..errors import InputError
from ..problems.load import Loaded, load
from ..problems.solution import Solution
from ..problems.solve import solved
from .dice import Dice, Miss
from .draft import Data, Draft
from .redraw import redraw
from .typed import leaves

FEWEST_UPDATES, MOST_UPDATES = 2, 15
# After so many misses the geometry of the original is kept, and after so many the search ends.
_FRESH_DRAWS, _DRAWS = 120, 300
_EASY, _HARD = 60, 400
_SPECTRA = ("eigenvalues", "separability")


@dataclass(frozen=True)
class Version:
    data: Data
    loaded: Loaded
    solution: Solution

    @classmethod
    def of(cls, data: Data) -> "Version":
        return cls(data, loaded := load(data, Path()), solved(loaded))


def variants(original: Version, seed: str) -> Iterator[Version]:
    """Without end, and each unlike the original and those before it."""
    task, has_meant_tie = _task(original.solution), _has_tie(original.solution)
    hardest = min(max(_hardness(original.solution), _EASY), _HARD)
    drawn, answers = {repr(original.loaded.problem)}, {_answers(original.solution)}
    for number in count(1):
        random, repeats, refusals = Random(f"{seed}/{number}"), 0, 0
        for draw in range(_DRAWS):
            draft, dice = Draft(original.data), Dice(random, repeats // 4 + draw // 40, original.loaded.has_decimals)
            keeps_geometry = has_meant_tie or draw >= _FRESH_DRAWS
            try:
                redraw(original.loaded.problem, draft, dice, keeps_geometry=keeps_geometry)
                loaded = load(draft.data, Path())
                if (name := repr(loaded.problem)) in drawn:
                    repeats += 1
                    continue
                solution = solved(loaded)
            except (Miss, InputError):
                continue
            if (
                _task(solution) != task
                or _has_tie(solution) > has_meant_tie
                or not _is_by_hand(solution, keeps_geometry)
            ):
                continue
            # What is only desirable is asked for less strictly each time.
            is_dull = _answers(solution) in answers or not _overlaps_alike(solution, original.solution)
            if _hardness(solution) > hardest * 1.6**refusals or (is_dull and refusals < 8):
                refusals += 1
                continue
            drawn.add(name)
            answers.add(_answers(solution))
            yield Version(draft.data, loaded, solution)
            break
        else:
            found = f"only {number - 1} variants of it were" if number > 1 else "no variant of it was"
            raise InputError(f"{found} found; ask for fewer, or set vary = false")


def _result(solution: Solution, key: str) -> Any:
    return solution.answers[key].result if key in solution.answers else None


def _task(solution: Solution) -> object:
    """What makes two problems the same task."""
    lengths = {
        key: len(a.result) if isinstance(a.result, list) else a.result is None for key, a in solution.answers.items()
    }
    zeros = [
        sum(v == 0 for v in leaves(_result(solution, key)))
        for key in ("posteriors", "bayes_error", "squared_error", *_SPECTRA)
    ]
    return (
        lengths,
        zeros,
        _result(solution, "surface_type"),
        _result(solution, "regions"),
        "near" in solution.conventions,
    )


def _has_tie(solution: Solution) -> bool:
    return solution.has_tie or has_tied_spectrum(solution)


def has_tied_spectrum(solution: Solution) -> bool:
    spectra = ([v for v in leaves(_result(solution, key)) if v is not None and v != 0] for key in _SPECTRA)
    numbers = [np.array(values, dtype=float) for values in spectra if all(sympy.sympify(v).is_number for v in values)]
    return any(np.isclose(values[1:], values[:-1], rtol=1e-9, atol=0).any() for values in numbers)


def _is_by_hand(solution: Solution, keeps_geometry: bool) -> bool:
    if (updates := _result(solution, "updates")) is not None:
        return bool(FEWEST_UPDATES <= updates <= MOST_UPDATES)
    values = map(sympy.sympify, _result(solution, "eigenvalues") or ())
    return keeps_geometry or all(value.is_Rational or value.free_symbols for value in values)


def _overlaps_alike(solution: Solution, original: Solution) -> bool:
    new, old = (s.answers["bayes_error"].value if "bayes_error" in s.answers else None for s in (solution, original))
    return not new or not old or old / 10 <= new <= 3 * old


def _hardness(solution: Solution) -> float:
    """The largest denominator in an answer, where ten of a numerator count as one."""
    parts = (part for answer in solution.listed for part in leaves(answer.result) if isinstance(part, sympy.Basic))
    return float(max((max(abs(n.p) / 10, n.q) for part in parts for n in part.atoms(sympy.Rational)), default=1))


def _answers(solution: Solution) -> str:
    return repr([answer.result for answer in solution.listed])
