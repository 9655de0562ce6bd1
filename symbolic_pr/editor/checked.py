"""The result of a check in the editor's terms: diagnostics, quick fixes and hovers."""

import re
from bisect import bisect_right

from lsprotocol import types
from pygls.workspace import PositionCodec

from ..expr.nodes import Span
from ..notes.results import FileResult, Finding, Link, Severity
from ..proof.words import Language
from ..report.annotations import message_lines
from ..report.messages import as_text, markdown_text, printable
from ..report.translation import sentence, translated

SOURCE = "symbolic-pr"
_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.NOTE: types.DiagnosticSeverity.Information,
}


class Checked:
    def __init__(self, text: str, result: FileResult, codec: PositionCodec, language: Language) -> None:
        """`text` is the editor's, with its own line ends. The codec counts characters in the editor's units."""
        self.text, self._links, self._codec, self._language = text, result.links, codec, language
        # An editor opens many a page that is no lecture.
        self._findings = [finding for finding in result.findings if finding.code != "no-formulas"]
        self._plain = re.sub(r"\r\n?", "\n", text)
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", self._plain))]

    def diagnostics(self) -> list[types.Diagnostic]:
        return list(map(self._diagnostic, self._findings))

    def quick_fixes(self, uri: str, asked: types.Range) -> list[types.CodeAction]:
        """For the findings in the lines that are asked about."""
        actions = []
        for finding in self._findings:
            place = self._range(finding.span)
            if (
                finding.fix
                and finding.is_fixable
                and place.start.line <= asked.end.line
                and asked.start.line <= place.end.line
            ):
                edit = types.WorkspaceEdit(changes={uri: [types.TextEdit(place, finding.fix)]})
                title = translated(f"Write {printable(finding.fix)}", self._language)
                kind = types.CodeActionKind.QuickFix
                actions.append(types.CodeAction(title, kind, [self._diagnostic(finding)], is_preferred=True, edit=edit))
        return actions

    def hover(self, position: types.Position) -> types.Hover | None:
        """Of the link whose last side is under the cursor. Its first side counts too, if it is in the same line."""
        for link in self._links:
            line_start = self._line_starts[bisect_right(self._line_starts, link.span.start) - 1]
            left = self._plain.rfind(link.left.source, line_start, link.span.start) if link.right else -1
            place = self._range(Span(link.span.start if left < 0 else left, link.span.end))
            if place.start <= position < place.end:
                return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, self._explained(link)), place)
        return None

    def _explained(self, link: Link) -> str:
        sentences = [as_text(sentence(link.reason, self._language))]
        if link.hint:
            sentences.append(sentence(f"to have it checked: {link.hint}", self._language))
        for finding in self._findings:
            if link.verdict == "refuted" and finding.span.start < link.span.end and link.span.start < finding.span.end:
                sentences += message_lines(finding, self._language)[1:]
        verdict = translated(link.verdict, self._language)
        return f"**{verdict}**: " + "\n\n".join(markdown_text(printable(each)) for each in sentences)

    def _diagnostic(self, finding: Finding) -> types.Diagnostic:
        message, severity = "\n".join(message_lines(finding, self._language)), _SEVERITIES[finding.severity]
        return types.Diagnostic(self._range(finding.span), message, severity, code=finding.code, source=SOURCE)

    def _range(self, span: Span) -> types.Range:
        return types.Range(self._position(span.start), self._position(span.end))

    def _position(self, offset: int) -> types.Position:
        line = bisect_right(self._line_starts, offset) - 1
        return types.Position(line, self._codec.client_num_units(self._plain[self._line_starts[line] : offset]))
