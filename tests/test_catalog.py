import json
from fractions import Fraction
from importlib.resources import files

import pytest
from scipy import stats
from symbolic_pr.derivations import LIBRARY

from symbolic_pr import derive, verify
from symbolic_pr.catalog import distributions
from symbolic_pr.catalog.entries import catalog
from symbolic_pr.catalog.refresh import derived_forms
from symbolic_pr.expr.nodes import as_expr
from symbolic_pr.latex.printer import to_latex
from symbolic_pr.notes.check import check_text

ENTRIES = {entry.key: entry for entry in catalog()}

# Derivations and results that library.toml does not name yet.
UNNAMED = {
    "bayesian-estimation", "parzen", "knn-density", "linear-machine", "logistic-regression", "ridge-regression",
    "svm", "backpropagation", "kmeans", "em", "hmm", "neyman-pearson.rule", "sequential-test.upper_condition",
    "sequential-test.lower_condition", "gaussian-properties.uncorrelated", "gaussian-properties.maximum_entropy",
    "error-bounds.bhattacharyya_bound", "fisher-lda.axes", "kl-divergence.nonnegative", "wavelet.transform",
    "gabor.frequency", "gabor.orientation",
}  # fmt: skip


def test_every_result_of_the_library_has_names_in_both_languages():
    for name in LIBRARY.keys() - UNNAMED:
        for key in (key for key in derive(name).results if f"{name}.{key}" not in UNNAMED):
            words = ENTRIES[f"{name}.{key}"].topic + ENTRIES[f"{name}.{key}"].cue
            assert not words.isascii(), (name, key)


def test_the_stored_forms_are_those_that_the_library_derives():
    stored = json.loads(files("symbolic_pr.catalog").joinpath("derived.json").read_text(encoding="utf-8"))
    assert stored == derived_forms(), "run `make catalog`"


REGRESSION = r"$X \in \mathbb{R}^{n \times p}$, $y \in \mathbb{R}^n$, $\hat\beta \in \mathbb{R}^p$, $\lambda > 0$. "
REGRESSION += "$V$ is positive definite."
NORMAL = r"$x, \mu, t \in \mathbb{R}^d$, and $\Sigma \in \mathbb{R}^{d \times d}$ is positive definite."
MEANS = r"$\bar{x} = \frac1n \sum_{i=1}^n x_i$ and $\bar{y} = \frac1n \sum_{i=1}^n y_i$."
# What makes each textbook formula right, with @ for the formula.
REASONS = {
    "normal.density": (NORMAL, r"\mathcal{N}(x \mid \mu, \Sigma) = @"),
    "normal.mgf": (NORMAL,
                   r"\exp(t^T x) \mathcal{N}(x \mid \mu, \Sigma) = (@) \mathcal{N}(x \mid \mu + \Sigma t, \Sigma)"),
    "normal.mahalanobis": (NORMAL,
                           r"2 \ln\frac{\mathcal{N}(\mu \mid \mu, \Sigma)}{\mathcal{N}(x \mid \mu, \Sigma)} = @"),
    "normal.posterior_mean": ("", r"\frac{n (\bar{x} - @)}{\sigma^2} = \frac{@ - \mu_0}{\sigma_0^2}"),
    "normal.posterior_variance": ("", r"\frac{1}{@} = \frac{n}{\sigma^2} + \frac{1}{\sigma_0^2}"),
    "regression.ridge": (REGRESSION, r"X^T (y - X @) = \lambda @"),
    "regression.generalised": (REGRESSION, r"X^T V^{-1} X @ = X^T V^{-1} y"),
    "regression.variance": (REGRESSION, r"n @ = \|y - X \hat\beta\|^2"),
    "regression.generalised_variance": (REGRESSION, r"n @ = \|V^{-1/2} (y - X \hat\beta)\|^2"),
    "regression.covariance": (REGRESSION, r"(X^T X)^{-1} X^T (\sigma^2 I) ((X^T X)^{-1} X^T)^T = @"),
    "regression.hat": (REGRESSION, r"@ X = X"),
    "regression.residual": (REGRESSION, r"@ y = y - X (X^T X)^{-1} X^T y"),
    "regression.slope": (MEANS, r"\sum_{k=1}^n x_k (y_k - \bar{y}) = @ \sum_{k=1}^n x_k (x_k - \bar{x})"),
    "regression.intercept": (MEANS, r"\sum_{k=1}^n (y_k - \hat\beta_1 x_k) = n @"),
    "networks.sigmoid": ("", r"\ln\frac{@}{1 - @} = z"),
    "networks.tanh": ("", r"\tanh z = @"),
    "evaluation.f1": ("$P > 0$, $R > 0$", r"\frac{2}{@} = \frac1P + \frac1R"),
    "evaluation.adaboost": (r"$\epsilon \in [0, 1]$", r"(1 - \epsilon) \exp(-@) = \epsilon \exp(@)"),
    "evaluation.kalman": (r"$H \in \mathbb{R}^{m \times n}$. $P$ and $R$ are positive definite.",
                          r"@ = (P^{-1} + H^T R^{-1} H)^{-1} H^T R^{-1}"),
}  # fmt: skip


@pytest.mark.parametrize("key", REASONS)
def test_a_textbook_formula_has_its_defining_property(key):
    given, claim = REASONS[key]
    assert verify(claim.replace("@", f"({to_latex(ENTRIES[key].forms[0].right)})"), given).verdict.holds


SCIPY = {
    "normal": ((1, 4), stats.norm(1, 2)), "log-normal": ((1, 4), stats.lognorm(2, scale=2.718281828459045)),
    "exponential": ((4,), stats.expon(scale=0.25)), "gamma": ((3, 4), stats.gamma(3, scale=0.25)),
    "inverse gamma": ((3, 4), stats.invgamma(3, scale=4)), "beta": ((3, 4), stats.beta(3, 4)),
    "uniform": ((0, 4), stats.uniform(0, 4)), "Laplace": ((1, 4), stats.laplace(1, 4)),
    "Cauchy": ((1, 4), stats.cauchy(1, 4)), "Rayleigh": ((4,), stats.rayleigh(scale=4)),
    "chi-squared": ((4,), stats.chi2(4)), "Student's t": ((4,), stats.t(4)), "Poisson": ((4,), stats.poisson(4)),
    "Bernoulli": (("1/4",), stats.bernoulli(0.25)), "binomial": ((3, "1/4"), stats.binom(3, 0.25)),
}  # fmt: skip


@pytest.mark.parametrize("family", distributions.FAMILIES, ids=lambda family: family.title)
def test_densities_and_moments_agree_with_scipy(family):

    parameters, law = SCIPY[family.title]
    point, density = (1, law.pmf) if hasattr(law, "pmf") else (0.5, law.pdf)
    expected = {"density": density(point), "mean": law.mean(), "variance": law.var(), "entropy": law.entropy()}
    expected["distribution function"] = law.cdf(point)
    for name in expected.keys() & set(family.closed):
        value = distributions.quantity(
            family, name, [as_expr(Fraction(p)) for p in parameters], as_expr(Fraction(point))
        )
        assert verify(rf"{to_latex(value)} \approx {expected[name]:.8f}").verdict.holds, name


def test_a_spectrum_is_held_against_the_function_that_the_notes_define():
    function = r"f(x,y) = e^{-\pi(a^2 (x-x_0)^2 + b^2 (y-y_0)^2)} e^{-2\pi j (u_0 (x-x_0) + v_0 (y-y_0))}"
    spectrum = r"e^{-\pi((u+u_0)^2/a^2 + (v+v_0)^2/b^2)} e^{-2\pi j (u x_0 + v y_0)}"
    text = "A Gabor function is $$" + function + "$$ and its Fourier transform is $$F(u,v) = FACTOR " + spectrum + "$$"
    assert check_text(text.replace("FACTOR", r"\frac{1}{ab}")).links[-1].verdict == "proved"
    (finding,) = check_text(text.replace("FACTOR", "")).findings
    assert finding.code == "named-formula" and finding.fix.startswith(r"\frac{1}{a b}")
