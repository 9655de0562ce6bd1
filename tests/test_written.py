"""Reports show a formula as its author wrote it, and nothing of it runs."""

import random
import re

import pytest

import symbolic_pr
from symbolic_pr.latex.macros import Macro
from symbolic_pr.notes import written
from symbolic_pr.notes.check import check_text
from symbolic_pr.notes.results import CheckResult
from symbolic_pr.notes.written import as_written
from symbolic_pr.proof.words import Language
from symbolic_pr.report import markdown, tex
from symbolic_pr.report.mathml import typeset
from symbolic_pr.report.pdf import compile_pdf


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (r"\int p(D \mid \mu)\,d\mu + \text{const}", r"\int p(D\mid\mu)\,d\mu+\text{const}"),
        (r"\tp{\bm x} \frac12", r"{{\boldsymbol{x}}^{\top}}\frac{1}{2}"),
        (r"a \\ &+ \color{red}\big(b\big) \label{x}", "a+(b)"),
        (r"\left( a \right) \left[ b", "(a)[b"),
        (r"x^2^3 + f'^2", "x^{2}{}^{3}+f'^{2}"),
        (r"{a \over b} {\bf x} \mathds{1}", r"{\frac{a}{b}}{\mathbf{x}}\mathbf{1}"),
        (r"\begin{array}{cc} 1 & 2 \\ [3] & 4 \\ \end{array}", r"\begin{matrix} 1 & 2 \\ {}[3] & 4 \end{matrix}"),
        (r"\text{n\_x if $y$} 5%", r"\text{n}\_\text{x if }{y}5\%"),
        (r"\operatorname*{\arg\max}_x", r"\operatorname*{argmax}_{x}"),
        ("a <script> [b](c)", "a< script>[b] (c)"),
    ],
)
def test_what_is_shown(source, shown):
    assert as_written(source, {r"\tp": Macro(r"{#1}^\top", 1)}) == shown


@pytest.mark.parametrize(
    "source",
    [
        r"\input{x}",
        r"\own",
        r"\text{\input{x}}",
        "^^5cinput",
        r"\href{a}{b}",
        "a $ b",
        "a}",
        r"\frac{a}",
        "{" * 99,
        "#1",
    ],
)
def test_what_is_not_typeset(source):
    assert as_written(source, {r"\own": Macro(r"\write18{x}")}) is None


@pytest.mark.parametrize("form", [tex, markdown])
def test_a_report_has_the_authors_formula_with_its_macros_expanded(form):
    notes = r"$\def\th{\theta}$ $$p(\th \mid D) \propto \th^m (1-\th)^{N-m}$$ $$y = (b+a)^2 = 2ba + b^2 + a^2$$"
    report = form.check_report(CheckResult([check_text(notes)]), Language.ENGLISH)
    assert all(part in report for part in (r"p(\theta\mid D)", r"\theta^{m}(1-\theta)^{N-m}", "2ba+b^{2}+a^{2}"))


def test_a_page_shows_no_command_as_it_is_typed():
    sources = [
        *(f"{word} x" for word in written._SYMBOLS - {"*", r"\ast", r"\backslash"}),
        r"\argmax_x",
        r"\operatorname*{f}_x",
    ]
    assert [source for source in sources if re.search(r"[\\*]", typeset(as_written(source, {})))] == []


def test_results_show_in_jupyter(root):
    problem = root / "examples/problems/pca.toml"
    assert "**proved**" in symbolic_pr.verify("(AB)^T = B^T A^T")._repr_markdown_()
    assert "2 errors" in symbolic_pr.check(root / "examples/lecture.md")._repr_markdown_()
    assert "$$" in symbolic_pr.solve(problem)._repr_markdown_()
    assert "**wrong**" in symbolic_pr.mark(problem, {"eigenvalues": [1, 2]})._repr_markdown_()


@pytest.mark.tex
def test_whatever_passes_compiles():
    words = sorted(written._SYMBOLS | {*written._SPELLINGS, *written._COMPOUNDS})
    structure = [*sorted({*written._WITH_ARGUMENTS, *written._SWITCHES}), r"\over", r"\\", "&", r"\text{a}", r"\left("]
    structure += [r"\right]", r"\begin{cases}", r"\end{cases}", r"\begin{pmatrix}a", r"\end{pmatrix}", *"{}^_'x1[]" * 6]
    draw = random.Random(0)
    drawn = (" ".join(draw.choice(draw.choice([words, structure, structure])) for _ in range(7)) for _ in range(4000))
    shown = list(filter(None, (as_written(source, {}) for source in [*(f"{word} x" for word in words), *drawn])))
    assert len(shown) > 1000
    body = "\n\n".join(f"${tex.breakable(latex)}$" for latex in shown)
    head = r"\documentclass{article}\usepackage{amsmath,amssymb}\usepackage[no-math]{fontspec}\begin{document}"
    assert compile_pdf(f"{head}\n{body}\n\\end{{document}}".encode()).startswith(b"%PDF")
