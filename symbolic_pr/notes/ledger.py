"""Collects the links and findings of one file, and gives them their places."""

import re
from collections import Counter
from functools import cache

from ..expr.nodes import Span
from ..proof.verdict import Counterexample, Decision
from .chain import ChainInContext
from .document import Document, Passage
from .repair import Repair, balanced
from .results import Finding, Link, Severity, Side
from .statements import is_quoted_as_wrong

_AROUND_A_FORMULA = re.compile(
    r"\\(?:label|tag|nonumber|notag|\w+brace|\w*color\w*|boxed|\w*cancel|\w+set|text|pause|only|uncover|onslide)\b"
    r"|\\\\|&|(?<![\\\d])%|<!--"
)


class Ledger:
    def __init__(self, document: Document) -> None:
        self.document, self.source = document, document.source
        # The findings of one long line share its text.
        self._row = cache(lambda row: self.source.text[slice(*self.source.line_span(row))])
        self.links: list[Link] = []
        self.findings: list[Finding] = []

    def side(self, context: ChainInContext, link: int, offset: int) -> Side:
        """A side that is one of a list is quoted with the whole list."""
        chain = context.chain
        member = chain.members[link + offset]
        listed = [
            *chain.listed_before * (member is chain.members[0]),
            member,
            *chain.listed_after * (member is chain.members[-1]),
        ]
        span = balanced(self.source.text, Span(listed[0].span.start, listed[-1].span.end))
        source = " ".join(self.source.math[slice(*span)].split()) if member.items else ""
        read = (lambda: context.shown(link)[offset]) if len(listed) == 1 else lambda: None
        return Side(source, read, self.source.macros_at(span.start))

    def link(
        self, passage: Passage, at: Span, decision: Decision, left: Side, relation: str = "", right: Side | None = None
    ) -> None:
        line, is_display = self.source.line_of(at.start), passage.formula.is_display
        self.links.append(Link(line, decision.verdict, decision.reason, is_display, left, relation, right, at))

    def remark(
        self,
        span: Span,
        severity: Severity,
        code: str,
        message: str,
        *,
        repair: Repair | None = None,
        fix_reason: str | None = None,
        counterexample: Counterexample | None = None,
    ) -> None:
        span = repair.span if repair else balanced(self.source.text, span)
        line, column = self.source.line_of(span.start), self.source.column_of(span.start)
        excerpt = self._row(self.source.row_of(span.start))
        fix, fix_reason = (repair.text, fix_reason) if repair else (None, None)
        cell = self.source.cell_of(span.start)
        # A formula that the text shows as an error is to stay, and a fix is the bare formula.
        lost = Counter(_AROUND_A_FORMULA.findall(self.source.text, *span)) - Counter(
            _AROUND_A_FORMULA.findall(fix or "")
        )
        is_fixable = bool(fix) and severity is Severity.ERROR and not lost
        details = fix, fix_reason, counterexample, cell, is_fixable
        self.findings.append(Finding(line, column, severity, code, message, span, excerpt, *details))

    def accuse(
        self,
        passage: Passage,
        span: Span,
        code: str,
        decision: Decision,
        repair: Repair | None = None,
        fix_reason: str | None = None,
    ) -> None:
        """An error, unless the prose itself shows the formula as one."""
        severity, message = Severity.ERROR, decision.reason
        if is_quoted_as_wrong(self.document, passage):
            severity, code, message = (
                Severity.NOTE,
                "quoted-error",
                f"the text shows this as an error, and it is: {message}",
            )
        self.remark(
            span, severity, code, message, repair=repair, fix_reason=fix_reason, counterexample=decision.counterexample
        )
