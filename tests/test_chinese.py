"""The messages of a check in Chinese."""

import ast
import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import symbolic_pr
from symbolic_pr.catalog.entries import catalog
from symbolic_pr.cli.checking import verify
from symbolic_pr.notes.codes import CODES
from symbolic_pr.notes.hints import BY_HAND, HINTS
from symbolic_pr.notes.model.conventions import Assumption, Convention
from symbolic_pr.notes.repair.edits import Slip
from symbolic_pr.proof.words import Language
from symbolic_pr.report import annotations, data, html, markdown, terminal, tex
from symbolic_pr.report.translation import table, translated

ZH = Language.CHINESE
PACKAGE = Path(symbolic_pr.__file__).parent
SOURCES = ["notes/**/*.py", "numeric/*.py", "latex/*.py", "expr/*.py", "proof/decide.py", "proof/inequality.py"]
# The calls that take a message, and the names under which one waits for such a call.
SPEAKERS = {
    "unchecked", "definition", "excused", "Unsupported", "Unreadable", "plain", "saying", "Decision", "Verified",
    "ShapeError", "TooMuchWork", "Suspicion", "_suspicion", "message", "reason",
}  # fmt: skip


def literals(node):
    """The wordings in an argument, each as the words between its placeholders."""
    match node:
        case ast.Constant(str(text)):
            yield text.split("{}")
        case ast.JoinedStr(parts):
            yield "".join(part.value if isinstance(part, ast.Constant) else "\0" for part in parts).split("\0")
        case ast.IfExp(_, left, right) | ast.BinOp(left, _, right):
            yield from (*literals(left), *literals(right))


def messages(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name), arguments) if name in SPEAKERS:
                yield from (words for argument in arguments for words in literals(argument))
            case ast.Assign([ast.Name(name)], value) if name in SPEAKERS:
                yield from literals(value)


def has_template(words):
    if len(words) == 1:
        whole = words[0].removeprefix(", or ")
        if not whole.startswith(","):
            return translated(whole, ZH) != whole
    # What is filled in is not known here, so one template must have all the words around it, in their order.
    pattern = ".*".join(re.escape(part.strip("$:;., ")) for part in words)
    return any(re.search(pattern, english) for english in table())


def test_every_message_in_the_source_has_a_template():
    found = [words for pattern in SOURCES for path in PACKAGE.glob(pattern) for words in messages(path)]
    worded = [words for words in found if " " in "".join(words)]
    assert len(worded) > 150
    assert ["{}".join(words) for words in worded if not has_template(words)] == []


def test_every_listed_phrase_has_a_template():
    phrases = [member.value for kind in (Assumption, Convention, Slip) for member in kind]
    phrases += [*CODES.values(), BY_HAND, *(hint for _, hint in HINTS), *(entry.title for entry in catalog())]
    assert [phrase for phrase in phrases if " " in phrase and translated(phrase, ZH) == phrase] == []


def test_both_languages_have_the_same_placeholders():
    for pair in table().items():
        english, chinese = (sorted(re.findall(r"\{[123wxy]\}", text)) for text in pair)
        assert english == chinese, pair


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        (
            r"equal by exact algebra, with $u$, $f(a, b)$ put in, given $a \text{, with b}$, with logarithms to base 2",
            r"经精确的代数运算，两边相等，代入了 $u$、$f(a, b)$，用到条件 $a \text{, with b}$，其中对数以 2 为底",
        ),
        ("this does not follow from the equation in line 7: a sign is wrong", "由第 7 行的等式推不出此式：正负号有误"),
        (r"a matrix ($d \times n$) cannot multiply a row vector", r"矩阵（$d \times n$）不能与行向量相乘"),
        ("proportional in $x$, with $u$ put in", "作为 $x$ 的函数，两边成正比，代入了 $u$"),
        ("it is the density of the normal distribution", "这是正态分布的概率密度"),
        ("equal by exact algebra, with a new reading", "equal by exact algebra, with a new reading"),
    ],
)
def test_a_message_is_translated_whole_or_not_at_all(english, chinese):
    assert translated(english, ZH) == chinese


@pytest.mark.parametrize("kind", ["holds", "wrong-step", "named-formula:1", "wrong-number:1", "inverted-ratio:1"])
def test_a_note_is_reported_in_chinese(kind):
    cases = "".join(path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("cases/n*.txt")))
    cases = re.sub("[«»]", "", cases)
    result = symbolic_pr.check(text=cases.split(f"\n==== {kind} ")[1].split("\n====")[0].partition("\n")[2])
    (file,) = data.check_data(result, ZH)["files"]
    said = [finding["message"] for finding in file["findings"]] + [link["reason"] for link in file["links"]]
    assert said and all(re.search("[一-鿿]", message) for message in said), said
    assert [link["verdict"] for link in file["links"]] == [link.verdict for link in result.links]
    reports = [form.check_report(result, ZH) for form in (html, markdown, tex)]
    reports += map("\n".join, (terminal.check_lines(result, (), ZH), annotations.github_lines(result, ZH)))
    for report in reports:
        assert not re.search(r"Line \d|(?i:fix|printed|counterexample):|side is|with it|\d errors?\b", report)


def test_verify_takes_a_language():
    shown = CliRunner().invoke(verify, ["(a+b)^2 = a^2 + b^2", "--lang", "zh", "--format", "json"])
    result = json.loads(shown.stdout)
    assert result["verdict"] == "refuted" and result["reason"].startswith("两边不相等")
