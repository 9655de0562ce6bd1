"""The reports in the repository are those that today's code writes, and they compile cleanly."""

import re
import subprocess

import pytest
from symbolic_pr.derivations import LIBRARY

import symbolic_pr
from symbolic_pr.proof.words import Language
from symbolic_pr.report import tex
from symbolic_pr.report.signature import SIGNATURE

STALE = "run `make reports`"


def unsigned(path):
    return SIGNATURE.sub(b"", path.read_bytes()).decode()


def without_residuals(source):
    """Rounding errors differ a little between processors."""
    return re.sub(r"\$10\^\{-\d+\}\$", "", source).splitlines()


@pytest.mark.parametrize("language", Language)
def test_the_handbook_is_current(root, language):
    written = tex.derivations_report([symbolic_pr.derive(name) for name in LIBRARY], language)
    stored = unsigned(root / f"reports/handbook-{language}.tex")
    assert without_residuals(written) == without_residuals(stored), STALE


def test_the_check_report_is_current(root, monkeypatch):
    monkeypatch.chdir(root)
    written = tex.check_report(symbolic_pr.check("examples/lecture.md"), Language.ENGLISH)
    assert written == unsigned(root / "reports/lecture-check.tex"), STALE


def test_the_solved_exam_is_current(root):
    solved = [symbolic_pr.solve(path) for path in sorted(root.glob("examples/problems/*.toml"))]
    stored = unsigned(root / "reports/exam.tex")
    assert tex.solutions_report(solved, Language.ENGLISH).splitlines() == stored.splitlines(), STALE


def test_the_checker_finds_no_error_in_the_handbook(root):
    result = symbolic_pr.check(root / "reports/handbook-en.tex")
    assert not result.has_errors
    assert sum(link.verdict.holds for link in result.links) > len(LIBRARY)


@pytest.mark.tex
@pytest.mark.parametrize("name", ["handbook-en", "handbook-zh", "lecture-check", "exam"])
def test_nothing_runs_past_the_margin_and_no_glyph_is_missing(root, tmp_path, name):
    command = ["xelatex", "-no-shell-escape", "-interaction=nonstopmode", root / f"reports/{name}.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0
    log = (tmp_path / f"{name}.log").read_text(errors="replace")
    assert re.findall(r"Overfull \\hbox.*|Missing character.*", log) == []
