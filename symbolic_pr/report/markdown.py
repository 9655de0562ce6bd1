"""Results as Markdown, for `.md` reports and for Jupyter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..latex.vocabulary import RELATION_COMMANDS
from ..proof.words import Language, spoken
from .messages import as_markdown, markdown_text, sentence, sentence_gap, step_reason
from .phrases import RESULTS, VERDICTS

if TYPE_CHECKING:
    from ..notes.results import CheckResult, Finding, Link, Side
    from ..notes.verify import Verification
    from ..proof.derivation import Derivation
    from ..proof.verdict import Counterexample


def _relation(left: Side, relation: str, right: Side | None) -> str:
    sides = [markdown_text(side.source) if side.expr is None else f"${side.latex}$" for side in (left, right) if side]
    if right and left.expr and right.expr:
        return f"${left.latex} {RELATION_COMMANDS[relation]} {right.latex}$"
    return f" {markdown_text(relation)} ".join(sides)


def _details(counterexample: Counterexample | None, fix: str | None) -> str:
    parts = [f"Counterexample: {counterexample}." if counterexample else "", f"Fix: ${fix}$" if fix else ""]
    return "".join(" " + as_markdown(part) for part in parts if part)


def _finding(finding: Finding) -> str:
    heading = f"**{finding.place}, {finding.severity} ({finding.code}).**"
    return f"{heading} {as_markdown(sentence(finding.message))}{_details(finding.counterexample, finding.fix)}"


def _link(link: Link) -> str:
    formula = _relation(link.left, link.relation, link.right)
    return f"- Line {link.line}, **{link.verdict}**: {formula} ({as_markdown(link.reason)})"


def check_report(result: CheckResult) -> str:
    blocks = [f"**{result.summary}**"]
    for file in result.files:
        blocks.append(f"## {markdown_text(file.path)}")
        blocks += map(_finding, file.findings)
        blocks.append("\n".join(map(_link, file.steps)))
    return "\n\n".join(filter(None, blocks)) + "\n"


def verification_report(result: Verification) -> str:
    verdict = f"**{result.verdict}**: {as_markdown(result.reason)}."
    return f"{_relation(result.left, '=', result.right)}\n\n{verdict}{_details(result.counterexample, result.fix)}\n"


def derivations_report(derivations: Sequence[Derivation], language: Language) -> str:
    def said(text: str) -> str:
        return as_markdown(spoken(text, language))

    blocks = []
    for derivation in derivations:
        blocks += [f"## {said(derivation.title)}", sentence_gap(language).join(map(said, derivation.assumptions))]
        for number, step in enumerate(derivation.steps, 1):
            reason = as_markdown(step_reason(step, language))
            blocks += [f"**{number}.** {reason} *({said(VERDICTS[step.verdict])})*", f"$${step.continued_latex}$$"]
        blocks += [f"**{said(RESULTS)}**", *(f"$${result.equation}$$" for result in derivation.results.values())]
    return "\n\n".join(blocks) + "\n"
