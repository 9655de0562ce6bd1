"""Marking answers as a fair examiner would."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..jupyter import Shown
from ..problems.display import Display
from ..problems.forms import Names, leaves
from ..problems.grade import Grade
from ..problems.load import as_plain_data, read_file
from ..problems.rounded import Rounded
from ..problems.signs import Array, Signs
from ..problems.slips import AGREES
from ..problems.solution import IN_THE_TABLE, quoted
from ..problems.solve import load_and_solve
from ..proof.words import in_chinese, say
from ..work import TooMuchWork, timed
from .attempt import Attempt, Target, readings
from .diagnosis import Diagnosis
from .entries import entry_named
from .lists import spelled
from .names import read_names

Source = str | PathLike[str] | Mapping[str, Any]


_CREDIT = {Grade.CORRECT: 1.0, Grade.ROUNDED_EARLY: 0.5, Grade.OTHER_CONVENTION: 0.5}


_DIFFERS = say("it differs from the answer", "与答案不符")

_TWO_READINGS = say("it can be read in two ways, and one of them is right", "有两种读法，其中一种是对的")
_NO_RESULT = {"none", "never", "undecided", "无", "null"}
Judgement = tuple[Grade, str]


@dataclass(frozen=True)
class Mark:
    """`expected` is the right answer, as a sentence of a solution."""

    verdict: Grade
    reason: str
    label: str
    expected: str

    @property
    def remark(self) -> str:
        """The reason as a sentence of a report. It may quote the student."""
        return say(quoted(self.reason), quoted(in_chinese(self.reason)))

    @property
    def credit(self) -> float:
        return _CREDIT.get(self.verdict, 0.0)


@dataclass(frozen=True)
class Marks(Shown):
    title: str
    marks: dict[str, Mark]

    @property
    def are_correct(self) -> bool:
        return all(mark.verdict is Grade.CORRECT for mark in self.marks.values())


class Examiner:
    def __init__(self, problem: Source) -> None:
        data, folder = (
            (problem, Path()) if isinstance(problem, Mapping) else (read_file(Path(problem)), Path(problem).parent)
        )
        try:
            self.loaded, self.solution = load_and_solve(data, folder)
        except InputError as error:
            raise error if isinstance(problem, Mapping) else InputError(f"{problem}: {error}") from None
        self.answers, self._diagnosis = self.solution.answers, Diagnosis(self.loaded, self.solution)
        points = [Signs(self.loaded.ranges, point) for point in self.solution.points]
        self._targets = {key: Target(answer, points) for key, answer in self.answers.items()}
        self._marks: dict[tuple[str, str], Mark] = {}

    def key_named(self, name: str) -> str | None:
        """In any letter case, and with spaces for underscores. `posteriors.2` is one entry of an answer."""
        try:
            return entry_named(self.answers, name).name
        except InputError:
            return None

    def mark(self, answers: Mapping[str, Any], title: str = "") -> Marks:
        given: dict[str, Any] = {}
        for name, answer in answers.items():
            try:
                key = entry_named(self.answers, name).name
            except InputError as error:
                raise InputError(f"the answer {error}") from error
            if key in given:
                raise InputError(f"{key} is answered twice")
            given[key] = answer
        if not given:
            raise InputError(f"there are no answers; this problem has {', '.join(self.answers)}")
        return Marks(
            quoted(title) or self.solution.title, {key: self.mark_one(key, answer) for key, answer in given.items()}
        )

    def mark_one(self, name: str, answer: object) -> Mark:
        if (name, repr(answer)) not in self._marks:
            entry = entry_named(self.answers, name)
            try:
                with np.errstate(all="ignore"), timed((self.loaded.data, name, answer)):
                    judged = self._judged(
                        entry.key, as_plain_data(answer), replace(self._targets[entry.key], entry=entry.place)
                    )
            except (ValueError, ArithmeticError, RecursionError, InputError, TooMuchWork) as error:
                judged = Grade.UNREADABLE, say(str(error), f"无法识别：{error}")
            right = entry.answer(self.answers, Display(self.loaded.has_decimals))
            self._marks[name, repr(answer)] = Mark(
                *judged, right.label, "" if right.shown == IN_THE_TABLE else right.shown
            )
        return self._marks[name, repr(answer)]

    def mark_file(self, path: Path) -> Marks:
        answers = read_file(path)
        try:
            return self.mark(answers["answers"] if isinstance(answers.get("answers"), dict) else answers)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    def _judged(self, key: str, answer: object, right: Target) -> Judgement:
        if isinstance(answer, str) and not answer.strip():
            return Grade.WRONG, say("there is no answer", "未作答")
        if isinstance(answer, Mapping):
            answer = [f"{label} = {entry}" for label, entry in answer.items()]
        if right.result is None:
            is_none = str(answer).strip().casefold() in _NO_RESULT or spelled(str(answer)) in _said(right.answer.shown)
            return (Grade.CORRECT, AGREES) if is_none else (Grade.WRONG, say("the test does not stop", "检验尚未结束"))
        if isinstance(form := right.answer.form, Names):
            return self._judged_names(key, read_names(answer, form), form, right)
        attempts = readings(answer, right)
        if (attempt := next(attempts)).is_right(right):
            return Grade.CORRECT, AGREES
        if any(rival.is_right(right) for rival in attempts):
            return Grade.UNREADABLE, _TWO_READINGS
        return self._diagnosis.explaining(key, attempt, right) or (Grade.WRONG, _difference(attempt, right))

    def _judged_names(self, key: str, names: list[str], form: Names, right: Target) -> Judgement:
        if isinstance(right.result, list):
            is_right = names == right.result or (form.accepts is not None and form.accepts(names))
        else:
            is_right = bool(names) and set(names) <= {right.result, *form.rivals}
        if is_right:
            return Grade.CORRECT, AGREES
        # A wrong choice among a few is explained by many a slip, and earns nothing by it.
        for slip, target in self._diagnosis.targets(key, right):
            if slip.grade is not Grade.ROUNDED_EARLY and not right.entry and names == leaves(target.result):
                return Grade.WRONG, say(f"perhaps {slip.reason}", f"可能是{in_chinese(slip.reason)}")
        return Grade.WRONG, _DIFFERS


def _said(words: str) -> tuple[str, str]:
    return str(words), in_chinese(words)


def _difference(attempt: Attempt, right: Target) -> str:
    given, wanted = len(attempt.entries), len(leaves(right.result))
    if given != wanted:
        return say(
            f"it has {given} {'entry' if given == 1 else 'entries'}, and the answer has {wanted}",
            f"给出了 {given} 项，而答案有 {wanted} 项",
        )

    def as_if_rounded(typed: Rounded, _right: Array) -> Rounded:
        return Rounded(typed.values, np.where(typed.room > 0, typed.room, abs(typed.values) / 4))

    if any(entry.is_short for entry in attempt.entries) and attempt.matches(right, loosen=as_if_rounded):
        return say("it needs at least two significant digits", "至少应保留两位有效数字")
    return _DIFFERS
