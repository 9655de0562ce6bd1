"""The marks of a whole exam as terminal text, JSON and CSV, and as sheets for the other reports."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from click import style
from rich.cells import cell_len

from ..exam.marking import Marks
from ..exam.whole_class import MarkedClass
from ..problems.solution import quoted
from ..proof.words import Language, in_chinese, say, spoken
from .marks import as_csv, judged
from .messages import printable

_MEAN, _TOTAL, _OUT_OF = say("Mean", "平均分"), say("Total", "总分"), say("Out of", "满分")
_IN_DOUBT = say("These need a human eye, and count as 0 until then:", "以下各项需要人工评阅，暂按 0 分计：")


def lines(marked: MarkedClass, language: Language, *, lists_students: bool) -> Iterator[str]:
    columns = [*marked.plan.questions, None]
    rows = [["", *(f"q{n}" for n in marked.plan.questions), spoken(_TOTAL, language)]]
    for script in marked.scripts if lists_students else ():
        rows.append([printable(script.student.name), *(f"{script.earned(n):g}" for n in columns)])
    rows.append([spoken(_MEAN, language), *(f"{marked.mean(n):.1f}" for n in columns)])
    rows.append(
        [spoken(_OUT_OF, language), *(f"{marks:g}" for marks in (*marked.plan.questions.values(), marked.out_of))]
    )
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        padded = (" " * (width - cell_len(cell)) + cell for cell, width in zip(cells, widths[1:], strict=True))
        yield "  ".join([name + " " * (widths[0] - cell_len(name)), *padded])
    if doubts := _doubts(marked, language):
        yield "\n" + style(spoken(_IN_DOUBT, language), bold=True)
    for doubt in doubts:
        typed = doubt["answer"] and f" = {doubt['answer'][:60]}"
        yield printable(f"  {' '.join(doubt['student'].values())}: {doubt['column']}{typed}: {doubt['reason']}")


def _doubts(marked: MarkedClass, language: Language) -> list[dict[str, Any]]:
    return [
        {
            "student": script.student.identity,
            "column": column.name,
            "answer": score.typed,
            "reason": spoken(score.mark.reason, language),
        }
        for script in marked.scripts
        for column, score in script.in_doubt.items()
    ]


def data(marked: MarkedClass, language: Language) -> dict[str, Any]:
    questions = marked.plan.questions
    students = [
        {
            "student": script.student.identity,
            "variant": script.variant,
            "total": script.earned(),
            "questions": {f"q{n}": script.earned(n) for n in questions},
            "marks": {
                column.name: {
                    "verdict": s.mark.verdict,
                    "reason": spoken(s.mark.reason, language),
                    "earned": s.earned,
                    "out_of": s.out_of,
                }
                for column, s in script.scores.items()
            },
        }
        for script in marked.scripts
    ]
    means = {f"q{n}": marked.mean(n) for n in questions} | {"total": marked.mean()}
    return {"students": students, "out_of": marked.out_of, "means": means, "review": _doubts(marked, language)}


def table(marked: MarkedClass, language: Language) -> str:
    questions, columns = marked.plan.questions, list(marked.plan.marks)
    head = [f"{column.name}{part}" for column in columns for part in (" verdict", " feedback")]
    rows = [
        [
            *marked.scripts[0].student.identity,
            "variant",
            "marks",
            "out of",
            *(f"q{n}" for n in questions),
            "review",
            *head,
        ]
    ]
    for script in marked.scripts:
        numbers = (script.variant, script.earned(), marked.out_of, *map(script.earned, questions))
        scores = (script.scores.get(column) or script.scores[replace(column, key="", part="")] for column in columns)
        cells = [cell for score in scores for cell in judged(score.mark, language)]
        doubts = " ".join(column.name for column in script.in_doubt)
        rows.append([*script.student.identity.values(), *(f"{number:g}" for number in numbers), doubts, *cells])
    return as_csv(rows)


def sheets(marked: MarkedClass) -> list[Marks]:
    found = []
    for script in marked.scripts:
        marks = {}
        for column, score in script.scores.items():
            label, worth = (
                score.mark.label if column.key else "",
                f"{column.name.partition('.')[0]} ({score.earned:g}/{score.out_of:g})",
            )
            marks[column.name] = replace(
                score.mark, label=say(f"{worth} {label}".strip(), f"{worth} {in_chinese(label)}".strip())
            )
        found.append(Marks(f"{quoted(script.student.name)}: {script.earned():g}/{marked.out_of:g}", marks))
    return found
