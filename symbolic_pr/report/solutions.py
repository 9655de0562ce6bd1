"""Worked solutions as terminal text, JSON and Markdown. Their mathematics is ours, and is printed as it is."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len
from typer import style

from ..proof.words import DOLLAR, Language, spoken
from . import phrases
from .messages import markdown_text, plain_math, printable, rendered, sentence_gap

if TYPE_CHECKING:
    from ..problems.solution import Solution, Work

_GROUP = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
_SIGNS = {
    "approx": "≈",
    "propto": "∝",
    "infty": "∞",
    "le": "≤",
    "ne": "≠",
    "in": "∈",
    "ldots": "…",
    "cdots": "⋯",
    "vdots": "⋮",
    "sum": "Σ",
    "int": "∫",
    "partial": "∂",
    "Longleftrightarrow": "⇔",
    "displaystyle": "",
    "allowbreak": "",
    "cdot": "·",
}


def sentence(text: str, language: Language, words: Callable[[str], str], math: Callable[[str], str]) -> str:
    return rendered(spoken(text, language), lambda part: words(part.replace(DOLLAR, "$")), math)


def plain(latex: str) -> str:
    """A formula on one line, for a terminal."""

    def matrix(match: re.Match[str]) -> str:
        rows = [row.strip().replace(" & ", ", ") for row in re.split(r"\\\\(?:\[\w+\])?", match[1])]
        return f"[{'; '.join(rows)}]"

    def bracketed(part: str) -> str:
        return part.strip() if re.fullmatch(r"\s*[\w.√]+\s*", part) else f"({part.strip()})"

    def fraction(match: re.Match[str]) -> str:
        quotient = f"{bracketed(match[1])}/{bracketed(match[2])}"
        is_factor = re.match(r"\s*(?:[\w(\[√|]|\\(?:frac|sum|int|sqrt|ln))", match.string[match.end() :])
        return f"({quotient}) " if is_factor else quotient

    text = re.sub(r"\\begin\{bmatrix\}(.*?)\\end\{bmatrix\}", matrix, latex)
    text = plain_math(
        re.sub(r"\\(?:operatorname|mathbb|text)\{([^{}]*)\}", r"\1", text).replace(r" \times ", r" \cdot ")
    )
    text = re.sub(r"([_^])\{(\w+)\}", r"\1\2", text.replace(r"\ ", " "))
    for _ in range(8):
        text = re.sub(r"\\sqrt" + _GROUP, lambda m: "√" + bracketed(m[1]), text)
        text = re.sub(rf"\\frac{_GROUP}{_GROUP}", fraction, text)
    text = re.sub(r"\\([A-Za-z]+)", lambda m: _SIGNS.get(m[1], m[1]), text)
    text = re.sub(r"(?<=[\w)]){\(([^{}]*)\)}", r"(\1)", text).replace("{", "(").replace("}", ")")
    return re.sub(r"\( | \)| (?=,)", lambda m: m[0].strip(), " ".join(text.split()))


def lines(solutions: Sequence[Solution], language: Language) -> Iterator[str]:
    def said(text: str) -> str:
        return printable(sentence(text, language, str, plain))

    for solution in solutions:
        yield style(said(solution.title), bold=True)
        yield from (f"  {said(text)}" for text in solution.question)
        yield f"\n  {said(phrases.CONVENTIONS)} " + sentence_gap(language).join(map(said, solution.stated)) + "\n"
        for number, step in enumerate(solution.steps, 1):
            yield f"{number:3}. {said(step.why)}"
            yield from (f"       {plain(formula)}" for formula in step.formulas)
            cells = [list(map(said, row)) for row in step.table]
            widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
            for row in cells:
                yield (
                    "       "
                    + "   ".join(c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True)).rstrip()
                )
        yield "\n" + style(said(phrases.ANSWER), bold=True)
        yield from (f"  {said(answer.label)}: {said(answer.shown)}" for answer in solution.answers.values())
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


def markdown(solutions: Sequence[Solution], language: Language) -> str:
    def math(latex: str) -> str:
        return latex.replace(r"\allowbreak ", "").strip()

    def said(text: str) -> str:
        return sentence(text, language, markdown_text, lambda latex: f"${math(latex)}$")

    blocks, gap = [], sentence_gap(language)
    for solution in solutions:
        blocks += [f"## {said(solution.title)}", gap.join(map(said, solution.question))]
        blocks.append(f"**{said(phrases.CONVENTIONS)}** {gap.join(map(said, solution.stated))}")
        for number, step in enumerate(solution.steps, 1):
            blocks += [f"**{number}.** {said(step.why)}", *(f"$${math(formula)}$$" for formula in step.formulas)]
            rows = [f"| {' | '.join(map(said, row))} |" for row in step.table]
            blocks += ["\n".join([rows[0], "|" + " --- |" * len(step.table[0]), *rows[1:]])] if rows else []
        blocks += [
            f"**{said(phrases.ANSWER)}**",
            "\n".join(f"- {said(a.label)}: {said(a.shown)}" for a in solution.answers.values()),
        ]
    return "\n\n".join(blocks) + "\n"
