"""Worked solutions as terminal text and JSON. Their mathematics is ours, and is printed as it is."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from click import style
from rich.cells import cell_len

from ..proof.words import DOLLAR, Language, spoken
from . import phrases
from .messages import printable, rendered, sentence_gap
from .one_line import plain

if TYPE_CHECKING:
    from ..problems.solution import Solution, Work


def sentence(text: str, language: Language, words: Callable[[str], str], math: Callable[[str], str]) -> str:
    return rendered(spoken(text, language), lambda part: words(part.replace(DOLLAR, "$")), math)


def as_plain(text: str, language: Language) -> str:
    return printable(sentence(text, language, str, plain))


def lines(solutions: Sequence[Solution], language: Language) -> Iterator[str]:
    said = partial(as_plain, language=language)

    def displayed(step: Work) -> Iterator[str]:
        yield from (f"       {plain(formula)}" for formula in step.formulas)
        cells = [list(map(said, row)) for row in step.table]
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        for row in cells:
            padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
            yield "       " + "   ".join(padded).rstrip()

    for solution in solutions:
        yield style(said(solution.title), bold=True)
        yield from (f"  {said(text)}" for text in solution.given)
        for part in solution.shown:
            yield from (f"  {said(part.why)}", *displayed(part))
        yield from (f"  {said(text)}" for text in solution.tasks)
        yield (
            f"\n  {said(phrases.CONVENTIONS)} "
            + sentence_gap(language).join(map(said, solution.stated.values()))
            + "\n"
        )
        for number, step in enumerate(solution.steps, 1):
            yield from (f"{number:3}. {said(step.why)}", *displayed(step))
        yield "\n" + style(said(phrases.ANSWER), bold=True)
        yield from (f"  {said(answer.label)}: {said(answer.shown)}" for answer in solution.listed)
        yield ""


def data(solutions: Sequence[Solution], language: Language) -> dict[str, Any]:
    def said(text: str) -> str:
        return spoken(text, language).replace(DOLLAR, r"\$").replace(r"\allowbreak ", "")

    def step(work: Work) -> dict[str, Any]:
        return {"why": said(work.why), "latex": said(work.latex), "table": [list(map(said, row)) for row in work.table]}

    listed = [
        {
            "answers": {
                key: {"value": a.value, "exact": a.exact, "latex": a.latex} for key, a in solution.answers.items()
            },
            "conventions": solution.conventions,
            "steps": [step(work) for work in solution.steps],
        }
        for solution in solutions
    ]
    return listed[0] if len(listed) == 1 else {"solutions": listed}
