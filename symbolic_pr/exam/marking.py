"""Marking answers as a fair examiner would."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..jupyter import Shown
from ..problems.load import read_file, unknown_word
from ..problems.solution import quoted
from ..problems.solve import load_and_solve
from ..proof.words import in_chinese, say
from ..work import TooMuchWork, timed
from .equivalence import NAMED, Attempt, Key
from .grade import Grade
from .slips import AGREES, Slips

Source = str | PathLike[str] | Mapping[str, Any]
_CREDIT = {Grade.CORRECT: 1.0, Grade.ROUNDED_EARLY: 0.5, Grade.OTHER_CONVENTION: 0.5}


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
            self.key = Key(*load_and_solve(data, folder))
        except InputError as error:
            raise error if isinstance(problem, Mapping) else InputError(f"{problem}: {error}") from None
        self.slips = Slips(data, folder, self.key)
        self.answers = self.key.solution.answers

    def key_named(self, name: str) -> str | None:
        """In any letter case, and with spaces for underscores."""
        key = "_".join(name.casefold().replace("-", " ").split())
        return key if key in self.answers else None

    def mark(self, answers: Mapping[str, Any], title: str = "") -> Marks:
        given: dict[str, Any] = {}
        for name, answer in answers.items():
            if (key := self.key_named(name)) is None:
                raise InputError(f"the answer {unknown_word(name, list(self.answers))}")
            if key in given:
                raise InputError(f"{key} is answered twice")
            given[key] = answer
        if not given:
            raise InputError(f"there are no answers; this problem has {', '.join(self.answers)}")
        marks = {}
        for key, answer in given.items():
            right = self.answers[key]
            # The scores are shown in a table of the solution.
            shown = "" if key == "scores" else right.shown
            try:
                with np.errstate(all="ignore"), timed((key, answer, given.get("axes"))):
                    judged = self._judged(key, answer, given.get("axes"))
            except TooMuchWork as error:
                judged = Grade.UNREADABLE, say(str(error), f"无法识别：{error}")
            marks[key] = Mark(*judged, right.label, shown)
        return Marks(quoted(title) or self.key.solution.title, marks)

    def mark_file(self, path: Path) -> Marks:
        answers = read_file(path)
        try:
            return self.mark(answers["answers"] if isinstance(answers.get("answers"), dict) else answers)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    def _judged(self, key: str, answer: object, axes: object) -> tuple[Grade, str]:
        if isinstance(answer, str) and not answer.strip():
            return Grade.WRONG, say("there is no answer", "未作答")
        if isinstance(answer, Mapping):
            answer = [f"{label} = {entry}" for label, entry in answer.items()]
        if self.answers[key].result is None:
            is_none = str(answer).strip().casefold() in {"none", "never", "undecided", "无"}
            return (Grade.CORRECT, AGREES) if is_none else (Grade.WRONG, say("the test does not stop", "检验尚未结束"))
        try:
            attempt = Attempt(key, answer, self.key, self._right_axes(axes) if key == "scores" else None)
        except (ValueError, ArithmeticError, RecursionError) as error:
            return Grade.UNREADABLE, say(str(error), f"无法识别：{error}")
        if attempt.agrees_with(self.key):
            return Grade.CORRECT, AGREES
        if slip := self.slips.explaining(attempt):
            # A wrong choice among a few is explained by many a slip, and earns nothing by it.
            return (Grade.WRONG, _possibly(slip.reason)) if key in NAMED else (slip.grade, slip.reason)
        reason = self._difference(attempt)
        if reason is not _DIFFERS and isinstance(answer, str) and re.search(r"\d,\d", answer):
            return Grade.UNREADABLE, say(
                "its comma may be a decimal point; write a point", "逗号可能是小数点，请改用圆点"
            )
        return Grade.WRONG, reason

    def _right_axes(self, axes: object) -> Attempt | None:
        try:
            attempt = Attempt("axes", axes, self.key)
        except ValueError:
            return None
        return attempt if attempt.agrees_with(self.key) else None

    def _difference(self, attempt: Attempt) -> str:
        if attempt.key in NAMED or attempt.key in {"surface", "discriminants"}:
            return _DIFFERS
        typed, right = attempt.numbers[0].values, self.key.at(attempt.key, self.key.solution.points[0]).ravel()
        if len(typed) != len(right):
            counted = f"{len(typed)} number{'s' * (len(typed) != 1)}"
            return say(
                f"it has {counted}, and the answer has {len(right)}",
                f"给出了 {len(typed)} 个数，而答案有 {len(right)} 个",
            )
        gaps = abs(typed - right) / (abs(right) + 1e-300)
        if (gaps <= 0.25).all() and any(
            entry.is_short and gap > 1e-9 for entry, gap in zip(attempt.typed, gaps, strict=True)
        ):
            return say("it needs at least two significant digits", "至少应保留两位有效数字")
        return _DIFFERS


_DIFFERS = say("it differs from the answer", "与答案不符")


def _possibly(reason: Any) -> str:
    return say(f"perhaps {reason}", f"可能是{reason.chinese}")
