"""A round or square bracket of an equation that has no partner, in it or beside it.

    y = ln(1 + exp(x)

Intervals, labels such as "1)", one-sided brackets and formulas that go on in the next display are left alone.
"""

import re
from collections.abc import Iterator, Sequence

from ...latex.tokens import Item
from ..model.page import Page, Passage
from ..suspicion import Suspicion, plain

_OPENERS, _CLOSERS = {"(", "["}, {")", "]"}
_NEIGHBOURHOOD = 80
_LABEL = re.compile(r"(?:^|\\\\|\\q?quad|[&{,;])\s*(?:\\[,; ]\s*)*\w{1,3}\}?\s*$")
# \left. and \right., a closing bar with limits, and the intervals ]0, 1] and [0, 1[.
_ONE_SIDED = re.compile(
    r"\\(?:left|right)\s*\.|\\right\s*\|_|(?:\\in|∈|=|\\cup|\\times)\s*(?:\\left)?\s*\]|,[^,\[\]]*\[\s*(?:$|[,.;])"
)


def unpaired_bracket(page: Page, passage: Passage) -> Iterator[Suspicion]:
    source, formula = page.source, passage.formula
    members = (m for chain in passage.chains for m in (*chain.listed_before, *chain.members, *chain.listed_after))
    loose = [item for member in members for item in _all_items(member.items) if item.kind in _OPENERS | _CLOSERS]
    if not passage.has_equation or len({item.kind in _OPENERS for item in loose}) != 1:
        return
    text, direction = source.math[slice(*formula.span)], 1 if loose[0].kind in _OPENERS else -1
    is_label = direction < 0 and _LABEL.search(source.math[formula.span.start : loose[0].span.start])
    has_limits = loose[0].kind == "]" and source.math.startswith(("_", "^"), loose[0].span.end)
    if _surplus(text) * direction <= 0 or is_label or has_limits or _ONE_SIDED.search(text):
        return
    prose = source.prose[max(formula.outer.start - _NEIGHBOURHOOD, 0) : formula.outer.end + _NEIGHBOURHOOD]
    others = (other for other in page.passages[max(passage.number - 2, 0) : passage.number + 3] if other is not passage)
    beside = [prose, *(source.math[slice(*other.formula.span)] for other in others)]
    if not any(_surplus(part) * direction < 0 for part in beside):
        fate = "is never closed" if direction > 0 else "was never opened"
        yield plain("bracket", loose[0].span, f"this bracket, or one inside it, {fate}")


def _all_items(items: Sequence[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        for part in item.parts:
            yield from _all_items(part)


def _surplus(text: str) -> int:
    return sum(map(text.count, "([（")) - sum(map(text.count, ")]）"))
