"""Results as one HTML page that needs no script and no network."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache
from html import escape
from typing import TYPE_CHECKING

from jinja2 import Environment
from markupsafe import Markup

from ..latex.vocabulary import RELATION_COMMANDS
from ..proof.figure import Panel, Points
from ..proof.words import Language, spoken
from . import phrases, solutions
from .mathml import typeset
from .messages import printable, rendered, reprinted
from .one_line import plain
from .templates import environment_for

if TYPE_CHECKING:
    from ..exam.marking import Marks
    from ..notes.results import CheckResult, FileResult, Finding, Link, Side
    from ..problems.solution import Solution
    from ..proof.derivation import Derivation

_PANEL_WIDTH, _CURVES_HEIGHT = 320, 200


def _text(words: str) -> str:
    return escape(printable(words))


@cache
def templates(
    language: Language, words: Callable[[str], str] = _text, math: Callable[[str], str] = typeset
) -> Environment:
    """`words` must escape what it is given."""

    def message(text: str) -> Markup:
        return Markup(
            rendered(text, words, lambda source: math(safe) if (safe := reprinted(source)) else words(source))
        )

    environment = environment_for(language, autoescape=True)
    environment.filters.update(
        told=lambda text: Markup(solutions.sentence(text, language, words, math)),
        said=lambda text: message(spoken(text, language)),
        plain=lambda text: printable(solutions.sentence(text, language, str, _label)),
        display=lambda latex: Markup(math(rf"\displaystyle {latex}")),
        message=message,
        link=_link,
        rows=_rows,
        height=_height,
        placed=_placed,
        ticks=_ticks,
    )
    return environment


def _page(title: str, template: str, language: Language, **values: object) -> str:
    return templates(language).get_template(template).render(title=title, **values)


def check_report(result: CheckResult, language: Language) -> str:
    return _page(phrases.CHECK, "check.html.j2", language, result=result)


def derivations_report(derivations: Sequence[Derivation], language: Language) -> str:
    return _page(phrases.TITLE, "derivations.html.j2", language, derivations=derivations)


def solutions_report(solved: Sequence[Solution], language: Language) -> str:
    return _page(phrases.SOLUTIONS, "solutions.html.j2", language, solutions=solved)


def marks_report(sheets: Sequence[Marks], language: Language) -> str:
    return _page(phrases.MARKS, "marks.html.j2", language, sheets=sheets)


def _side(side: Side, sign: str = "") -> str:
    if side.typeset is None:
        return f"{sign and typeset(sign)} <code>{_text(side.source)}</code>"
    return typeset(rf"\displaystyle {sign and '{}' + sign} {side.latex}")


def _link(link: Link) -> Markup:
    return Markup(_side(link.left) + (" " + _side(link.right, RELATION_COMMANDS[link.relation]) if link.right else ""))


def _rows(file: FileResult) -> list[tuple[int, Link | None, list[Finding]]]:
    """Each finding stands beside the link that it is about, or in a row of its own."""
    rows: list[tuple[int, Link | None, list[Finding]]] = [(link.line, link, []) for link in file.steps]
    for finding in file.findings:
        near = [
            row
            for row in rows
            if row[1] and (row[0] == finding.line or finding.span.start in range(row[1].span.start, row[1].span.end))
        ]
        if best := max(near, key=lambda row: _nearness(row[1], finding), default=None):
            best[2].append(finding)
        else:
            rows.append((finding.line, None, [finding]))
    return sorted(rows, key=lambda row: row[0])


def _nearness(link: Link | None, finding: Finding) -> tuple[bool, bool]:
    """A link's place is that of its right side."""
    assert link
    return link.verdict == "refuted", link.span.start <= finding.span.start < link.span.end


def _label(latex: str) -> str:
    """For a drawing or a title, where there is only text."""
    return re.sub(r"_(\d+)", lambda index: index[1].translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")), plain(latex))


def _height(panel: Panel) -> int:
    return _PANEL_WIDTH if panel.is_plane else _CURVES_HEIGHT


def _placed(points: Points, panel: Panel) -> list[tuple[float, float]]:
    (left, right), (bottom, top) = panel.x_range, panel.y_range
    return [
        (round(_PANEL_WIDTH * (x - left) / (right - left), 1), round(_height(panel) * (top - y) / (top - bottom), 1))
        for x, y in points
    ]


def _ticks(ends: tuple[float, float]) -> list[float]:
    low, high = ends
    digit, power = f"{(high - low) / 5:.0e}".split("e")
    step = float(f"{next(n for n in (1, 2, 5, 10) if n >= int(digit))}e{power}")
    return [n * step for n in range(int(low // step), int(high // step) + 1) if low <= n * step <= high]
