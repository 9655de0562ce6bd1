"""Whatever is typed, the product answers or refuses. `make fuzz` runs these with fresh random input each time."""

import copy
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

import symbolic_pr
from symbolic_pr import InputError
from symbolic_pr.exam.class_list import read_class
from symbolic_pr.exam.marking import Examiner
from symbolic_pr.exam.wording import worded
from symbolic_pr.latex import vocabulary
from symbolic_pr.notes.check import check_text
from symbolic_pr.notes.results import CheckResult
from symbolic_pr.problems.load import read_file
from symbolic_pr.problems.table_file import read_rows
from symbolic_pr.proof.words import Language
from symbolic_pr.report import annotations, html, markdown, marks, terminal, tex

ROOT = Path(__file__).parent.parent
NOTES = (ROOT / "tests/cases/notes.txt").read_text(encoding="utf-8").split("\n\n")
PROBLEMS = [read_file(path) for path in sorted(ROOT.glob("examples/problems/*.toml"))]
EXAMINERS = [Examiner(problem) for problem in PROBLEMS]
COMMANDS = r"""\frac \sqrt \left \right \sum_{i=1}^n \int_0^1 \lim_{x\to0} \max_k \begin{bmatrix} \end{bmatrix} \text{
\begin{cases} \end{cases} \begin{align} \end{align} \newcommand{\a}[1]{#1} \a \input{x} \operatorname{Var} E[ p(x|y) \ln
\exp \det \mathbf \hat \binom \pm \Phi( ^T ^{-1} _i _{ij} dx $ $$ \[ \] % # 0 1 2 10 0.5 1e-9 x y A B n i e \pi 则"""
PIECES = st.sampled_from([*COMMANDS.split(), *vocabulary.SIGNS, *vocabulary.RELATIONS, " ", "\n"]) | st.text(max_size=2)
SOUP = st.lists(PIECES, max_size=25).map("".join)
TYPED = st.lists(PIECES | st.sampled_from([*"0123456789.,;()[]/-=: x", "1/2", "w1", "x_1"]), max_size=12).map("".join)


@st.composite
def damaged_notes(draw):
    tokens = re.findall(r"\\[A-Za-z]+|[\s\S]", draw(st.sampled_from(NOTES))) or [""]
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(tokens)))
        tokens[start : start + draw(st.integers(0, 4))] = [draw(PIECES | st.sampled_from(tokens or [""]))]
    return "".join(tokens)


@given(damaged_notes() | SOUP.map("$${}$$".format), st.sampled_from(["notes.md", "notes.tex"]))
def test_notes(text, name):
    result = CheckResult([check_text(text, name)])
    assert not [link.reason for link in result.links if "internal error" in link.reason]
    assert list(terminal.check_lines(result))
    assert annotations.sarif(result)
    for form in (html, markdown):
        assert form.check_report(result, Language.ENGLISH)
    assert r"\input" not in tex.check_report(result, Language.ENGLISH)


@given(SOUP, SOUP, SOUP)
def test_claims(left, right, declared):
    with suppress(InputError):
        assert symbolic_pr.verify(f"{left} = {right}", declared and f"${declared}$ is symmetric").reason


VALUES = st.recursive(
    st.integers(-3, 9) | st.floats() | st.booleans() | TYPED,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["mean", "sd", "a"]), inner),
    max_leaves=5,
)


@given(st.sampled_from(PROBLEMS), VALUES, st.data())
def test_problems(problem, value, data):
    holder = changed = copy.deepcopy(problem)
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not isinstance(holder[key], dict | list) or data.draw(st.integers(0, 3)) == 0:
            break
        holder = holder[key]
    holder[key] = value
    with suppress(InputError):
        assert tex.solutions_report([symbolic_pr.solve(changed)], Language.CHINESE)


@given(st.sampled_from(EXAMINERS), VALUES | TYPED, st.data())
def test_answers(examiner, answer, data):
    sheet = examiner.mark({data.draw(st.sampled_from(list(examiner.answers))): answer})
    assert list(marks.lines([sheet], Language.CHINESE))
    assert r"\input" not in tex.marks_report([sheet], Language.ENGLISH)


@given(st.lists(st.sampled_from([*'",;\t\n\r 1.', "mse", "Axes", "sep=;\n"]) | st.text(max_size=2)).map("".join))
def test_tables(text):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table.csv")).write_bytes(text.encode())
        with suppress(ValueError):
            assert all(read_rows(path, numeric=True))
        with suppress(InputError):
            examiner = next(examiner for examiner in EXAMINERS if "mse" in examiner.answers)
            assert read_class(path, examiner.key_named, list(examiner.answers))


@given(SOUP)
def test_wordings(text):
    with suppress(InputError):
        formulas = worded(f"${text}$").split("$")
        assert len(formulas) % 2 == 1
        assert not re.search(r"\\(input|newcommand)|\^\^", "".join(formulas[1::2]))
