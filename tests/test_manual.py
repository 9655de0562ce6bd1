"""The commands in the manual run as they are printed."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if "```sh" in page.read_text("utf-8")]


@pytest.mark.tex
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_of_a_page(cli, tmp_path, page):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    blocks = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
    commands = [shlex.split(line, comments=True)[1:] for line in blocks.splitlines() if line.startswith("symbolic-pr")]
    assert commands
    for words in commands:
        done = cli(*words[: words.index(">") if ">" in words else None])
        assert done.returncode in {0, 1}, (words, done.stderr)
        assert "Traceback" not in done.stderr
        if ">" in words:
            (tmp_path / words[-1]).write_text(done.stdout, encoding="utf-8")
        assert (tmp_path / words[words.index("-o") + 1]).exists() if "-o" in words else done.stdout


def test_the_finding_in_the_readme_is_printed(cli):
    (shown,) = re.findall(r"```text\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)
    assert shown.removeprefix("examples") in cli("check", ROOT / "examples/lecture.md").stdout.replace(
        "\\lecture", "/lecture"
    )


def test_every_link_of_the_manual_leads_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
        for target in re.findall(r"\]\((?!https:)([^)#]+)", prose):
            assert (page.parent / target).exists(), (page.name, target)
