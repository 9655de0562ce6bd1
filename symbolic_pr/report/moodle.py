"""The numeric questions of an exam as Moodle XML: one category for a question, and one cloze question for a variant."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from markupsafe import Markup, escape

from ..exam.paper import Item, Paper
from ..exam.scheme import apportioned
from ..problems.forms import Counts, leaves
from ..problems.solution import Answer
from ..proof.words import Language, spoken
from . import html, phrases
from .messages import printable
from .solutions import as_plain

_MOST_BLANKS = 40


def quiz(papers: Sequence[Paper], language: Language) -> bytes | None:
    """None if no question has a number as an answer."""
    root = Element("quiz")
    title = as_plain(papers[0].title, language).replace("/", "//")
    # A weight is a whole number, and a quiz rescales its total.
    unit = 0.5 if any(item.marks % 1 for item in papers[0].items) else 1
    for place, items in enumerate(zip(*(paper.items for paper in papers), strict=True)):
        name = spoken(phrases.QUESTION, language).format(place + 1)
        asked = [(n, item) for n, item in enumerate(items if items[0].is_varied else items[:1], 1) if _numeric(item)]
        if asked:
            _text(SubElement(root, "question", type="category"), "category", f"$course$/top/{title}/{name}")
        for number, item in asked:
            _question(
                root,
                f"{name}, {spoken(phrases.VARIANT, language).format(number)}",
                item,
                round(item.marks / unit),
                language,
            )
    indent(root)
    return tostring(root, encoding="UTF-8", xml_declaration=True) if len(root) else None


def _text(parent: Element, tag: str, text: str, **attributes: str) -> None:
    SubElement(SubElement(parent, tag, attributes), "text").text = str(text)


def _question(root: Element, name: str, item: Item, weight: int, language: Language) -> None:
    question = SubElement(root, "question", type="cloze")
    parts = html.templates(language, _words, _math).get_template("moodle.html.j2").module
    _text(question, "name", name)
    _text(question, "questiontext", parts.question(item, _blanks(item, weight)).strip(), format="html")  # type: ignore[attr-defined]
    _text(question, "generalfeedback", parts.feedback(item).strip(), format="html")  # type: ignore[attr-defined]


def _words(text: str) -> str:
    """A brace could open a blank, and a backslash or two dollar signs a formula."""
    return str(escape(printable(text))).replace("{", "&#123;").replace("\\", "\\\u200b").replace("$", "$\u200b")


def _math(latex: str) -> str:
    # A colon after a brace and digits could open a blank.
    latex = re.sub(r"(?<!\\):", "{:}", latex.replace(r"\allowbreak ", ""))
    return str(Markup(r"\({}\)").format(latex))


def _numeric(item: Item) -> dict[str, Answer]:
    """The answers that can have blanks. One that is not unique has none."""
    return {
        key: answer
        for section in item.sections
        for key, answer in section.solution.answers.items()
        if answer.form.is_unique
        and 0 < len(values := leaves(answer.value)) <= _MOST_BLANKS
        and all(isinstance(entry, int | float) for entry in values)
    }


def _blanks(item: Item, weight: int) -> dict[str, list[list[str]]]:
    """The rows of blanks of each answer. Their weights add up to `weight`, the question's mark in Moodle."""
    answers = _numeric(item)
    sizes = {key: len(leaves(answer.value)) for key, answer in answers.items()}
    # Every blank should count, so the longest answers go while there are more blanks than marks.
    while len(sizes) > 1 and sum(sizes.values()) > weight:
        del sizes[max(sizes, key=sizes.__getitem__)]
    shares = {key: share or 0.5 for section in item.sections for key, share in section.shares.items() if key in sizes}
    totals = dict(zip(shares, apportioned(weight, list(shares.values())), strict=True))
    while len(sizes) > 1 and (short := next((key for key in sizes if totals[key] < sizes[key]), None)):
        totals[max(sizes, key=lambda key: totals[key] - sizes[key])] -= 1
        totals[short] += 1
    found = {}
    for key, size in sizes.items():
        value, is_count = answers[key].value, isinstance(answers[key].form, Counts)
        weights, largest = iter(apportioned(totals[key], [1] * size)), max(map(abs, leaves(value)))
        found[key] = [
            [_blank(next(weights), entry, largest, is_count=is_count) for entry in row] for row in _rows(value)
        ]
    return found


def _rows(value: Any) -> list[list[float]]:
    is_table = isinstance(value, list) and isinstance(value[0], list)
    return [row for part in value for row in _rows(part)] if is_table else [leaves(value)]


def _blank(weight: int, value: float, largest: float, *, is_count: bool) -> str:
    """The tolerance is half a unit of the third significant digit."""
    if abs(value) <= 1e-13 * largest:
        return f"{{{weight}:NUMERICAL:=0:0}}"
    tolerance = 0 if is_count else Decimal("5.01").scaleb(math.floor(math.log10(abs(value))) - 3)
    return f"{{{weight}:NUMERICAL:={Decimal(f'{value:.10g}'):f}:{Decimal(tolerance):f}}}"
