"""A sign that was typed twice, or two that cannot stand together.

    y = a + + b

What programmers type, such as == and >>, is left alone, and so is a minus before a negative term.
"""

from collections.abc import Iterator

from ...expr.nodes import Span
from ..model.glyphs import Glyph, calls_in
from ..model.page import Page, Passage
from ..suspicion import Suspicion, plain

_SIGNS = frozenset({"+", "-", "·", "×", "/", ",", "relation"})
_NO_TERMS = _SIGNS - {","} | {"text"}
_TERMS = {"letter", "digit"}
_RELATIONS = frozenset("=<>≤≥∈∼≈∝")


def doubled_sign(page: Page, passage: Passage) -> Iterator[Suspicion]:
    for row in passage.rows:
        for place in range(len(row) - 2):
            first, second, following = row[place : place + 3]
            is_between_terms = (
                first.kind in _SIGNS and place > 0 and _NO_TERMS.isdisjoint((row[place - 1].kind, following.kind))
            )
            # Bars around the signs, as in |++|, are a picture.
            is_between_terms = is_between_terms and not row[place - 1].kind == following.kind == "|"
            if not (is_between_terms or first.kind == "partial") or first.head == second.head:
                continue
            between = page.source.text[first.head.end : second.head.start]
            if not between.strip() and _clash(first, second, following, is_spaced=bool(between)):
                yield plain(
                    "doubled-sign", Span(first.span.start, second.span.end), "one of these two signs is too many"
                )


def doubled_bar(_page: Page, passage: Passage) -> Iterator[Suspicion]:
    """A probability has one bar before all its conditions. Two that follow a letter enclose no absolute value."""
    for inside in (arguments for head, arguments in calls_in(passage.rows) if head.text in {"p", "P"}):
        bars = [place for place, glyph in enumerate(inside) if glyph.kind in {"|", "mid"}]
        if len(bars) == 2 and all(0 < place < len(inside) - 1 and inside[place - 1].kind in _TERMS for place in bars):
            yield plain(
                "doubled-sign", inside[bars[1]].span, "this probability already has a bar before its conditions"
            )


def _clash(first: Glyph, second: Glyph, following: Glyph, *, is_spaced: bool) -> bool:
    if first.kind == second.kind == "relation":
        pair = first.text + second.text
        is_typed = pair in {"<<", ">>", "<>", "><", "=<", "=>", "<=", ">=", "≈<", "≈>", "=∼", "∼="} or (
            pair == "==" and not is_spaced
        )
        # The < and > of an inner product may follow or precede any relation.
        return set(pair) <= _RELATIONS and not is_typed and second.text != "<" and first.text != ">"
    if first.kind == second.kind == "-":
        # Two dashes may lead to the number of an equation.
        is_a_tag = following.kind == "()" and all(glyph.kind == "digit" for glyph in following.parts[0])
        return not is_spaced and following.kind != "digit" and not is_a_tag
    return first.kind == second.kind and first.kind in {"+", "×", ",", "partial"}
