import json
import os

import pytest

from symbolic_pr.errors import InputError
from symbolic_pr.report.files import compile_pdf

HOSTILE = r"$$\input{secret} = \text{50\% \& #} + 1$$ $$\text{损失} = \mathbf{\Sigma} ⋈ x + 1 = y + 1$$"


def test_a_finding_looks_like_a_compilers(cli, tmp_path):
    (tmp_path / "a.md").write_text("乘积 $6 \\times 7 = 44$ $a \\oplus b = b + 1$", encoding="utf-8")
    run = cli("check", "a.md")
    assert run.returncode == 1
    assert run.stdout.splitlines() == [
        "a.md:1:18: error[wrong-number] the value is 42, and not 44",
        r"   |  乘积 $6 \times 7 = 44$ $a \oplus b = b + 1$",
        "   |                     ^^",
        "   = counterexample: the left side is 42 and the right side is 44",
        "   = fix: 42     (with it, the step holds)",
        "",
        "1 error · 0 proved · 0 confirmed · 0 definitions · 1 unchecked (--show unchecked)",
    ]
    assert r"a.md:1: unchecked cannot read \oplus here" in cli("check", "a.md", "--show", "unchecked").stdout


def test_json_alone_is_on_standard_output(cli, root):
    (file,) = json.loads(cli("check", root / "examples/lecture.md", "--format", "json", "-o", "r.md").stdout)["files"]
    assert file["findings"][0].keys() >= {"line", "column", "severity", "code", "message", "fix"}
    assert file["links"][0].keys() == {"line", "verdict", "reason", "hint"}
    (derivation,) = json.loads(cli("derive", "gaussian-shared", "--format", "json").stdout)["derivations"]
    assert derivation["steps"][0].keys() >= {"latex", "why", "verdict"}
    assert derivation["results"]["x_0"]["latex"]


@pytest.mark.parametrize(
    ("claim", "status"), [("-(a-b) = b-a", 0), ("a = 2a + 1", 1), (r"a \oplus b = a", 1), ("a", 2)]
)
def test_exit_status_of_verify(cli, claim, status):
    assert cli("verify", claim).returncode == status


@pytest.mark.parametrize(
    ("args", "named"),
    [
        (["check", "absent.md"], "absent.md"),
        (["check", "picture.png"], "picture.png"),
        (["check", "notes.md", "-o", "notes.md"], "notes.md"),
        (["check", "notes.md", "-o", "report.docx"], "report.docx"),
        (["check", "notes.md", "-o", "notes.md/report.tex"], "report.tex"),
        (["derive", "nothing-like-it"], "nothing-like-it"),
    ],
)
def test_what_cannot_run_exits_2_and_is_named(cli, tmp_path, args, named):
    (tmp_path / "picture.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    (tmp_path / "notes.md").write_text("$1 + 1 = 2$")
    run = cli(*args)
    assert (run.returncode, named in run.stderr, "Traceback" in run.stderr) == (2, True, False)
    assert (tmp_path / "notes.md").read_text() == "$1 + 1 = 2$"


def test_without_tex_the_source_is_kept_and_no_lecture_is_overwritten(cli, tmp_path):
    (tmp_path / "notes.tex").write_text("$1 + 1 = 2$")
    run = cli("check", "notes.tex", "-o", "notes.pdf", env={**os.environ, "PATH": ""})
    assert (run.returncode, "texlive-xetex" in run.stderr) == (2, True)
    assert (tmp_path / "notes.tex").read_text() == "$1 + 1 = 2$"
    assert r"\documentclass" in (tmp_path / "notes-1.tex").read_text()


def test_notes_stay_text_in_a_report(cli, tmp_path):
    (tmp_path / "a_b.md").write_text(HOSTILE, encoding="utf-8")
    cli("check", "a_b.md", "-o", "r.tex")
    assert r"\input" not in (tmp_path / "r.tex").read_text(encoding="utf-8")


@pytest.mark.tex
def test_a_check_report_with_chinese_and_unread_formulas_compiles(cli, root, tmp_path):
    (tmp_path / "讲义_1.md").write_text(HOSTILE, encoding="utf-8")
    assert cli("check", "讲义_1.md", root / "examples/lecture.md", "-o", "r.pdf").returncode == 1
    assert (tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")


def test_a_users_derivation_runs(cli, root):
    (derivation,) = json.loads(cli("derive", root / "examples/binary_features.py", "--format", "json").stdout)[
        "derivations"
    ]
    assert derivation["name"] == "binary-features"
    assert derivation["results"]["weights"]["latex"] == r"\ln \frac{p_k (1 - q_k)}{q_k (1 - p_k)}"


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("mine = Derivation('').consider((a + 1) ** 2).restate(a**2 + 1, why='')", 1, "the left side is"),
        ("mine = Derivation('').consider(b)", 2, "NameError"),
    ],
)
def test_a_users_mistake_stops_with_its_line(cli, tmp_path, line, status, message):
    (tmp_path / "mine.py").write_text(f"from symbolic_pr.model import *\na = scalar('a')\n{line}\n")
    run = cli("derive", "mine.py")
    assert (run.returncode, "mine.py:3: " in run.stderr, message in run.stderr) == (status, True, True)


@pytest.mark.tex
def test_a_missing_glyph_fails_the_pdf():
    with pytest.raises(InputError, match="Missing character"):
        compile_pdf(r"\documentclass{article}\begin{document}a 讲\end{document}".encode())
