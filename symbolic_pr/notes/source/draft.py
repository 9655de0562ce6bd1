"""The parts of a page, and the page while a reader marks it up."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import lru_cache
from io import StringIO
from typing import NamedTuple

from ...expr.nodes import Span

# In `prose`, this stands for each character of a formula.
FORMULA = "\ue000"
# In the text of an Office file, these stand for what could not be read.
MATHTYPE, PICTURE, UNCONVERTED = "⟦MathType⟧", "⟦picture⟧", "⟦equation⟧"
# Below every section.
CASE_LEVEL = 7
_IGNORE = "symbolic-pr: ignore"
_SPACES, _BRACE = re.compile(r"\s*"), re.compile(r"\\.|[{}]", re.DOTALL)
_LOOKS_LIKE_MATHEMATICS = re.compile(
    r"\$\$(?:(?!\$\$)[\s\S])+\$\$|\\\[|\\begin\{(?:equation|align|gather|eqnarray|multline)|\.\. math::"
    r"|:math:`|```\{?math|\$(?=[^$\n]*(?:\\[A-Za-z]{2}|[=^]))[^\s$][^$\n]*(?<!\s)\$(?!\w)"
)


@dataclass(frozen=True)
class Formula:
    """`span` is the mathematics, and `outer` includes its delimiters. `labels` are the names that cite it."""

    span: Span
    outer: Span
    is_display: bool
    is_ignored: bool = False
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Heading:
    """An environment or directive has a `kind`, such as "example", and a heading without one marks its end.

    A proof or solution that directly follows its theorem or exercise is one level below it.
    """

    position: int
    level: int
    opens_case: bool
    kind: str = ""


class Citation(NamedTuple):
    position: int
    label: str


class Skipped(NamedTuple):
    """Mathematics that is not among the formulas. It counts as unchecked, for this reason."""

    span: Span
    reason: str


class Case(NamedTuple):
    """A theorem-like environment or directive."""

    span: Span
    kind: str


class Layer:
    """A text that is overwritten in place, so that every offset stays."""

    def __init__(self, text: str) -> None:
        self._buffer = StringIO(text, newline="")

    def put(self, position: int, text: str) -> None:
        self._buffer.seek(position)
        self._buffer.write(text)

    def blank(self, span: Span) -> None:
        """Line ends stay."""
        self.put(span.start, "\n".join(" " * len(row) for row in self[span].split("\n")))

    def __getitem__(self, span: Span) -> str:
        self._buffer.seek(span.start)
        return self._buffer.read(max(span.end - span.start, 0))

    def __str__(self) -> str:
        return self._buffer.getvalue()


class Draft:
    """`math` is what the parser will read, and `prose` is where formulas are looked for."""

    def __init__(self, text: str) -> None:
        self.text, self.math, self.prose = text, Layer(text), Layer(text)
        self.line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self.formulas: list[Formula] = []
        self.unclosed: list[Span] = []
        self.skipped: list[Skipped] = []
        self.cases: list[Case] = []
        self.citations: list[Citation] = []
        # The level of the section that begins at each position.
        self.levels: dict[int, int] = {}
        self._hidden: list[Span] = []
        self.ignore_requests: list[int] = []

    def row_at(self, position: int) -> int:
        """Counted from 0."""
        return bisect_right(self.line_starts, position) - 1

    def rows(self, first: int, after: int) -> Span:
        starts = self.line_starts
        return Span(*(starts[row] if row < len(starts) else len(self.text) for row in (first, after)))

    def erase(self, span: Span) -> None:
        """Markup, which is neither mathematics nor prose."""
        self.math.blank(span)
        self.prose.blank(span)

    def hide(self, span: Span) -> None:
        """What the page does not show as text, such as code."""
        self.erase(span)
        first, after = (bisect_left(self._hidden, at, key=lambda hidden: hidden.start) for at in span)
        self._hidden[first:after] = [span]

    def is_hidden(self, position: int) -> bool:
        number = bisect_right(self._hidden, position, key=lambda span: span.start) - 1
        return number >= 0 and position < self._hidden[number].end

    def hide_comment(self, span: Span) -> None:
        if _IGNORE in self.text[span.start : span.end]:
            self.ignore_requests.append(span.start)
        self.hide(span)
        # A line that holds only a comment does not end its paragraph.
        line_start = self.line_starts[self.row_at(span.start)]
        if line_start and span.start - line_start < 200 and not self.text[line_start : span.start].strip():
            self.prose.put(line_start - 1, " ")

    def skip(self, span: Span, reason: str) -> None:
        """Hides text that the author may have meant to be read, and counts the formulas in it."""
        found = _LOOKS_LIKE_MATHEMATICS.finditer(self.text, *span)
        self.skipped += (Skipped(Span(*match.span()), reason) for match in found)
        self.hide(span)

    def add(self, formula: Formula) -> None:
        self.formulas.append(formula)
        self.prose.put(formula.outer.start, FORMULA * (formula.outer.end - formula.outer.start))


def group_at(text: str, position: int, end: int) -> Span | None:
    """The braces that open at the position, or after spaces there, with what they hold."""
    start = _SPACES.match(text, position, end).end()  # type: ignore[union-attr]
    closing = _group_ends(text).get(start)
    return Span(start, closing) if closing and closing <= end else None


@lru_cache(maxsize=1)
def _group_ends(text: str) -> dict[int, int]:
    ends, opened = {}, []
    for unit in _BRACE.finditer(text):
        if unit[0] == "{":
            opened.append(unit.start())
        elif unit[0] == "}" and opened:
            ends[opened.pop()] = unit.end()
    return ends


def inside(group: Span) -> Span:
    return Span(group.start + 1, group.end - 1)
