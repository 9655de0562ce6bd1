"""Courses in several TeX files, and notebooks."""

import json

import pytest

import symbolic_pr
from symbolic_pr.notes.source.course import read_course
from symbolic_pr.textfile import read_text

WRONG_SQUARE = r"$$\sq{a + b} = a^2 + ab + b^2$$"


@pytest.fixture
def course(tmp_path):
    files = {
        "main.tex": "\\usepackage{amsmath,notation}\n\\input{secret.txt}\n% \\input{old}\n\\include{parts/one}\n",
        "notation.sty": r"\newcommand{\sq}[1]{(#1)^2} \input{main}",
        "parts/one.tex": f"\\input{{parts/two}}\nSquares:\n{WRONG_SQUARE}\n",
        "parts/two.tex": r"$\sq{3} = 9$",
        "secret.txt": "$1 + 1 = 3$",
    }
    (tmp_path / "parts").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_inputs_are_checked_with_the_macros_of_their_course(course):
    main, one, two = symbolic_pr.check(course / "main.tex").files
    assert [(f.line, f.severity) for f in main.findings if f.code == "missing-input"] == [(2, "note")]
    assert [(f.line, f.column, f.fix) for f in one.findings] == [(3, WRONG_SQUARE.index("ab") + 1, "2 ab")]
    assert [link.verdict for link in two.links] == ["proved"]


def test_a_folder_reports_each_file_once(course):
    (course / "secret.txt").unlink()
    codes = [finding.code for finding in symbolic_pr.check(course).findings if finding.code != "no-formulas"]
    assert codes == ["missing-input", "wrong-step"]


def test_a_report_never_replaces_an_included_file(course, cli):
    assert cli("check", "main.tex", "-o", "parts/one.tex").returncode == 2
    assert WRONG_SQUARE in (course / "parts/one.tex").read_text()


def test_a_report_never_replaces_an_included_file_of_macros(tmp_path, cli):
    (tmp_path / "main.tex").write_text(r"\input{macros} $\k = 2$")
    (tmp_path / "macros.tex").write_text(r"\def\k{2}")
    assert cli("check", "main.tex", "-o", "macros.tex").returncode == 2
    assert (tmp_path / "macros.tex").read_text() == r"\def\k{2}"


@pytest.mark.parametrize("as_lines", [True, False])
def test_a_finding_in_a_notebook_has_its_cell_and_its_line_in_the_file(tmp_path, as_lines):
    texts = [
        ("markdown", r"$\def\sq#1{(#1)^2}$"),
        ("code", "'$1 = 2 + 3$'"),
        ("markdown", f'平方 "a":\n\n{WRONG_SQUARE}'),
    ]
    cells = [{"cell_type": kind, "source": text.splitlines(True) if as_lines else text} for kind, text in texts]
    saved = json.dumps({"cells": cells, "nbformat": 4}, indent=1)
    (tmp_path / "n.ipynb").write_text(saved)
    (finding,) = symbolic_pr.check(tmp_path / "n.ipynb").findings
    assert (finding.cell, finding.fix) == (3, "2 ab")
    assert "ab + b^2" in saved.splitlines()[finding.line - 1]


@pytest.mark.parametrize("saved", ["{", "[]", '{"cells": [{"cell_type": "markdown", "source": 3}]}'])
def test_a_broken_notebook_is_refused(tmp_path, saved):
    (tmp_path / "n.ipynb").write_text(saved)
    with pytest.raises(symbolic_pr.InputError, match="not a Jupyter notebook"):
        symbolic_pr.check(tmp_path / "n.ipynb")


@pytest.mark.parametrize(("name", "head"), [("symbolic-pr.toml", ""), ("pyproject.toml", "[tool.symbolic-pr]\n")])
def test_a_course_declares_its_notation_and_macros(tmp_path, name, head):
    (tmp_path / "week1").mkdir()
    notes = tmp_path / "week1/notes.md"
    notes.write_text("# One\n\n$$x^T A y = \\tp{y} A x$$\n")
    assert symbolic_pr.check(notes).links[0].hint.startswith("define the command")
    (tmp_path / "macros.tex").write_text(r"\newcommand{\tp}[1]{#1^T}")
    (tmp_path / name).write_text(head + "macros = 'macros.tex'\n")
    assert symbolic_pr.check(notes).links[0].hint.startswith("state that assumption")
    (tmp_path / name).write_text(head + "macros = 'macros.tex'\nnotation = ['$A$ is a symmetric matrix.']\n")
    assert symbolic_pr.check(notes).links[0].verdict == "proved"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("macro = 'a.tex'", "no setting 'macro'"),
        ("macros = 'gone.tex'", "gone.tex"),
        ("macros = 'secret.key'", "not a .tex"),
        ("notation = 'A is symmetric'", "dollar signs"),
        ('notation = "$\\theta > 0$"', "single quotes"),
        ("notation = 3", "string"),
    ],
)
def test_bad_settings_are_refused(tmp_path, settings, cause):
    (tmp_path / "symbolic-pr.toml").write_text(settings)
    (tmp_path / "notes.md").write_text("$$1 + 1 = 2$$")
    with pytest.raises(symbolic_pr.InputError, match=cause):
        symbolic_pr.check(tmp_path)


def test_a_short_text_in_utf_8_is_not_taken_for_another_encoding(tmp_path):
    (tmp_path / "short.csv").write_text(text := 'name,weights\nJosé Müller,"(−1, 2, 0)"\n', encoding="utf-8")
    assert read_text(tmp_path / "short.csv") == text


@pytest.mark.parametrize(
    ("text", "encodings"),
    [
        ("Karhunen–Loève", ["cp1252", "utf-8", "utf-8-sig", "utf-16"]),
        ("naïve Bayes, by Cramér–Rao: $x$", ["cp1252", "utf-16-le"]),
        ("设 $x$ 为向量", ["gb18030", "utf-8", "utf-16"]),
        ("其中$Z_1$", ["gb18030", "utf-8"]),
    ],
)
def test_short_texts_are_decoded(tmp_path, text, encodings):
    for encoding in encodings:
        (tmp_path / "short.md").write_bytes(text.encode(encoding))
        assert read_text(tmp_path / "short.md") == text


def test_an_unreadable_file_does_not_stop_the_others(tmp_path, cli):
    (tmp_path / "a.ipynb").write_text("{")
    (tmp_path / "b.md").write_text("$$2 + 2 = 5$$")
    (tmp_path / "c.tex").write_bytes(b"%PDF-1.4\n\0\0")
    done = cli("check", ".", "gone.md", "--format", "json")
    data = json.loads(done.stdout)
    assert (done.returncode, [len(file["findings"]) for file in data["files"]], len(data["unreadable"])) == (2, [1], 3)
    assert all(name in done.stderr for name in ("a.ipynb", "c.tex", "gone.md"))


def test_plots_do_not_count_toward_the_size_limit_and_text_does(tmp_path):
    plot = "A" * 6_000_000
    cells = [{"cell_type": "code", "source": [], "outputs": [{"data": {"image/png": plot}}]}]
    (tmp_path / "a.ipynb").write_text(json.dumps({"cells": cells}))
    (tmp_path / "b.md").write_text(f"![](data:image/png;base64,{plot})")
    (tmp_path / "c.md").write_text(plot)
    found = read_course([tmp_path])
    assert [file.path.name for file in found.files] == ["a.ipynb", "b.md"]
    assert "larger than 5 MB" in found.unreadable[0]


@pytest.mark.parametrize("command", [r"\input own", r"\subfile{own}", r"\import{./}{own}", r"\documentclass[a4]{own}"])
def test_other_ways_to_take_in_a_file(tmp_path, command):
    (tmp_path / ("own.cls" if "class" in command else "own.tex")).write_text(r"\newenvironment{eq}{\[}{\]}")
    (tmp_path / "main.tex").write_text(command + "\n" + r"\begin{eq} 1 + 1 = 2 \end{eq}")
    assert [link.verdict for link in symbolic_pr.check(tmp_path / "main.tex").links] == ["proved"]
