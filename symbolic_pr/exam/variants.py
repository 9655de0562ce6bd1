"""Variants of one problem: each is drawn and solved, and kept if it is the same task and can be done by hand."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import Any

import sympy

from ..errors import InputError
from ..problems.forms import leaves
from ..problems.load import Loaded, load
from ..problems.solution import Solution
from ..problems.solve import TooLong, in_time, load_and_solve, solved
from ..problems.variation.dice import Dice, Manner, Miss
from ..problems.variation.draft import Data, Draft
from .sense import Sense

# How many draws are solved in each manner.
_BUDGETS = {Manner.BUILT: 120, Manner.LOOSE: 60, Manner.MOVED: 120}
_LONGEST_RUN, _FARTHEST = 150, 10
_EASY, _HARD, _PATIENCE, _MOST_REFUSED = 60, 400, 20, 30


@dataclass(frozen=True)
class Version:
    data: Data
    loaded: Loaded
    solution: Solution

    @classmethod
    def of(cls, data: Data) -> "Version":
        return cls(data, *load_and_solve(data, Path()))


def variants(original: Version, seed: str, sense: Sense | None = None) -> Iterator[Version]:
    """Without end, and each unlike the original and those before it."""
    search = _Search(original, sense or Sense(original.data))
    for number in count(1):
        if (found := search.next(Random(f"{seed}/{number}"))) is None:
            how_many = f"only {number - 1} variants of it were" if number > 1 else "no variant of it was"
            raise InputError(f"{how_many} found; ask for fewer, fix less, or set vary = false")
        yield found


class _Search:
    def __init__(self, original: Version, sense: Sense) -> None:
        self.original, self.sense, self.variation = original, sense, original.loaded.kind.variation
        self.problems, self.answers = {repr(original.loaded.problem)}, {self._answers(original.solution)}

    def next(self, random: Random) -> Version | None:
        hardest, refused = min(max(_hardness(self.original.solution), _EASY), _HARD), list[Version]()
        for version in islice(self._candidates(random), _MOST_REFUSED):
            # What is only desirable is asked for less strictly each time.
            if self._is_dull(version) and len(refused) < _PATIENCE:
                refused.append(version)
            elif _hardness(version.solution) > hardest:
                refused.append(version)
                hardest *= 1.6
            else:
                return self._taken(version)
        return self._taken(min(refused, key=lambda v: (self._is_dull(v), _hardness(v.solution)))) if refused else None

    def _taken(self, version: Version) -> Version:
        self.problems.add(repr(version.loaded.problem))
        self.answers.add(self._answers(version.solution))
        return version

    def _is_dull(self, version: Version) -> bool:
        return self._answers(version.solution) in self.answers or not self._is_as_long(version.solution)

    def _candidates(self, random: Random) -> Iterator[Version]:
        for manner in [Manner.MOVED, Manner.LOOSE] if self.original.solution.has_tie else Manner:
            for data, loaded in islice(self._draws(random, manner), _BUDGETS[manner]):
                try:
                    with in_time(data):
                        solution = solved(loaded)
                except TooLong:
                    raise
                except InputError:
                    continue
                if self._is_same_task(solution) and self._is_by_hand(solution, manner):
                    yield Version(data, loaded, solution)

    def _draws(self, random: Random, manner: Manner) -> Iterator[tuple[Data, Loaded]]:
        """New problems that keep the sense, until a long run of draws gives none."""
        original, tried, repeats, failures = self.original, set[str](), 0, 0
        while (failures := failures + 1) < _LONGEST_RUN:
            reach = min(repeats // 4, _FARTHEST) + len(tried) // 40
            draft, dice = Draft(original.data), Dice(random, reach, original.loaded.has_decimals, manner)
            with suppress(Miss, InputError):
                self.variation.redraw(original.loaded.problem, draft, dice)
                self.sense.impose(draft.data, random)
                is_new = repr(draft.data) not in tried
                tried.add(repr(draft.data))
                if is_new and repr((loaded := load(draft.data, Path())).problem) not in self.problems:
                    failures = 0
                    yield draft.data, loaded
                else:
                    repeats += 1

    def _is_same_task(self, solution: Solution) -> bool:
        old = self.original.solution
        return (
            self._task(solution) == self._task(old)
            and _closed_forms(old) <= _closed_forms(solution)
            and solution.has_tie <= old.has_tie
        )

    def _task(self, solution: Solution) -> object:
        return (
            {
                key: len(a.result) if isinstance(a.result, list) else a.result is None
                for key, a in solution.answers.items()
            },
            [leaves(_result(solution, key)).count(0) for key in self.variation.zeros],
            [_result(solution, key) for key in self.variation.same],
            "near" in solution.conventions,
        )

    def _is_by_hand(self, solution: Solution, manner: Manner) -> bool:
        if (rounds := _result(solution, self.variation.rounds)) is not None and int(
            rounds
        ) not in self.variation.allowed_rounds:
            return False
        # Data that cannot be built may be as hard as the original's.
        may_be_irrational = manner is not Manner.BUILT and (
            manner is Manner.MOVED or self.sense.is_bound or not self._is_rational(self.original.solution)
        )
        return may_be_irrational or self._is_rational(solution)

    def _is_rational(self, solution: Solution) -> bool:
        values = (sympy.sympify(value) for key in self.variation.rational for value in leaves(_result(solution, key)))
        return all(value is None or value.is_Rational or value.free_symbols for value in values)

    def _is_as_long(self, solution: Solution) -> bool:
        """Whether the classes overlap about as much, and an iteration takes about as many rounds."""

        def both(key: str) -> list[Any]:
            return [
                leaves(s.answers[key].value)[-1] if key in s.answers else None
                for s in (solution, self.original.solution)
            ]

        (error, old_error), (rounds, old_rounds) = both(self.variation.error), both(self.variation.rounds)
        if error and old_error and not old_error / 10 <= error <= 3 * old_error:
            return False
        wanted = min(old_rounds or 0, self.variation.allowed_rounds[-1])
        return not rounds or not wanted or bool(abs(rounds - wanted) <= max(1, wanted / 3))

    def _answers(self, solution: Solution) -> str:
        return repr(
            [_result(solution, key) for key in self.variation.rational] or [answer.result for answer in solution.listed]
        )


def _result(solution: Solution, key: str) -> Any:
    return solution.answers[key].result if key in solution.answers else None


def _closed_forms(solution: Solution) -> set[str]:
    parts = {key: leaves(answer.result) for key, answer in solution.answers.items()}
    return {
        key
        for key in parts
        if not any(isinstance(p, float) or (isinstance(p, sympy.Basic) and p.has(sympy.Float)) for p in parts[key])
    }


def _hardness(solution: Solution) -> float:
    """The largest denominator in an answer, where ten of a numerator count as one."""
    parts = (part for answer in solution.listed for part in leaves(answer.result) if isinstance(part, sympy.Basic))
    return float(max((max(abs(n.p) / 10, n.q) for part in parts for n in part.atoms(sympy.Rational)), default=1))
