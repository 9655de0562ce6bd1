import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from test_check import notes

import symbolic_pr
from symbolic_pr import work
from symbolic_pr.notes.check import check_text
from symbolic_pr.notes.codes import CODES
from symbolic_pr.notes.watch import saves
from symbolic_pr.report.data import check_data

WRONG = "设 $x, \\mu \\in \\mathbb{R}^d$，求内积。\n\n$$c = (x + 2\\mu)^T x = x^T x +\n 2\\mu x$$ 完"


def notebook(text):
    cell = {"cell_type": "markdown", "source": text.splitlines(keepends=True)}
    return json.dumps({"cells": [cell], "nbformat": 4}, indent=1).encode()


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("my notes.md", str.encode),
        ("bom.md", lambda text: text.encode("utf-8-sig")),
        ("windows.md", lambda text: text.replace("\n", "\r\n").encode("gb18030")),
        ("notes.ipynb", notebook),
    ],
)
def test_the_patch_applies_and_mends_the_notes(cli, tmp_path, name, saved):
    (tmp_path / name).write_bytes(saved(WRONG))
    done = cli("check", name, "--diff", encoding=None)
    assert done.returncode == 1
    subprocess.run(["git", "apply"], input=done.stdout, cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / name).read_bytes() == saved(WRONG.replace(r"2\mu x", r"2\mu^T x"))
    assert cli("check", name, "--diff").stdout == ""


def test_a_formula_that_is_shown_as_wrong_is_not_patched(cli, tmp_path):
    (tmp_path / "notes.md").write_text("A common mistake is to write $$(a+b)^2 = a^2 - 2ab + b^2$$")
    assert "quoted-error" in cli("check", "notes.md").stdout
    assert cli("check", "notes.md", "--diff").stdout == ""


def test_github_annotations(cli, tmp_path):
    (tmp_path / "a,b.md").write_text("Text\n\n$$50\\% + 1 = 2.5$$\n")
    first = cli("check", tmp_path / "a,b.md", "--format", "github").stdout.splitlines()[0]
    assert re.fullmatch(r"::error file=a%2Cb\.md,line=3,col=\d+,endColumn=\d+,title=wrong-number::.*%0AFix: .*", first)


def test_sarif_has_a_fix_that_replaces_its_region(cli, tmp_path):
    (tmp_path / "my notes.md").write_text(WRONG, encoding="utf-8")
    (run,) = json.loads(cli("check", "my notes.md", "--format", "sarif").stdout)["runs"]
    (result,) = run["results"]
    assert result["ruleId"] in {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "my%20notes.md"
    (change,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    region = change["deletedRegion"]
    assert WRONG.split("\n")[region["startLine"] - 1][region["startColumn"] - 1 : region["endColumn"] - 1] == r"2\mu x"
    assert change["insertedContent"]["text"] == r"2\mu^T x"


def test_the_manual_explains_every_code(root, tmp_path):
    manual = (root / "docs/codes.md").read_text(encoding="utf-8")
    assert re.findall(r"^### `(.*)`", manual, re.MULTILINE) == list(CODES)
    for code, example in re.findall(r"^### `(.*?)`.*?```\w*\n(.*?)```", manual, re.MULTILINE | re.DOTALL):
        (path := tmp_path / ("notes.tex" if "input" in example else "notes.md")).write_text(example, encoding="utf-8")
        assert [finding.code for finding in symbolic_pr.check(path).findings] == [code]


def test_watching_wakes_at_a_save_and_at_a_new_file(tmp_path):
    (tmp_path / "a.md").write_text("$1$")
    watching = saves([tmp_path], set())
    next(watching)
    for name in ("a.md", "b.md"):
        (tmp_path / name).write_text("$1 + 1 = 2$")
        assert next(watching) is None


@pytest.mark.skipif(os.name == "nt", reason="it needs a signal to stand for Ctrl-C")
def test_watch_checks_again_and_ends_with_the_last_status(tmp_path):
    (tmp_path / "a.md").write_text("$$1 + 1 = 3$$")
    command = [shutil.which("symbolic-pr", path=Path(sys.executable).parent), "check", "a.md", "--watch"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as run:
        try:
            assert next(line for line in run.stdout if "unchecked" in line).startswith("1 error")
            (tmp_path / "a.md").write_text("$$1 + 1 = 2$$ now")
            assert next(line for line in run.stdout if "unchecked" in line).startswith("0 errors")
            next(line for line in run.stdout if "waiting" in line)
        finally:
            run.send_signal(2)
        assert run.wait() == 0


@pytest.fixture(scope="module")
def course():
    texts = [re.sub("[«»]", "", case.values[0]) for case in notes()][::6]
    return [f"# Part {n}\n\n{text}\n\n" for n, text in enumerate(texts)]


def test_workers_and_order_change_nothing(cli, tmp_path, course):
    names = ["a.md", "b.md", "c.md"]
    for n, name in enumerate(names):
        (tmp_path / name).write_text("".join(course[n::3]) + "Filler.\n" * 900, encoding="utf-8")
    serial = check_data(symbolic_pr.check(*(tmp_path / name for name in names)))["files"]
    for paths in (names[::-1], names[:1]):
        done = cli("check", *(tmp_path / name for name in paths), "--jobs", 2, "--format", "json", "-o", "page.html")
        assert json.loads(done.stdout)["files"] == [serial[names.index(name)] for name in paths]
        assert "<math" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_formula_past_the_limit_of_work_spares_the_rest(monkeypatch):
    monkeypatch.setattr(work, "MAX_STEPS", 20_000)
    result = check_text("$$" + " = ".join(f"(x + {n})^2 - {2 * n}x - {n * n}" for n in range(30)) + "$$\n\n$$2+2=5$$")
    assert result.links[-2].reason == "it takes more than 20,000 steps"
    assert [finding.line for finding in result.findings] == [3]


def test_a_slip_inside_a_macro_call_is_left_to_the_author(cli, tmp_path):
    (tmp_path / "notes.tex").write_text(r"\newcommand{\eqn}[2]{y = #1 = #2} \[ \eqn{(u+v)^2}{u^2 - 2uv + v^2} \]")
    done = cli("check", "notes.tex", "--diff")
    assert done.stdout == ""
    assert "1 of the errors must be mended by hand" in done.stderr


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{align} y = (a-b)^2 &= a^2 - 2ab \label{q} \\ & SIGN b^2 \end{align}",
        r"\[ y = (c+d)^2 = \underbrace{c^2}_{\text{first}} SIGN 2cd + d^2 \]",
    ],
)
def test_no_patch_removes_more_than_the_slip(cli, tmp_path, text):
    (tmp_path / "notes.tex").write_text(text.replace("SIGN", "-"))
    assert "+" + text.replace("SIGN", "+") in cli("check", "notes.tex", "--diff").stdout.splitlines()


def test_a_name_that_the_system_refuses_is_no_traceback(cli):
    done = cli("check", "x" * 300)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
