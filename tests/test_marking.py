import csv
import io
import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import symbolic_pr
from symbolic_pr.exam.marking import Examiner


def normals(first, second, **more):
    return {"kind": "bayes", "class": [{"name": "a", "normal": first}, {"name": "b", "normal": second}], **more}


SCREEN = {
    "kind": "bayes",
    "class": [{"name": "well", "prior": 0.7, "likelihood": 0.1}, {"name": "ill", "prior": 0.3, "likelihood": 0.8}],
    "loss": {"matrix": [[0, 5], [2, 0]], "rows": "action"},
}
LINE = normals({"mean": -1, "sd": 1}, {"mean": 1, "sd": 1})
NESTED = normals({"mean": 0, "variance": 1}, {"mean": 0, "variance": 4})
PLANE = normals({"mean": [0, 0], "variance": 1}, {"mean": [2, 4], "variance": 1})
SYMBOLS = normals({"mean": 0, "sd": "s"}, {"mean": "m", "sd": "s"}, symbols={"m": "positive", "s": "positive"})
POINTS = {"kind": "pca", "keep": 1, "samples": [[1, 1], [2, 4], [4, 3], [6, 5], [7, 7]]}
ROUND = {"kind": "pca", "keep": 2, "covariance": [[3, 0, 0], [0, 3, 0], [0, 0, 1]]}
KL = normals({"mean": 0, "sd": 2}, {"mean": 3, "sd": 1}) | {"kind": "divergence"}
FAR = normals({"mean": 0, "sd": 1}, {"mean": 16, "sd": 1})
WALD = LINE | {"kind": "sequential", "errors": [0.05, 0.1]}
SPREAD = {"kind": "gaussian", "mean": [0, 0], "covariance": [[4, 2], [2, 5]]}
RATE = {
    "kind": "mle", "pdf": r"\theta e^{-\theta x}", "support": [0, "inf"], "parameter": "theta",
    "symbols": {"theta": "positive"},
}  # fmt: skip


@pytest.mark.parametrize(
    ("problem", "key", "answer", "verdict"),
    [
        (SCREEN, "posteriors", [r"\frac{7}{31}", "24/31"], "correct"),
        (SCREEN, "posteriors", "22.6%, 77.4\\%", "correct"),
        (SCREEN, "posteriors", [0.23, 0.77], "correct"),
        (SCREEN, "posteriors", [0.2, 0.8], "wrong"),
        (SCREEN, "posteriors", [0.77, 0.23], "wrong"),
        (SCREEN, "posteriors", "0,23 0,77", "correct"),
        (SCREEN, "conditional_risks", ["3.85", "0.46"], "rounded-early"),
        (SCREEN, "conditional_risks", ["1.548", "1.129"], "other-convention"),
        (SCREEN, "posteriors", "P(ill|x) = 0.774, P(well|x) = 0.226", "correct"),
        (SCREEN, "posteriors", {"ill": 0.774, "well": 0.226}, "correct"),
        (SCREEN, "posteriors", r"P(\omega_2|x) = 0.226, P(\omega_1|x) = 0.774", "wrong"),
        (SCREEN, "posteriors", "ill: 0.226, ill: 0.774", "unreadable"),
        (SCREEN, "posteriors", "0.226 and 77.4 %", "correct"),
        (SCREEN, "decision", "decide ill.", "correct"),
        (SCREEN, "decision", "ILL", "correct"),
        (SCREEN, "decision", r"\omega_2", "correct"),
        (SCREEN, "decision", "well", "wrong"),
        (SCREEN, "decision", "maybe", "unreadable"),
        (LINE, "bayes_error", r"1 - \Phi(1)", "correct"),
        (LINE, "bayes_error", r"\Phi(1)", "wrong"),
        (LINE, "bayes_error", "__import__('os').getcwd()", "unreadable"),
        (LINE, "bayes_error", "9^{9^{9^9}}", "unreadable"),
        (NESTED, "boundaries", [1.36, -1.36], "correct"),
        (NESTED, "boundaries", r"\pm\sqrt{\frac{8}{3}\ln 2}", "correct"),
        (NESTED, "boundaries", [1.36], "wrong"),
        (NESTED, "boundaries", [-1.371, 1.371], "rounded-early"),
        (LINE, "bayes_error", "1.59*10^(-1)", "correct"),
        (LINE, "bayes_error", "0,159", "correct"),
        (KL, "kl", "6 - 1/2 ln(4)", "correct"),
        (POINTS, "axes", "(10, 9)", "wrong"),
        (POINTS, "axes", r"\frac{1}{2}(1, 0.86)", "correct"),
        (POINTS, "axes", "(0.76, 0.65); (0.65, -0.76)", "correct"),
        (POINTS, "axes", "(0.76, 0.65); (0.65, 0.76)", "wrong"),
        (POINTS, "explained", "94%", "correct"),
        (FAR, "bayes_error", "5.0e-14", "wrong"),
        (FAR, "bayes_error", "6.2e-16", "correct"),
        (WALD, "upper", 10, "wrong"),
        (WALD, "upper", 18, "other-convention"),
        (SPREAD, "whitening", [[0.5, 0], [-0.25, 0.5]], "other-convention"),
        (SPREAD, "whitening", [[0.5, -0.25], [0, 0.5]], "correct"),
        (NESTED, "boundaries", [-1.72, 1.72], "other-convention"),
        (PLANE, "surface", "x_1 + 2x_2 = 5", "correct"),
        (PLANE, "surface", "y = 2.5 - 0.5x", "correct"),
        (PLANE, "surface", "x_1 + 2x_2 + 5 = 0", "wrong"),
        (PLANE, "surface", "0 = 0", "wrong"),
        (SYMBOLS, "bayes_error", r"1 - \Phi(\frac{m}{2s})", "correct"),
        (SYMBOLS, "bayes_error", r"\Phi(-m/s)", "wrong"),
        (SYMBOLS, "bayes_error", r"\Phi(-d/2)", "unreadable"),
        (POINTS, "axes", [[-20, r"3-\sqrt{409}"]], "correct"),
        (POINTS, "axes", [[0, 0]], "wrong"),
        (POINTS, "eigenvalues", [10.81, 0.69], "other-convention"),
        (ROUND, "axes", [[1, 2, 0], [2, -1, 0]], "correct"),
        (ROUND, "axes", [[1, 2, 0], [2, 4, 0]], "wrong"),
        (ROUND, "axes", [[1, 0, 0], [0, 0, 1]], "wrong"),
        (KL, "kl", r"6 - \log 2", "correct"),
        (KL, "kl", f"{(6 - math.log(2)) / math.log(2):.3f}", "other-convention"),
        (RATE, "estimate", r"\frac{n}{\sum_{i=1}^n x_i}", "correct"),
        (RATE, "estimate", r"1/\bar{x}", "correct"),
        (RATE, "estimate", r"\bar{x}", "wrong"),
    ],
)
def test_an_answer_gets_its_verdict(problem, key, answer, verdict):
    assert symbolic_pr.mark(problem, {key: answer}).marks[key].verdict == verdict


def test_a_forgotten_prior_is_named():
    mark = symbolic_pr.mark(SCREEN, {"posteriors": ["1/9", "8/9"]}).marks["posteriors"]
    assert (mark.verdict, mark.reason) == ("wrong", "the priors are forgotten")


def test_our_own_answers_are_correct(root):
    for path in root.glob("examples/problems/*.toml"):
        examiner = Examiner(path)
        values = {key: a.value for key, a in examiner.answers.items() if "None" not in repr(a.value)}
        assert not values or examiner.mark(values).are_correct, path


POSTERIOR = Examiner(SCREEN)


@given(st.integers(2, 12), st.integers(2, 9), st.sampled_from((-1, 1)))
def test_a_decimal_is_correct_only_if_it_is_rounded_rightly(places, units, sign):
    def verdict(first):
        return POSTERIOR.mark({"posteriors": [f"{first:.{places}f}", "24/31"]}).marks["posteriors"].verdict

    assert verdict(7 / 31) == "correct"
    assert places > 8 or verdict(7 / 31 + sign * units * 10**-places) != "correct"


def test_an_unknown_key_is_refused():
    with pytest.raises(symbolic_pr.InputError, match="did you mean posteriors"):
        symbolic_pr.mark(SCREEN, {"posterior": [0.2, 0.8]})


@pytest.mark.parametrize("separator", ",;\t")
def test_a_class_gets_a_table_in_which_nothing_is_a_formula(cli, root, tmp_path, separator):
    rows = [["Quiz 2"], [], ["Name", "Eigenvalues"], ["=1+1", "8.6, 0.56"], ["@x", "10.8, 0.69"], ["-2", "=cmd|x"]]
    with (tmp_path / "class.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    assert cli("mark", root / "examples/problems/pca.toml", "class.csv", "-o", "marks.csv").returncode == 1
    table = list(csv.reader(io.StringIO((tmp_path / "marks.csv").read_text(encoding="utf-8-sig"))))
    assert [row[:4] for row in table] == [
        ["Name", "marks", "out of", "eigenvalues"],
        ["'=1+1", "1", "1", "correct"],
        ["'@x", "0.5", "1", "other-convention"],
        ["'-2", "0", "1", "unreadable"],
    ]


def test_the_class_list_is_not_overwritten(cli, root, tmp_path):
    (tmp_path / "class.csv").write_text("name,mse\na,1\n")
    assert cli("mark", root / "examples/problems/pca.toml", "class.csv", "-o", "class.csv").returncode == 2
    assert (tmp_path / "class.csv").read_text() == "name,mse\na,1\n"


def test_the_example_answers(cli, root):
    done = cli("mark", root / "examples/problems/pca.toml", root / "examples/exam/answers.toml", "--format", "json")
    verdicts = {key: mark["verdict"] for key, mark in json.loads(done.stdout)["marks"].items()}
    assert verdicts == {"eigenvalues": "other-convention", "axes": "correct", "explained": "correct"}


def test_the_samples_are_not_overwritten(cli, tmp_path):
    (tmp_path / "points.csv").write_text("1,2\n3,1\n0,0\n")
    (tmp_path / "q.toml").write_text('kind = "pca"\nsamples = "points.csv"')
    (tmp_path / "a.toml").write_text("mse = 0")
    assert cli("mark", "q.toml", "a.toml", "-o", "points.csv").returncode == 2
    assert (tmp_path / "points.csv").read_text() == "1,2\n3,1\n0,0\n"


def test_a_misspelt_column_is_refused_and_an_unnamed_one_is_not(cli, root, tmp_path):
    (tmp_path / "a.csv").write_text('name,mse,axis\nLi,0.56,"9, 9"\n')
    (tmp_path / "b.csv").write_text(",name,mse,note\n0,Li,0.56,late\n")
    assert "call it axes" in cli("mark", root / "examples/problems/pca.toml", "a.csv").stderr
    assert cli("mark", root / "examples/problems/pca.toml", "b.csv").returncode == 0
