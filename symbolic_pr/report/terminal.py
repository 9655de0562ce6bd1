"""Results as text. Findings look like a compiler's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.text import Text

from ..proof.verdict import Verdict
from .messages import as_text, plain_math

if TYPE_CHECKING:
    from ..notes.results import CheckResult, Finding
    from ..notes.verify import Verification
    from ..proof.derivation import Derivation

_COLOURS = {
    "error": "bold red", "warning": "bold yellow", "note": "bold cyan", "proved": "green", "confirmed": "green",
    "refuted": "bold red", "definition": "dim", "unchecked": "yellow",
}  # fmt: skip
_CONTEXT, _LONGEST_MARK = 24, 110


def _label(word: str, suffix: str = "") -> tuple[str, str]:
    return word + suffix, _COLOURS[word]


def _printable(text: str) -> str:
    """Notes may hold control characters, which must not steer the terminal."""
    return "".join(c if c.isprintable() else " " for c in text)


def check_lines(result: CheckResult, shown: Sequence[Verdict] = ()) -> Iterator[Text]:
    for file in result.files:
        for finding in file.findings:
            yield from _finding_lines(file.path, finding)
        links = [link for link in file.links if link.verdict in shown]
        for link in links:
            yield Text.assemble(f"{file.path}:{link.line}: ", _label(link.verdict), " ", _printable(as_text(link.reason)))
        yield from [Text()] * bool(links)
    has_hidden = Verdict.UNCHECKED not in shown and any(link.verdict is Verdict.UNCHECKED for link in result.links)
    yield Text(result.summary + " (--show unchecked)" * has_hidden)


def _finding_lines(path: str, finding: Finding) -> Iterator[Text]:
    label = _label(finding.severity, f"[{finding.code}]")
    yield Text.assemble((f"{path}:{finding.line}:{finding.column}: ", "bold"), label, " ", _printable(as_text(finding.message)))
    if length := min(finding.span.end - finding.span.start, _LONGEST_MARK):
        line, start = _printable(finding.excerpt), finding.column - 1
        before = line[:start] if start <= 2 * _CONTEXT else "…" + line[start - _CONTEXT : start]
        marked, after = line[start : start + length], line[start + length :]
        yield Text("   |  " + before + marked + (after if len(after) <= 2 * _CONTEXT else after[:_CONTEXT] + "…"))
        yield Text.assemble("   |  " + " " * cell_len(before), ("^" * cell_len(marked), label[1]))
    if finding.counterexample and finding.code != "inverted-ratio":
        yield Text(f"   = counterexample: {as_text(str(finding.counterexample))}")
    if finding.fix:
        yield Text.assemble("   = fix: ", (_printable(finding.fix), "green"), f"     ({finding.fix_reason})")
    yield Text()


def verification_lines(result: Verification) -> Iterator[Text]:
    yield Text.assemble(_label(result.verdict, ":"), " ", _printable(as_text(result.reason)))
    if result.counterexample:
        yield Text(f"   = counterexample: {as_text(str(result.counterexample))}")
    if result.fix:
        yield Text.assemble("   = fix: ", (result.fix, "green"))


def derivation_lines(derivations: Sequence[Derivation]) -> Iterator[Text]:
    for derivation in derivations:
        yield Text(f"{derivation.title} ({derivation.name})", "bold")
        yield from (Text(f"  {as_text(assumption)}") for assumption in derivation.assumptions)
        yield Text()
        for number, step in enumerate(derivation.steps, 1):
            yield Text(f"{number:4}. {plain_math(step.latex)}")
            yield Text.assemble("      ", _label(step.verdict, ":"), " ", as_text(step.why))
        yield Text()
        yield from (Text(f"  {key}:  {plain_math(result.equation)}") for key, result in derivation.results.items())
        yield Text()
