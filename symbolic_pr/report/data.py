"""Results as the JSON that `--format json` prints."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..latex.printer import to_latex
from ..proof.words import Language, spoken
from .messages import step_reason

if TYPE_CHECKING:
    from ..notes.results import CheckResult, Finding
    from ..notes.verify import Verification
    from ..proof.derivation import Derivation
    from ..proof.verdict import Counterexample


def _example(example: Counterexample | None) -> dict[str, Any] | None:
    return {name: getattr(example, name) for name in ("values", "left", "right", "using")} if example else None


def _finding(finding: Finding) -> dict[str, Any]:
    fields = {name: getattr(finding, name) for name in ("line", "column", "cell", "severity", "code", "message", "fix")}
    return fields | {"counterexample": _example(finding.counterexample)}


def check_data(result: CheckResult) -> dict[str, Any]:
    files = [
        {
            "path": file.path,
            "unit": file.unit,
            "findings": [_finding(finding) for finding in file.findings],
            "links": [
                {"line": link.line, "verdict": link.verdict, "reason": link.reason, "hint": link.hint}
                for link in file.links
            ],
        }
        for file in result.files
    ]
    return {"files": files, "unreadable": result.unreadable}


def verification_data(result: Verification) -> dict[str, Any]:
    example = _example(result.counterexample)
    return {"verdict": result.verdict, "reason": result.reason, "counterexample": example, "fix": result.fix}


def derivations_data(derivations: Sequence[Derivation], language: Language) -> dict[str, Any]:
    listed = [
        {
            "name": derivation.name,
            "assumptions": [spoken(sentence, language) for sentence in derivation.assumptions],
            "stopped": derivation.stopped or None,
            "steps": [
                {"latex": step.latex, "why": step_reason(step, language), "verdict": step.verdict}
                for step in derivation.steps
            ],
            "results": {
                key: {
                    "latex": formula.latex,
                    "symbol": formula.name and to_latex(formula.name),
                    "case": spoken(formula.case, language),
                }
                for key, formula in derivation.results.items()
            },
        }
        for derivation in derivations
    ]
    return {"derivations": listed}
