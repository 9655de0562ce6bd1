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
from ..problems.solution import Solution, leaves
from ..problems.solve import TooLong, in_time, load_and_solve, solved
from .dice import Dice, Miss
from .draft import Data, Draft
from .redraw import redraw

FEWEST_UPDATES, MOST_UPDATES = 2, 15
# After so many misses the geometry of the original is kept, and after so many the search ends.
_FRESH_DRAWS, _DRAWS = 120, 300
_EASY, _HARD, _PATIENCE = 60, 400, 20
_SPECTRA = ("eigenvalues", "separability")


@dataclass(frozen=True)
class Version:
    data: Data
    loaded: Loaded
    solution: Solution

    @classmethod
    def of(cls, data: Data) -> "Version":
        return cls(data, *load_and_solve(data, Path()))


def variants(original: Version, seed: str) -> Iterator[Version]:
    """Without end, and each unlike the original and those before it."""
    task, has_meant_tie = _task(original.solution), _has_tie(original.solution)
    hardest = min(max(_hardness(original.solution), _EASY), _HARD)
    drawn, answers = {repr(original.loaded.problem)}, {_answers(original.solution)}
    for number in count(1):
        random, repeats, misfits, refusals = Random(f"{seed}/{number}"), 0, 0, 0
        for draw in range(_DRAWS):
            draft, dice = Draft(original.data), Dice(random, repeats // 4 + draw // 40, original.loaded.has_decimals)
            keeps_geometry = has_meant_tie or draw >= _FRESH_DRAWS
            try:
                redraw(original.loaded.problem, draft, dice, keeps_geometry=keeps_geometry)
                loaded = load(draft.data, Path())
                if (name := repr(loaded.problem)) in drawn:
                    repeats += 1
                    continue
                with in_time(name):
                    solution = solved(loaded)
            except TooLong:
                raise
            except (Miss, InputError):
                continue
            if (
                not _closed_forms(original.solution) <= _closed_forms(solution)
                or _task(solution) != task
                or _has_tie(solution) > has_meant_tie
                or not _is_by_hand(solution, keeps_geometry)
            ):
                continue
            # What is only desirable is asked for less strictly each time.
            is_dull = _answers(solution) in answers or not _is_as_long(solution, original.solution)
            if is_dull and misfits < _PATIENCE:
                misfits += 1
                continue
            if _hardness(solution) > hardest * 1.6**refusals:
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


def _closed_forms(solution: Solution) -> set[str]:
    parts = {key: leaves(answer.result) for key, answer in solution.answers.items()}
    return {
        key
        for key in parts
        if not any(isinstance(p, float) or (isinstance(p, sympy.Basic) and p.has(sympy.Float)) for p in parts[key])
    }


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


def _is_as_long(solution: Solution, original: Solution) -> bool:
    """Whether the classes overlap about as much, and an iteration takes about as many rounds."""

    def both(key: str) -> list[Any]:
        return [leaves(s.answers[key].value)[-1] if key in s.answers else None for s in (solution, original)]

    errors, counts = ([both(key) for key in keys] for keys in (("bayes_error", "errors"), ("updates", "stopped_after")))
    return all(old / 10 <= new <= 3 * old for new, old in errors if new and old) and all(
        abs(new - min(old, MOST_UPDATES)) <= max(1, min(old, MOST_UPDATES) / 3) for new, old in counts if new and old
    )


def _hardness(solution: Solution) -> float:
    """The largest denominator in an answer, where ten of a numerator count as one."""
    parts = (part for answer in solution.listed for part in leaves(answer.result) if isinstance(part, sympy.Basic))
    return float(max((max(abs(n.p) / 10, n.q) for part in parts for n in part.atoms(sympy.Rational)), default=1))


def _answers(solution: Solution) -> str:
    return repr(_result(solution, "eigenvalues") or [answer.result for answer in solution.listed])
