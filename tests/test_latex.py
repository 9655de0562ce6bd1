import pytest

from symbolic_pr.expr.nodes import Transpose
from symbolic_pr.expr.walk import walk
from symbolic_pr.latex.chains import parse, read_chains
from symbolic_pr.latex.parser import Reach
from symbolic_pr.latex.printer import escape, to_latex
from symbolic_pr.latex.tokens import Unreadable


@pytest.mark.parametrize(
    ("plain", "spellings"),
    [
        (
            "A^T",
            [r"A^{T}", r"A^\top", r"A^{\mathrm{T}}", r"A^\mathsf{T}", r"A^{\intercal}", r"A^{\rm T}", r"A^\text{T}"],
        ),
        (r"\mu_i", [r"\mathbf{\mu}_i", r"{\boldsymbol{\mu }}_i", r"\bm\mu_{i}", r"{\bf \mu}_i", r"\vec{\mu}_i", "μ_i"]),
        (r"(x-\mu)^T", [r"(x-\mu{)}^T", r"\left(x-\mu\right)^T", r"\bigl[x−μ\bigr]^T", r"{(x-\mu)}^{T}"]),
        (r"\Sigma_i^{-1}", [r"\Sigma^{-1}_i", r"{\Sigma_i}^{-1}", r"{\Sigma^{-1}}_i"]),
        (r"\frac{1}{2}", [r"\frac12", r"\tfrac 1 2", r"{1 \over 2}", "1/2"]),
        (r"\operatorname{tr}(A)", [r"\mathrm{Tr}[A]", r"\text{tr}(A)", "tr(A)", r"{\rm tr}\,A"]),
        (r"\|x\|^2", ["||x||^2", r"\lVert x\rVert_2^2", r"\left\| x \right\|^2_2", r"\Vert x{\Vert }_2^2"]),
        (r"p(x \mid \omega_i)", [r"p(x|\omega_i)", r"p\left(x \middle| {\omega}_i\right)"]),
        (
            r"\frac{\partial f(x)}{\partial x}",
            [r"\nabla_x f(x)", r"\nabla f(x)", r"\frac{\mathrm{d}}{\mathrm{d}x}f(x)"],
        ),
        (r"\hat{\mu}_k", [r"\hat\mu_k", r"\widehat{\mu_k}", r"\boldsymbol{\hat{\mu}}_k"]),
        (r"\begin{bmatrix}1&2\\3&4\end{bmatrix}", [r"\left(\begin{array}{cc}1&2\\3&4\\\end{array}\right)"]),
        ("1000", ["1{,}000", r"1\,000", "1\u202f000", "１０００"]),
        ("1234567.5", ["1{,}234{,}567.5"]),
        ("0.125 + 1.5 + 1234.567 + 3.1416", ["0{,}125 + 1{,}5 + 1234{,}567 + 3{,}1416"]),
        (r"\sqrt{6}", [r"\sqrt6", "√6", "√(6)", "sqrt(6)", "√{6}"]),
        (r"\sqrt{12.5} + \sqrt{2(x+1)}^3", ["√12.5 + √(2(x+1))^3"]),
        (r"(x+1)^2 \cdot 10^{-13}", ["(x+1)² · 10⁻¹³"]),
        (r"x_1^2 + x_{i+1} + A^{-T} + x^{(i)}", ["x₁² + xᵢ₊₁ + A⁻ᵀ + x⁽ⁱ⁾"]),
        (r"\mu x + \mathcal{N} + \mathbb{Z} + \frac12", ["𝜇𝑥 + 𝒩 + ℤ + ½", "µ\u200bｘ + 𝒩 + ℤ + ½"]),
        ("a - 1", [f"a {dash} 1" for dash in "−‐‑‒–—―﹣－"]),
    ],
)
def test_spellings_give_one_tree(plain, spellings):
    assert [parse(spelling) for spelling in spellings] == [parse(plain)] * len(spellings)


@pytest.mark.parametrize(
    ("source", "printed"),
    [
        (r"\ln 2\pi + 1", r"\ln(2 \pi) + 1"),
        (r"\ln\frac{a}{b}(x-y)", r"\ln \frac{a}{b} (x - y)"),
        (r"|A||B|", "|A| |B|"),
        (r"BA - AB", "B A - A B"),
        (r"\sum_{j\neq i} a_j + b", r"\sum_{j \ne i} a_j + b"),
        (r"\prod_i a_i \prod_j b_j", r"\left( \prod_i a_i \right) \prod_j b_j"),
        (r"x^{(i)} + x^{2}", "x^{(i)} + x^2"),
        (r"41.4\%", "0.414"),
    ],
)
def test_reach_and_order(source, printed):
    assert to_latex(parse(source)) == printed


def test_a_comma_before_three_digits_has_both_readings():
    member = read_chains("3{,}142")[0].members[0]
    assert {member.read(reach) for reach in Reach} == {parse("3142"), parse("3.142")}


def test_nodes_know_their_source():
    source = r"2 + \left(x-\mu\right)^T y"
    transpose = next(node for node in walk(parse(source)) if isinstance(node, Transpose))
    assert source[slice(*transpose.span)] == r"\left(x-\mu\right)^T"


@pytest.mark.parametrize(
    ("source", "culprit"),
    [
        ("√2π", "√"),
        ("x + ①", "①"),
        (r"a \oplus b", r"\oplus"),
        ("(a + b", "("),
        ("a + b)", ")"),
        ("a +", "+"),
        (r"x \pm y", r"\pm"),
        ("2 3", "3"),
    ],
)
def test_what_cannot_be_read_is_reported_and_never_dropped(source, culprit):
    with pytest.raises(Unreadable) as error:
        parse(source)
    assert source[slice(*error.value.span)] == culprit


@pytest.mark.parametrize(
    ("source", "chains"),
    [
        (r"\begin{aligned} a &= b \\ &\quad + c \\ &= d \end{aligned}", [["a", "b + c", "d"]]),
        (r"\begin{split} a =& b \\ =& c \end{split}", [["a", "b", "c"]]),
        (r"\begin{array}{rcl} a &=& b \\ c &=& d \end{array}", [["a", "b"], ["c", "d"]]),
        (r"\begin{gathered} a = 0 \\ -b = 0 \end{gathered}", [["a", "0"], ["-b", "0"]]),
        (r"a = b, \qquad c = d \Rightarrow e = f.", [["a", "b"], ["c", "d"], ["e", "f"]]),
        (r"a &= b && \text{by symmetry} \\ &= c \quad (2)", [["a", "b", "c"]]),
        (r"a &= \left( b \right. \\ & \left. + c \right) d", [["a", "(b + c) d"]]),
        (r"a = b \text{ where } c = d", [["a", "b"], ["c", "d"]]),
        (r"a = b \oplus c = d", [["a", None, "d"]]),
    ],
)
def test_displays_split_into_chains(source, chains):
    assert [[m.expr and to_latex(m.expr) for m in chain.members] for chain in read_chains(source)] == chains


def test_text_is_escaped():
    assert escape(r"\input{x} 5% ⋮") == r"\textbackslash{}input\{x\} 5\% [U+22EE]"
