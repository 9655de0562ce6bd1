"""The finished page."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ...expr.nodes import Span
from ...latex.macros import Defined, Macro, Macros
from . import markdown, tex
from .definitions import all_definitions, delimiters
from .draft import FORMULA, Draft
from .headings import headings_of
from .notebook import Origin
from .overlays import looked_through, resolve_overlays
from .references import resolve_references

MARKDOWN_SUFFIXES = {".md", ".markdown", ".qmd", ".rmd", ".ipynb"}
NOTE_SUFFIXES = MARKDOWN_SUFFIXES | {".txt", ".tex"}


class Source:
    """Three texts of one length, and what was found in them.

    `text` is the file. `math` is what the parser reads, with spaces for all markup that is not mathematics. `prose`
    has `FORMULA` for each character of a formula, and spaces for markup, code and comments. Mathematics that is not
    among the `formulas` is `unclosed` or `skipped`.
    """

    def __init__(
        self, text: str, suffix: str = ".md", macros: Macros | None = None, origins: Sequence[Origin] = ()
    ) -> None:
        """`macros` come from other files. `origins` place each line of a notebook's text in its file."""
        self.text = re.sub(r"\r\n?", "\n", text)
        draft = Draft(self.text)
        self._origins, self._line_starts, self._inherited = origins, draft.line_starts, macros or {}
        self._latest_macros: tuple[int, Macros] | None = None
        self._read(draft, suffix.lower())
        self.math, self.prose, self.headings = str(draft.math), str(draft.prose), headings_of(draft)
        self.formulas, self.citations = draft.formulas, draft.citations
        self.unclosed, self.skipped = draft.unclosed, sorted(draft.skipped)

    def _read(self, draft: Draft, suffix: str) -> None:
        if suffix == ".tex":
            tex.hide_unread(draft)
            known = self._take_definitions(draft, all_definitions(str(draft.math)))
            tex.read_tex(draft, known, delimiting := delimiters(known))
        else:
            cells = self._cells(draft)
            indented = markdown.hide_blocks(draft, cells)
            uncommented = re.sub(r"(?<![\\\d{])%(?!\}).*", lambda comment: " " * len(comment[0]), str(draft.math))
            known = self._take_definitions(
                draft, [*markdown.front_matter_macros(self.text), *all_definitions(uncommented)]
            )
            delimiting = delimiters(known)
            markdown.read_markdown(draft, cells, indented, delimiting, is_plain=suffix not in MARKDOWN_SUFFIXES)
        # The parser is given only what a macro adds to the mathematics.
        self._inner = {
            macro: looked_through(delimiting[name].inner if name in delimiting else macro, known)
            for name, macro in known.items()
        }
        self._demote_hidden_definitions(draft)
        # A comment may hold a fence, which was found first.
        draft.cases = [case for case in draft.cases if not draft.is_hidden(case.span.start)]
        shown = (formula for formula in draft.formulas if not draft.prose[formula.outer].strip(FORMULA))
        draft.formulas = sorted(shown, key=lambda formula: formula.outer)
        resolve_overlays(draft, known)
        resolve_references(draft)
        tex.mark_sections(draft)
        ends = [formula.outer.end for formula in draft.formulas]
        for number in {bisect_right(ends, request) for request in draft.ignore_requests} - {len(ends)}:
            draft.formulas[number] = replace(draft.formulas[number], is_ignored=True)

    def _cells(self, draft: Draft) -> list[Span]:
        """Nothing open in a notebook's cell goes on in the next, nor from one line of an Office file to the next."""
        pairs = enumerate(pairwise(self._origins), 1)
        firsts = [row for row, (above, here) in pairs if here.cell is None or above.cell != here.cell]
        return [draft.rows(*rows) for rows in pairwise([0, *firsts, len(draft.line_starts)])]

    def _take_definitions(self, draft: Draft, found: list[Defined]) -> dict[str, Macro]:
        self._defined = found
        for defined in found:
            draft.math.blank(defined.span)
            if draft.prose[defined.span][:1] != FORMULA:
                draft.prose.blank(defined.span)
        return {**self._inherited} | {defined.name: defined.macro for defined in found}

    def _demote_hidden_definitions(self, draft: Draft) -> None:
        """A definition in a comment counts only where there is no other."""
        self._fallbacks = {
            defined.name: defined.macro for defined in self._defined if draft.is_hidden(defined.span.start)
        }
        self._defined = [defined for defined in self._defined if not draft.is_hidden(defined.span.start)]

    def macros_at(self, position: int) -> Macros:
        """The last definition before the place counts. A web page also knows those that come later."""
        count = bisect_right(self._defined, position, key=lambda defined: defined.span.start)
        if self._latest_macros is None or self._latest_macros[0] != count:
            earlier, later = (
                {d.name: d.macro for d in part} for part in (self._defined[:count], self._defined[count:][::-1])
            )
            known = self._fallbacks | later | {**self._inherited} | earlier
            self._latest_macros = count, {name: self._inner.get(macro, macro) for name, macro in known.items()}
        return self._latest_macros[1]

    def has_macros_of(self, other: "Source") -> bool:
        own, others = ((each._defined, each._inherited, each._fallbacks) for each in (self, other))
        return own == others

    def row_of(self, position: int) -> int:
        """In the text, which for a notebook is not the file."""
        return bisect_right(self._line_starts, position)

    def line_of(self, position: int) -> int:
        return self._origins[self.row_of(position) - 1].line if self._origins else self.row_of(position)

    def cell_of(self, position: int) -> int | None:
        return self._origins[self.row_of(position) - 1].cell if self._origins else None

    def column_of(self, position: int) -> int:
        return position - self._line_starts[self.row_of(position) - 1] + 1

    def line_span(self, line: int) -> Span:
        return Span(self._start_of(line - 1), self._start_of(line) - (line < len(self._line_starts)))

    def _start_of(self, row: int) -> int:
        return self._line_starts[row] if row < len(self._line_starts) else len(self.text)
