import re
from pathlib import Path

import pytest

import symbolic_pr
from symbolic_pr.notes.check import check_text
from symbolic_pr.notes.model.statements import Statement

WRONG = "$$2 + 2 = 5$$"


def errors(text, path="notes.md"):
    return [finding for finding in check_text(text, path).findings if finding.severity == "error"]


def mended(text, finding):
    return text[: finding.span.start] + finding.fix + text[finding.span.end :]


def notes():
    cases = Path(__file__).with_name("cases").joinpath("notes.txt").read_text(encoding="utf-8")
    for case in cases.split("\n==== ")[1:]:
        heading, text = case.split("\n", 1)
        yield pytest.param(text, heading.split()[0], id=heading)


@pytest.mark.parametrize(("marked", "expected"), list(notes()))
def test_notes(marked, expected):
    text = marked.replace("«", "").replace("»", "")
    result, found = check_text(text), errors(text)
    assert not [link.reason for link in result.links if "internal error" in link.reason]
    place = (marked.find("«"), marked.find("»") - 1)
    assert [(f.code, f.span) for f in found] == ([(expected, place)] if "«" in marked else [])
    if expected in {"holds", "not-confirmed"}:
        assert any(link.verdict.holds for link in result.links) == (expected == "holds")
    if found and found[0].fix:
        assert not errors(mended(text, found[0]))


def pairs():
    cases = Path(__file__).with_name("cases").joinpath("pairs.txt").read_text(encoding="utf-8")
    for case in cases.split("\n==== ")[1:]:
        heading, text = case.split("\n", 1)
        yield pytest.param(*re.split("[⟦¦⟧]", text), heading.split()[0], id=heading)


@pytest.mark.parametrize(("before", "right", "wrong", "after", "code"), list(pairs()))
def test_a_slip_is_found_in_its_line_and_the_right_note_is_left_alone(before, right, wrong, after, code):
    assert not errors(before + right + after)
    (found,) = errors(text := before + wrong + after)
    assert (found.code, found.line) == (code, before.count("\n") + 1)
    assert not (found.fix and errors(mended(text, found)))


@pytest.mark.parametrize(
    ("words", "step"),
    [
        ("Let $c$ be a Boolean flag.", "Then $$y = (c + d)^2 = c + 2cd + d^2$$"),
        ("Suppose not.", "For every $a$ and $b$ we then get $$c = a^2 + b^2 < 2ab$$"),
    ],
)
def test_a_step_that_only_its_words_excuse(words, step):
    assert [finding.code for finding in errors(step)] == ["wrong-step"]
    assert not errors(f"{words} {step}")


@pytest.mark.parametrize(
    "text",
    [
        r"$$P(u_t \mid u_{t-1}, \dots, u_1) + a = P(u_t \mid u_{t-1}) + b + a$$",
        r"Let $m(A \cup B) = s + t$. $$2 m(A \cup B) = 2s + 2t$$",
        r"Let $\nabla R = s + t$. $$2 \nabla R = 2s + 2t$$",
    ],
)
def test_a_reason_shows_no_inner_names(text):
    reason = check_text(text).links[-1].reason
    assert "$" in reason
    assert "U+" not in reason
    assert "opaque" not in reason


def test_a_short_name_is_for_one_covariance():
    law, bold = r"\mathcal{N}(\mathbf{x} | \mathbf{m}, %s)", r"\mathbf{A}"
    name, step = r"p(\mathbf{x} | \mathbf{m}) = " + law % r"\mathbf{S}", f"a + {law % bold} = a + {law % ('2' + bold)}"
    assert not any(link.verdict.holds for link in check_text(f"Let ${name}$. $${step}$$").links)


def test_the_example_has_its_two_planted_errors_and_their_fixes_mend_it(root):
    text = (root / "examples/lecture.md").read_text(encoding="utf-8")
    transpose, ratio = errors(text)
    assert (transpose.line, transpose.column, transpose.code) == (14, 4, "shape")
    assert [link.verdict for link in check_text(text).links if link.line in {14, 15}] == ["refuted", "unchecked"]
    assert transpose.fix == r"\mu_i^T \Sigma^{-1} x"
    assert (ratio.code, ratio.fix) == ("inverted-ratio", r"\sum_{i \ne j} p_{ij} \log \frac{p_{ij}}{q_{ij}}")
    assert not errors(mended(mended(text, ratio), transpose))


def test_the_inverted_cost_is_explained_with_numbers():
    (finding,) = errors(r"t-SNE minimises $$C = -\sum_{i \ne j} a_{ij} \ln \frac{a_{ij}}{b_{ij}}$$")
    # 0.8 ln(0.5/0.8) + 0.2 ln(0.5/0.2), and the same at (0.01, 0.99).
    assert all(part in finding.message for part in ("negative of the Kullback", "-0.193", "-3.19"))


def test_a_quoted_wrong_form_is_a_note():
    text = r"$$KL(P\|Q) = \sum_k p_k \log\frac{p_k}{q_k}$$ A common mistake is $\log(q_k/p_k)$ there."
    assert [(f.severity, f.code) for f in check_text(text).findings] == [("note", "quoted-error")]
    assert [f.severity for f in check_text("A common mistake is $(AB)^T = A^T B^T$.").findings] == ["note"]


def test_a_missing_transpose_that_shapes_cannot_show():
    text = r"协方差矩阵的特征分解为 $\Sigma = U\Lambda U^T$。于是 $$S = U\Sigma U = U^TU\Lambda = \Lambda$$"
    (finding,) = errors(text)
    assert finding.fix == r"U^T\Sigma U"
    assert "U" in finding.counterexample.values


def test_successive_equations_and_rounded_coefficients():
    text = "$$3(x_1-1)^2 - 7x_2 + 2 = 0$$\n\nThat is, $x_2 = 0.714 - 0.857 x_1 + %s x_1^2$."
    assert check_text(text % "0.429").links[-1].verdict == "confirmed"
    assert not check_text(text % "0.449").links[-1].verdict.holds


def test_early_rounding_is_a_warning_with_the_value():
    (finding,) = check_text(r"$$\frac{0.33}{0.67} = 0.500$$").findings
    assert (finding.severity, finding.code) == ("warning", "rounding")
    assert "33/67" in finding.message


def test_a_definition_is_not_proved_by_its_own_repetition():
    assert check_text("$$w = a + b$$ and again $$w = a + b$$").links[0].verdict == "definition"


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("$2+2=5$", "a.txt"),
        (r"\(2+2=5\)", "a.txt"),
        (r"\[2+2=5\]", "a.tex"),
        (r"\begin{align*} 2+2 &= 5 \end{align*}", "a.md"),
        ("```math\n2+2=5\n```", "a.md"),
        ("> $$\n> 2+2\n> = 5\n> $$", "a.md"),
        ("    $$2+2=5$$", "a.txt"),
        ("It costs $5 or $6, and $2+2=5$.", "a.md"),
        ("An open $$ display\n\nand then some more words\n\n$$2+2=5$$", "a.md"),
    ],
)
def test_formulas_are_found(text, path):
    assert [finding.fix for finding in errors(text, path)] == ["4"]


@pytest.mark.parametrize(
    ("text", "path"),
    [
        (f"```\n{WRONG}\n```", "a.md"),
        (f"`{WRONG}`", "a.md"),
        (f"<!-- {WRONG} -->", "a.md"),
        (f"words % {WRONG}", "a.tex"),
        (rf"\begin{{verbatim}}{WRONG}\end{{verbatim}}", "a.tex"),
    ],
)
def test_code_and_comments_are_skipped(text, path):
    assert [finding.code for finding in check_text(text, path).findings] == ["no-formulas"]


def test_a_comment_silences_only_the_next_formula():
    assert [finding.line for finding in errors(f"<!-- symbolic-pr: ignore -->\n{WRONG}\n\n{WRONG}")] == [4]


@pytest.mark.parametrize(
    "formula",
    [
        r"\frac{a = b",
        r"a \unknown b = c + 1",
        "(" * 3000 + "x" + ")" * 3000 + " = x + 0",
        "9^{9^{9^9}} = 1 + 1",
        r"\sum_{k=1}^{10^{12}} \sin k^2 = 1 + 0",
        "a/" * 3000 + "a = a + 0",
        "a" + "!" * 2000 + " = a + 0",
    ],
    ids=["brace", "command", "nesting", "tower", "sum", "slashes", "factorials"],
)
def test_a_bad_formula_is_unchecked_and_the_rest_is_checked(formula):
    result = check_text(f"$${formula}$$\n\n{WRONG}")
    assert [link.verdict for link in result.links] == ["unchecked", "refuted"]
    assert "internal" not in result.links[0].reason


def test_a_value_is_given_in_decimals_beside_decimals():
    assert errors(r"$$\frac{30}{19} = 1.2$$")[0].message == "the value is 30/19 ≈ 1.57895, and not 1.2"


def test_a_fault_in_filing_one_sentence_leaves_the_rest_checked(monkeypatch):
    facts = Statement.facts
    monkeypatch.setattr(
        Statement, "facts", lambda own: {}[0] if "q" in own.setting.text(own.chain.span) else facts(own)
    )
    result = check_text(f"Let $q = 1$.\n\nNow {WRONG}")
    assert [link.verdict for link in result.links] == ["unchecked", "refuted"]
    assert "internal error" in result.links[0].reason


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(tmp_path, encoding, newline):
    text = "# 梯度\n\n设 $A$ 是对称矩阵，我们来求这个二次型的梯度，则\n\n$$\\nabla_x x^TAx = Ax$$\n"
    (tmp_path / "NOTES.MD").write_bytes(text.replace("\n", newline).encode(encoding))
    (finding,) = symbolic_pr.check(tmp_path).findings
    assert (finding.line, finding.column, finding.fix) == (5, 20, "2 Ax")


POINTS = (
    r"The points are $D = \{(0, 0), (1, 3), (3, 1)\}$. Their covariance is $$S = \begin{bmatrix} TABLE \end{bmatrix}$$ "
)


@pytest.mark.parametrize(
    ("table", "then", "severity"),
    [
        (r"1.56 & 0.22 \\ 0.22 & 1.56", r"Its largest eigenvalue is $\lambda_1 = 1.78$.", None),
        (r"1.6 & 0.2 \\ 0.2 & 1.6", r"Its largest eigenvalue is $\lambda_1 = 1.80$.", "warning"),
        (r"2.33 & 0.33 \\ 0.33 & 2.33", "", "note"),
        (r"1.56 & 0.42 \\ 0.42 & 1.56", "", "error"),
    ],
)
def test_a_worked_number_is_right_rounded_early_of_another_convention_or_wrong(table, then, severity):
    findings = check_text(POINTS.replace("TABLE", table) + then).findings
    assert [finding.severity for finding in findings] == [severity] * bool(severity)
    assert severity != "warning" or "16/9" in findings[0].message


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        (r"$$\frac{d}{dt} \frac{c}{c - t} = c \cdot \frac{-1}{(c - t)^2}$$", r"c \cdot \frac{1}{(c - t)^2}"),
        (r"$$t = \arg\max_t \prod_i p(x_i | t) = \arg\min_t \sum_i \log p(x_i | t)$$", r"-\sum_i \log p(x_i | t)"),
        (
            r"$$s = \sum_{j=1}^B \frac{u_j t_j}{u_j^2} = \frac1B \sum_{j=1}^B \frac{t_j}{u_j}$$",
            r"\sum_{j=1}^B \frac{t_j}{u_j}",
        ),
    ],
)
def test_a_fix_takes_a_wrong_sign_or_factor_away_and_does_not_undo_it(text, fix):
    assert [finding.fix for finding in errors(text)] == [fix]


def test_an_integral_between_equal_infinite_limits_is_refused():
    (link,) = check_text(r"$$\int_\infty^\infty e^{-x^2} dx = \sqrt{\pi}$$").links
    assert link.reason == "both limits are the same"


def test_a_bold_vector_may_hold_the_variable_of_an_integral():
    assert not errors(r"$$P(\mathbf{x}) = \int P(\mathbf{z}) dy$$")
    assert errors(r"$$P(x) = \int P(z) dy$$")


def test_a_matrix_may_be_given_a_new_shape():
    first, written = (
        r"Let $X$ be a $2 \times 3$ matrix. ",
        r"$$X = \begin{bmatrix} a & b \\ c & d \\ e & f \end{bmatrix}$$",
    )
    assert not errors(first + r"Now take a matrix $X$ of shape $3 \times 2$. " + written)
    assert errors(first + written)


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        (r"$$0.05 \times 0.3 = 0.15$$", "0.015"),
        (r"$$\frac{2}{10001} = 0.2\%$$", r"0.02\%"),
        (r"$$3 \times 10^{-4} \times 0.904508 = 0.00028567627457812104$$", "0.00027135240000000"),
    ],
)
def test_a_recomputed_number_shows_its_digits_and_no_noise(text, fix):
    assert [finding.fix for finding in errors(text)] == [fix]


def test_a_share_that_the_words_give_replaces_the_last_number():
    text = "At first $p = 0.8$. {}So $G = 2p(1-p) = 0.48$."
    assert errors(text.format("")) and not errors(text.format("The other node has four in ten. "))


@pytest.mark.parametrize(
    ("note", "condition"),
    [
        (r"$X$ has mean $\mu$ and variance $\sigma^2$. @ $$E[X^2] = \sigma^2$$", "Take the mean to be zero."),
        (r"$$\nabla_w (\|Xw - y\|^2 + \lambda \|w\|^2) = 2X^T(Xw - y)$$ @", r"for $\lambda = 0$."),
        (r"$$\frac{d}{dx} \tanh(a x) = 1 - \tanh^2(x)$$ @", "when $a = 1$."),
        ("The slope is\n\n$$\n\\frac{d}{dx} \\tanh(a x) = 1 - \\tanh^2(x)\n$$\n\n@", "provided $a = 1$."),
        (r"设 $X \sim N(\mu, \sigma^2)$，则 $$E[X^2] = \sigma^2$$ @", r"当 $\mu = 0$ 时成立。"),
    ],
)
def test_a_special_case_is_an_error_only_without_its_condition(note, condition):
    assert not errors(note.replace("@", condition))
    assert [finding.code for finding in errors(note.replace("@", ""))] == ["wrong-step"]


@pytest.mark.parametrize(
    ("before", "right", "wrong"),
    [
        (
            r"Let $\lambda_{ij} = \lambda(\alpha_i, \omega_j)$. The conditional risk is",
            r"R(\alpha_i \mid x) = \sum_{j=1}^c \lambda_{ij} P(\omega_j \mid x)",
            r"R(\alpha_i \mid x) = \sum_{j=1}^c \lambda_{ji} P(\omega_j \mid x)",
        ),
        (
            r"Adam has $$v_t = \beta_2 v_{t-1} + (1 - \beta_2) g_t^2$$ and corrects its bias by",
            r"\hat{v}_t = \frac{v_t}{1 - \beta_2^t}",
            r"\hat{v}_t = \frac{v_t}{1 - \beta_1^t}",
        ),
        (
            r"For $C = \begin{pmatrix} 2 & 1 \\ 1 & 2 \end{pmatrix}$ the first eigenvector is",
            r"u_1 = \frac{1}{\sqrt2} \begin{pmatrix} 1 \\ 1 \end{pmatrix}",
            r"u_1 = \frac{1}{\sqrt3} \begin{pmatrix} 1 \\ 1 \end{pmatrix}",
        ),
    ],
)
def test_a_known_form_is_upheld_only_where_it_goes_with_the_page(before, right, wrong):
    assert check_text(f"{before} $${right}$$").links[-1].verdict.holds
    assert not check_text(f"{before} $${wrong}$$").links[-1].verdict.holds


def test_a_formula_for_one_case_is_not_put_into_a_later_example():
    assert not errors(
        r"$$R(a_i | x) = \sum_j c_{ij} P(\omega_j | x)$$ If all costs are 1, $$R(a_i | x) = 1 - P(\omega_i | x)$$"
        "\n\n"
        r"Here $P(\omega_1 | x) = 0.8$, and with $c_{12} = 5$ we get $$R(a_1 | x) = 5 \times 0.2 = 1$$"
    )


def test_a_known_gradient_is_not_upheld_against_the_function_before_it():
    text = r"The perceptron criterion is $$J(w) = -\sum_{i \in M} y_i w^T x_i$$ Its gradient is "
    assert not check_text(text + r"$$\frac{\partial J}{\partial w} = -\sum_{i \in M} x_i$$").links[-1].verdict.holds


def test_a_slip_that_is_carried_on_is_found_where_it_enters():
    rows = [r"(a + b)^2 - \frac12 \ln c", r"a^2 + 2ab + b^2 - \frac12 \ln c", r"b^2 + 2ab + a^2 - \frac12 c"]
    (found,) = errors("$$" + "\n= ".join([*rows, r"(b + a)^2 - \frac12 c"]) + "$$")
    assert (found.line, found.fix) == (3, None)


def test_a_given_transform_is_not_held_against_the_function_of_the_last_exercise():
    text = r"We found $y(t) = e^{-t}$. Next the Laplace transform is $Y(s) = \frac{1}{s + 2}$"
    assert [finding.code for finding in errors(text + ".")] == ["named-formula"]
    assert not errors(text + "; find $y(t)$.")
