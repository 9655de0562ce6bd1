"""Slips that show without evaluating anything."""

import re
from pathlib import Path

import pytest

from symbolic_pr.notes.check import check_text

MARK = re.compile("«(.*?)(?:→(.*?))?»")


def cases():
    text = Path(__file__).with_name("cases").joinpath("form.txt").read_text(encoding="utf-8")
    for case in text.split("\n==== ")[1:]:
        heading, notes = case.split("\n", 1)
        yield pytest.param(heading.split()[0], notes, id=heading)


def errors(text):
    result = check_text(text)
    assert not [link.reason for link in result.links if "internal error" in link.reason]
    return [finding for finding in result.findings if finding.severity == "error"]


@pytest.mark.parametrize(("code", "marked"), list(cases()))
def test_form(code, marked):
    text, mark = MARK.sub(r"\1", marked), MARK.search(marked)
    found = errors(text)
    assert [finding.code for finding in found] == ([] if code == "right" else [code])
    if found:
        assert (found[0].span.start, text[slice(*found[0].span)], found[0].fix) == (mark.start(), mark[1], mark[2])
        assert not mark[2] or not errors(MARK.sub(r"\2", marked))
