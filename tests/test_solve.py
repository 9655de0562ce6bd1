"""Problems whose answers are worked by hand, and problems that must be refused."""

import json
import tomllib
from dataclasses import replace
from decimal import Decimal

import pytest
import sympy

from symbolic_pr import InputError, solve
from symbolic_pr.problems import solve as solving
from symbolic_pr.problems.kind import kind_named, kind_names
from symbolic_pr.problems.load import Loaded
from symbolic_pr.proof.words import Language
from symbolic_pr.report import solutions
from symbolic_pr.report.one_line import plain


def problem(kind, *models, keys=""):
    classes = ", ".join(f'{{name = "{name}", {model}}}' for name, model in zip("ABC", models, strict=False))
    entries = filter(None, [f'kind = "{kind}"', keys, classes and f"class = [{classes}]"])
    return tomllib.loads(f"p = {{{', '.join(entries)}}}", parse_float=Decimal)["p"]


def normal(mean, sd=1):
    return f"normal = {{mean = {mean!r}, sd = {sd!r}}}"


def centred(covariance):
    return f"normal = {{mean = [0, 0], covariance = {covariance}}}"


def uniform(low, high):
    return f"uniform = {{low = {low!r}, high = {high!r}}}"


def mle(pdf, support, kind="positive", samples=None):
    keys = f"pdf = '{pdf}', support = {support}, parameter = 't', symbols = {{t = '{kind}'}}"
    return problem("mle", keys=keys + (f", samples = {samples}" if samples else ""))


def inverse(first, second, boundary=1, kind="real"):
    return problem("inverse-boundary", first, second, keys=f"boundary = {boundary!r}, symbols = {{m = '{kind}'}}")


def text(solution):
    return "\n".join(solutions.lines([solution], Language.ENGLISH))


def same(exact, wanted):
    if isinstance(wanted, list):
        return len(exact) == len(wanted) and all(map(same, exact, wanted))
    if exact == wanted:
        return True
    gap = sympy.sympify(exact) - sympy.sympify(wanted)
    return abs(gap.subs({s: 0.2 + n / 8 for n, s in enumerate(sorted(gap.free_symbols, key=str))})) < 1e-12


LIKELIHOODS = ("prior = 0.8, likelihood = '1/4'", "prior = '20%', likelihood = 0.5")
LOSS = "loss = {matrix = [[0, 5], [1, 0]], rows = '%s'}"
XOR = ("samples = [[0, 0], [1, 1]]", "samples = [[0, 1], [1, 0]]")
ANSWERS = {
    "rows are actions": (
        problem("bayes", *LIKELIHOODS, keys=LOSS % "action"),
        {"conditional_risks": ["5/3", "2/3"], "decision": "B"},
        "",
    ),
    "rows are truths": (
        problem("bayes", *LIKELIHOODS, keys=LOSS % "truth"),
        {"conditional_risks": ["1/3", "10/3"], "decision": "A"},
        "",
    ),
    "no boundary": (
        problem("bayes", f"prior = 0.1, {normal(0)}", f"prior = 0.9, {normal(0, 2)}"),
        {"boundaries": [], "bayes_error": "1/10"},
        "no boundary",
    ),
    "two boundaries": (
        problem("bayes", normal(0), normal(0, 2)),
        {"boundaries": ["-sqrt(8*log(2)/3)", "sqrt(8*log(2)/3)"], "regions": ["B", "A", "B"]},
        "Φ",
    ),
    "far apart": (problem("bayes", normal(0), normal(100)), {"boundaries": ["50"]}, ""),
    "empty reject region": (
        problem("bayes", normal(0), normal(2), keys="loss = {reject = 0.6}"),
        {"reject_rate": "0"},
        "reject region is empty",
    ),
    "tie": (problem("bayes", normal(0), normal(2), keys="observe = 1"), {"posteriors": ["1/2", "1/2"]}, "tie"),
    "crossing lines": (
        problem("bayes", centred([[1, 0], [0, 2]]), centred([[2, 0], [0, 1]])),
        {"surface_type": "two lines"},
        "cross",
    ),
    "no surface": (
        problem("bayes", f"prior = 0.01, {normal([0, 0])}", f"prior = 0.99, {normal([0, 0], 2)}"),
        {"surface_type": "empty", "bayes_error": "1/100"},
        "",
    ),
    "the case is stated": (
        problem("bayes", normal(0), normal(0, "s"), keys="symbols = {s = 'positive'}"),
        {"regions": ["B", "A", "B"]},
        "case s > 1",
    ),
    "symbolic rates": (
        problem(
            "bayes",
            "exponential = {rate = 'a'}",
            "exponential = {rate = 'b'}",
            keys="symbols = {a = 'positive', b = 'positive'}",
        ),
        {"boundaries": ["log(a/b)/(a - b)"], "regions": ["B", "A"]},
        "case b > a",
    ),
    "symbolic rejection": (
        problem("bayes", normal(-1), normal(1), keys="symbols = {r = 'probability'}, loss = {reject = 'r'}"),
        {"boundaries": ["log(r/(1 - r))/2", "log((1 - r)/r)/2"]},
        "2 r < 1",
    ),
    "flat ratio": (
        problem("neyman-pearson", uniform(0, 2), uniform(1, 3), keys="alpha = 0.1"),
        {"errors": ["1/10", "2/5"]},
        "other rules",
    ),
    "minimax": (
        problem("minimax", uniform(0, 2), uniform(1, 4)),
        {"risk": "1/5", "least_favourable_priors": ["2/5", "3/5"]},
        "",
    ),
    "undecided": (
        problem("sequential", normal(0), normal(1), keys="errors = [0.05, 0.05], observe = [0.5]"),
        {"upper": "19", "decision": "undecided"},
        "more observations",
    ),
    "one dimension": (
        problem("gaussian", keys="mean = 1, covariance = 4, observe = 2"),
        {"whitening": [["1/2"]], "mahalanobis_squared": "1/4"},
        "",
    ),
    "singular": (
        problem("mqdf", "samples = [[-1, 0], [1, 0]]", normal([3, 0]), keys="observe = [0, 1], variant = 1, h2 = 1"),
        {"costs": ["1 + log(2)", "5 + log(4)"]},
        "singular",
    ),
    "infinite divergence": (
        problem("divergence", uniform(0, 1), uniform(0, 2)),
        {"kl": "log(2)", "kl_reversed": "oo"},
        "",
    ),
    "edge": (mle(r"\frac{1}{2t}", ["-t", "t"], samples=[-1, 3]), {"estimate": "3"}, "edge"),
    "either edge": (mle(r"\frac{1}{2t}", ["-t", "t"]), {"estimate": "Max(x_max, -x_min)"}, ""),
    "flat likelihood": (mle("1", ["t", "t + 1"], "real", [1, 1.5]), {"estimate": "1/2"}, "every value in this range"),
    "counts": (mle(r"\frac{t^x e^{-t}}{x!}", [0, "inf"], samples=[0, 2, 5]), {"estimate": "7/3"}, ""),
    "no solution": (
        inverse(f"prior = 0.9, {normal(0)}", f"prior = 0.1, {normal('m')}"),
        {"solutions": []},
        "no such classes",
    ),
    "two solutions": (
        inverse(f"prior = 0.4, {normal(0)}", f"prior = 0.6, {normal('m')}"),
        {"solutions": [["1 - sqrt(1 + 2*log(3/2))"], ["1 + sqrt(1 + 2*log(3/2))"]]},
        "",
    ),
    "a map in the plane": (
        problem("tsne", keys="samples = [0, 1], embedding = [[0, 0], [1, 2]], sigma = 1"),
        {"cost": "0", "gradient": [["0", "0"], ["0", "0"]]},
        "",
    ),
    "repeated eigenvalue": (problem("pca", keys="covariance = [[2, 0], [0, 2]], keep = 1"), {"mse": "2"}, "repeated"),
    "no closed form": (
        problem("pca", keys="covariance = [[3, 1, 0], [1, 2, 1], [0, 1, 5]]"),
        {"eigenvalues": [None] * 3},
        "λ^3 - 10 λ^2 + 29 λ - 22",
    ),
    "symbolic eigenvalues": (
        problem("pca", keys="covariance = [[1, 'r'], ['r', 1]], symbols = {r = 'probability'}"),
        {"eigenvalues": ["1 + r", "1 - r"]},
        "∝ (1, 1)",
    ),
    "decimals stay": (
        problem("pca", keys="covariance = [[2.64, 0], [0, 1]]"),
        {"eigenvalues": ["66/25", "1"]},
        "λ_1 = 2.64,",
    ),
}
REFUSED = {
    "class.prior: the priors sum to 1.1": problem(
        "bayes", "prior = 0.6, likelihood = 1", "prior = 0.5, likelihood = 1"
    ),
    r"class\[1\].pdf: the density integrates to 0.5": problem("bayes", "pdf = 'x', support = [0, 1]", normal(0)),
    "negative": problem("bayes", "pdf = '4x - 1', support = [0, 1]", normal(0)),
    r"class\[2\].normal: .*not positive definite": problem("bayes", normal([0, 0]), centred([[1, 2], [2, 1]])),
    "scatter is singular": problem("lda", "samples = [[0, 0], [1, 1]]", "samples = [[2, 0], [3, 1]]"),
    "not linearly separable": problem("perceptron", *XOR),
    "samples: the rows are ragged": problem("pca", keys="samples = [[1, 2], [3]]"),
    "loss: a matrix needs rows": problem("bayes", *LIKELIHOODS, keys="loss = {matrix = [[0, 1], [1, 0]]}"),
    "did you mean variance": problem("bayes", "normal = {mean = 0, varience = 1}", normal(1)),
    "did you mean perceptron": problem("perceptrn"),
    "does not declare": problem("bayes", normal("m"), normal(0)),
    "too large": problem("bayes", normal("9^{9^{9}}"), normal(0)),
    "mean": problem("bayes", normal("__import__(1)"), normal(0)),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_answer(name):
    given, wanted, said = ANSWERS[name]
    solution = solve(given)
    for key, value in wanted.items():
        assert same(solution.answers[key].exact, value), solution.answers[key].exact
    assert said in text(solution)


@pytest.mark.parametrize("cause", REFUSED)
def test_bad_problem_is_refused_with_its_key_and_cause(cause):
    with pytest.raises(InputError, match=cause):
        solve(REFUSED[cause])


@pytest.mark.parametrize("kind", kind_names())
def test_every_wrong_number_is_caught_by_the_numeric_route(kind, root, monkeypatch):
    path, honest = root / f"examples/problems/{kind}.toml", kind_named(kind)

    def spoiled(result):
        if isinstance(result, list):
            return [spoiled(result[0]), *result[1:]]
        return result * sympy.Rational(101, 100) + sympy.Rational(1, 50) if isinstance(result, sympy.Expr) else "nobody"

    for key in solve(path).answers:

        def faulty(given, sheet, key=key):
            honest.solve(given, sheet)
            answer = sheet.solution.answers[key]
            sheet.solution.answers[key] = replace(answer, result=spoiled(answer.result))

        monkeypatch.setattr(Loaded, "kind", replace(honest, solve=faulty))
        with pytest.raises(InputError, match="disagree"):
            solving.solve_problem(path)


@pytest.mark.parametrize(
    "saved",
    [
        b"1.5,2\n3,1\n4,5\n",
        b"\xef\xbb\xbfLength,Width\r\n1.5,2\r\n\r\n3,1\r\n4,5\r\n,\r\n",
        b"Fish;\nLength;Width\n1,5;2\n3;1\n4;5",
        "长\t宽\r1.5\t2\r3\t1\r4\t5\r".encode("utf-16"),
    ],
)
def test_samples_as_a_spreadsheet_saves_them(saved, tmp_path):
    (tmp_path / "fish.csv").write_bytes(saved)
    (tmp_path / "p.toml").write_text('kind = "pca"\nsamples = "fish.csv"')
    clean = solve({"kind": "pca", "samples": [[1.5, 2], [3, 1], [4, 5]]})
    assert solve(tmp_path / "p.toml").answers["covariance"].exact == clean.answers["covariance"].exact


@pytest.mark.parametrize("saved", ["1.200;2,5\n900;3", '"1,500",2\n900,3'])
def test_a_mark_that_may_group_thousands_is_refused(saved, tmp_path):
    (tmp_path / "fish.csv").write_text(saved)
    with pytest.raises(InputError, match="comma"):
        solve({"kind": "pca", "samples": str(tmp_path / "fish.csv")})


def test_many_samples_give_a_short_solution():
    samples = [[(k * prime) % 97 / 10 for prime in (3, 5, 7, 11)] for k in range(1500)]
    solution = solve({"kind": "pca", "samples": samples, "keep": 2})
    assert len(solution.answers["scores"].value) == 1500
    assert len(text(solution)) < 3000


def test_a_starter_is_solved_from_the_command_line(cli, tmp_path):
    (tmp_path / "p.toml").write_text(cli("new", "minimax").stdout)
    answers = json.loads(cli("solve", "p.toml", "--format", "json").stdout)["answers"]
    assert answers["boundaries"]["exact"] == ["log(2)"]
    assert answers["risk"]["value"] == 0.5
    assert cli("solve", "p.toml", "-o", "p.md", "--lang", "zh").returncode == 0
    assert "最小最大风险" in (tmp_path / "p.md").read_text(encoding="utf-8")


def test_a_bad_problem_exits_2_and_writes_nothing(cli, tmp_path):
    (tmp_path / "p.toml").write_text('kind = "pca"\nsample = [1, 2]')
    run = cli("solve", "p.toml", "-o", "p.tex")
    assert run.returncode == 2
    assert "did you mean samples?" in run.stderr
    assert not (tmp_path / "p.tex").exists()


@pytest.mark.parametrize(
    ("latex", "line"),
    [
        (r"\frac{1}{2}\,\ln \frac{4}{3}", "(1/2) ln(4/3)"),
        (r"\ln \frac{p}{1 - p} - 1", "ln(p/(1 - p)) - 1"),
        (r"\frac{\sqrt{a + b}}{e^{\frac{1}{2}}}", "(√(a + b))/(e^(1/2))"),
    ],
)
def test_a_formula_on_one_line_keeps_its_meaning(latex, line):
    assert plain(latex) == line


def test_a_pasted_table_with_names_and_wide_digits_gives_the_clean_result(tmp_path):
    (tmp_path / "points.csv").write_text("```csv\nname,x,y\nrose,１．５,2\niris,3,1\nlily,0,0\n```\n", encoding="utf-8")
    (tmp_path / "q.toml").write_text('kind = "pca"\nsamples = "points.csv"')
    assert solve(tmp_path / "q.toml").answers == solve({"kind": "pca", "samples": [["1.5", 2], [3, 1], [0, 0]]}).answers
