"""The numeric questions of an exam as Moodle XML: one category for a question, and one cloze question for a variant."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from markupsafe import Markup, escape

from ..exam.paper import Item, Paper
from ..exam.variants import has_tied_spectrum
from ..problems.solution import Solution, leaves
from ..proof.words import Language, spoken
from . import html, phrases
from .messages import printable
from .solutions import as_plain

_MOST_BLANKS = 40
_COUNTS = {"updates", "stopped_after"}


def quiz(papers: Sequence[Paper], language: Language) -> bytes | None:
    """None if no question has a number as an answer."""
    root = Element("quiz")
    title = as_plain(papers[0].title, language).replace("/", "//")
    for place, items in enumerate(zip(*(paper.items for paper in papers), strict=True)):
        name = spoken(phrases.QUESTION, language).format(place + 1)
        # A question that does not vary is the same object in every paper.
        is_varied = items[0] is not items[-1]
        asked = [(n, item) for n, item in enumerate(items if is_varied else items[:1], 1) if _blanks(item.solution)]
        if asked:
            _text(SubElement(root, "question", type="category"), "category", f"$course$/top/{title}/{name}")
        for number, item in asked:
            _question(root, f"{name}, {spoken(phrases.VARIANT, language).format(number)}", item, language)
    indent(root)
    return tostring(root, encoding="UTF-8", xml_declaration=True) if len(root) else None


def _text(parent: Element, tag: str, text: str, **attributes: str) -> None:
    SubElement(SubElement(parent, tag, attributes), "text").text = str(text)


def _question(root: Element, name: str, item: Item, language: Language) -> None:
    question = SubElement(root, "question", type="cloze")
    parts = html.templates(language, _words, _math).get_template("moodle.html.j2").module
    _text(question, "name", name)
    _text(question, "questiontext", parts.question(item.solution, _blanks(item.solution)).strip(), format="html")  # type: ignore[attr-defined]
    _text(question, "generalfeedback", parts.feedback(item.solution).strip(), format="html")  # type: ignore[attr-defined]


def _words(text: str) -> str:
    """A brace could open a blank, and a backslash or two dollar signs a formula."""
    return str(escape(printable(text))).replace("{", "&#123;").replace("\\", "\\\u200b").replace("$", "$\u200b")


def _math(latex: str) -> str:
    # A colon after a brace and digits could open a blank.
    latex = re.sub(r"(?<!\\):", "{:}", latex.replace(r"\allowbreak ", ""))
    return str(Markup(r"\({}\)").format(latex))


def _blanks(solution: Solution) -> list[tuple[str, list[list[str]]]]:
    """Each label with its rows of blanks. An answer that is not unique has none."""
    free = {"whitening", *(("axes", "scores") if has_tied_spectrum(solution) else ())}
    found = []
    for key, answer in solution.answers.items():
        values = leaves(value := answer.value)
        is_numeric = 0 < len(values) <= _MOST_BLANKS and all(isinstance(entry, int | float) for entry in values)
        if is_numeric and answer.is_listed and key not in free:
            rows = value if isinstance(value, list) and isinstance(value[0], list) else [values]
            found.append(
                (
                    answer.label,
                    [[_blank(entry, max(map(abs, values)), is_count=key in _COUNTS) for entry in row] for row in rows],
                )
            )
    return found


def _blank(value: float, largest: float, *, is_count: bool) -> str:
    """The tolerance is half a unit of the third significant digit."""
    if abs(value) <= 1e-13 * largest:
        return "{1:NUMERICAL:=0:0}"
    tolerance = 0 if is_count else Decimal("5.01").scaleb(math.floor(math.log10(abs(value))) - 3)
    return f"{{1:NUMERICAL:={Decimal(f'{value:.10g}'):f}:{Decimal(tolerance):f}}}"
