"""Marks as terminal text, JSON and CSV."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from click import style

from ..proof.words import Language, spoken
from . import phrases
from .messages import printable
from .solutions import as_plain

if TYPE_CHECKING:
    from ..exam.class_list import Student
    from ..exam.marking import Mark, Marks

_COLOURS = {"correct": "green", "wrong": "red"}


def lines(sheets: Sequence[Marks], language: Language) -> Iterator[str]:
    for sheet in sheets:
        yield style(as_plain(sheet.title, language), bold=True)
        for key, mark in sheet.marks.items():
            grade = style(spoken(phrases.GRADES[mark.verdict], language), fg=_COLOURS.get(mark.verdict, "yellow"))
            yield f"  {key}: {grade}" + (
                "" if mark.verdict == "correct" else f": {printable(spoken(mark.reason, language))}"
            )
            if mark.verdict != "correct" and mark.expected:
                expected = as_plain(mark.expected, language)
                yield f"    {spoken(phrases.ANSWER, language)}: {expected}"


def data(sheet: Marks, language: Language) -> dict[str, Any]:
    return {"marks": {k: {"verdict": m.verdict, "reason": spoken(m.reason, language)} for k, m in sheet.marks.items()}}


def class_data(students: Sequence[Student], sheets: Sequence[Marks], language: Language) -> dict[str, Any]:
    pairs = zip(students, sheets, strict=True)
    return {"students": [{"student": student.identity, **data(sheet, language)} for student, sheet in pairs]}


def table(students: Sequence[Student], sheets: Sequence[Marks], language: Language) -> str:
    head = [f"{key}{part}" for key in sheets[0].marks for part in ("", " feedback")]
    rows = [[*students[0].identity, "marks", "out of", *head]]
    for student, sheet in zip(students, sheets, strict=True):
        marks = sheet.marks.values()
        cells = [cell for mark in marks for cell in judged(mark, language)]
        rows.append([*student.identity.values(), f"{sum(mark.credit for mark in marks):g}", str(len(marks)), *cells])
    return as_csv(rows)


def as_csv(rows: Iterable[Sequence[str]]) -> str:
    """With a byte order mark, without which Excel misreads Chinese."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([map(_inert, row) for row in rows])
    return "\ufeff" + text.getvalue()


def judged(mark: Mark, language: Language) -> list[str]:
    """The reason may quote a student, and a spreadsheet that expects semicolons would begin a cell at one."""
    return [mark.verdict, printable(spoken(mark.reason, language)).replace(";", ",")]


def _inert(cell: str) -> str:
    """No formula may begin the cell."""
    return f"'{cell}" if re.match(r"\s*[=+\-@＝＋－＠]|[\t\r]", cell) else cell
