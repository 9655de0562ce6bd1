"""The HTML reports, as a browser builds them."""

import re
import shutil
import subprocess

import pytest

HOSTILE = "<script>alert(1)</script><img src=x>"
# The page forbids scripts, so a copy without that policy measures it.
PROBE = """<script>
const formulas = [...document.querySelectorAll("math")], boxes = formulas.map(m => m.getBoundingClientRect());
const stacked = [...document.querySelectorAll("mfrac")].every(
  f => f.children[0].getBoundingClientRect().top < f.children[1].getBoundingClientRect().top);
const row = name => document.querySelector(`.row.${name}`);
const colour = name => row(name) && getComputedStyle(row(name)).borderLeftColor;
document.body.textContent = ["PROBE", formulas.length > 10, boxes.every(b => b.width > 0), stacked,
  document.documentElement.scrollWidth <= innerWidth,
  colour("proved") !== colour("refuted") || !colour("proved")].join();
</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
@pytest.mark.parametrize(
    "args", ["check lecture.md", "derive gaussian-general --lang zh", "solve problems/bayes.toml problems/lda.toml"]
)
def test_a_browser_typesets_the_page(cli, root, tmp_path, args):
    cli(*(root / "examples" / word if "." in word else word for word in args.split()), "-o", "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert not re.search(r"https?:|<script|<link|\ssrc=", page)
    assert "\\" not in re.sub(r"<code>.*?</code>", "", page)
    (tmp_path / "probe.html").write_text(re.sub("<meta http-equiv.*", "", page) + PROBE, encoding="utf-8")
    command = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    built = subprocess.run([*command, (tmp_path / "probe.html").as_uri()], capture_output=True, text=True).stdout
    assert "PROBE,true,true,true,true,true" in built


def test_the_fix_and_the_counterexample_stand_beside_the_error(cli, tmp_path):
    (tmp_path / "notes.md").write_text("$$y = (a+b)^2 = a^2 - 2ab + b^2$$")
    cli("check", "notes.md", "-o", "page.html")
    row = (tmp_path / "page.html").read_text(encoding="utf-8").partition('class="row refuted"')[2]
    assert re.search("wrong-step.*Fix:.*Counterexample:", row, re.DOTALL)


def test_what_users_type_stays_text(cli, root, tmp_path):
    (tmp_path / "notes.md").write_text(f"$$x^2 + 1 = P(\\text{{{HOSTILE}}}) = \\href{{x}}{{\\text{{{HOSTILE}}}}}$$")
    problem = (root / "examples/problems/bayes.toml").read_text().replace("salmon", HOSTILE).replace("Sorting", HOSTILE)
    (tmp_path / "q.toml").write_text(problem)
    (tmp_path / "class.csv").write_text(f"name,decision\n{HOSTILE},{HOSTILE}x\n")
    for args in (["check", "notes.md"], ["solve", "q.toml"], ["mark", "q.toml", "class.csv"]):
        cli(*args, "-o", "page.html")
        page = (tmp_path / "page.html").read_text(encoding="utf-8")
        assert "&lt;script" in page
        assert not re.search("<script|<img|href=.x", page)


def test_a_miscopied_part_stands_beside_its_own_link(cli, tmp_path):
    chain = r"L = c = \prod_n h((y_n - b x_n)^2) = c \, G(\sum_n (y_n + b x_n)^2)"
    (tmp_path / "notes.md").write_text(f"$${chain}$$")
    cli("check", "notes.md", "-o", "page.html")
    rows = (tmp_path / "page.html").read_text(encoding="utf-8").split('class="row ')[1:]
    assert ['class="finding' in row for row in rows] == [False] * (len(rows) - 1) + [True]
