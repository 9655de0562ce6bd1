"""The labels of formulas, and the places that cite them."""

import re
from dataclasses import replace

from ...expr.nodes import Span
from .draft import FORMULA, Citation, Draft, Formula

_NUMBER = r"\d+(?:[.-]\d+)*[a-z]?"
_WITHIN = re.compile(
    r"\\(?:label|tag\*?)\s*\{((?:[^{}]|\{[^{}]*\})*)\}"
    r"|\(\\#([\w:/-]+)\)"  # bookdown
    rf"|\\l?eqno\s*\{{?\(?({_NUMBER})\)?\}}?"
    rf"|(?:\\q?quad\s*){{1,9}}\(({_NUMBER})\)(?=\s*(?:\Z|\\\\|\\end))"
)
_AFTER = re.compile(
    r"[ \t]*\(([^\s()\ue000]+)\)[ \t]*$"  # MyST
    r"|\s{0,3}\{ *#(eq[-:][^\s}]+)[^}\n]*\}"  # Quarto, pandoc-crossref
    r"|\s{0,3}:eqlabel:`([^`\n]+)`",  # d2l
    re.MULTILINE,
)
_CITATION = re.compile(
    r"\\(?:eq|c|C|auto|v)?ref\*?\s*\{([^{}]+)\}|\\@ref\(([^()\s]+)\)"
    r"|(?:\{(?:eq|numref|ref|math:numref)\}|:(?:eq|eqref|numref):)`(?:[^`<\n]*<)?([^`>\n]+)>?`"
    r"|(?<!\w)@(eq[-:][\w:-]*\w)|\[\]\(#([^()\s]+)\)"
)
_BY_NUMBER = re.compile(r"[(（]([^\s()（）]{1,12})[)）]")
_TARGET = re.compile(r"\\label\s*\{[^{}]*\}|^\([^\s()]+\)=[ \t]*$|:label:`[^`\n]*`", re.MULTILINE)


def resolve_references(draft: Draft) -> None:
    """Labels and citations leave both layers. A "formula" that held nothing else is no longer one."""
    prose = str(draft.prose)
    for match in _CITATION.finditer(str(draft.math)):
        draft.citations += (Citation(match.start(), name.strip()) for name in _named(match).split(","))
        (draft.math.blank if prose[match.start()] == FORMULA else draft.erase)(Span(*match.span()))
    labelled = [_labelled(draft, formula, prose) for formula in draft.formulas]
    draft.formulas = []
    for formula in labelled:
        if draft.math[formula.span].strip(" \t\n()"):
            draft.formulas.append(formula)
        else:
            draft.prose.put(formula.outer.start, draft.text[slice(*formula.outer)])
            draft.erase(formula.outer)
    for match in _TARGET.finditer(str(draft.prose)):
        draft.erase(Span(*match.span()))
    labels = {label for formula in draft.formulas for label in formula.labels}
    prose = str(draft.prose)
    for match in _BY_NUMBER.finditer(str(draft.math)) if labels else ():
        # Within a formula, f(3) cites nothing, and \overset{(3)}{=} or $(3)$ does.
        stands_alone = re.search(
            r"(?:^|[$]|(?:set|rel)\{|\\text\{[^{}]*)\Z", draft.text[max(match.start() - 40, 0) : match.start()]
        )
        if match[1] in labels and (prose[match.start()] != FORMULA or stands_alone):
            draft.citations.append(Citation(match.start(), match[1]))
    draft.citations.sort()


def _labelled(draft: Draft, formula: Formula, prose: str) -> Formula:
    labels, start = list(formula.labels), formula.span.start
    for match in _WITHIN.finditer(draft.math[formula.span]):
        labels.append(_named(match).strip("()（）$ "))
        draft.math.blank(Span(start + match.start(), start + match.end()))
    if formula.is_display and (after := _AFTER.match(prose, formula.outer.end)):
        labels.append(_named(after))
        draft.erase(Span(*after.span()))
    return replace(formula, labels=tuple(labels)) if labels else formula


def _named(match: re.Match[str]) -> str:
    return "".join(match.groups(""))
