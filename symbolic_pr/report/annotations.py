"""Findings for other programs: GitHub's workflow commands, and SARIF 2.1.0."""

from __future__ import annotations

from collections.abc import Iterator
from importlib.metadata import version
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from ..notes.codes import CODES
from ..proof.words import Language
from .files import from_here
from .messages import as_text, printable
from .translation import example_sentence, label, sentence, summary

if TYPE_CHECKING:
    from ..notes.results import CheckResult, Finding


def message_lines(finding: Finding, language: Language) -> list[str]:
    parts = [as_text(sentence(finding.message, language))]
    if finding.counterexample:
        parts.append(as_text(example_sentence(finding.counterexample, language)))
    if finding.fix:
        parts.append(label("Fix", language) + finding.fix)
    return list(map(printable, parts))


def _columns(finding: Finding) -> tuple[int, int] | None:
    """From the first to just past the last. In a notebook they would not be those of the file."""
    return (finding.column, finding.column + len(finding.printed)) if finding.printed and not finding.cell else None


def github_lines(result: CheckResult, language: Language) -> Iterator[str]:
    def escaped(text: object, special: str) -> str:
        return "".join(f"%{ord(c):02X}" if c in f"%\r\n{special}" else c for c in str(text))

    for file in result.files:
        for finding in file.findings:
            place: dict[str, object] = {"file": from_here(file.path).as_posix(), "line": finding.line}
            if columns := _columns(finding):
                place |= {"col": columns[0], "endColumn": columns[1] - 1}
            fields = ",".join(f"{k}={escaped(v, ':,')}" for k, v in (place | {"title": finding.code}).items())
            message = escaped("\n".join(message_lines(finding, language)), "")
            yield f"::{finding.severity.replace('note', 'notice')} {fields}::{message}"
    yield summary(result.summary, language)


def sarif(result: CheckResult, language: Language = Language.ENGLISH) -> dict[str, Any]:
    rules = [{"id": code, "shortDescription": {"text": sentence(meaning, language)}} for code, meaning in CODES.items()]
    run = {
        "tool": {"driver": {"name": "symbolic-pr", "version": version("symbolic-pr"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(file.path, finding, language) for file in result.files for finding in file.findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(path: str, finding: Finding, language: Language) -> dict[str, Any]:
    place, region = from_here(path), {"startLine": finding.line}
    artifact = {"uri": place.as_uri() if place.is_absolute() else quote(place.as_posix())}
    if columns := _columns(finding):
        region |= {"startColumn": columns[0], "endColumn": columns[1]}
    result = {
        "ruleId": finding.code,
        "level": finding.severity,
        # Single braces would be placeholders.
        "message": {"text": " ".join(message_lines(finding, language)).replace("{", "{{").replace("}", "}}")},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
    }
    if finding.is_fixable and columns and finding.is_in_one_line:
        replacement = {"deletedRegion": region, "insertedContent": {"text": finding.fix}}
        result["fixes"] = [{"artifactChanges": [{"artifactLocation": artifact, "replacements": [replacement]}]}]
    return result
