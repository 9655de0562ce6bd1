from dataclasses import replace

import numpy as np
import pytest
import sympy
from scipy.special import rel_entr
from scipy.stats import multivariate_normal
from symbolic_pr.derivations import LIBRARY, gaussian

from symbolic_pr import InputError, derive
from symbolic_pr.expr.walk import mentions
from symbolic_pr.proof.step import WrongStep

MEANS = {"i": [1, 2], "j": [3, -1]}
PRIORS = {"i": sympy.Rational(1, 4), "j": sympy.Rational(3, 4)}
COVARIANCES = {
    "gaussian-general": {"i": [[2, 1], [1, 3]], "j": [[1, 0], [0, 4]]},
    "gaussian-shared": dict.fromkeys("ij", ((2, 1), (1, 3))),
    "gaussian-isotropic": dict.fromkeys("ij", ((4, 0), (0, 4))),
}


def evaluated(name, key):
    """A result through its SymPy export, at the classes above."""
    arrays = {f"mu_{c}": MEANS[c] for c in "ij"} | {f"Sigma_{c}": COVARIANCES[name][c] for c in "ij"}
    arrays["Sigma"] = arrays["Sigma_i"]
    expr = derive(name).results[key].to_sympy()
    values = {s: sympy.ImmutableMatrix(arrays[s.name]) for s in expr.atoms(sympy.MatrixSymbol)}
    values |= {call: PRIORS[call.args[0].name[-1]] for call in expr.atoms(sympy.core.function.AppliedUndef)}
    values |= {s: 2 for s in expr.atoms(sympy.Symbol) if s.name == "sigma"}
    return np.array(expr.xreplace(values).doit(), dtype=float).squeeze()


def log_odds(name, point):
    weighted = [multivariate_normal(MEANS[c], COVARIANCES[name][c]).pdf(point) * float(PRIORS[c]) for c in "ij"]
    return np.log(weighted[0] / weighted[1])


@pytest.mark.parametrize("name", LIBRARY)
def test_every_step_holds(name):
    verdicts = [step.verdict for step in derive(name).steps if step.verdict != "definition"]
    assert len(verdicts) >= 3
    assert all(verdict.holds for verdict in verdicts)


@pytest.mark.parametrize("name", LIBRARY)
def test_an_altered_step_is_refuted(name):
    step = next(step for step in derive(name).steps if step.verdict == "proved")
    assert replace(step, value=2 * step.value).verdict == "refuted"


@pytest.mark.parametrize("name", LIBRARY)
def test_every_formula_exports(name):
    derivation = derive(name)
    assert all(isinstance(f.to_sympy(), sympy.Basic) for f in (*derivation.results.values(), *derivation.steps))


def test_the_quadric_is_the_log_odds():
    point = np.array([0.5, -2.0])
    W, w, w_0 = (evaluated("gaussian-general", key) for key in ("W", "w", "w_0"))
    assert point @ W @ point + w @ point + w_0 == pytest.approx(log_odds("gaussian-general", point))


@pytest.mark.parametrize("name", ["gaussian-shared", "gaussian-isotropic"])
def test_the_classes_tie_on_the_hyperplane(name):
    w, x_0 = evaluated(name, "w"), evaluated(name, "x_0")
    assert log_odds(name, x_0 + 3 * np.array([-w[1], w[0]])) == pytest.approx(0, abs=1e-9)
    assert log_odds(name, x_0 + w) > 0


def test_terms_stand_in_textbook_order():
    assert derive("gaussian-shared").results["w"].latex == (
        r"\boldsymbol{\Sigma}^{-1} (\boldsymbol{\mu}_i - \boldsymbol{\mu}_j)"
    )
    assert derive("tsne").results["gradient"].latex == (
        r"4 \sum_{j=1, j \ne i}^n w_{ij} (p_{ij} - q_{ij}) (\mathbf{y}_i - \mathbf{y}_j)"
    )


def test_the_exported_divergence_agrees_with_scipy():
    expr = derive("kl-divergence").results["divergence"].to_sympy()
    data = {"p": [0.2, 0.3, 0.5], "q": [0.6, 0.3, 0.1]}
    written_out = expr.subs(expr.limits[0][2], 3).doit()
    value = written_out.xreplace({e: data[e.base.name][e.indices[0] - 1] for e in written_out.atoms(sympy.Indexed)})
    assert float(value) == pytest.approx(rel_entr(data["p"], data["q"]).sum())


def test_another_model_gives_another_result():
    scale = gaussian.sigma**2
    special = gaussian.discriminant().assuming(gaussian.Sigma[gaussian.i], scale * gaussian.Sigma, why="Scaled.")
    assert mentions(gaussian.linear(special).results["w_i"].expr, gaussian.sigma)


def test_a_wrong_step_stops_with_its_counterexample():
    start = gaussian.discriminant()
    with pytest.raises(WrongStep, match="the left side is"):
        start.restate(start.value + 1, why="Not so.")


def test_a_term_that_depends_on_the_class_cannot_be_dropped():
    start = gaussian.discriminant()
    with pytest.raises(WrongStep, match="depends on"):
        start.restate(start.value.terms[0], why="Not so.", dropping=gaussian.i)


def test_an_unknown_name_lists_the_nearest():
    with pytest.raises(InputError, match="gaussian-shared"):
        derive("gausian-shared")
